/* Finding things without knowing a key: commands, search, groups, columns, the footer and the mouse. All on
 * one fleet, at 80x24. */
#include <stdio.h>
#include <string.h>

#include "tests/screen/scene.h"

#define ARROW_LEFT "\033OD"

static int stage_fleet(void **state)
{
    int rc = scene_setup(state);
    struct sandbox *box = *state;
    scene_spark_index(box, "alpha", FAILED_BY_BLOCK);
    scene_spark_index(box, "bravo", FAILED_BY_BLOCK);
    scene_spark_index(box, "quiet", FAILED_BY_BLOCK);
    scene_spark_index(box, "odd",
                      "{\"state\": \"failed\", \"error\": \"first needle\\nand a second Needle\"}");
    scene_spark_index(box, "well", "{\"state\": \"refreshing\"}");
    scene_spark_index(box, "dropped", "{\"state\": \"deleted\"}");
    FLINTOP_OK(box, "ack", scene_index(box, "quiet"), "--for", "1h");
    sandbox_option(box, "watch.stale_after=1h");
    sandbox_option(box, "cluster.spark_plugin=exec");
    sandbox_option(box, "plugin.exec.command=/bin/true {statement}");
    return rc;
}

static void commands_name_views_operations_and_choices(void **state)
{
    struct sandbox *box = *state;
    struct terminal *terminal = scene_open(box, 80, 24);
    PRESS(terminal, ":\t", "timeline");
    PRESS(terminal, "ev\t", ": events");
    PRESS(terminal, ENTER, "WHEN");
    PRESS(terminal, ":help" ENTER, "Events > Help");
    PRESS(terminal, ":evnets" ENTER, "Did you mean events?");
    PRESS(terminal, "\025sort do\t", ": sort DOCS");
    PRESS(terminal, ENTER, "DOCS▼");
    PRESS(terminal, ":group colour" ENTER, "Choose from none, cause, source, table");
    PRESS(terminal, "\025details t_brvo" ENTER, "Did you mean");
    PRESS(terminal, "\025details bravo\t" ENTER, "Indices > Details");
    WAIT_FOR(terminal, scene_index(box, "bravo"));
    PRESS(terminal, ":rows" ENTER, "Details > Documents");
    PRESS(terminal, sandbox_text(box, ":describe %s" ENTER, scene_index(box, "bravo")), "Details 2 Events");
    PRESS(terminal, ":recover" ENTER, ASKING);
    WAIT_FOR_LINE(terminal, "Recover flint_", "bravo_index");
    DISMISS(terminal, ASKING);
    PRESS(terminal, ":drop index" ENTER, "expected");
    terminal_type(terminal, "\025quit" ENTER);
    assert_int_equal(terminal_wait_exit(terminal), 0);
}

static bool stands_out(struct terminal *terminal, const char *text)
{
    struct look look;
    return terminal_look(&look, terminal, text) && look.reverse && look.bold;
}

static void every_view_can_be_searched(void **state)
{
    struct terminal *terminal = scene_open(*state, 80, 24);
    scene_select(terminal, "odd_index");
    PRESS(terminal, ENTER "/needle" ENTER, "1 of 2");
    WAIT_ON_SCREEN(terminal, stands_out(terminal, "Needle") && scene_is_selected(terminal, "first "));
    PRESS(terminal, "n", "2 of 2");
    WAIT_ON_SCREEN(terminal, scene_is_selected(terminal, "and a second"));
    PRESS(terminal, "n", "1 of 2");
    PRESS(terminal, "N", "2 of 2");
    PRESS(terminal, "/haystack", "Not found here");
    DISMISS(terminal, "Not found here");
    WAIT_FOR(terminal, "> Details");

    PRESS(terminal, "o", "\"_index\"");
    assert_false(terminal_shows(terminal, "number_of_replicas"));
    PRESS(terminal, "/of_repl" ENTER, "number_of_replicas");
    PRESS(terminal, "?", "Recover: start");
    PRESS(terminal, "/to the sh" ENTER, "Suspend to the shell");
    PRESS(terminal, "2", "ack by");
    PRESS(terminal, "/silenced" ENTER, "1 of 1");
    WAIT_ON_SCREEN(terminal, scene_is_selected(terminal, "made"));
    DISMISS(terminal, "1 of 1");
    PRESS(terminal, ":SHOW FLINT INDEXES" ENTER, "6 rows");
    WAIT_FOR(terminal, "More columns");
    assert_false(terminal_shows(terminal, "deleted"));
    PRESS(terminal, "/delet" ENTER, "deleted");
    scene_quit(terminal);
}

static void groups_fold_and_are_acted_on_as_one(void **state)
{
    struct terminal *terminal = scene_open(*state, 80, 24);
    PRESS(terminal, "=" ENTER, "► write block 3 indices 3 failed");
    WAIT_FOR_NO(terminal, "alpha_index");
    WAIT_FOR(terminal, "Press r to recover the group");
    PRESS(terminal, ENTER, "alpha_index");
    WAIT_FOR(terminal, "Enter Fold");

    PRESS(terminal, "r", "2 recover, 1 skipped");
    WAIT_ON_SCREEN(terminal, scene_says(terminal, "plugin: exec for 2"));
    WAIT_ON_SCREEN(
        terminal,
        scene_says(terminal, "wait: up to 10m00s for each job, 3 at a time; at worst 20m00s in all"));
    WAIT_ON_SCREEN(terminal, scene_says(terminal, "acked: 1 skipped"));
    WAIT_ON_SCREEN(terminal, scene_says(terminal, "warning (2): "));
    DISMISS(terminal, "2 recover");
    PRESS(terminal, ENTER " ", "3 marked");
    PRESS(terminal, "U:group table" ENTER, ".default.t 6 indices 4 failed");
    PRESS(terminal, ":group source" ENTER,
          sandbox_text(*state, "► %s 6 indices", ((struct sandbox *)*state)->datasource));
    PRESS(terminal, "=" ENTER, "odd_index");

    WAIT_FOR_LINE(terminal, "2 failed: write block", "W Show");
    PRESS(terminal, "W" ENTER, "Showing the 2 indices of that banner");
    WAIT_FOR(terminal, "bravo_index");
    assert_false(terminal_shows(terminal, "odd_index") || terminal_shows(terminal, "quiet_index"));
    scene_quit(terminal);
}

static void columns_scroll_and_can_be_chosen(void **state)
{
    struct sandbox *box = *state;
    struct terminal *terminal = scene_open(box, 80, 24);
    WAIT_FOR_LINE(terminal, " INDEX", "REMARK");
    WAIT_FOR_LINE(terminal, " default_t_well_index", "note: empty");
    assert_false(terminal_shows(terminal, "SOURCE"));
    PRESS(terminal, ARROW_RIGHT, "◄INDEX SOURCE KIND");
    PRESS(terminal, ARROW_RIGHT, "SIZE");
    WAIT_FOR(terminal, "default_t_well_index");
    terminal_type(terminal, ARROW_LEFT ARROW_LEFT);
    WAIT_FOR_NO(terminal, "◄");
    PRESS(terminal, "C" ENTER, "[x] SOURCE");
    PRESS(terminal, "q", "INDEX SOURCE");
    PRESS(terminal, "CG" ENTER, "REMARK");
    WAIT_FOR_NO(terminal, "SOURCE");
    scene_quit(terminal);

    terminal = DASHBOARD(box, 80, 24, "-o", "ui.columns=size, condition");
    WAIT_ON_SCREEN(terminal,
                   scene_says(terminal, "INDEX CONDITION▼ SIZE") && terminal_shows(terminal, "6 indices"));
    assert_false(terminal_shows(terminal, "STATE"));
    scene_quit(terminal);
    terminal = DASHBOARD(box, 200, 24, "-o", "ui.columns=colour");
    assert_int_equal(terminal_wait_exit(terminal), 2);
    WAIT_FOR(terminal, "there is no column \"colour\"; there are INDEX SOURCE");
}

static bool footer_is(struct terminal *terminal, const char *first, const char *lacking)
{
    const char *footer = terminal_screen(terminal);
    for (int line = 0; line < 23 && strchr(footer, '\n'); line++)
        footer = strchr(footer, '\n') + 1;
    return strncmp(footer + 1, first, strlen(first)) == 0 && !strstr(footer, lacking);
}

static void the_footer_offers_what_can_work_on_the_row(void **state)
{
    struct terminal *terminal = scene_open(*state, 200, 24);
    WAIT_ON_SCREEN(terminal,
                   footer_is(terminal, "r Recover  p Pause  D Drop  a Ack  b Rebuild  Enter", "Vacuum"));
    terminal_type(terminal, "Gk");
    WAIT_ON_SCREEN(terminal, footer_is(terminal, "V Vacuum  Enter", "Drop"));
    terminal_type(terminal, "G");
    WAIT_ON_SCREEN(terminal, footer_is(terminal, "p Pause  D Drop  b Rebuild  Enter", "Recover"));
    PRESS(terminal, ":SHOW FLINT INDEXES" ENTER, "6 rows");
    WAIT_ON_SCREEN(terminal, footer_is(terminal, "/ Search", "More columns"));
    scene_quit(terminal);
    terminal = DASHBOARD(*state, 200, 24, "--read-only");
    WAIT_ON_SCREEN(terminal, footer_is(terminal, "Enter Details", "Drop"));
    scene_quit(terminal);
}

/* Presses a button and lets it go, on the first cell of the text. Button 65 is the wheel turned down. */
static void use_mouse(struct terminal *terminal, int button, const char *text)
{
    WAIT_FOR(terminal, text);
    int line = terminal_line_of(terminal, text), column = 0;
    const char *screen = terminal_screen(terminal);
    for (const char *at = strstr(screen, text); at > screen && at[-1] != '\n'; at--)
        column += (at[-1] & 0xc0) != 0x80;
    char press[64];
    (void)snprintf(press, sizeof press, "\033[<%d;%d;%dM\033[<0;%d;%dm", button, column + 1, line + 1,
                   column + 1, line + 1);
    if (button != 0)
        press[strcspn(press, "M") + 1] = '\0'; /* a wheel is not let go */
    terminal_type(terminal, press);
}

static void the_mouse_is_off_until_it_is_asked_for(void **state)
{
    struct terminal *terminal = scene_open(*state, 80, 24);
    ASSERT_LACKS(terminal_output(terminal), "1000h");
    scene_quit(terminal);

    terminal = DASHBOARD(*state, 80, 24, "-o", "ui.mouse=true");
    use_mouse(terminal, 65, "alpha_index");
    WAIT_FOR(terminal, "4/6");
    use_mouse(terminal, 0, "bravo_index");
    WAIT_ON_SCREEN(terminal, scene_is_selected(terminal, "bravo_index"));
    use_mouse(terminal, 0, "bravo_index");
    use_mouse(terminal, 0, "q Back");
    use_mouse(terminal, 0, "INDEX");
    use_mouse(terminal, 0, "INDEX▲");
    WAIT_FOR(terminal, "INDEX▼");
    use_mouse(terminal, 0, "r Recover");
    use_mouse(terminal, 0, "y Confirm");
    PRESS(terminal, "n", "Cancelled. Nothing was changed.");
    use_mouse(terminal, 0, "2 failed: write");
    WAIT_FOR(terminal, "Showing the 2 indices");
    use_mouse(terminal, 0, "2 Events");
    WAIT_FOR(terminal, "WHEN");
    scene_quit(terminal);
    ASSERT_CONTAINS(terminal_output(terminal), "1000l");
}

static void every_command_suggests_the_nearest_name(void **state)
{
    struct sandbox *box = *state;
    const char *wanted = sandbox_text(box, "Did you mean %s?", scene_index(box, "bravo"));
    const char *mistyped = scene_index(box, "brvao");
    ASSERT_CONTAINS(ASSERT_EXIT(FLINTOP(box, "describe", "t_bravo"), 1)->err, wanted);
    ASSERT_CONTAINS(ASSERT_EXIT(FLINTOP(box, "describe", mistyped), 1)->err, wanted);
    ASSERT_CONTAINS(ASSERT_EXIT(FLINTOP(box, "describe", "*brevo*"), 1)->err, wanted);
    ASSERT_CONTAINS(ASSERT_EXIT(FLINTOP(box, "recover", "t_bravo", "--yes"), 1)->err, wanted);
    ASSERT_CONTAINS(ASSERT_EXIT(FLINTOP(box, "drop", mistyped, "--yes"), 1)->err, wanted);
    ASSERT_CONTAINS(ASSERT_EXIT(FLINTOP(box, "pause", "bravo*", "--yes"), 1)->err, wanted);
    ASSERT_CONTAINS(FLINTOP_OK(box, "list", "bravo")->err, wanted);
    ASSERT_CONTAINS(ASSERT_EXIT(FLINTOP(box, "check", "bravo"), 3)->out, wanted);
    ASSERT_CONTAINS(ASSERT_EXIT(FLINTOP(box, "sql", "DESCRIBE INDEX brvao ON default.t"), 1)->err, wanted);
    assert_true(os_state_is(box, scene_index(box, "bravo"), "failed"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(commands_name_views_operations_and_choices),
        cmocka_unit_test(every_view_can_be_searched),
        cmocka_unit_test(groups_fold_and_are_acted_on_as_one),
        cmocka_unit_test(columns_scroll_and_can_be_chosen),
        cmocka_unit_test(the_footer_offers_what_can_work_on_the_row),
        cmocka_unit_test(the_mouse_is_off_until_it_is_asked_for),
        cmocka_unit_test(every_command_suggests_the_nearest_name),
    };
    return cmocka_run_group_tests(tests, stage_fleet, sandbox_teardown);
}

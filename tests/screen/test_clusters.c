/* Several clusters on one screen. They are two data sources of one node, the second behind a relay. */
#include "tests/screen/scene.h"
#include "tests/support/relay.h"

struct two {
    const char *first_url, *first_index;
    struct relay *relay;
};

static struct two stage_two(struct sandbox *box, const char *second_settings)
{
    struct two two = {.first_url = box->url};
    const char *source = box->datasource, *log = box->log;
    scene_spark_index(box, "alpha", BEATING);
    two.first_index = scene_index(box, "gone");
    os_entry_put(box, two.first_index, "{}");
    scene_spark_index(box, "idle", "{}");

    box->datasource = sandbox_text(box, "%sb", source);
    box->log = sandbox_text(box, "%sb", log);
    scene_spark_index(box, "broken", FAILED_BY_BLOCK);
    os_entry_put(box, scene_index(box, "lost"), "{}");
    two.relay = relay_start(box);
    sandbox_write(box, "config/flintop/config.ini",
                  sandbox_text(box,
                               "[profile live]\nurl = %s\ndatasource = %s\nlabel = PROD\ncolour = red\n"
                               "[profile spare]\nurl = %s\ndatasource = %s\ncolour = blue\n%s\n",
                               two.first_url, source, box->url, box->datasource, second_settings));
    box->datasource = source;
    box->log = log;
    return two;
}

static struct terminal *open_all(struct sandbox *box)
{
    return terminal_start(box, 80, 24,
                          WORDS(program_flintop_path(box), "--all-profiles", "-o", "watch.interval=200ms"));
}

static void one_table_holds_them_and_one_that_is_down_costs_only_its_rows(void **state)
{
    struct sandbox *box = *state;
    struct two two = stage_two(box, "read_only = true");
    relay_set(two.relay, RELAY_HANG);
    struct terminal *terminal = open_all(box);
    WAIT_FOR(terminal, "3 indices");
    WAIT_FOR(terminal, "spare  slow");
    relay_set(two.relay, RELAY_PASS);
    WAIT_FOR(terminal, "5 indices  2 corrupted  1 failed  1 stopped  1 ok");
    WAIT_FOR_LINE(terminal, "flintop  PROD ", "read-only");
    WAIT_FOR(terminal, "spare: 1 failed: write block");
    WAIT_FOR_LINE(terminal, "broken_index", "spare");
    WAIT_FOR_LINE(terminal, "idle_index", "PROD");
    assert_true(terminal_line_of(terminal, "gone_index") < terminal_line_of(terminal, "broken_index"));
    assert_true(terminal_line_of(terminal, "broken_index") < terminal_line_of(terminal, "idle_index"));
    assert_int_equal(terminal_look_at(terminal, terminal_line_of(terminal, "idle_index"), 1).foreground, 1);
    assert_int_equal(terminal_look_at(terminal, terminal_line_of(terminal, "broken_index"), 1).foreground, 4);

    scene_select(terminal, "lost_index");
    WAIT_FOR(terminal, "Needs repair, but this is read-only");
    WAIT_FOR_NO(terminal, "x Repair");
    PRESS(terminal, "x", "read-only mode is on");
    DISMISS(terminal, "read-only mode is on");

    PRESS(terminal, "W", "Showing the 1 index");
    WAIT_FOR_NO(terminal, "idle_index");
    PRESS(terminal, ESCAPE, "idle_index");

    relay_set(two.relay, RELAY_DOWN);
    WAIT_FOR(terminal, "spare  down, data");
    WAIT_FOR(terminal, "spare: Cannot read the cluster");
    os_entry_patch(box, scene_index(box, "alpha"), FAILED_BY_BLOCK);
    WAIT_FOR_LINE(terminal, "alpha_index", "failed");
    assert_true(terminal_shows(terminal, "broken_index"));
    PRESS(terminal, "2", "CLUSTER");
    WAIT_FOR_LINE(terminal, "spare", "cluster Cannot read");
    WAIT_FOR_LINE(terminal, "PROD", "alpha");

    PRESS(terminal, ":live" ENTER, "1/3");
    WAIT_FOR_NO(terminal, "broken_index");
    PRESS(terminal, ":all" ENTER, "broken_index");
    PRESS(terminal, ":live" ENTER "6", "LAST HOUR");
    WAIT_FOR_NO(terminal, "broken_index");
    PRESS(terminal, ESCAPE, "broken_index");
    assert_true(terminal_shows(terminal, "LAST HOUR"));
    ASSERT_LACKS(terminal_screen(terminal), "1/3"); /* the position is painted with the rows */

    relay_set(two.relay, RELAY_HANG);
    PRESS(terminal, "H", "Hand-over for");
    WAIT_FOR(terminal, "\n start not known  ");
    PRESS(terminal, "c", "as Markdown. It lacks what has not been read yet: spare.");
    scene_quit(terminal);
}

static void a_plan_names_its_cluster_and_never_spans_two(void **state)
{
    struct sandbox *box = *state;
    struct two two = stage_two(box, "");
    struct terminal *terminal = open_all(box);
    WAIT_FOR(terminal, "2 corrupted");
    PRESS(terminal, "/condition:corrupted" ENTER "*", "2 marked");
    scene_select(terminal, "lost_index");
    WAIT_FOR(terminal, "2 marked: a key acts on the 1 on spare.");
    PRESS(terminal, "x", "Marked elsewhere, and left for another plan: 1 index");
    WAIT_FOR_LINE(terminal, "spare", "Repair flint_");
    WAIT_FOR_LINE(terminal, "┘", box->url);
    PRESS(terminal, "y", "spare: flint_");
    WAIT_FOR(terminal, "4 indices  1 corrupted");
    assert_non_null(os_entry(box, two.first_index));

    PRESS(terminal, "x", ASKING);
    WAIT_FOR_LINE(terminal, "PROD", "Repair flint_");
    WAIT_FOR_LINE(terminal, "┘", two.first_url);
    PRESS(terminal, "n:", "PROD : ");
    PRESS(terminal, "SHOW FLINT INDEXES" ENTER, "PROD: SHOW");
    scene_quit(terminal);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(one_table_holds_them_and_one_that_is_down_costs_only_its_rows),
        SCENE_TEST(a_plan_names_its_cluster_and_never_spans_two),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

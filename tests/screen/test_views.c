/* Every view and theme, at a small size and a large one, on one fleet. */
#include <string.h>

#include "tests/screen/scene.h"

static const struct {
    int width, height;
} sizes[] = {{80, 24}, {200, 60}};
#define SIZE_COUNT (sizeof sizes / sizeof *sizes)

static int stage_fleet(void **state)
{
    int rc = scene_setup(state);
    struct sandbox *box = *state;
    scene_table(box);
    scene_local_index(box, "live", AUTO_REFRESH);
    scene_spark_index(box, "broken", FAILED_BY_BLOCK);
    scene_spark_index(box, "idle", "{}");
    scene_spark_index(box, "wide", "{\"state\": \"failed\", \"error\": \"磁盘 e\\u0301 done\"}");
    recording_load(box, "mv-agg-external");
    return rc;
}

static void the_table_shows_the_fleet_worst_first(void **state)
{
    struct sandbox *box = *state;
    for (size_t i = 0; i < SIZE_COUNT; i++) {
        struct terminal *terminal = scene_open(box, sizes[i].width, sizes[i].height);
        WAIT_FOR(terminal, "5 indices  2 failed  1 stopped  2 ok");
        WAIT_FOR(terminal, "1 failed: write block");
        WAIT_FOR_LINE(terminal, "broken_index", "write bloc");
        WAIT_FOR_LINE(terminal, "refreshing", " ok ");
        WAIT_FOR_LINE(terminal, "idle_index", "stopped");
        assert_true(scene_is_selected(terminal, "broken_index"));
        assert_true(terminal_line_of(terminal, "wide_index") < terminal_line_of(terminal, "idle_index"));
        assert_true(terminal_line_of(terminal, "idle_index") < terminal_line_of(terminal, "live_index"));
        WAIT_FOR(terminal, "Press r to recover");
        WAIT_FOR_LINE(terminal, "r Recover", "? Help");

        bool roomy = sizes[i].width == 200;
        assert_int_equal(terminal_shows(terminal, scene_index(box, "broken")), roomy);
        assert_int_equal(terminal_shows(terminal, " default_t_broken"), !roomy);
        assert_int_equal(terminal_shows(terminal, "GROWTH"), roomy);
        assert_int_equal(terminal_shows(terminal, "Queries still use this index"), roomy);
        if (roomy) {
            WAIT_FOR_LINE(terminal, "live_index", "•");
            WAIT_FOR_LINE(terminal, "live_index", "/s");
            terminal_type(terminal, "d");
            WAIT_FOR_NO(terminal, "Queries still use this index");
        } else {
            PRESS(terminal, "dd", "shown when there is room");
        }
        scene_quit(terminal);
    }
}

static void each_view_shows_its_subject(void **state)
{
    struct sandbox *box = *state;
    for (size_t i = 0; i < SIZE_COUNT; i++) {
        struct terminal *terminal = scene_open(box, sizes[i].width, sizes[i].height);
        PRESS(terminal, ENTER, "Indices > Details");
        WAIT_FOR(terminal, "FORBIDDEN/8/index write (api)");
        WAIT_FOR(terminal, "recover: press r");
        PRESS(terminal, "G", "s3://checkpoints/broken");
        PRESS(terminal, "o", "The index has no rows");
        PRESS(terminal, "jj", "\"state\": \"failed\"");
        PRESS(terminal, "l", "No job for this index was started on this machine");
        PRESS(terminal, "qq", "Details  2 Events");
        PRESS(terminal, "q", "CONDITION");

        terminal_type(terminal, "\t");
        WAIT_FOR_LINE(terminal, "live_index", "made");
        terminal_type(terminal, "\t");
        WAIT_FOR_LINE(terminal, "live_index", "finished");
        PRESS(terminal, ENTER, "Runs > Run");
        WAIT_FOR(terminal, "its job is running");
        terminal_type(terminal, "\t");
        WAIT_FOR(terminal, "PLUGIN");
        WAIT_FOR_LINE(terminal, "live_index", " auto        running");
        WAIT_FOR(terminal, "Enter Log");
        PRESS(terminal, ENTER, "Jobs > Log");
        WAIT_FOR(terminal, "/log");
        terminal_type(terminal, "5");
        WAIT_FOR_LINE(terminal, "incremental", "one-shot   1.");
        PRESS(terminal, "?", "Recover: start the job again");
        PRESS(terminal, "G", "Quit; jobs and runs go on");
        PRESS(terminal, ":SHOW FLINT INDEXES" ENTER, "flint_index_name");
        WAIT_FOR(terminal, "5 rows");
        scene_quit(terminal);
    }
}

static void each_theme_has_its_own_look_and_the_same_words(void **state)
{
    static const struct {
        const char *name;
        int background, critical;
    } themes[] = {{"default", -1, 1},
                  {"dark", 234, 203},
                  {"light", 255, 160},
                  {"colour-blind", 233, 202},
                  {"mono", -1, -1}};
    for (size_t t = 0; t < sizeof themes / sizeof *themes; t++) {
        for (size_t i = 0; i < SIZE_COUNT; i++) {
            struct terminal *terminal =
                scene_open_with(*state, sizes[i].width, sizes[i].height, "TZ=UTC", themes[t].name);
            struct look critical, selected, plain;
            assert_true(terminal_look(&critical, terminal, "2 failed"));
            assert_true(terminal_look(&selected, terminal, "broken_index"));
            assert_true(terminal_look(&plain, terminal, "idle_index"));
            assert_int_equal(critical.foreground, themes[t].critical);
            assert_true(critical.bold);
            assert_int_equal(plain.background, themes[t].background);
            assert_int_equal(terminal_look_at(terminal, 1, sizes[i].width - 1).background,
                             themes[t].background);
            assert_true(selected.reverse || selected.background != plain.background);
            assert_true(terminal_line_shows(terminal, "idle_index", "stopped"));
            scene_quit(terminal);
        }
    }
}

static int colour_of(struct terminal *terminal, const char *text)
{
    struct look look;
    return terminal_look(&look, terminal, text) ? look.foreground : -2;
}

static void themes_switch_live_and_users_add_their_own(void **state)
{
    struct sandbox *box = *state;
    struct terminal *terminal = scene_open(box, 80, 24);
    sandbox_write(box, "config/flintop/themes/ours.theme", "[theme]\nformat = 1\n[roles]\ncritical = 99\n");
    sandbox_write(box, "config/flintop/themes/wrong.theme", "[theme]\nformat = 1\n[roles]\nok = grean\n");
    terminal_type(terminal, "Tk");
    WAIT_ON_SCREEN(terminal, colour_of(terminal, "2 failed") == 203);
    terminal_type(terminal, "q");
    WAIT_ON_SCREEN(terminal, colour_of(terminal, "2 failed") == 1);
    PRESS(terminal, "TGk" ENTER, "theme = ours");
    assert_int_equal(colour_of(terminal, "2 failed"), 99);
    PRESS(terminal, "TG" ENTER, "\"grean\"");
    assert_int_equal(colour_of(terminal, "2 failed"), 99);
    scene_quit(terminal);

    terminal = DASHBOARD(box, 200, 24, "--theme", "neon");
    assert_int_equal(terminal_wait_exit(terminal), 2);
    ASSERT_CONTAINS(terminal_screen(terminal), "no theme \"neon\"; found: colour-blind, dark");
}

static void assert_colours_below(struct terminal *terminal, int limit)
{
    for (int line = 0; line < 24; line++) {
        for (int column = 0; column < 80; column++) {
            struct look look = terminal_look_at(terminal, line, column);
            assert_true(look.foreground < limit && look.background < limit);
            assert_true(look.foreground < 0 || look.foreground != look.background);
        }
    }
}

static void colours_suit_the_terminal(void **state)
{
    static const struct {
        const char *variable, *theme;
        int limit, critical;
    } cases[] = {{"NO_COLOR=1", NULL, 0, -1},
                 {"NO_COLOR=1", "dark", 256, 203},
                 {"TERM=xterm", "dark", 8, 1},
                 {"TERM=xterm", "light", 8, 1},
                 {"TERM=vt100", NULL, 0, -1}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct terminal *terminal = scene_open_with(*state, 80, 24, cases[i].variable, cases[i].theme);
        assert_colours_below(terminal, cases[i].limit);
        assert_int_equal(colour_of(terminal, "2 failed"), cases[i].critical);
        scene_quit(terminal);
    }
}

static void text_suits_the_locale(void **state)
{
    struct terminal *terminal = scene_open_with(*state, 200, 60, "LC_ALL=C", NULL);
    WAIT_FOR_LINE(terminal, "wide_index", "?? e? done");
    WAIT_FOR(terminal, "+-----");
    for (const char *at = terminal_output(terminal); *at; at++)
        assert_in_range(*at, 1, 127);
    scene_quit(terminal);

    terminal = scene_open(*state, 200, 60);
    terminal_type(terminal, "j");
    WAIT_FOR(terminal, "│ 磁盘 e\u0301 done");
    const char *line = strstr(terminal_screen(terminal), "│ 磁盘");
    /* The frame's far side is where it belongs: 200 cells, less the 12 that the text and the near side take.
     */
    assert_int_equal(strspn(strstr(line, "done") + strlen("done"), " "), 200 - 13 - 1);
    scene_quit(terminal);
}

static void no_size_is_too_small(void **state)
{
    static const char *const tours[] = {"1", ENTER, "o", "l", "2",  "3",     ENTER,  "4",
                                        "5", "6",   "H", "?", "1T", "q:abc", "\003r"};
    static const int small[][2] = {{1, 1}, {2, 30}, {120, 2}, {12, 7}, {33, 11}};
    struct terminal *terminal = scene_open(*state, 80, 24);
    for (size_t i = 0; i < sizeof tours / sizeof *tours; i++) {
        terminal_type(terminal, tours[i]);
        for (size_t s = 0; s < sizeof small / sizeof *small; s++) {
            size_t before = terminal_output_length(terminal);
            terminal_resize(terminal, small[s][0], small[s][1]);
            WAIT_ON_SCREEN(terminal, strstr(terminal_output(terminal) + before, "\033[2J"));
        }
    }
    terminal_resize(terminal, 80, 24);
    WAIT_FOR(terminal, "Esc Close");
    DISMISS(terminal, "Esc Close");
    WAIT_FOR(terminal, "5 indices");
    scene_quit(terminal);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_table_shows_the_fleet_worst_first),
        cmocka_unit_test(each_view_shows_its_subject),
        cmocka_unit_test(each_theme_has_its_own_look_and_the_same_words),
        cmocka_unit_test(themes_switch_live_and_users_add_their_own),
        cmocka_unit_test(colours_suit_the_terminal),
        cmocka_unit_test(text_suits_the_locale),
        cmocka_unit_test(no_size_is_too_small),
    };
    return cmocka_run_group_tests(tests, stage_fleet, sandbox_teardown);
}

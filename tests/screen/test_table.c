/* Finding one's way in the table while the fleet changes. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/screen/scene.h"

static bool is_above(struct terminal *terminal, const char *upper, const char *lower)
{
    int line = terminal_line_of(terminal, upper);
    return line >= 0 && line < terminal_line_of(terminal, lower);
}

static void stage_three(struct sandbox *box)
{
    scene_spark_index(box, "alpha", BEATING);
    scene_spark_index(box, "bravo", BEATING);
    scene_spark_index(box, "charlie", FAILED_BY_BLOCK);
}

static void the_selection_follows_its_index(void **state)
{
    struct sandbox *box = *state;
    stage_three(box);
    struct terminal *terminal = scene_open(box, 80, 24);
    scene_select(terminal, "alpha_index");
    os_entry_patch(box, scene_index(box, "bravo"), FAILED_BY_BLOCK);
    WAIT_ON_SCREEN(terminal,
                   is_above(terminal, "charlie_index", "alpha_index") && terminal_shows(terminal, "3/3"));
    WAIT_ON_SCREEN(terminal, scene_is_selected(terminal, "alpha_index"));

    PRESS(terminal, "I", "1/3");
    WAIT_ON_SCREEN(terminal, is_above(terminal, "alpha_index", "charlie_index"));
    PRESS(terminal, "\033[17~g" ENTER, "INDEX▲");
    WAIT_ON_SCREEN(terminal, is_above(terminal, "bravo_index", "charlie_index"));
    WAIT_ON_SCREEN(terminal, scene_is_selected(terminal, "alpha_index"));

    PRESS(terminal, ENTER, "> Details");
    os_index_delete(box, scene_index(box, "alpha"));
    os_entry_delete(box, scene_index(box, "alpha"));
    WAIT_FOR(terminal, "This index is gone");
    PRESS(terminal, "r", "No index is selected");
    scene_quit(terminal);
}

static void filters_and_marks_choose_rows(void **state)
{
    stage_three(*state);
    struct terminal *terminal = scene_open(*state, 80, 24);
    PRESS(terminal, "/bra", "1/1");
    WAIT_FOR_NO(terminal, "alpha_index");
    PRESS(terminal, "\025colour:red" ENTER, "condition");
    PRESS(terminal, "\025!condition:f\t", "Filter !condition:failed");
    PRESS(terminal, ENTER "*", "2 marked");
    assert_false(terminal_shows(terminal, "charlie_index"));
    terminal_type(terminal, ESCAPE);
    WAIT_FOR(terminal, "charlie_index");
    WAIT_FOR_LINE(terminal, "*default", "alpha_index");

    PRESS(terminal, "!", "2 marked, 2 of them not shown");
    assert_false(terminal_shows(terminal, "alpha_index"));
    PRESS(terminal, " ", "3 marked");
    PRESS(terminal, "D", "This includes 2 marked indices that the filter hides");
    DISMISS(terminal, "the filter hides");
    PRESS(terminal, "U", "Press r to recover");
    PRESS(terminal, "/nothing" ENTER, "No index matches");
    scene_quit(terminal);
}

/* The seconds that follow the text on the screen, or -1. A test that waited for one value could miss it. */
static int seconds_after(struct terminal *terminal, const char *text)
{
    const char *found = strstr(terminal_screen(terminal), text);
    return found ? (int)strtol(found + strlen(text), NULL, 10) : -1;
}

static void heartbeats_tick_until_polling_is_paused(void **state)
{
    struct sandbox *box = *state;
    const char *index = scene_spark_index(box, "alpha", BEATING);
    struct terminal *terminal = scene_open(box, 80, 24);
    int beat_s = seconds_after(terminal, "refreshing ok");
    assert_true(beat_s >= 0);
    WAIT_ON_SCREEN(terminal, seconds_after(terminal, "refreshing ok") >= beat_s + 2);

    terminal_type(terminal, "Z");
    WAIT_ON_SCREEN(terminal, seconds_after(terminal, "polling paused, data") >= 1);
    os_entry_patch(box, index, FAILED_BY_BLOCK);
    int age_s = seconds_after(terminal, "polling paused, data");
    WAIT_ON_SCREEN(terminal, seconds_after(terminal, "polling paused, data") > age_s);
    assert_false(terminal_shows(terminal, "failed"));
    PRESS(terminal, "Z", "1 failed");
    assert_int_equal(terminal_bells(terminal), 0);

    PRESS(terminal, "2", "failed");
    WAIT_FOR_LINE(terminal, "alpha_index", "seen");
    scene_quit(terminal);
}

static void the_bell_rings_once_for_a_new_critical(void **state)
{
    struct sandbox *box = *state;
    stage_three(box);
    sandbox_option(box, "ui.bell=true");
    struct terminal *terminal = scene_open(box, 80, 24);
    os_entry_patch(box, scene_index(box, "alpha"), "{\"state\": \"active\"}");
    WAIT_FOR(terminal, "1 stopped");
    assert_int_equal(terminal_bells(terminal), 0);
    os_entry_patch(box, scene_index(box, "bravo"), FAILED_BY_BLOCK);
    WAIT_FOR(terminal, "2 failed");
    assert_int_equal(terminal_bells(terminal), 1);
    scene_quit(terminal);
}

static void text_is_copied_and_shown(void **state)
{
    struct sandbox *box = *state;
    const char *index =
        scene_spark_index(box, "alpha", "{\"state\": \"failed\", \"error\": \"no\\u001b luck\"}");
    struct terminal *terminal = scene_open(box, 120, 24);
    PRESS(terminal, "cj" ENTER, "Sent to the clipboard: no? luck");
    ASSERT_CONTAINS(terminal_output(terminal), "\033]52;c;bm8/IGx1Y2s=\a");
    PRESS(terminal, "c" ENTER, sandbox_text(box, "clipboard: %s", index));
    ASSERT_CONTAINS(terminal_output(terminal), os_entry_id(box, index));
    PRESS(terminal, "cjj" ENTER, "clipboard: RECOVER INDEX JOB");
    scene_quit(terminal);
}

static void append_to(const char *path, const char *text)
{
    FILE *file = fopen(path, "a");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

/* Each would retitle the window, if it got through. */
#define HOSTILE "<\033]0;owned\a\302\2350;owned\302\234>"
#define HOSTILE_JSON "<\\u001b]0;owned\\u0007\\u009d0;owned\\u009c>"
#define TAMED "?]0;owned??0;owned?"

static void escape_sequences_reach_no_view(void **state)
{
    struct sandbox *box = *state;
    scene_table(box);
    const char *live = scene_local_index(box, "live", AUTO_REFRESH);
    const char *log =
        sandbox_text(box, "%s/jobs/%s/log", box->state_dir, dig_text(os_entry(box, live), "jobId"));
    const char *index = scene_spark_index(box, "alpha", BEATING);
    sandbox_write(box, "data/flintop/plugins/" HOSTILE ".so", "not a plugin");
    struct terminal *terminal = scene_open(box, 200, 60);

    os_entry_patch(box, index,
                   "{\"state\": \"failed\", \"error\": \"" HOSTILE_JSON "\", \"jobId\": \"" HOSTILE_JSON
                   "\"}");
    os_entry_put(box, sandbox_index(box, HOSTILE), "{\"state\": \"" HOSTILE_JSON "\"}");
    WAIT_FOR_LINE(terminal, "alpha_index", TAMED);
    WAIT_FOR_LINE(terminal, "%3c" TAMED, "unknown");
    scene_select(terminal, "alpha_index");
    PRESS(terminal, ENTER, "> Details");
    WAIT_FOR_LINE(terminal, "Job", TAMED);
    PRESS(terminal, "o", "owned\\u0007?0;owned?>");
    PRESS(terminal, "c", "Choose");
    WAIT_FOR_LINE(terminal, "job id", TAMED);
    terminal_type(terminal, "q1");
    WAIT_FOR(terminal, "CONDITION");
    scene_select(terminal, "%3c" TAMED);
    PRESS(terminal, "r", "Esc Close");
    DISMISS(terminal, "Esc Close");
    PRESS(terminal, "2", "WHEN");
    WAIT_FOR(terminal, TAMED);
    PRESS(terminal, "6", "LAST HOUR");
    WAIT_FOR(terminal, TAMED);
    PRESS(terminal, "5", "unusable");
    WAIT_FOR(terminal, TAMED);
    os_entry_delete(box, sandbox_index(box, HOSTILE));
    PRESS(terminal, ":SHOW FLINT INDEXES EXTENDED" ENTER, "flint_index_name");
    WAIT_FOR(terminal, TAMED);
    PRESS(terminal, "4", "running");
    PRESS(terminal, ENTER, "following");
    append_to(log, "later: " HOSTILE "\n");
    WAIT_FOR(terminal, "later: <" TAMED);
    PRESS(terminal, "/later" ENTER, "1 of 1");
    scene_quit(terminal);

    ASSERT_LACKS(terminal_output(terminal), "\033]");
    ASSERT_LACKS(terminal_output(terminal), "\302\235");
    assert_int_equal(terminal_bells(terminal), 0);
}

static void a_job_that_has_just_ended_is_listed_above_later_ones(void **state)
{
    struct sandbox *box = *state;
    scene_table(box);
    const char *live = scene_local_index(box, "live", AUTO_REFRESH);
    FLINTOP_OK(box, "refresh", scene_local_index(box, "batch", INCREMENTAL), "--yes");
    FLINTOP_OK(box, "pause", live, "--yes");
    struct terminal *terminal = scene_open(box, 120, 24);
    PRESS(terminal, "4", "auto stopped");
    WAIT_ON_SCREEN(terminal, is_above(terminal, "live_index", "batch_index"));
    scene_quit(terminal);
}

static void the_timeline_and_the_hand_over_show_an_incident_and_what_was_done(void **state)
{
    struct sandbox *box = *state;
    scene_spark_index(box, "alpha", BEATING);
    const char *bravo = scene_spark_index(box, "bravo", BEATING);
    const char *charlie = scene_spark_index(box, "charlie", BEATING);
    struct terminal *terminal = scene_open_with(box, 80, 24, "LC_ALL=C", "mono");
    os_entry_patch(box, bravo, FAILED_BY_BLOCK);
    os_entry_patch(box, charlie, FAILED_BY_BLOCK);
    WAIT_FOR(terminal, "2 failed");
    os_entry_patch(box, charlie, BEATING);
    WAIT_FOR(terminal, "1 failed");
    FLINTOP_OK(box, "ack", bravo, "--for", "1h");
    PRESS(terminal, "6", "LAST HOUR");
    WAIT_FOR_LINE(terminal, "bravo_index", "A failed ack");
    WAIT_FOR_LINE(terminal, "charlie_index", "#");
    WAIT_FOR_LINE(terminal, "alpha_index", "_ ok");
    assert_true(terminal_line_shows(terminal, "alpha_index", "........"));
    assert_true(is_above(terminal, "charlie_index", "alpha_index"));
    PRESS(terminal, "-", "LAST DAY");
    PRESS(terminal, "-", "LAST WEEK");
    WAIT_FOR_LINE(terminal, "charlie_index", ".# ok");
    PRESS(terminal, "/char" ENTER ENTER, "Timeline > Details");
    WAIT_FOR(terminal, charlie);

    PRESS(terminal, "H", "2 outages, 1 still open");
    WAIT_FOR(terminal, "charlie_index: failed");
    WAIT_FOR(terminal, "ok with no operation");
    PRESS(terminal, "c", "sent to the clipboard, as Markdown");
    ASSERT_CONTAINS(terminal_output(terminal), "\033]52;c;IyBIYW5kLW92ZXIg"); /* "# Hand-over " */
    PRESS(terminal, "-", "The last 24h");
    scene_quit(terminal);
}

static void the_newest_rows_and_the_lag_are_shown(void **state)
{
    struct sandbox *box = *state;
    scene_table(box);
    scene_add_row(box, 4711);
    FLINTOP_OK(box, "refresh", scene_local_index(box, "batch", INCREMENTAL), "--yes");
    scene_add_row(box, 4712);
    sandbox_write(box, "config/flintop/config.ini", "[lag]\ninterval = 300ms\n[freshness]\n* = 1s\n");
    struct terminal *terminal = scene_open(box, 120, 24);
    WAIT_FOR_LINE(terminal, " INDEX", " LAG ");
    WAIT_FOR_LINE(terminal, "behind", "s: 1 file");
    PRESS(terminal, ENTER "/activity" ENTER, "Activity");
    WAIT_FOR_LINE(terminal, " Lag ", "▇");
    PRESS(terminal, "o", "2 rows");
    assert_true(terminal_shows(terminal, " 4711"));
    assert_false(terminal_shows(terminal, " 4712"));
    scene_quit(terminal);
}

/* They differ only in the middle, which is what a narrow column leaves out. */
static void names_that_look_alike_are_told_apart(void **state)
{
    struct sandbox *box = *state;
    const char *head = "customer_orders_by_region_and_day", *tail = "daily_rollup_totals_for_the_report";
    struct terminal *terminal = scene_open(box, 80, 24);
    scene_spark_index(box, sandbox_text(box, "%s_eu_%s", head, tail), BEATING);
    scene_spark_index(box, sandbox_text(box, "%s_us_%s", head, tail), FAILED_BY_BLOCK);
    const char *const views[][2] = {{"1", "CONDITION"}, {"2", "WHEN"}, {"6", "LAST HOUR"}};
    for (size_t i = 0; i < sizeof views / sizeof *views; i++) {
        PRESS(terminal, views[i][0], views[i][1]);
        WAIT_FOR_LINE(terminal, " …eu_daily", " ok");
        WAIT_FOR_LINE(terminal, " …us_daily", " failed");
    }
    PRESS(terminal, "g" ENTER, "Timeline > Details");
    WAIT_FOR(terminal, "day_us_daily");
    scene_quit(terminal);
}

static void jobs_and_runs_tell_names_apart_and_lead_to_their_index(void **state)
{
    struct sandbox *box = *state;
    const char *head = "customer_orders_by_region_and_day", *tail = "daily_rollup_totals_for_the_report";
    scene_table(box);
    const char *eu = scene_local_index(box, sandbox_text(box, "%s_eu_%s", head, tail), INCREMENTAL);
    const char *us = scene_local_index(box, sandbox_text(box, "%s_us_%s", head, tail), INCREMENTAL);
    FLINTOP_OK(box, "refresh", eu, us, "--yes");
    struct terminal *terminal = scene_open(box, 80, 24);
    const char *const views[][2] = {{"4", "PLUGIN"}, {"3", "OUTCOME"}, {ENTER, "Runs > Run"}};
    for (size_t i = 0; i < sizeof views / sizeof *views; i++) {
        PRESS(terminal, views[i][0], views[i][1]);
        WAIT_FOR(terminal, " …eu_daily");
        WAIT_FOR(terminal, " …us_daily");
    }
    PRESS(terminal, "j" ENTER, "Runs > Run > Details");
    WAIT_FOR(terminal, "day_us_daily");

    /* The table's cursor is still on the other index. */
    PRESS(terminal, "4", "PLUGIN");
    scene_select(terminal, "…us_daily");
    PRESS(terminal, ":details" ENTER, "Jobs > Details");
    WAIT_FOR(terminal, "day_us_daily");
    PRESS(terminal, "q" ENTER, "f Refresh");
    PRESS(terminal, "f", ASKING);
    WAIT_FOR(terminal, "day_us_daily");
    DISMISS(terminal, ASKING);
    scene_quit(terminal);
}

static void a_group_is_not_advised_a_recover_that_cannot_help(void **state)
{
    scene_spark_index(*state, "alpha", "{\"state\": \"failed\", \"error\": \"an immense term\"}");
    struct terminal *terminal = scene_open(*state, 80, 24);
    PRESS(terminal, "=" ENTER, "Enter Unfold");
    WAIT_FOR(terminal, "Recover will not help");
    assert_false(terminal_shows(terminal, "Press r"));
    scene_quit(terminal);
}

static void a_group_is_not_advised_to_resume_by_a_key_that_would_pause_it(void **state)
{
    struct sandbox *box = *state;
    scene_table(box);
    FLINTOP_OK(box, "pause", scene_local_index(box, "live", AUTO_REFRESH), "--yes");
    struct terminal *terminal = scene_open(box, 80, 24);
    PRESS(terminal, ":group source" ENTER, "Press p to resume the group");
    scene_spark_index(box, "alpha", BEATING);
    WAIT_FOR(terminal, "p Pause");
    assert_false(terminal_shows(terminal, "Press p"));
    scene_quit(terminal);
}

/* Keys that arrive together are all read before the view is drawn again. */
static void a_search_typed_ahead_reads_the_runs_as_they_are_now(void **state)
{
    struct sandbox *box = *state;
    stage_three(box);
    FLINTOP_OK(box, "ack", scene_index(box, "alpha"), "--for", "1h");
    struct terminal *terminal = scene_open(box, 80, 24);
    PRESS(terminal, "3", "finished");
    PRESS(terminal, "1a" ENTER, ASKING);
    PRESS(terminal, "\031", "silenced");
    PRESS(terminal, "3/alpha" ENTER, "1 of 1");
    scene_quit(terminal);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(the_selection_follows_its_index),
        SCENE_TEST(filters_and_marks_choose_rows),
        SCENE_TEST(heartbeats_tick_until_polling_is_paused),
        SCENE_TEST(the_bell_rings_once_for_a_new_critical),
        SCENE_TEST(text_is_copied_and_shown),
        SCENE_TEST(escape_sequences_reach_no_view),
        SCENE_TEST(the_timeline_and_the_hand_over_show_an_incident_and_what_was_done),
        SCENE_TEST(the_newest_rows_and_the_lag_are_shown),
        SCENE_TEST(names_that_look_alike_are_told_apart),
        SCENE_TEST(jobs_and_runs_tell_names_apart_and_lead_to_their_index),
        SCENE_TEST(a_group_is_not_advised_a_recover_that_cannot_help),
        SCENE_TEST(a_group_is_not_advised_to_resume_by_a_key_that_would_pause_it),
        SCENE_TEST(a_search_typed_ahead_reads_the_runs_as_they_are_now),
        SCENE_TEST(a_job_that_has_just_ended_is_listed_above_later_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

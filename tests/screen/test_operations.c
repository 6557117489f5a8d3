/* Changing indices by key and at the prompt, and the care that goes with it. */
#include <string.h>
#include <unistd.h>

#include "tests/screen/scene.h"
#include "tests/support/relay.h"

static int64_t last_beat(struct sandbox *box, const char *index)
{
    return dig_int(os_entry(box, index), "lastUpdateTime");
}

static void recover_brings_back_a_job_that_outlives_the_dashboard(void **state)
{
    struct sandbox *box = *state;
    scene_table(box);
    const char *index = scene_local_index(box, "live", AUTO_REFRESH);
    WAIT_UNTIL(os_count(box, index) == 1);
    os_write_block(box, index, true);
    scene_add_row(box, 2);
    struct terminal *terminal = scene_open(box, 80, 24);
    WAIT_FOR(terminal, "Not yet: the write block is still on");
    PRESS(terminal, "r", "! Plan again with force");
    DISMISS(terminal, "with force");

    os_write_block(box, index, false);
    WAIT_FOR(terminal, "Press r to recover");
    PRESS(terminal, "r", ASKING);
    WAIT_FOR_NO(terminal, "Press r to recover");
    PRESS(terminal, "y", "recovered: its job is running");
    WAIT_FOR_LINE(terminal, "refreshing ok", "    2");
    scene_quit(terminal);
    terminal_hang_up(terminal);

    int64_t beat_ms = last_beat(box, index);
    scene_add_row(box, 3);
    WAIT_UNTIL(last_beat(box, index) > beat_ms && os_count(box, index) == 3);
    assert_true(os_state_is(box, index, "refreshing"));
}

static void a_write_block_is_lifted_by_its_key(void **state)
{
    struct sandbox *box = *state;
    scene_table(box);
    os_write_block(box, scene_local_index(box, "batch", INCREMENTAL), true);
    struct terminal *terminal = scene_open(box, 80, 24);
    WAIT_FOR(terminal, "Press u to unblock");
    PRESS(terminal, "u", ASKING);
    terminal_type(terminal, "y");
    WAIT_FOR_LINE(terminal, "batch_index", " ok");
    scene_quit(terminal);
}

static void refresh_takes_new_rows_with_the_usual_plugin_or_a_chosen_one(void **state)
{
    struct sandbox *box = *state;
    scene_table(box);
    const char *index = scene_local_index(box, "batch", INCREMENTAL);
    struct terminal *terminal = scene_open(box, 100, 24);
    PRESS(terminal, "f", ASKING);
    PRESS(terminal, "n", "Nothing was changed");
    assert_int_equal(os_count(box, index), 0);
    PRESS(terminal, "f", ASKING);
    PRESS(terminal, "y", "_index: refreshed");
    assert_int_equal(os_count(box, index), 1);
    assert_string_equal(dig_text(os_entry(box, index), "flintopJobPlugin"), "incremental");

    scene_add_row(box, 2);
    PRESS(terminal, "F", "one-shot");
    for (int n = terminal_line_of(terminal, " full ") - terminal_line_of(terminal, "┌"); n > 1; n--)
        terminal_type(terminal, "j");
    PRESS(terminal, ENTER, ASKING);
    PRESS(terminal, "y", "_index: refreshed");
    assert_int_equal(os_count(box, index), 2);
    assert_string_equal(dig_text(os_entry(box, index), "flintopJobPlugin"), "full");

    PRESS(terminal, "r", "there is no job to recover");
    PRESS(terminal, ARROW_UP "p", "Resume flint_");
    WAIT_FOR(terminal, ASKING);
    PRESS(terminal, "y", "resumed");
    WAIT_FOR_LINE(terminal, "batch_index", "refreshing");
    PRESS(terminal, "p", ASKING);
    terminal_type(terminal, "y");
    WAIT_FOR(terminal, "1 paused");
    scene_quit(terminal);
}

static void a_dialog_keeps_its_target_while_the_table_moves(void **state)
{
    struct sandbox *box = *state;
    const char *doomed = scene_index(box, "mike");
    const char *other = scene_index(box, "alpha");
    os_entry_put(box, doomed, "{}");
    struct terminal *terminal = scene_open(box, 100, 30);
    PRESS(terminal, "r", ASKING);
    os_entry_put(box, other, "{}");
    WAIT_FOR(terminal, "2 corrupted");
    WAIT_FOR(terminal, sandbox_text(box, "Recover %s", doomed));
    PRESS(terminal, "y", "its entry was removed");
    assert_null(os_entry(box, doomed));
    assert_non_null(os_entry(box, other));

    WAIT_FOR(terminal, "1 corrupted");
    PRESS(terminal, "x", ASKING);
    os_entry_patch(box, other, "{\"state\": \"creating\"}");
    PRESS(terminal, "y", "refused");
    assert_true(os_state_is(box, other, "creating"));
    scene_quit(terminal);
}

static void keys_typed_ahead_or_pasted_confirm_nothing(void **state)
{
    struct sandbox *box = *state;
    const char *index = scene_index(box, "alpha");
    os_entry_put(box, index, "{}");
    struct relay *relay = relay_start(box);
    struct terminal *terminal = scene_open(box, 80, 24);
    PRESS(terminal, "ryyy", ASKING);
    PRESS(terminal, PASTED("y\ry") "n", "Nothing was changed");
    PRESS(terminal, PASTED("Dxq") "?", "> Help");

    relay_set(relay, RELAY_HANG);
    PRESS(terminal, "qr", "to make the plan");
    terminal_type(terminal, "y");
    relay_set(relay, RELAY_PASS);
    WAIT_FOR(terminal, ASKING);
    PRESS(terminal, "Y", "Nothing was changed");
    PRESS(terminal, "3", "No operation has been run");
    assert_non_null(os_entry(box, index));
    scene_quit(terminal);
}

static void what_destroys_needs_the_name_or_the_count(void **state)
{
    struct sandbox *box = *state;
    scene_table(box);
    const char *index = scene_local_index(box, "batch", INCREMENTAL);
    struct terminal *terminal = scene_open(box, 80, 24);
    PRESS(terminal, "D", "To confirm, type");
    PRESS(terminal, "y" ENTER, "That is not it");
    assert_true(os_state_is(box, index, "active"));
    PRESS(terminal, sandbox_text(box, "\177%s" ENTER, index), "1 dropped");
    PRESS(terminal, "V", "To confirm, type");
    PRESS(terminal, sandbox_text(box, PASTED("%s") ENTER, index), "0 indices");
    assert_false(os_index_exists(box, index));

    os_entry_put(box, scene_index(box, "alpha"), "{}");
    os_entry_put(box, scene_index(box, "bravo"), "{}");
    WAIT_FOR(terminal, "2 corrupted");
    PRESS(terminal, "V", "To confirm, type flint_");
    DISMISS(terminal, "To confirm");
    PRESS(terminal, "*x", "To confirm, type 2");
    PRESS(terminal, "2" ENTER, "Run finished: 2 done");
    assert_null(os_entry(box, scene_index(box, "bravo")));
    scene_quit(terminal);
}

static void a_refusal_counts_down_or_is_forced(void **state)
{
    struct sandbox *box = *state;
    sandbox_option(box, "spark.beat_interval=500ms");
    sandbox_option(box, "cluster.spark_plugin=exec");
    sandbox_option(box, "plugin.exec.command=true");
    const char *index = scene_spark_index(box, "alpha", BEATING);
    struct terminal *terminal = scene_open(box, 100, 30);
    os_entry_patch(box, index, "{\"lastUpdateTime\": %lld}", (long long)test_now_ms() + 1000);
    PRESS(terminal, "r", "Planning again in");
    PRESS(terminal, "!", "To confirm, type");
    WAIT_FOR(terminal, "warning:");
    DISMISS(terminal, "To confirm, type");

    os_entry_patch(box, index, "{\"lastUpdateTime\": %lld}", (long long)test_now_ms());
    PRESS(terminal, "r", "Planning again in");
    WAIT_FOR(terminal, ASKING);
    PRESS(terminal, "n", "Nothing was changed");
    scene_quit(terminal);
}

static void watching_only_is_said_and_an_ack_silences(void **state)
{
    struct sandbox *box = *state;
    const char *index = scene_spark_index(box, "alpha", FAILED_BY_BLOCK);
    struct terminal *terminal = DASHBOARD(box, 80, 24, "--read-only");
    WAIT_FOR_LINE(terminal, "1 failed", "watch only: read-only");
    PRESS(terminal, "r", "read-only mode is on");
    PRESS(terminal, "y", "q Quit");
    scene_quit(terminal);

    terminal = scene_open(box, 80, 24);
    WAIT_FOR(terminal, "watch only: no Spark plugin");
    PRESS(terminal, "r", "RECOVER INDEX JOB");
    terminal_type(terminal, "c");
    WAIT_ON_SCREEN(terminal, strstr(terminal_output(terminal), "\033]52;c;UkVDT1ZFUiBJTkRF"));
    DISMISS(terminal, "Esc Close");
    PRESS(terminal, "a" ENTER, "silence failed for 8h");
    PRESS(terminal, "nasoon" ENTER, "Ack for soon");
    PRESS(terminal, "\0252h ticket 4411" ENTER, ASKING);
    PRESS(terminal, "y", "1 failed ack");
    WAIT_FOR_LINE(terminal, "alpha_index", "failed ack");
    assert_string_equal(dig_text(os_entry(box, index), "flintopAckNote"), "ticket 4411");
    PRESS(terminal, "!", "Nothing needs attention");
    scene_quit(terminal);
}

static void statements_run_in_order_and_stop_at_a_refusal(void **state)
{
    struct sandbox *box = *state;
    scene_table(box);
    const char *index = scene_index(box, "typed");
    struct terminal *terminal = scene_open(box, 120, 30);
    PRESS(terminal, ":CREATE INDEX typed IN default.t (id)" ENTER, "line 1, column 20");
    terminal_type(terminal, "\001");
    for (size_t i = 0; i < strlen("CREATE INDEX typed "); i++)
        terminal_type(terminal, ARROW_RIGHT);
    terminal_type(terminal, "\004O\005" PASTED("; -- then fill it\rREFRESH INDEX typed ON default.t;\r"));
    PRESS(terminal, "desc\t", "DESC  DESCRIBE");
    PRESS(terminal, " INDEX typed ON default.t" ENTER, "Create flint_");
    WAIT_FOR(terminal, ASKING);
    PRESS(terminal, "y", "Refresh flint_");
    WAIT_FOR(terminal, ASKING);
    PRESS(terminal, "y", "indexed_col_name");
    assert_int_equal(os_count(box, index), 1);

    WAIT_FOR(terminal, "1 index");
    PRESS(terminal, ":RECOVER INDEX JOB fl\t", sandbox_text(box, "JOB %s", index));
    PRESS(terminal, "\003:VACUUM INDEX typed ON default.t; DROP INDEX typed ON default.t" ENTER, "Esc Close");
    PRESS(terminal, "query" ENTER, "1 later statement was not run");
    assert_true(os_state_is(box, index, "active"));
    scene_quit(terminal);

    terminal = scene_open(box, 120, 30);
    PRESS(terminal, ":draft" ARROW_UP, ": VACUUM INDEX typed");
    PRESS(terminal, ARROW_DOWN, ": draft");
    terminal_type(terminal, "\025q" ENTER);
    assert_int_equal(terminal_wait_exit(terminal), 0);
}

static void a_run_is_followed_stopped_and_retried(void **state)
{
    struct sandbox *box = *state;
    struct terminal *terminal = scene_open(box, 120, 30);
    PRESS(terminal, "5", "one-shot");
    assert_false(terminal_shows(terminal, "turnstile"));
    scene_install_plugin(box, "turnstile");
    PRESS(terminal, "R", "Waits to be let through");
    test_folder_make(sandbox_path(box, "t"));
    SQL_OK(box, "CREATE TABLE default.t (id INT) USING turnstile LOCATION '%s'", sandbox_path(box, "t"));
    const char *first = scene_local_index(box, "alpha", INCREMENTAL);
    const char *second = scene_local_index(box, "bravo", INCREMENTAL);
    PRESS(terminal, "1", "2 ok");
    PRESS(terminal, "*f", ASKING);
    terminal_type(terminal, "y");
    WAIT_FOR_LINE(terminal, "alpha_index", "██░░");
    WAIT_FOR_LINE(terminal, "bravo_index", "waiting");
    scene_quit(terminal);

    terminal = scene_open(box, 120, 30);
    WAIT_FOR_LINE(terminal, "1 running, 1 waiting", "press 3 to follow");
    PRESS(terminal, "3", "25%");
    PRESS(terminal, "s", ASKING);
    PRESS(terminal, "y", "Run stopped");
    assert_int_equal(os_count(box, second), 0);
    sandbox_write(box, "t/all.pass", "");
    PRESS(terminal, "R", "Refresh 2 indices");
    WAIT_FOR(terminal, ASKING);
    PRESS(terminal, "y", "Run finished: 2 done");
    assert_int_equal(os_count(box, first) + os_count(box, second), 2);
    scene_quit(terminal);
}

static void quitting_at_once_still_says_what_became_of_confirmed_work(void **state)
{
    struct sandbox *box = *state;
    const char *index = scene_index(box, "alpha");
    os_entry_put(box, index, "{}");
    struct terminal *terminal = scene_open(box, 120, 24);
    const char *obstacle = sandbox_write(box, "state/flintop/runs", "not a folder");
    PRESS(terminal, "x", ASKING);
    PRESS(terminal, "yq", "flintop: Nothing was changed: ");
    assert_int_equal(terminal_wait_exit(terminal), 0);
    assert_non_null(os_entry(box, index));

    assert_int_equal(unlink(obstacle), 0);
    terminal = scene_open(box, 120, 24);
    PRESS(terminal, "x", ASKING);
    PRESS(terminal, "yq", "flintop: confirmed work goes on");
    assert_int_equal(terminal_wait_exit(terminal), 0);
    WAIT_UNTIL(!os_entry(box, index));
}

static void a_damaged_history_is_reported_and_kept(void **state)
{
    struct sandbox *box = *state;
    const char *history = sandbox_write(box, "state/flintop/statement-history.json", "{damaged");
    struct terminal *terminal = scene_open(box, 120, 24);
    PRESS(terminal, ":", "No earlier history");
    PRESS(terminal, "SHOW TABLES" ENTER, "not added to the history");
    WAIT_FOR(terminal, "0 rows");
    PRESS(terminal, ":" ARROW_UP, ": SHOW TABLES");
    terminal_type(terminal, "\003");
    scene_quit(terminal);
    assert_string_equal(sandbox_read(box, history), "{damaged");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(recover_brings_back_a_job_that_outlives_the_dashboard),
        SCENE_TEST(a_write_block_is_lifted_by_its_key),
        SCENE_TEST(refresh_takes_new_rows_with_the_usual_plugin_or_a_chosen_one),
        SCENE_TEST(a_dialog_keeps_its_target_while_the_table_moves),
        SCENE_TEST(keys_typed_ahead_or_pasted_confirm_nothing),
        SCENE_TEST(what_destroys_needs_the_name_or_the_count),
        SCENE_TEST(a_refusal_counts_down_or_is_forced),
        SCENE_TEST(watching_only_is_said_and_an_ack_silences),
        SCENE_TEST(statements_run_in_order_and_stop_at_a_refusal),
        SCENE_TEST(a_run_is_followed_stopped_and_retried),
        SCENE_TEST(quitting_at_once_still_says_what_became_of_confirmed_work),
        SCENE_TEST(a_damaged_history_is_reported_and_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

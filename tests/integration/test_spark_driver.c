/* What flintop does when a driver that it started dies, fails, lingers or is overwritten. */
#include <signal.h>

#include "core/base/text.h"
#include "tests/integration/spark_rig.h"
#include "tests/support/proc.h"

/* With these, whatever waited for silence or for a lapse would outlast the test. */
static void use_slow_clocks(struct sandbox *box)
{
    rig_use(box, "spark");
    sandbox_option(box, "spark.beat_interval=1h");
    sandbox_option(box, "watch.stale_after=2s");
    sandbox_option(box, "watch.stuck_after=1h");
}

static const char *own_stream(struct sandbox *box)
{
    const char *index = rig_failed_stream(box);

    FLINTOP_OK(box, "recover", index, "--yes");
    return index;
}

static json_t *listed(struct sandbox *box, const char *index)
{
    return json_array_get(FLINTOP_JSON(box, "list", index, "--json"), 0);
}

static pid_t holding_driver(struct sandbox *box)
{
    WAIT_UNTIL(rig_count(box, "holding hold-inside"));
    return rig_driver_pid(box);
}

static void a_killed_driver_is_failed_at_once_and_recovered_without_a_wait(void **state)
{
    struct sandbox *box = *state;
    use_slow_clocks(box);
    const char *index = own_stream(box);

    kill(rig_stream_pid(box), SIGSTOP);
    WAIT_UNTIL(text_equal(dig_text(listed(box, index), "condition"), "stale"));
    int64_t last_beat = dig_int(os_entry(box, index), "lastUpdateTime");
    kill(rig_stream_pid(box), SIGKILL);
    WAIT_UNTIL(live_jobs(box) == 0);
    assert_string_equal(dig_text(listed(box, index), "condition"), "failed");
    assert_string_equal(dig_text(listed(box, index), "cause"), "killed");
    assert_int_equal(dig_int(os_entry(box, index), "lastUpdateTime"), last_beat);

    FLINTOP_OK(box, "recover", index, "--yes");
    assert_int_equal(rig_count(box, "streaming"), 2);
}

static void a_driver_that_hangs_is_stopped_by_recover(void **state)
{
    struct sandbox *box = *state;
    use_slow_clocks(box);
    const char *index = own_stream(box);
    pid_t hung = rig_stream_pid(box);

    rig_set(box, "hold-batch", "");
    WAIT_UNTIL(text_equal(dig_text(listed(box, index), "condition"), "stale"));
    struct program *recover = FLINTOP_START(box, "recover", index, "--yes");
    WAIT_UNTIL(rig_count(box, "streaming") == 2 || program_ended(recover));
    assert_false(is_running(hung));
    rig_clear(box, "hold-batch");
    ASSERT_EXIT(program_wait(recover), 0);
}

static void the_death_of_a_command_that_is_not_the_driver_proves_nothing(void **state)
{
    struct sandbox *box = *state;
    use_slow_clocks(box);
    rig_set(box, "unannounced", "");
    const char *index = own_stream(box);

    kill(rig_stream_pid(box), SIGKILL);
    WAIT_UNTIL(live_jobs(box) == 0);
    ASSERT_CONTAINS(dig_text(os_entry(box, index), "error"), "no heartbeat");
    ASSERT_CONTAINS(rig_refusal(box, "recover", index), "may go on");
}

static void nothing_waits_for_a_driver_that_flintop_has_ended(void **state)
{
    struct sandbox *box = *state;
    use_slow_clocks(box);
    rig_set(box, "immortal", "");
    const char *index = own_stream(box);

    ASSERT_LACKS(SAID(FLINTOP(box, "pause", index, "--yes"), 0), "unknown");
    /* Another machine has only the entry to go by. */
    const char *elsewhere = sandbox_text(box, "XDG_STATE_HOME=%s", sandbox_path(box, "elsewhere"));
    const char *const *words = program_flintop_words(box, WORDS("resume", index, "--dry-run"));
    const char *command[64] = {"env", elsewhere};
    for (size_t i = 0; words[i]; i++)
        command[i + 2] = words[i];
    ASSERT_EXIT(program_wait(program_start(box, command)), 0);

    FLINTOP_OK(box, "resume", index, "--yes");
    FLINTOP_OK(box, "drop", index, "--yes");
    FLINTOP_OK(box, "vacuum", index, "--yes");
    assert_false(os_index_exists(box, index));
    assert_int_equal(rig_count(box, "exception"), 0);
}

static void a_hollow_index_is_repaired_once_its_own_driver_is_stopped(void **state)
{
    struct sandbox *box = *state;
    use_slow_clocks(box);
    const char *index = own_stream(box);

    os_ok(box, "PUT", "{\"_meta\": {}}", "/%s/_mapping", index);
    assert_string_equal(rig_condition(box, index), "hollow");
    FLINTOP_OK(box, "repair", index, "--yes");
    assert_false(is_running(rig_stream_pid(box)));
    assert_false(os_index_exists(box, index));
    assert_null(os_entry(box, index));
}

static void a_driver_killed_inside_a_transaction_leaves_the_index_stuck_and_unclaimed(void **state)
{
    struct sandbox *box = *state;
    use_slow_clocks(box);
    const char *index = rig_failed_stream(box);

    rig_set(box, "hold-inside", "");
    struct program *recover = FLINTOP_START(box, "recover", index, "--yes");
    kill(holding_driver(box), SIGKILL);
    ASSERT_CONTAINS(SAID(program_wait(recover), 1), "left recovering");
    rig_clear(box, "hold-inside");
    assert_false(rig_is_claimed(box, index));
    assert_string_equal(rig_condition(box, index), "stuck");
    ASSERT_EXIT(FLINTOP(box, "check"), 2);

    FLINTOP_OK(box, "repair", index, "--yes");
    FLINTOP_OK(box, "recover", index, "--yes");
}

static void a_refresh_whose_driver_is_killed_is_rolled_back(void **state)
{
    struct sandbox *box = *state;
    use_slow_clocks(box);
    const char *index = recording_load(box, "skipping-people-full");

    rig_set(box, "hold-inside", "");
    struct program *refresh = FLINTOP_START(box, "refresh", index, "--yes");
    kill(holding_driver(box), SIGKILL);
    ASSERT_EXIT(program_wait(refresh), 1);
    rig_clear(box, "hold-inside");
    assert_string_equal(dig_text(listed(box, index), "condition"), "refresh_failed");
    assert_string_equal(dig_text(listed(box, index), "cause"), "killed");
    FLINTOP_OK(box, "refresh", index, "--yes");
}

/* Leaves a repaired index, and the record of a driver whose time of death is known only roughly. */
static const char *lose_driver(struct sandbox *box, const char *operation, const char *recording)
{
    const char *index = recording_load(box, recording);

    use_slow_clocks(box);
    sandbox_option(box, "watch.stale_after=1h");
    rig_set(box, "hold-inside", "");
    struct program *program = FLINTOP_START(box, operation, index, "--yes");
    pid_t driver = holding_driver(box);
    kill((pid_t)dig_int(rig_newest_job(box), "pid"), SIGKILL);
    ASSERT_EXIT(program_wait(program), 1);
    WAIT_UNTIL(!is_running(driver));
    FLINTOP_OK(box, "repair", index, "--yes");
    rig_set(box, "detach", "");
    return index;
}

/* However slow the test is, the last write then falls within a poll of that driver's death. */
static const char *condition_within_a_poll(struct sandbox *box, const char *index)
{
    sandbox_option(box, "spark.poll_interval=10m");
    return dig_text(FLINTOP_JSON(box, "describe", index, "--json"), "condition");
}

static void a_lost_driver_is_not_taken_for_the_next_refresh(void **state)
{
    struct sandbox *box = *state;
    const char *index = lose_driver(box, "refresh", "skipping-logs-incremental");

    FLINTOP_START(box, "refresh", index, "--yes");
    WAIT_UNTIL(rig_count(box, "holding hold-inside") == 2);
    assert_string_equal(condition_within_a_poll(box, index), "busy");
}

static void a_lost_driver_is_not_taken_for_somebody_elses_stream(void **state)
{
    struct sandbox *box = *state;
    const char *index = lose_driver(box, "refresh", "skipping-logs-incremental");

    rig_clear(box, "hold-inside");
    RUN_START(box, sandbox_built(box, "tests/tools/flint_standin"), sandbox_path(box, "spark"),
              box->datasource,
              sandbox_text(box,
                           "ALTER SKIPPING INDEX ON %s.default.logs_incremental "
                           "WITH (auto_refresh = true, incremental_refresh = false)",
                           box->datasource));
    WAIT_UNTIL(rig_count(box, "streaming"));
    assert_string_equal(condition_within_a_poll(box, index), "ok");
    ASSERT_CONTAINS(SAID(FLINTOP(box, "recover", index, "--dry-run"), 1), "may be alive");
}

static void a_lost_driver_is_not_taken_for_a_scheduled_refresh(void **state)
{
    struct sandbox *box = *state;
    const char *index = lose_driver(box, "drop", "covering-people-external");

    long long now_ms = test_now_ms();
    os_entry_patch(box, index,
                   "{\"state\": \"refreshing\", \"jobStartTime\": %lld, \"lastUpdateTime\": %lld}", now_ms,
                   now_ms);
    assert_string_equal(condition_within_a_poll(box, index), "busy");
}

static void a_lost_refresh_of_a_scheduled_index_is_repaired_without_force(void **state)
{
    const char *index = lose_driver(*state, "refresh", "covering-people-external");

    assert_string_equal(os_state(*state, index), "active");
}

static void a_stream_that_dies_at_once_gets_its_own_cause(void **state)
{
    struct sandbox *box = *state;
    rig_use(box, "spark");
    const char *index = rig_failed_stream(box);

    rig_set(box, "stillborn", "");
    const char *said = SAID(FLINTOP(box, "recover", index, "--yes"), 1);
    ASSERT_CONTAINS(said, "file:///lake/bad.csv");
    ASSERT_LACKS(said, "executor lost");
    assert_string_equal(dig_text(listed(box, index), "cause"), "source");
    assert_string_equal(dig_text(os_entry(box, index), "flintopPreviousError"), "executor lost");
    assert_false(rig_is_claimed(box, index));

    /* A job that was handed over has no output here, but the earlier error is still not its cause. */
    rig_set(box, "detach", "");
    said = SAID(FLINTOP(box, "recover", index, "--yes"), 1);
    ASSERT_CONTAINS(said, "no new cause");
    ASSERT_LACKS(dig_text(os_entry(box, index), "error"), "bad.csv");
}

static void a_malformed_row_is_named_by_its_file(void **state)
{
    struct sandbox *box = *state;
    rig_use(box, "spark");
    const char *index = own_stream(box);

    rig_set(box, "bad-row", "");
    WAIT_UNTIL(live_jobs(box) == 0);
    assert_string_equal(
        dig_text(os_entry(box, index), "error"),
        "malformed record in file:///lake/bad.csv: java.lang.NumberFormatException: For input "
        "string: \"xx\"");
    assert_string_equal(dig_text(listed(box, index), "cause"), "source");
}

static void the_failure_of_an_old_job_does_not_end_the_new_one(void **state)
{
    struct sandbox *box = *state;
    rig_use(box, "spark");
    rig_set(box, "immortal", "");
    rig_set(box, "detach", "");
    const char *index = own_stream(box);
    pid_t old = rig_stream_pid(box);

    rig_clear(box, "detach");
    FLINTOP_OK(box, "recover", index, "--yes", "--force");
    WAIT_UNTIL(rig_count(box, "streaming") == 2);
    rig_set(box, "batch", "");
    WAIT_UNTIL(!is_running(old));
    assert_int_equal(rig_count(box, "failed job"), 1);
    WAIT_UNTIL(os_state_is(box, index, "refreshing"));
    os_await_beat(box, index);
    assert_true(is_running(rig_stream_pid(box)));
    ASSERT_CONTAINS(dig_text(os_entry(box, index), "flintopPreviousError"), "Multiple streaming jobs");
}

static void an_outcome_that_cannot_be_written_is_not_reported_as_done(void **state)
{
    struct sandbox *box = *state;
    rig_use(box, "spark");
    const char *index = recording_load(box, "skipping-people-full");

    rig_set(box, "hold-inside", "");
    struct program *refresh = FLINTOP_START(box, "refresh", index, "--yes");
    pid_t driver = holding_driver(box), monitor = (pid_t)dig_int(rig_newest_job(box), "pid");
    kill(monitor, SIGSTOP);
    rig_clear(box, "hold-inside");
    WAIT_UNTIL(!is_running(driver));
    os_write_block(box, box->log, true);
    kill(monitor, SIGCONT);
    ASSERT_CONTAINS(SAID(program_wait(refresh), 1), "could not note");
    os_write_block(box, box->log, false);
}

static void a_driver_that_does_not_exit_is_ended(void **state)
{
    struct sandbox *box = *state;
    rig_use(box, "spark");
    const char *index = recording_load(box, "skipping-people-full");

    rig_set(box, "linger", "");
    FLINTOP_OK(box, "refresh", index, "--yes", "-o", "monitor.stop_grace=1s");
    WAIT_UNTIL(live_jobs(box) == 0);
    assert_int_equal(rig_count(box, "lingering"), 1);
    assert_false(is_running(rig_driver_pid(box)));

    /* One that does not say that it has finished is left for the operator. */
    rig_set(box, "unannounced", "");
    FLINTOP_OK(box, "refresh", index, "--yes");
    WAIT_UNTIL(rig_count(box, "lingering") == 2);
    FLINTOP_OK(box, "jobs", "--stop", dig_text(rig_newest_job(box), "id"));
    WAIT_UNTIL(!is_running(rig_driver_pid(box)));
    assert_string_equal(rig_condition(box, index), "ok");
}

static void a_wrapped_driver_dies_with_its_worker_or_monitor(void **state)
{
    struct sandbox *box = *state;
    use_slow_clocks(box);
    const char *wrapper = sandbox_write(box, "wrapper", "\"$@\"\necho done\n");
    sandbox_option(box,
                   sandbox_text(box, "plugin.spark.command=sh '%s' '%s' '%s' {datasource}", wrapper,
                                sandbox_built(box, "tests/tools/flint_standin"), sandbox_path(box, "spark")));
    rig_set(box, "immortal", "");
    const char *index = own_stream(box);

    for (const char *const *victim = WORDS("worker_pid", "pid"); *victim; victim++) {
        ASSERT_EXIT(FLINTOP(box, "jobs", "--stop", dig_text(rig_newest_job(box), "id")), 2);
        kill((pid_t)dig_int(rig_newest_job(box), *victim), SIGKILL);
        WAIT_UNTIL(!is_running(rig_stream_pid(box)) && live_jobs(box) == 0);
        FLINTOP_OK(box, "recover", index, "--yes");
    }
    assert_int_equal(rig_count(box, "streaming"), 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(a_killed_driver_is_failed_at_once_and_recovered_without_a_wait),
        SANDBOX_TEST(a_driver_that_hangs_is_stopped_by_recover),
        SANDBOX_TEST(the_death_of_a_command_that_is_not_the_driver_proves_nothing),
        SANDBOX_TEST(nothing_waits_for_a_driver_that_flintop_has_ended),
        SANDBOX_TEST(a_hollow_index_is_repaired_once_its_own_driver_is_stopped),
        SANDBOX_TEST(a_driver_killed_inside_a_transaction_leaves_the_index_stuck_and_unclaimed),
        SANDBOX_TEST(a_refresh_whose_driver_is_killed_is_rolled_back),
        SANDBOX_TEST(a_lost_driver_is_not_taken_for_the_next_refresh),
        SANDBOX_TEST(a_lost_driver_is_not_taken_for_somebody_elses_stream),
        SANDBOX_TEST(a_lost_driver_is_not_taken_for_a_scheduled_refresh),
        SANDBOX_TEST(a_lost_refresh_of_a_scheduled_index_is_repaired_without_force),
        SANDBOX_TEST(a_stream_that_dies_at_once_gets_its_own_cause),
        SANDBOX_TEST(a_malformed_row_is_named_by_its_file),
        SANDBOX_TEST(the_failure_of_an_old_job_does_not_end_the_new_one),
        SANDBOX_TEST(an_outcome_that_cannot_be_written_is_not_reported_as_done),
        SANDBOX_TEST(a_driver_that_does_not_exit_is_ended),
        SANDBOX_TEST(a_wrapped_driver_dies_with_its_worker_or_monitor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

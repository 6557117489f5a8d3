/* Recover through a plugin that runs a command, against the stand-in for Flint. */
#include <signal.h>
#include <string.h>

#include "tests/integration/spark_rig.h"
#include "tests/support/proc.h"

static void recover_is_done_at_the_first_heartbeat(void **state)
{
    struct sandbox *box = *state;
    const char *index = rig_failed_stream(box);
    rig_use(box, "spark");

    int64_t untouched = os_entry_seq_no(box, index);
    const char *plan = SAID(FLINTOP(box, "recover", index, "--dry-run"), 0);
    ASSERT_CONTAINS(plan, sandbox_text(box, "RECOVER INDEX JOB `%s`", index));
    ASSERT_CONTAINS(plan, "has no scheme");
    assert_int_equal(os_entry_seq_no(box, index), untouched);

    json_t *before = os_entry(box, index);
    rig_set(box, "hold-before", "");
    rig_set(box, "hold-inside", "");
    rig_set(box, "hold-beat", "");
    struct program *recover = FLINTOP_START(box, "recover", index, "--yes");
    WAIT_UNTIL(rig_count(box, "holding hold-before"));
    assert_true(rig_is_claimed(box, index));
    for (const char *const *field = WORDS("state", "lastUpdateTime", "jobId", "applicationId"); *field;
         field++)
        ASSERT_JSON_EQUAL(dig(os_entry(box, index), *field), dig(before, *field));
    ASSERT_CONTAINS(SAID(FLINTOP(box, "recover", index, "--yes"), 1), "@");

    rig_clear(box, "hold-before");
    WAIT_UNTIL(rig_count(box, "holding hold-inside"));
    FLINTOP(box, "ack", index, "--for", "1h", "--yes");
    rig_clear(box, "hold-inside");
    WAIT_UNTIL(rig_count(box, "holding hold-beat"));
    int64_t committed = os_entry_seq_no(box, index);
    FLINTOP_OK(box, "jobs");
    assert_false(program_ended(recover));
    assert_int_equal(os_entry_seq_no(box, index), committed);

    rig_clear(box, "hold-beat");
    ASSERT_EXIT(program_wait(recover), 0);
    assert_false(rig_is_claimed(box, index));
    assert_string_equal(dig_text(os_entry(box, index), "error"), "");
    assert_string_equal(dig_text(os_entry(box, index), "flintopPreviousError"), "executor lost");
    assert_int_equal(rig_count(box, "statement"), 1);
    assert_int_equal(rig_count(box, "exception"), 0);
    os_await_beat(box, index);

    rig_set(box, "fail", "");
    WAIT_UNTIL(live_jobs(box) == 0);
    ASSERT_CONTAINS(dig_text(os_entry(box, index), "error"), "the bucket is gone");
}

/* Shows that the other tests would notice such a write. */
static void a_write_inside_flints_transaction_breaks_it(void **state)
{
    struct sandbox *box = *state;
    const char *index = rig_failed_stream(box);
    rig_use(box, "spark");

    rig_set(box, "hold-inside", "");
    struct program *recover = FLINTOP_START(box, "recover", index, "--yes");
    WAIT_UNTIL(rig_count(box, "holding"));
    os_entry_patch(box, index, "{\"intruder\": true}");
    int64_t intruded = os_entry_seq_no(box, index);
    rig_clear(box, "hold-inside");
    ASSERT_CONTAINS(SAID(program_wait(recover), 1), "left recovering");
    assert_int_equal(rig_count(box, "broken"), 1);
    assert_int_equal(os_entry_seq_no(box, index), intruded);
}

static void a_failure_names_its_root_cause_and_frees_the_index(void **state)
{
    struct sandbox *box = *state;
    const char *index = rig_failed_stream(box);
    rig_use(box, "spark");

    rig_set(box, "refuse", "");
    ASSERT_CONTAINS(SAID(FLINTOP(box, "recover", index, "--yes"), 1),
                    "UnknownHostException: metastore.invalid");
    assert_false(rig_is_claimed(box, index));
    rig_clear(box, "refuse");

    rig_set(box, "throw", "");
    ASSERT_CONTAINS(SAID(FLINTOP(box, "recover", index, "--yes"), 1), "the source is gone");
    assert_false(rig_is_claimed(box, index));
    assert_string_equal(os_state(box, index), "failed");

    rig_set(box, "detach", "");
    ASSERT_CONTAINS(SAID(FLINTOP(box, "recover", index, "--yes"), 1), "rolled it back");
    assert_false(rig_is_claimed(box, index));
}

static void exit_status_zero_proves_nothing(void **state)
{
    struct sandbox *box = *state;
    const char *index = rig_failed_stream(box);
    rig_use(box, "spark");

    rig_set(box, "noop", "");
    ASSERT_CONTAINS(SAID(FLINTOP(box, "recover", index, "--yes"), 1), "Flint did nothing");
    assert_false(rig_is_claimed(box, index));

    rig_set(box, "unannounced", "");
    const char *said = SAID(FLINTOP(box, "recover", index, "--yes", "-o", "spark.start_timeout=700ms"), 1);
    ASSERT_CONTAINS(said, "unknown");
    ASSERT_CONTAINS(said, "did not change");
    ASSERT_CONTAINS(said, "still queued");
    assert_string_equal(dig_text(os_entry(box, index), "error"), "executor lost");
}

static void a_start_after_the_time_out_is_still_looked_after(void **state)
{
    struct sandbox *box = *state;
    const char *index = rig_failed_stream(box);
    rig_use(box, "spark");

    rig_set(box, "hold-before", "");
    ASSERT_CONTAINS(SAID(FLINTOP(box, "recover", index, "--yes", "-o", "spark.start_timeout=500ms"), 1),
                    "still runs");
    rig_clear(box, "hold-before");
    WAIT_UNTIL(*dig_text(os_entry(box, index), "flintopPreviousError"));
    os_await_beat(box, index);
}

static void death_after_the_start_becomes_failed(void **state)
{
    struct sandbox *box = *state;
    const char *index = rig_failed_stream(box);
    rig_use(box, "spark");
    sandbox_option(box, "watch.stale_after=500ms");

    rig_set(box, "die", "");
    ASSERT_CONTAINS(SAID(FLINTOP(box, "recover", index, "--yes"), 1), "before its first heartbeat");
    WAIT_UNTIL(os_state_is(box, index, "failed"));
    ASSERT_CONTAINS(dig_text(os_entry(box, index), "error"), "signal 9");
    assert_false(rig_is_claimed(box, index));
}

static void a_job_that_was_handed_over_is_watched_until_it_falls_silent(void **state)
{
    struct sandbox *box = *state;
    const char *index = rig_failed_stream(box);
    rig_use(box, "exec");
    sandbox_option(box, "watch.stale_after=2s");

    rig_set(box, "detach", "");
    FLINTOP_OK(box, "recover", index, "--yes");
    os_await_beat(box, index);
    kill(rig_stream_pid(box), SIGKILL);
    WAIT_UNTIL(live_jobs(box) == 0);
    assert_string_equal(os_state(box, index), "failed");
    ASSERT_CONTAINS(dig_text(os_entry(box, index), "error"), "no heartbeat");
    assert_string_equal(dig_text(os_entry(box, index), "applicationId"), "unknown");

    /* Silence for stale_after is not yet silence for six beats. */
    ASSERT_CONTAINS(SAID(FLINTOP(box, "recover", index, "--yes", "-o", "spark.beat_interval=1h"), 1),
                    "may go on");
    FLINTOP_OK(box, "recover", index, "--dry-run", "-o", "spark.beat_interval=100ms");
}

static void a_refreshing_index_is_recovered_only_after_six_silent_beats(void **state)
{
    struct sandbox *box = *state;
    const char *index = rig_silent_stream(box);
    rig_use(box, "spark");

    /* A live job whose clock is an hour slow. */
    struct program *recover = FLINTOP_START(box, "recover", index, "--yes", "-o", "spark.beat_interval=1m");
    WAIT_UNTIL(rig_has_said(recover, "to go"));
    os_entry_patch(box, index, "{\"lastUpdateTime\": %lld}",
                   (long long)dig_int(os_entry(box, index), "lastUpdateTime") + 60000);
    ASSERT_CONTAINS(SAID(program_wait(recover), 1), "alive");

    recover = FLINTOP_START(box, "recover", index, "--yes", "-o", "spark.beat_interval=1m");
    WAIT_UNTIL(rig_has_said(recover, "to go"));
    os_write_block(box, box->log, true);
    ASSERT_CONTAINS(SAID(program_wait(recover), 1), "not writable");
    ASSERT_EXIT(FLINTOP(box, "recover", index, "--yes", "--force"), 1);
    os_write_block(box, box->log, false);
    assert_int_equal(rig_count(box, "statement"), 0);

    int64_t began_ms = test_now_ms();
    FLINTOP_OK(box, "recover", index, "--yes", "-o", "spark.beat_interval=150ms");
    assert_true(dig_int(os_entry(box, index), "jobStartTime") - began_ms >= 900);

    pid_t first = rig_stream_pid(box);
    ASSERT_CONTAINS(SAID(FLINTOP(box, "recover", index, "--yes", "-o", "spark.beat_interval=1m"), 1),
                    "--force");
    FLINTOP_OK(box, "recover", index, "--yes", "--force");
    assert_false(is_running(first));
    assert_int_equal(rig_count(box, "streaming"), 2);
}

static void a_bulk_waits_for_silence_only_once(void **state)
{
    struct sandbox *box = *state;
    const char *first = rig_silent_stream(box), *second = recording_load(box, "skipping-people-auto");
    rig_use(box, "spark");
    os_entry_patch(box, second, "{\"jobStartTime\": 1, \"lastUpdateTime\": 60000}");

    const char *said =
        SAID(FLINTOP(box, "recover", first, second, "--yes", "-o", "spark.beat_interval=150ms"), 0);
    const char *countdown = strstr(said, "to go");
    assert_true(!countdown || !strstr(countdown + 1, "to go"));
    assert_int_equal(rig_count(box, "streaming"), 2);
}

static void a_plan_that_is_killed_at_any_point_leaves_the_job_to_finish(void **state)
{
    struct sandbox *box = *state;
    const char *index = rig_failed_stream(box);
    rig_use(box, "spark");

    for (const char *const *point = WORDS("hold-before", "hold-inside", "hold-beat"); *point; point++) {
        rig_set(box, *point, "");
        struct program *recover = FLINTOP_START(box, "recover", index, "--yes", "--force");
        WAIT_UNTIL(rig_count(box, sandbox_text(box, "holding %s", *point)));
        rig_kill_plans(box);
        assert_int_not_equal(program_wait(recover)->status, 0);
        rig_clear(box, *point);
        WAIT_UNTIL(!rig_is_claimed(box, index));
        os_await_beat(box, index);
        rig_set(box, "fail", "");
        WAIT_UNTIL(live_jobs(box) == 0);
        rig_clear(box, "fail");
    }
    assert_int_equal(rig_count(box, "streaming"), 3);
    assert_int_equal(rig_count(box, "exception"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(recover_is_done_at_the_first_heartbeat),
        SANDBOX_TEST(a_write_inside_flints_transaction_breaks_it),
        SANDBOX_TEST(a_failure_names_its_root_cause_and_frees_the_index),
        SANDBOX_TEST(exit_status_zero_proves_nothing),
        SANDBOX_TEST(a_start_after_the_time_out_is_still_looked_after),
        SANDBOX_TEST(death_after_the_start_becomes_failed),
        SANDBOX_TEST(a_job_that_was_handed_over_is_watched_until_it_falls_silent),
        SANDBOX_TEST(a_refreshing_index_is_recovered_only_after_six_silent_beats),
        SANDBOX_TEST(a_bulk_waits_for_silence_only_once),
        SANDBOX_TEST(a_plan_that_is_killed_at_any_point_leaves_the_job_to_finish),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

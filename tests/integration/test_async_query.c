/* The async-query plugin, against the stand-ins for the SQL plugin and for Flint. */
#include <signal.h>
#include <string.h>

#include "tests/integration/emr_marks.h"
#include "tests/integration/spark_rig.h"

static const char *alter(struct sandbox *box, const char *options)
{
    return sandbox_text(box, "submit ALTER INDEX `all_auto` ON `%s`.`default`.`people` WITH (%s)\n",
                        box->datasource, options);
}

static const char *turn_off(struct sandbox *box)
{
    return alter(box, "auto_refresh = false");
}

static const char *turn_on(struct sandbox *box)
{
    return alter(box, "auto_refresh = true, incremental_refresh = false, scheduler_mode = \"internal\"");
}

static void recover_turns_auto_refresh_off_and_on(void **state)
{
    struct sandbox *box = *state;
    const char *index = from_emr(box, rig_failed_stream(box));
    rig_use(box, "async-query");

    const char *plan = SAID(FLINTOP(box, "recover", index, "--dry-run"), 0);
    ASSERT_CONTAINS(plan, "0 of 5 used, 5 free");
    assert_string_equal(rig_journal(box), "");
    rig_race(box, "recover", index);
    ASSERT_CONTAINS(strstr(rig_journal(box), turn_off(box)), turn_on(box));
    assert_int_equal(rig_count(box, "submit"), 2);
    assert_string_equal(rig_condition(box, index), "ok");
    assert_string_equal(dig_text(os_entry(box, index), "flintopPreviousError"), "executor lost");
    os_await_beat(box, index);

    ASSERT_LACKS(SAID(FLINTOP(box, "pause", index, "--yes"), 0), "properties.env");
    assert_string_equal(rig_condition(box, index), "paused");
    FLINTOP_OK(box, "resume", index, "--yes", "--force");
    os_await_beat(box, index);
}

static void a_429_between_the_alters_leaves_it_stopped_and_recover_finishes(void **state)
{
    struct sandbox *box = *state;
    const char *index = from_emr(box, rig_failed_stream(box));
    rig_use(box, "async-query");
    sandbox_option(box, "cluster.retries=0");

    rig_set(box, "busy", "");
    ASSERT_CONTAINS(SAID(FLINTOP(box, "recover", index, "--yes"), 1), "can not exceed 5");
    assert_string_equal(rig_option(box, index, "auto_refresh"), "false");
    assert_string_equal(rig_condition(box, index), "stopped");

    rig_clear(box, "busy");
    FLINTOP_OK(box, "recover", index, "--yes");
    assert_int_equal(rig_count(box, turn_off(box)), 1);
    assert_string_equal(rig_condition(box, index), "ok");
}

static void a_recover_that_is_killed_at_any_step_is_finished_by_the_next(void **state)
{
    struct sandbox *box = *state;
    const char *index = from_emr(box, rig_failed_stream(box));
    rig_use(box, "async-query");

    /* What the steps before the first statement leave. */
    for (const char *const *left = WORDS("failed", "active"); *left; left++) {
        os_entry_patch(
            box, index,
            "{\"state\": \"%s\", \"flintopRestartOf\": %lld, \"flintopClaimId\": \"0123456789abcdef\", "
            "\"flintopClaimUntil\": 1}",
            *left, (long long)dig_int(os_entry(box, index), "jobStartTime"));
        assert_string_equal(rig_condition(box, index), strcmp(*left, "failed") == 0 ? "failed" : "stopped");
        FLINTOP_OK(box, "recover", index, "--yes");
    }

    os_entry_patch(box, index, "{\"state\": \"failed\"}");
    rig_set(box, "hold-inside", "");
    FLINTOP_START(box, "recover", index, "--yes");
    WAIT_UNTIL(rig_count(box, "holding"));
    rig_kill_plans(box);
    rig_clear(box, "hold-inside");
    WAIT_UNTIL(os_state_is(box, index, "active") &&
               dig_int(os_entry(box, index), "flintopClaimUntil") < test_now_ms() + 60000);
    os_entry_patch(box, index, "{\"flintopClaimUntil\": 1}");
    assert_string_equal(rig_condition(box, index), "stopped");

    rig_set(box, "hold-before", "");
    FLINTOP_START(box, "recover", index, "--yes");
    WAIT_UNTIL(rig_count(box, "holding hold-before"));
    rig_kill_plans(box);
    rig_clear(box, "hold-before");
    WAIT_UNTIL(!rig_is_claimed(box, index));
    assert_string_equal(rig_condition(box, index), "ok");
    assert_int_equal(rig_count(box, "streaming"), 3);
    assert_int_equal(rig_count(box, "exception"), 0);
}

static void a_submit_whose_reply_is_lost_is_not_sent_again(void **state)
{
    struct sandbox *box = *state;
    const char *index = from_emr(box, rig_failed_stream(box));
    rig_use(box, "async-query");

    rig_set(box, "lose-reply", "");
    ASSERT_CONTAINS(SAID(FLINTOP(box, "recover", index, "--yes"), 0), "was lost");
    assert_int_equal(rig_count(box, "submit"), 2);
    os_await_beat(box, index);
}

static void an_index_that_would_get_no_slot_is_not_touched(void **state)
{
    struct sandbox *box = *state;
    const char *first = from_emr(box, rig_failed_stream(box)), *dead = sandbox_index(box, "dead_index");
    const char *second = from_emr(box, recording_load(box, "skipping-people-auto"));
    rig_use(box, "async-query");
    os_entry_patch(box, second, "{\"state\": \"failed\"}");
    os_entry_put(box, dead, "{\"state\": \"refreshing\", \"jobStartTime\": 1, \"lastUpdateTime\": %lld}",
                 (long long)test_now_ms() - 3600000);
    os_entry_put(box, sandbox_index(box, "killed_index"),
                 "{\"state\": \"refreshing\", \"jobStartTime\": 1, \"lastRefreshStartTime\": 1, "
                 "\"lastUpdateTime\": 1}");
    int64_t untouched[] = {os_entry_seq_no(box, first), os_entry_seq_no(box, second)};

    rig_set(box, "limit", "2");
    const char *said = SAID(FLINTOP(box, "recover", first, "--yes"), 1);
    ASSERT_CONTAINS(said, "2 of 2 used, 0 free");
    ASSERT_CONTAINS(said, dead);
    ASSERT_CONTAINS(said, "killed_index");

    rig_set(box, "limit", "3");
    ASSERT_CONTAINS(SAID(FLINTOP(box, "recover", first, second, "--yes"), 1), "no slot");
    assert_int_equal(rig_count(box, "streaming"), 1);
    assert_int_equal(
        (os_entry_seq_no(box, first) == untouched[0]) + (os_entry_seq_no(box, second) == untouched[1]), 1);
}

static void what_cannot_work_is_refused_before_the_first_alter(void **state)
{
    struct sandbox *box = *state;
    const char *index = from_emr(box, rig_failed_stream(box));
    int64_t untouched = os_entry_seq_no(box, index);

    ASSERT_CONTAINS(SAID(FLINTOP(box, "recover", index, "--yes", "--plugin", "async-query"), 1),
                    "lacks the SQL plugin");
    rig_use(box, "async-query");
    rig_set(box, "disabled", "");
    ASSERT_CONTAINS(SAID(FLINTOP(box, "recover", index, "--yes"), 1), "is disabled");
    rig_clear(box, "disabled");
    rig_set(box, "blocked", "");
    ASSERT_CONTAINS(SAID(FLINTOP(box, "recover", index, "--yes"), 1), "whole cluster is not writable");
    ASSERT_CONTAINS(rig_output(FLINTOP(box, "doctor")), "the cluster is write-blocked");
    rig_clear(box, "blocked");
    os_write_block(box, box->log, true);
    ASSERT_EXIT(FLINTOP(box, "recover", index, "--yes"), 1);
    os_write_block(box, box->log, false);
    assert_int_equal(os_entry_seq_no(box, index), untouched);
    assert_string_equal(rig_journal(box), "");

    ASSERT_CONTAINS(SAID(FLINTOP(box, "drop", index, "--yes"), 0), "job old-job");
    assert_string_equal(os_state(box, index), "deleted");
}

static void every_shape_of_failure_is_told(void **state)
{
    struct sandbox *box = *state;
    const char *index = recording_load(box, "skipping-people-full");
    static const char *const cases[][3] = {
        {"submit-reply",
         "500 {\"error\": {\"type\": \"SyntaxCheckException\", \"details\": \"syntax near x\"}}",
         "syntax near x"},
        {"submit-reply", "401 {\"error\": {\"details\": \"User is not authorized\"}}", "allowedRoles"},
        {"submit-reply", "403 {\"Message\": \"no es:ESHttpPost\"}", "no es:ESHttpPost"},
        {"poll-reply", "200 {\"status\": \"FAILED\"}", "EMR job's log"},
        {"poll-reply", "200 {\"status\": \"timeout\", \"error\": \"plain text\"}", "timeout: plain text"},
        {"poll-reply", "200 {\"status\": \"CANCELLED\"}", "cancelled"},
        {"poll-reply",
         "200 {\"status\": \"failed\", \"error\": \"{\\\"message\\\": \\\"m\\\", \\\"exception.type\\\": "
         "\\\"T\\\"}\"}",
         "failed: T: m"},
    };
    rig_use(box, "async-query");
    rig_set(box, "noop", "");

    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        rig_set(box, cases[i][0], cases[i][1]);
        ASSERT_CONTAINS(SAID(FLINTOP(box, "refresh", index, "--yes"), 1), cases[i][2]);
        assert_false(rig_is_claimed(box, index));
        rig_clear(box, cases[i][0]);
    }
    ASSERT_CONTAINS(SAID(FLINTOP(box, "refresh", index, "--yes", "-o", "spark.start_timeout=500ms"), 1),
                    "unknown");
}

static void a_poll_that_fails_is_no_failure_of_the_query(void **state)
{
    struct sandbox *box = *state;
    const char *index = recording_load(box, "skipping-people-full");
    rig_use(box, "async-query");

    rig_set(box, "hold-inside", "");
    rig_set(box, "poll-reply", "404 {\"error\": {\"details\": \"no such index [query_execution_result]\"}}");
    struct program *refresh = FLINTOP_START(box, "refresh", index, "--yes");
    WAIT_UNTIL(rig_count(box, "poll") >= 2);
    rig_set(box, "poll-reply", "403 {}");
    WAIT_UNTIL(rig_has_said(refresh, "cannot be polled"));
    rig_clear(box, "hold-inside");
    ASSERT_EXIT(program_wait(refresh), 0);
}

static void stopping_a_refresh_cancels_its_query(void **state)
{
    struct sandbox *box = *state;
    const char *index = from_emr(box, recording_load(box, "skipping-people-full"));
    pid_t monitor;
    rig_use(box, "async-query");

    rig_set(box, "hold-inside", "");
    struct program *refresh = FLINTOP_START(box, "refresh", index, "--yes");
    WAIT_UNTIL(rig_count(box, "holding") && rig_count(box, "poll"));
    assert_int_equal(sandbox_processes(box, "jobs", &monitor, 1), 1);
    kill(monitor, SIGTERM);
    ASSERT_CONTAINS(SAID(program_wait(refresh), 1), "the query was cancelled");
    assert_string_equal(os_state(box, index), "active");
    assert_int_equal(rig_count(box, "cancel REFRESH"), 1);
}

static void a_scheduled_index_is_paused_and_resumed_as_scheduled(void **state)
{
    struct sandbox *box = *state;
    const char *index = from_emr(box, recording_load(box, "covering-people-external"));
    rig_use(box, "async-query");

    /* The SQL plugin fails on a missing schedule, after it has changed _meta. */
    os_ok(box, "DELETE", NULL, OS_SCHEDULE, index);
    FLINTOP_OK(box, "pause", index, "--yes");
    assert_string_equal(rig_condition(box, index), "paused");
    FLINTOP_OK(box, "resume", index, "--yes");
    assert_string_equal(rig_option(box, index, "scheduler_mode"), "external");
    assert_string_equal(rig_condition(box, index), "ok");
    assert_int_equal(rig_count(box, "streaming"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(recover_turns_auto_refresh_off_and_on),
        SANDBOX_TEST(a_429_between_the_alters_leaves_it_stopped_and_recover_finishes),
        SANDBOX_TEST(a_recover_that_is_killed_at_any_step_is_finished_by_the_next),
        SANDBOX_TEST(a_submit_whose_reply_is_lost_is_not_sent_again),
        SANDBOX_TEST(an_index_that_would_get_no_slot_is_not_touched),
        SANDBOX_TEST(what_cannot_work_is_refused_before_the_first_alter),
        SANDBOX_TEST(every_shape_of_failure_is_told),
        SANDBOX_TEST(a_poll_that_fails_is_no_failure_of_the_query),
        SANDBOX_TEST(stopping_a_refresh_cancels_its_query),
        SANDBOX_TEST(a_scheduled_index_is_paused_and_resumed_as_scheduled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* What EMR Serverless adds to the async-query plugin: cancels, ids, sessions and lost jobs. */
#include "tests/integration/emr_marks.h"
#include "tests/integration/spark_rig.h"

static void a_slow_cancel_is_asked_for_again(void **state)
{
    struct sandbox *box = *state;
    const char *index = from_emr(box, rig_silent_stream(box));
    rig_use(box, "async-query");

    rig_set(box, "slow-cancel", "");
    struct program *pause = FLINTOP_START(box, "pause", index, "--yes");
    WAIT_UNTIL(rig_count(box, "submit") >= 2 || program_ended(pause));
    rig_clear(box, "slow-cancel");
    ASSERT_EXIT(program_wait(pause), 0);
    assert_string_equal(rig_condition(box, index), "paused");
}

static void a_pause_whose_cancel_failed_is_finished_by_the_next(void **state)
{
    struct sandbox *box = *state;
    const char *index = from_emr(box, rig_silent_stream(box));
    rig_use(box, "async-query");

    rig_set(box, "failing-cancel", "");
    ASSERT_CONTAINS(SAID(FLINTOP(box, "pause", index, "--yes"), 1), "could not have EMR Serverless cancel");
    assert_string_equal(rig_option(box, index, "auto_refresh"), "false");
    assert_string_equal(os_state(box, index), "refreshing");
    assert_string_equal(rig_condition(box, index), "stuck");
    ASSERT_CONTAINS(rig_output(FLINTOP(box, "describe", index)), " pause\n");
    ASSERT_CONTAINS(rig_refusal(box, "repair", index), "its stream may still run");

    rig_clear(box, "failing-cancel");
    FLINTOP_OK(box, "pause", index, "--yes");
    assert_string_equal(rig_condition(box, index), "paused");
}

static void a_restart_whose_cancel_failed_is_finished_by_the_next(void **state)
{
    struct sandbox *box = *state;
    const char *index = from_emr(box, rig_silent_stream(box));
    rig_use(box, "async-query");

    rig_set(box, "failing-cancel", "");
    ASSERT_EXIT(FLINTOP(box, "recover", index, "--yes", "--force"), 1);
    assert_int_equal(rig_count(box, "streaming"), 0);
    ASSERT_CONTAINS(rig_output(FLINTOP(box, "describe", index)), " recover\n");

    rig_clear(box, "failing-cancel");
    FLINTOP_OK(box, "recover", index, "--yes", "--force");
    assert_int_equal(rig_count(box, "streaming"), 1);
    assert_string_equal(rig_condition(box, index), "ok");
}

static void an_index_from_off_emr_is_refused_and_leaving_emr_is_warned_of(void **state)
{
    struct sandbox *box = *state;
    const char *index = rig_failed_stream(box);

    rig_use(box, "exec");
    ASSERT_LACKS(SAID(FLINTOP(box, "recover", index, "--dry-run"), 0), "properties.env");
    from_emr(box, index);
    ASSERT_CONTAINS(SAID(FLINTOP(box, "recover", index, "--yes"), 0), "Flint removes properties.env");
    assert_null(dig(os_mapping(box, index), "_meta.properties.env"));

    rig_use(box, "async-query");
    ASSERT_CONTAINS(SAID(FLINTOP(box, "drop", index, "--yes"), 1), "no properties.env");
    assert_int_equal(rig_count(box, "submit"), 0);
}

static void flint_before_0_5_is_sent_no_scheduler_mode(void **state)
{
    struct sandbox *box = *state;
    const char *index = from_emr(box, rig_failed_stream(box));
    rig_use(box, "async-query");
    meta_set(box, index, NULL, "version", json_string("0.4.1"));
    if (rig_option(box, index, "scheduler_mode"))
        meta_set(box, index, "options", "scheduler_mode", NULL);

    rig_set(box, "before-0.5", "");
    FLINTOP_OK(box, "recover", index, "--yes");
    os_await_beat(box, index);
    FLINTOP_OK(box, "pause", index, "--yes");
    FLINTOP_OK(box, "resume", index, "--yes", "--force");
    assert_int_equal(rig_count(box, "streaming"), 2);
    assert_int_equal(rig_count(box, "scheduler_mode"), 0);
}

static void vacuums_share_one_session(void **state)
{
    struct sandbox *box = *state;
    const char *indices[] = {recording_load(box, "skipping-people-full"),
                             recording_load(box, "covering-people-auto"),
                             recording_load(box, "covering-people-external")};
    rig_use(box, "async-query");

    for (size_t i = 0; i < 3; i++)
        os_entry_patch(box, indices[i], "{\"state\": \"deleted\"}");
    FLINTOP_OK(box, "vacuum", indices[0], indices[1], "--yes", "--force");
    FLINTOP_OK(box, "vacuum", indices[2], "--yes", "--force");
    assert_int_equal(rig_count(box, "submit VACUUM"), 3);
    assert_int_equal(rig_count(box, "session "), 1);
}

static void a_job_that_ends_without_a_result_is_not_polled_for_ever(void **state)
{
    struct sandbox *box = *state;
    const char *manual = recording_load(box, "skipping-people-full");
    const char *dropped = recording_load(box, "covering-people-auto");
    rig_use(box, "async-query");
    os_entry_patch(box, dropped, "{\"state\": \"deleted\"}");

    rig_set(box, "noop", "");
    rig_set(box, "no-result", "");
    rig_set(box, "poll-reply", "200 {\"status\": \"RUNNING\"}");
    struct program *refresh = FLINTOP_START(box, "refresh", manual, "--yes");
    WAIT_UNTIL(rig_count(box, "poll") >= 2);
    rig_clear(box, "poll-reply");
    ASSERT_CONTAINS(SAID(FLINTOP(box, "vacuum", dropped, "--yes", "--force"), 1), "ended without a result");
    ASSERT_CONTAINS(SAID(program_wait(refresh), 1), "ended without a result");
}

static void a_500_on_submit_is_no_refusal(void **state)
{
    struct sandbox *box = *state;
    const char *index = recording_load(box, "skipping-people-full");
    rig_use(box, "async-query");

    rig_set(box, "late-error", "");
    ASSERT_CONTAINS(SAID(FLINTOP(box, "refresh", index, "--yes"), 0), "may have started a job");
    assert_int_equal(rig_count(box, "submit"), 1);
}

static void an_adopted_index_gets_its_ids_back_and_can_be_dropped(void **state)
{
    struct sandbox *box = *state;
    const char *index = from_emr(box, recording_load(box, "skipping-people-full"));
    rig_use(box, "async-query");

    os_entry_delete(box, index);
    FLINTOP_OK(box, "repair", index, "--yes");
    assert_string_equal(dig_text(os_entry(box, index), "applicationId"), "00app");
    assert_string_equal(dig_text(os_entry(box, index), "jobId"), "old-job");
    FLINTOP_OK(box, "drop", index, "--yes");
    assert_string_equal(os_state(box, index), "deleted");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(a_slow_cancel_is_asked_for_again),
        SANDBOX_TEST(a_pause_whose_cancel_failed_is_finished_by_the_next),
        SANDBOX_TEST(a_restart_whose_cancel_failed_is_finished_by_the_next),
        SANDBOX_TEST(an_index_from_off_emr_is_refused_and_leaving_emr_is_warned_of),
        SANDBOX_TEST(flint_before_0_5_is_sent_no_scheduler_mode),
        SANDBOX_TEST(vacuums_share_one_session),
        SANDBOX_TEST(a_job_that_ends_without_a_result_is_not_polled_for_ever),
        SANDBOX_TEST(a_500_on_submit_is_no_refusal),
        SANDBOX_TEST(an_adopted_index_gets_its_ids_back_and_can_be_dropped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The async-query plugin on the real SQL plugin. EMR and Flint are stand-ins. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "tests/integration/emr_marks.h"
#include "tests/integration/spark_rig.h"
#include "tests/interop/sql_node.h"

#define SLOT_LIMIT "plugins.query.executionengine.spark.refresh_job.limit"
/* The job scheduler's shortest interval is a minute. */
#define SCHEDULE_LIMIT_MS 240000

static void use_sql_plugin(struct sandbox *box)
{
    emr_start(box, NULL);
    sandbox_option(box, "cluster.spark_plugin=async-query");
    sandbox_option(box, "spark.poll_interval=100ms");
    sandbox_option(box, "spark.beat_interval=400ms");
}

static void set_slot_limit(struct sandbox *box, const char *limit)
{
    os_ok(box, "PUT", sandbox_text(box, "{\"transient\": {\"" SLOT_LIMIT "\": %s}}", limit),
          "/_cluster/settings");
}

static int restore_slot_limit(void **state)
{
    set_slot_limit(*state, "null");
    return sandbox_teardown(state);
}

/* A covering index that a job on EMR has created. */
static const char *create(struct sandbox *box, const char *name, const char *options)
{
    const char *index = sandbox_index(box, sandbox_text(box, "people_%s_index", name));

    SQL_OK(box, "CREATE INDEX %s ON %s.default.people (a) WITH (%s)", name, box->datasource, options);
    if (!dig(os_mapping(box, index), "_meta.properties.env"))
        mark_as_from_emr(box, index, EMR_APPLICATION, dig_text(os_entry(box, index), "jobId"));
    return index;
}

static const char *create_stream(struct sandbox *box, const char *name)
{
    return create(box, name, "auto_refresh = true, checkpoint_location = 's3://bucket/checkpoint'");
}

static void assert_one_stream(struct sandbox *box, const char *index)
{
    os_await_beat(box, index);
    assert_string_equal(rig_condition(box, index), "ok");
    assert_int_equal(emr_live_runs(box), 1);
    assert_int_equal(emr_count(box, sandbox_text(box, "end %s", dig_text(os_entry(box, index), "jobId"))), 0);
}

static void a_failed_stream_is_recovered(void **state)
{
    struct sandbox *box = *state;
    use_sql_plugin(box);
    const char *index = create_stream(box, "a");

    rig_set(box, "fail", "");
    WAIT_UNTIL(os_state_is(box, index, "failed") && emr_live_runs(box) == 0);
    rig_clear(box, "fail");
    FLINTOP_OK(box, "recover", index, "--yes");
    assert_one_stream(box, index);
    assert_int_equal(emr_count(box, sandbox_text(box, ":streaming:%s\n", index)), 2);
}

static void a_stale_stream_is_recovered_and_its_job_cancelled(void **state)
{
    struct sandbox *box = *state;
    use_sql_plugin(box);
    const char *index = create_stream(box, "a");
    const char *old_job = dig_text(os_entry(box, index), "jobId");

    assert_int_equal(kill(rig_stream_pid(box), SIGSTOP), 0);
    rig_age(box, index, "refreshing", 60);
    assert_string_equal(rig_condition(box, index), "stale");
    FLINTOP_OK(box, "recover", index, "--yes");
    assert_int_equal(emr_count(box, sandbox_text(box, "end %s CANCELLED", old_job)), 1);
    assert_one_stream(box, index);
}

static void a_stream_is_paused_resumed_dropped_and_vacuumed(void **state)
{
    struct sandbox *box = *state;
    use_sql_plugin(box);
    const char *index = create_stream(box, "a");

    FLINTOP_OK(box, "pause", index, "--yes");
    assert_string_equal(rig_condition(box, index), "paused");
    assert_string_equal(rig_option(box, index, "auto_refresh"), "false");
    assert_int_equal(emr_live_runs(box), 0);
    FLINTOP_OK(box, "resume", index, "--yes", "--force");
    assert_one_stream(box, index);
    FLINTOP_OK(box, "drop", index, "--yes");
    assert_string_equal(os_state(box, index), "deleted");
    assert_int_equal(emr_live_runs(box), 0);
    FLINTOP_OK(box, "vacuum", index, "--yes", "--force");
    assert_null(os_entry(box, index));
    assert_false(os_index_exists(box, index));
}

static void with_every_slot_taken_nothing_is_changed(void **state)
{
    struct sandbox *box = *state;
    use_sql_plugin(box);
    const char *manual = create(box, "b", "auto_refresh = false"), *stream = create_stream(box, "a");
    const char *refresh =
        sandbox_text(box,
                     "{\"datasource\": \"%s\", \"lang\": \"sql\", \"query\": \"REFRESH INDEX b "
                     "ON default.people\"}",
                     box->datasource);

    set_slot_limit(box, "1");
    ASSERT_CONTAINS(rig_refusal(box, "refresh", manual), "1 of 1 used");
    assert_int_equal(os_status(box, "POST", refresh, "/_plugins/_async_query"), 429);

    /* A restart gives up its own slot first. */
    assert_int_equal(kill(rig_stream_pid(box), SIGKILL), 0);
    WAIT_UNTIL(emr_live_runs(box) == 0);
    rig_age(box, stream, "refreshing", 60);
    FLINTOP_OK(box, "recover", stream, "--yes");
    assert_one_stream(box, stream);
    set_slot_limit(box, "2");
    FLINTOP_OK(box, "refresh", manual, "--yes");
    assert_int_equal(os_count(box, manual), 2);
}

static void set_status(struct sandbox *box, const char *status)
{
    os_ok(box, "PATCH", sandbox_text(box, "{\"name\": \"%s\", \"status\": \"%s\"}", box->datasource, status),
          "/_plugins/_query/_datasources");
}

static void a_disabled_data_source_is_refused_until_it_is_enabled(void **state)
{
    struct sandbox *box = *state;
    use_sql_plugin(box);
    const char *index = create(box, "a", "auto_refresh = false");

    set_status(box, "disabled");
    ASSERT_CONTAINS(rig_refusal(box, "refresh", index), "is disabled");
    assert_int_equal(emr_count(box, "start"), 1);
    set_status(box, "active");
    FLINTOP_OK(box, "refresh", index, "--yes");
    assert_int_equal(os_count(box, index), 2);
}

static void a_schedule_that_flintop_wrote_fires(void **state)
{
    struct sandbox *box = *state;
    use_sql_plugin(box);
    const char *index = recording_load(box, "covering-people-external");
    int64_t completed_ms = dig_int(os_entry(box, index), "lastRefreshCompleteTime");

    meta_set(box, index, "options", "refresh_interval", json_string("1 minute"));
    mark_as_from_emr(box, index, EMR_APPLICATION, "00gone");
    os_ok(box, "DELETE", NULL, OS_SCHEDULE "?refresh=true", index);
    assert_string_equal(rig_condition(box, index), "unscheduled");
    FLINTOP_OK(box, "recover", index, "--yes", "-o", "cluster.spark_plugin=");
    assert_int_equal(emr_count(box, "start"), 0);
    WAIT_WITHIN(SCHEDULE_LIMIT_MS, dig_int(os_entry(box, index), "lastRefreshCompleteTime") > completed_ms);
    assert_int_equal(rig_count(box, "statement REFRESH INDEX"), 1);

    FLINTOP_OK(box, "pause", index, "--yes");
    assert_true(json_is_false(dig(os_ok(box, "GET", NULL, OS_SCHEDULE, index), "_source.enabled")));
    assert_string_equal(rig_condition(box, index), "paused");
}

/* The stand-in beats so fast that it would give up while the SQL plugin holds the entry. */
static const char *create_lasting_stream(struct sandbox *box)
{
    rig_set(box, "immortal", "");
    return create_stream(box, "a");
}

static void a_slow_cancel_is_waited_out(void **state)
{
    struct sandbox *box = *state;
    use_sql_plugin(box);
    const char *index = create_lasting_stream(box);

    rig_set(box, "slow-cancel", "");
    struct program *pause = FLINTOP_START(box, "pause", index, "--yes");
    WAIT_UNTIL(emr_count(box, "\ncancel ") >= 2 || program_ended(pause));
    if (program_ended(pause))
        FAIL_TEST("it did not ask again: %s", rig_output(pause));
    rig_clear(box, "slow-cancel");
    ASSERT_EXIT(program_wait(pause), 0);
    assert_string_equal(rig_condition(box, index), "paused");
    assert_int_equal(emr_live_runs(box), 0);
}

static void a_pause_whose_cancel_failed_is_finished_by_the_next(void **state)
{
    struct sandbox *box = *state;
    use_sql_plugin(box);
    const char *index = create_lasting_stream(box);

    /* Flint's first beat comes later than the stand-in's. */
    WAIT_WITHIN(60000, dig_int(os_entry(box, index), "lastUpdateTime") -
                               dig_int(os_entry(box, index), "jobStartTime") >
                           15000);
    rig_set(box, "failing-cancel", "");
    ASSERT_CONTAINS(SAID(FLINTOP(box, "pause", index, "--yes"), 1), "could not have EMR Serverless cancel");
    assert_string_equal(rig_option(box, index, "auto_refresh"), "false");
    assert_string_equal(rig_condition(box, index), "stuck");
    rig_clear(box, "failing-cancel");
    FLINTOP_OK(box, "pause", index, "--yes");
    assert_string_equal(rig_condition(box, index), "paused");
    assert_int_equal(emr_live_runs(box), 0);
}

static void adopted_indices_are_dropped_and_vacuumed_in_one_session(void **state)
{
    struct sandbox *box = *state;
    use_sql_plugin(box);
    const char *indices[] = {create(box, "a", "auto_refresh = false"),
                             create(box, "b", "auto_refresh = false")};

    for (size_t i = 0; i < 2; i++) {
        os_entry_delete(box, indices[i]);
        FLINTOP_OK(box, "repair", indices[i], "--yes");
    }
    FLINTOP_OK(box, "drop", indices[0], indices[1], "--yes");
    FLINTOP_OK(box, "vacuum", indices[0], indices[1], "--yes", "--force");
    assert_false(os_index_exists(box, indices[0]) || os_index_exists(box, indices[1]));
    assert_int_equal(emr_count(box, " interactive "), 1);
}

static void a_job_that_ends_without_a_result_has_failed(void **state)
{
    struct sandbox *box = *state;
    use_sql_plugin(box);
    const char *index = create(box, "a", "auto_refresh = false");

    rig_set(box, "noop", "");
    rig_set(box, "no-result", "");
    /* A job on EMR takes long enough to be seen running. */
    rig_set(box, "hold-before", "");
    struct program *refresh = FLINTOP_START(box, "refresh", index, "--yes");
    WAIT_UNTIL(emr_count(box, " RUNNING") > 0);
    rig_clear(box, "hold-before");
    ASSERT_CONTAINS(SAID(program_wait(refresh), 1), "ended without a result");
    FLINTOP_OK(box, "drop", index, "--yes");
    ASSERT_CONTAINS(SAID(FLINTOP(box, "vacuum", index, "--yes", "--force"), 1), "ended without a result");
}

static void a_500_on_submit_is_no_refusal(void **state)
{
    struct sandbox *box = *state;
    use_sql_plugin(box);
    const char *index = create(box, "a", "auto_refresh = false");

    rig_set(box, "failing-start", "");
    rig_set(box, "hold-inside", "");
    struct program *refresh = FLINTOP_START(box, "refresh", index, "--yes");
    WAIT_UNTIL(rig_has_said(refresh, "may have started a job"));
    rig_clear(box, "hold-inside");
    ASSERT_EXIT(program_wait(refresh), 0);
    assert_int_equal(os_count(box, index), 2);
    assert_int_equal(emr_count(box, "\nstart "), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(a_failed_stream_is_recovered),
        SANDBOX_TEST(a_stale_stream_is_recovered_and_its_job_cancelled),
        SANDBOX_TEST(a_stream_is_paused_resumed_dropped_and_vacuumed),
        cmocka_unit_test_setup_teardown(with_every_slot_taken_nothing_is_changed, sandbox_setup,
                                        restore_slot_limit),
        SANDBOX_TEST(a_disabled_data_source_is_refused_until_it_is_enabled),
        SANDBOX_TEST(a_schedule_that_flintop_wrote_fires),
        SANDBOX_TEST(a_slow_cancel_is_waited_out),
        SANDBOX_TEST(a_pause_whose_cancel_failed_is_finished_by_the_next),
        SANDBOX_TEST(adopted_indices_are_dropped_and_vacuumed_in_one_session),
        SANDBOX_TEST(a_job_that_ends_without_a_result_has_failed),
        SANDBOX_TEST(a_500_on_submit_is_no_refusal),
    };
    cmocka_set_test_filter(getenv("TEST_CASE"));
    return cmocka_run_group_tests(tests, sql_node_setup, NULL);
}

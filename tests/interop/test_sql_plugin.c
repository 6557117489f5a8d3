/* The async-query plugin on the real SQL plugin. EMR and Flint are stand-ins. */
#include <signal.h>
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
    };
    return cmocka_run_group_tests(tests, sql_node_setup, NULL);
}

/* Refresh, create, alter, drop and vacuum through a plugin, against the stand-in for Flint. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "tests/integration/spark_rig.h"
#include "tests/support/proc.h"

#define CREATE_STREAM "CREATE INDEX i ON default.t (a) WITH (auto_refresh = true)"

static void eight_operators_start_one_job(void **state)
{
    struct sandbox *box = *state;
    const char *index = rig_failed_stream(box);
    rig_use(box, "spark");

    rig_race(box, "recover", index);
    rig_race(box, "refresh", recording_load(box, "covering-people-incremental"));
    rig_race(box, "sql", sandbox_text(box, "CREATE INDEX i ON %s.default.t (a)", box->datasource));
    assert_int_equal(rig_count(box, "statement"), 3);
}

static void a_refresh_that_would_double_rows_needs_force(void **state)
{
    struct sandbox *box = *state;
    const char *index = recording_load(box, "covering-people-full");
    int64_t rows = os_count(box, index);
    rig_use(box, "spark");

    ASSERT_CONTAINS(SAID(FLINTOP(box, "refresh", index, "--yes"), 1), "double rows");
    ASSERT_CONTAINS(SAID(SQL(box, "ALTER INDEX all_full ON default.people WITH (auto_refresh = true, "
                                  "checkpoint_location = 's3://b/c')"),
                         1),
                    "first stream");
    FLINTOP_OK(box, "refresh", recording_load(box, "covering-people-id-expression-full"), "--dry-run");
    FLINTOP_OK(box, "refresh", recording_load(box, "skipping-people-full"), "--dry-run");

    rig_set(box, "throw", "");
    ASSERT_EXIT(FLINTOP(box, "refresh", index, "--yes", "--force"), 1);
    assert_string_equal(rig_condition(box, index), "refresh_failed");
    rig_clear(box, "throw");

    FLINTOP_OK(box, "refresh", index, "--yes", "--force");
    assert_int_equal(dig_int(os_ok(box, "GET", NULL, "/%s/_count", index), "count"), rows + 2);
    assert_string_equal(rig_condition(box, index), "ok");
    assert_int_equal(rig_count(box, "broken"), 0);
}

static void a_view_lives_its_whole_life_through_the_plugin(void **state)
{
    struct sandbox *box = *state;
    const char *index = sandbox_index(box, "v");
    const char *create = "CREATE MATERIALIZED VIEW default.v AS SELECT 'a;$(b)' FROM t "
                         "WITH (auto_refresh = true, checkpoint_location = 's3://b/C')";
    rig_use(box, "spark");

    rig_set(box, "refuse", "");
    ASSERT_EXIT(SQL(box, "%s", create), 1);
    assert_null(os_entry(box, index));
    rig_clear(box, "refuse");

    /* As on EMR: the job has ids, and flintop cannot see its driver. */
    setenv("SERVERLESS_EMR_JOB_ID", "run7", 1);
    rig_set(box, "unannounced", "");
    rig_set(box, "immortal", "");
    SQL_OK(box, "%s", create);
    unsetenv("SERVERLESS_EMR_JOB_ID");
    assert_string_equal(dig_text(os_mapping(box, index), "_meta.source"), "SELECT 'a;$(b)' FROM t");
    assert_string_equal(rig_condition(box, index), "ok");

    ASSERT_CONTAINS(
        SAID(SQL(box, "ALTER MATERIALIZED VIEW default.v WITH (refresh_interval = '1 minute')"), 1),
        "pause it");
    const char *plan = SAID(FLINTOP(box, "pause", index, "--dry-run"), 0);
    ASSERT_CONTAINS(plan, "cancels job run7, the last");
    ASSERT_CONTAINS(plan, "five more beats");
    FLINTOP_OK(box, "pause", index, "--yes");
    assert_false(is_running(rig_stream_pid(box)));
    assert_string_equal(rig_condition(box, index), "paused");
    assert_string_equal(rig_option(box, index, "incremental_refresh"), "true");

    ASSERT_CONTAINS(SAID(FLINTOP(box, "resume", index, "--yes", "-o", "spark.beat_interval=1m"), 1),
                    "--force");
    FLINTOP_OK(box, "resume", index, "--yes", "--force");
    assert_string_equal(rig_condition(box, index), "ok");

    FLINTOP_OK(box, "drop", index, "--yes");
    assert_false(is_running(rig_stream_pid(box)));
    FLINTOP_OK(box, "vacuum", index, "--yes", "--force");
    assert_null(os_entry(box, index));
    assert_false(os_index_exists(box, index));
    assert_int_equal(rig_count(box, "broken"), 0);
}

static bool has_logged(struct sandbox *box, const char *text)
{
    return RUN(box, "grep", "-rqs", text, sandbox_text(box, "%s/jobs", box->state_dir))->status == 0;
}

static void a_create_that_cannot_start_its_stream_names_the_cause(void **state)
{
    struct sandbox *box = *state;
    const char *index = sandbox_index(box, "t_i_index");
    rig_use(box, "spark");

    for (const char *const *file = WORDS("no-stream", "hold-start", "hold-cause"); *file; file++)
        rig_set(box, *file, "");
    struct program *create = FLINTOP_START(box, "sql", CREATE_STREAM);
    WAIT_UNTIL(has_logged(box, "starting the stream"));
    rig_clear(box, "hold-start");
    /* Spark takes its time to print the cause; the monitor sees the rollback first. */
    WAIT_UNTIL(rig_count(box, "hold-cause"));
    WAIT_UNTIL(has_logged(box, "rolled back") || program_ended(create));
    rig_clear(box, "hold-cause");
    ASSERT_CONTAINS(SAID(program_wait(create), 1), "a watermark delay is required");
    assert_string_equal(os_state(box, index), "failed");
    ASSERT_CONTAINS(dig_text(os_entry(box, index), "error"), "a watermark delay is required");
    assert_false(rig_is_claimed(box, index));
}

/* Hands the statement over, and stops its monitor while Flint waits at `hold` with the entry in `held`. */
static void stop_monitor_at(struct sandbox *box, const char *sql, const char *index, const char *hold,
                            const char *held)
{
    rig_use(box, "exec");
    rig_set(box, "detach", "");
    rig_set(box, hold, "");
    struct program *statement = FLINTOP_START(box, "sql", sql);
    WAIT_UNTIL(rig_count(box, hold));
    pid_t monitor = 0;
    assert_int_equal(sandbox_processes(box, "jobs", &monitor, 1), 1);
    /* The job counts as handed over only once its launcher has returned. */
    pid_t worker = (pid_t)dig_int(rig_newest_job(box), "worker_pid");
    WAIT_UNTIL(!is_running(worker));
    assert_int_equal(kill(monitor, SIGTERM), 0);
    ASSERT_CONTAINS(program_wait(statement)->err, "may still run");
    assert_int_equal(strstr(statement->err, "it needs a repair") != NULL, strcmp(held, "active") != 0);
    assert_string_equal(os_state(box, index), held);
    rig_clear(box, hold);
}

static void a_create_that_was_handed_over_outlives_its_monitor(void **state)
{
    const char *index = sandbox_index(*state, "t_i_index");
    stop_monitor_at(*state, CREATE_STREAM, index, "hold-between", "active");
    WAIT_UNTIL(os_state_is(*state, index, "refreshing"));
}

static void a_create_inside_its_transaction_outlives_its_monitor(void **state)
{
    const char *index = sandbox_index(*state, "t_i_index");
    stop_monitor_at(*state, CREATE_STREAM, index, "hold-inside", "creating");
    WAIT_UNTIL(os_state_is(*state, index, "refreshing"));
}

static void a_refresh_that_was_handed_over_outlives_its_monitor(void **state)
{
    const char *index = recording_load(*state, "skipping-logs-incremental");
    stop_monitor_at(*state, "REFRESH SKIPPING INDEX ON default.logs_incremental", index, "hold-inside",
                    "refreshing");
    WAIT_UNTIL(os_state_is(*state, index, "active"));
}

static void a_driver_is_stopped_when_its_index_is_dropped_elsewhere(void **state)
{
    struct sandbox *box = *state;
    const char *index = rig_failed_stream(box);
    rig_use(box, "spark");

    rig_set(box, "immortal", "");
    FLINTOP_OK(box, "recover", index, "--yes");
    os_entry_patch(box, index, "{\"state\": \"deleted\"}");
    WAIT_UNTIL(live_jobs(box) == 0);
    assert_false(is_running(rig_stream_pid(box)));
    assert_string_equal(os_state(box, index), "deleted");
}

static void a_scheduled_index_is_dropped_and_vacuumed_even_without_its_schedule(void **state)
{
    struct sandbox *box = *state;
    const char *index = recording_load(box, "covering-people-external");
    const char *schedule = sandbox_text(box, OS_SCHEDULE, index);
    rig_use(box, "spark");

    ASSERT_CONTAINS(SAID(FLINTOP(box, "pause", index, "--yes"), 1), "async-query");
    os_ok(box, "DELETE", NULL, "%s", schedule);
    FLINTOP_OK(box, "drop", index, "--yes");
    assert_true(json_is_false(dig(os_ok(box, "GET", NULL, "%s", schedule), "_source.enabled")));
    FLINTOP_OK(box, "vacuum", index, "--yes", "--force");
    assert_int_equal(os_status(box, "GET", NULL, "%s", schedule), 404);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(eight_operators_start_one_job),
        SANDBOX_TEST(a_refresh_that_would_double_rows_needs_force),
        SANDBOX_TEST(a_view_lives_its_whole_life_through_the_plugin),
        SANDBOX_TEST(a_create_that_cannot_start_its_stream_names_the_cause),
        SANDBOX_TEST(a_create_that_was_handed_over_outlives_its_monitor),
        SANDBOX_TEST(a_create_inside_its_transaction_outlives_its_monitor),
        SANDBOX_TEST(a_refresh_that_was_handed_over_outlives_its_monitor),
        SANDBOX_TEST(a_driver_is_stopped_when_its_index_is_dropped_elsewhere),
        SANDBOX_TEST(a_scheduled_index_is_dropped_and_vacuumed_even_without_its_schedule),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

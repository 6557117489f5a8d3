/* The emr-serverless plugin: against a stand-in that runs jobs and injects faults, and against moto. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/files.h"
#include "tests/integration/emr_marks.h"
#include "tests/integration/emr_rig.h"
#include "tests/support/aws.h"

#define DEAD "{\"state\": \"FAILED\", \"stateDetails\": \"java.lang.OutOfMemoryError: " EMR_PASSWORD "\"}"
#define ALIVE "{\"state\": \"RUNNING\"}"
#define DRIVER_LOG                                                                                     \
    "24/05/01 10:00:00 INFO SparkContext: password is " EMR_PASSWORD "\n"                              \
    "24/05/01 10:00:09 ERROR MicroBatchExecution: Query terminated with error\n"                       \
    "Caused by: java.io.FileNotFoundException: s3://logs/a.csv\n24/05/01 10:00:10 INFO ShutdownHook: " \
    "\033[2J\n"

/* In `refreshing`, silent for an hour. No plan could wait for six of its beats within a test. */
static const char *stream_on_emr(struct sandbox *box, const char *fields)
{
    const char *index = rig_silent_stream(box);
    emr_rig_start(box, NULL);
    sandbox_option(box, "spark.poll_interval=40ms");
    sandbox_option(box, "spark.ask_timeout=30s");
    sandbox_option(box, "plugin.emr-serverless.quota_factor=100");
    emr_rig_add_run(box, index, "00old", fields);
    return index;
}

static json_t *described(struct sandbox *box, const char *index)
{
    return FLINTOP_JSON(box, "describe", index, "--json");
}

/* Has botocore judge every request so far, and returns the parameters of the last start. */
static json_t *check_requests(struct sandbox *box)
{
    char *lines = sandbox_keep(box, xstrdup(sandbox_read(box, "spark/emr-requests")), free);
    json_t *start = NULL;
    for (const char *line; (line = strsep(&lines, "\n")) && *line;) {
        json_t *request =
            botocore_check(box, "emr-serverless", dig_text(sandbox_json(box, "{\"raw\": %s}", line), "raw"));
        if (text_equal(dig_text(request, "operation"), "StartJobRun"))
            start = dig(request, "params");
    }
    return start;
}

static void a_dead_run_is_stale_at_once_and_is_recovered_by_one_clone(void **state)
{
    struct sandbox *box = *state;
    const char *index = stream_on_emr(box, DEAD);
    rig_age(box, index, "refreshing", 2);

    json_t *listed = json_array_get(FLINTOP_JSON(box, "list", "--json"), 0);
    assert_string_equal(dig_text(listed, "condition"), "stale");
    assert_string_equal(dig_text(listed, "cause"), "oom");
    assert_string_equal(dig_text(listed, "job.state"), "failed");
    FLINTOP_OK(box, "list");
    assert_int_equal(emr_rig_count(box, "get 00old"), 1);
    const char *text = FLINTOP_OK(box, "describe", index)->out;
    ASSERT_CONTAINS(text, "job 00old is FAILED: java.lang.OutOfMemoryError: ***");
    ASSERT_CONTAINS(text, "https://dashboard.invalid/00old");

    rig_set(box, "lost-start", "");
    rig_race(box, "recover", index);
    assert_int_equal(emr_rig_count(box, "start "), 1);
    assert_int_equal(count_in(sandbox_read(box, "spark/emr-requests"), "\"POST "), 2);
    json_t *entry = os_entry(box, index), *start = check_requests(box);
    assert_string_equal(dig_text(entry, "flintopLaunchId"), dig_text(entry, "jobId"));
    assert_string_equal(dig_text(start, "name"), sandbox_text(box, "prod:streaming:%s", index));
    assert_int_equal(dig_int(start, "executionTimeoutMinutes"), 0);
    assert_string_equal(dig_text(start, "tags.team"), "search");
    assert_null(json_object_get(dig(start, "tags"), "aws:owner"));
    ASSERT_JSON_EQUAL(
        dig(start, "jobDriver.sparkSubmit.entryPointArguments"),
        sandbox_json(box, "[\"RECOVER INDEX JOB `%s`\", \"results_%s\"]", index, box->datasource));
    assert_string_equal(dig_text(described(box, index), "job.state"), "running");
    ASSERT_EXIT(RUN(box, "grep", "-r", EMR_PASSWORD, box->state_dir), 1);
}

static void a_silent_run_is_cancelled_and_must_end_before_another_starts(void **state)
{
    struct sandbox *box = *state;
    const char *index = stream_on_emr(box, ALIVE);

    rig_set(box, "denied-CancelJobRun", "");
    ASSERT_CONTAINS(SAID(FLINTOP(box, "recover", index, "--yes"), 1), "emr-serverless:CancelJobRun");
    rig_clear(box, "denied-CancelJobRun");
    rig_set(box, "slow-cancel", "");
    ASSERT_CONTAINS(SAID(FLINTOP(box, "recover", index, "--yes", "-o", "spark.start_timeout=1s"), 1),
                    "had not ended");
    assert_int_equal(emr_rig_count(box, "start "), 0);
    assert_false(rig_is_claimed(box, index));

    rig_clear(box, "slow-cancel");
    FLINTOP_OK(box, "recover", index, "--yes");
    assert_int_equal(emr_rig_count(box, "start "), 1);

    /* The stream is cancelled with the drop, so vacuum need not wait for its silence. */
    const char *stream = dig_text(os_entry(box, index), "jobId");
    rig_set(box, "immortal", "");
    FLINTOP_OK(box, "drop", index, "--yes", "-o", "spark.beat_interval=10ms");
    assert_int_equal(emr_rig_count(box, sandbox_text(box, "end %s", stream)), 1);
    FLINTOP_OK(box, "vacuum", index, "--yes");
    assert_string_equal(dig_text(check_requests(box), "tags.type"), "batch");
}

static void a_queued_launch_holds_off_a_second_and_its_failure_is_told_at_once(void **state)
{
    struct sandbox *box = *state;
    const char *index = stream_on_emr(box, DEAD);

    rig_set(box, "queued", "");
    ASSERT_CONTAINS(SAID(FLINTOP(box, "recover", index, "--yes", "-o", "spark.start_timeout=2s"), 1),
                    "still queued");
    WAIT_UNTIL(!rig_is_claimed(box, index) && *dig_text(os_entry(box, index), "flintopLaunchId"));
    assert_string_equal(dig_text(described(box, index), "launch.state"), "queued");
    ASSERT_CONTAINS(rig_refusal(box, "recover", index), "is QUEUED");

    /* Without the note in the entry, EMR's own list shows it. */
    const char *launch = dig_text(os_entry(box, index), "flintopLaunchId");
    os_entry_patch(box, index, "{\"flintopLaunchId\": \"\"}");
    assert_int_equal(folder_remove(sandbox_text(box, "%s/plugin-state", box->state_dir), NULL), 0);
    ASSERT_CONTAINS(rig_refusal(box, "recover", index), sandbox_text(box, "run %s is QUEUED", launch));
    static const char cancel[] = "have emr-serverless cancel job";
    assert_int_equal(count_in(SAID(FLINTOP(box, "recover", index, "--dry-run", "--force"), 0), cancel), 1);
    os_entry_patch(box, index, "{\"flintopLaunchId\": \"%s\"}", launch);
    assert_int_equal(count_in(SAID(FLINTOP(box, "recover", index, "--dry-run", "--force"), 0), cancel), 1);
    os_entry_patch(box, index, "{\"flintopLaunchId\": \"\"}");

    struct program *forced = FLINTOP_START(box, "recover", index, "--yes", "--force");
    WAIT_UNTIL(emr_rig_count(box, "start ") == 2 || program_ended(forced));
    assert_int_equal(emr_rig_count(box, sandbox_text(box, "end %s CANCELLED", launch)), 1);
    rig_set(box, "no-capacity", "");
    rig_clear(box, "queued");
    ASSERT_CONTAINS(SAID(program_wait(forced), 1), "FAILED: Worker could not be allocated");
    assert_false(rig_is_claimed(box, index));

    /* FlintJob ends well after a failed statement, whose error is in its result index. */
    rig_clear(box, "no-capacity");
    rig_set(box, "refuse", "");
    ASSERT_CONTAINS(SAID(FLINTOP(box, "recover", index, "--yes"), 1), "metastore.invalid");
}

static void a_manager_that_says_nothing_leaves_the_wait_for_silence(void **state)
{
    struct sandbox *box = *state;
    const char *index = stream_on_emr(box, DEAD);
    const char *batch = sandbox_replace(box, emr_rig_driver(box), "type=streaming", "type=batch");

    os_entry_patch(box, index, "{\"jobId\": \"00forgotten\"}");
    const char *plan = SAID(FLINTOP(box, "recover", index, "--dry-run"), 0);
    ASSERT_CONTAINS(plan, "no such run");
    ASSERT_CONTAINS(plan, "six beats in a row");
    ASSERT_CONTAINS(plan, "a copy of run 00old");

    emr_rig_add_run(box, index, "00batch",
                    sandbox_text(box, "{\"state\": \"SUCCESS\", \"jobDriver\": %s}", batch));
    plan = SAID(FLINTOP(box, "recover", index, "--dry-run"), 0);
    ASSERT_CONTAINS(plan, "is not the stream");
    ASSERT_CONTAINS(plan, "six beats in a row");

    /* A beat after the run's end is another job's. */
    emr_rig_add_run(box, index, "00past", "{\"state\": \"FAILED\", \"endedAt\": 1700000000.5}");
    ASSERT_CONTAINS(SAID(FLINTOP(box, "recover", index, "--dry-run"), 0), "six beats in a row");

    emr_rig_add_run(box, index, "00unasked", DEAD);
    unsetenv("AWS_ENDPOINT_URL_EMR_SERVERLESS");
    plan =
        SAID(FLINTOP(box, "recover", index, "--dry-run", "--plugin", "exec", "-o", "plugin.exec.command=true",
                     "-o", "cluster.job_plugin=emr-serverless", "-o", "spark.ask_timeout=300ms"),
             0);
    ASSERT_CONTAINS(plan, "could not say");
    ASSERT_CONTAINS(plan, "six beats in a row");
}

/* Names in the entry a live run that writes to `host`, and returns what a recover says. */
static const char *plan_with_run(struct sandbox *box, const char *index, const char *run, const char *host,
                                 const char *fields, int status)
{
    const char *driver =
        sandbox_replace(box, emr_rig_driver(box), "queryId=q1",
                        sandbox_text(box, "queryId=q1 --conf spark.datasource.flint.host=%s", host));

    emr_rig_add_run(box, index, run,
                    sandbox_text(box, "{\"state\": \"RUNNING\", \"jobDriver\": %s%s}", driver, fields));
    return SAID(FLINTOP(box, "recover", index, "--dry-run"), status);
}

static void only_a_run_of_this_index_and_cluster_is_cancelled_or_copied(void **state)
{
    struct sandbox *box = *state;
    const char *index = stream_on_emr(box, DEAD);
    const char *cluster = dig_text(os_ok(box, "GET", NULL, "/"), "cluster_name");

    /* This one has the cluster's address, and a name from before the catalog was filled in. */
    const char *plan = plan_with_run(box, index, "00ours", "127.0.0.1",
                                     sandbox_text(box, ", \"name\": \"prod:streaming:flint%s\"",
                                                  strstr(index, box->datasource) + strlen(box->datasource)),
                                     0);
    ASSERT_CONTAINS(plan, "cancel job 00ours");
    assert_null(strstr(plan, "one cluster"));
    plan = plan_with_run(
        box, index, "00tunnel", "search.invalid",
        sandbox_text(box, ", \"name\": \"x\", \"tags\": {\"domain_ident\": \"%s\"}", cluster), 0);
    ASSERT_CONTAINS(plan, "cancel job 00tunnel");
    ASSERT_CONTAINS(plan, "00tunnel is RUNNING: it writes to search.invalid:");
    ASSERT_CONTAINS(plan, "00tunnel is copied, but it writes to search.invalid:");
    ASSERT_CONTAINS(plan_with_run(box, index, "00far", "search.invalid", "", 1),
                    "00far is not copied: it belongs to the cluster prod at search.invalid:");
    assert_string_equal(dig_text(described(box, index), "job.state"), "unknown");
    ASSERT_CONTAINS(
        plan_with_run(box, index, "00next", "127.0.0.1", ", \"tags\": {\"index\": \"flint_b\"}", 1),
        "00next is not copied: it belongs to the index flint_b");
    assert_string_equal(dig_text(described(box, index), "job.state"), "unknown");

    /* The definition still names a run to copy. */
    emr_rig_add_run(box, index, "00old", DEAD);
    emr_rig_add_unnamed_run(box, index, "00etl",
                            "{\"state\": \"RUNNING\", \"name\": \"etl\", \"jobDriver\": {}}");
    os_entry_patch(box, index, "{\"jobId\": \"00etl\"}");
    rig_set(box, "endless-list", "");
    assert_int_equal(folder_remove(sandbox_text(box, "%s/plugin-state", box->state_dir), NULL), 0);
    plan = SAID(FLINTOP(box, "recover", index, "--dry-run", "--force"), 0);
    ASSERT_CONTAINS(plan, "it is not FlintJob");
    ASSERT_CONTAINS(plan, "has more live runs than the 5 that were read");
    /* These two are listed under the index's name. */
    assert_int_equal(count_in(plan, "cancel job"), 0);
    ASSERT_CONTAINS(plan, "00far is not cancelled");
}

static void a_forced_create_cancels_the_run_that_is_queued_for_its_index(void **state)
{
    struct sandbox *box = *state;
    const char *other = stream_on_emr(box, DEAD), *index = sandbox_index(box, "t_i_index");

    /* The stand-in lists a run once it has been asked about it. */
    emr_rig_add_unnamed_run(box, index, "00rival", "{\"state\": \"QUEUED\"}");
    os_entry_patch(box, other, "{\"jobId\": \"00rival\"}");
    described(box, other);
    os_entry_patch(box, other, "{\"jobId\": \"00old\"}");
    FLINTOP_OK(
        box, "sql", "--yes", "--force",
        sandbox_text(box, "CREATE INDEX i ON %s.default.t (a) WITH (auto_refresh = true)", box->datasource));
    ASSERT_CONTAINS(strstr(sandbox_read(box, "spark/emr-journal"), "end 00rival CANCELLED"), "start ");
}

static void a_stopped_refresh_is_cancelled_and_doctor_runs_a_statement(void **state)
{
    struct sandbox *box = *state;
    const char *manual = recording_load(box, "skipping-logs-incremental");
    stream_on_emr(box, DEAD);

    const char *diagnosis = FLINTOP(box, "doctor", "--spark", "--datasource", box->datasource)->out;
    ASSERT_CONTAINS(diagnosis, "a statement ran through the plugin emr-serverless, and Flint wrote to");
    assert_int_equal(emr_rig_count(box, "start "), 1);
    assert_int_equal(dig_int(check_requests(box), "executionTimeoutMinutes"), 120);
    assert_int_equal(count_in(sandbox_read(box, "spark/emr-requests"), "\"DELETE "), 1);
    assert_int_equal(emr_rig_count(box, "cancel "), 0);

    rig_set(box, "hold-inside", "");
    struct program *refresh = FLINTOP_START(box, "refresh", manual, "--yes");
    WAIT_UNTIL(rig_count(box, "holding hold-inside") || program_ended(refresh));
    const char *run = dig_text(os_entry(box, manual), "jobId");
    json_t *jobs = FLINTOP_JSON(box, "jobs", "--json");
    for (size_t i = 0; i < json_array_size(jobs); i++)
        if (text_equal(dig_text(json_array_get(jobs, i), "type"), "plan"))
            FLINTOP_OK(box, "jobs", "--stop", dig_text(json_array_get(jobs, i), "id"));
    ASSERT_CONTAINS(SAID(program_wait(refresh), 1), "CANCELLED");
    assert_int_equal(emr_rig_count(box, sandbox_text(box, "end %s CANCELLED", run)), 1);
    assert_string_equal(os_state(box, manual), "active");
    assert_false(rig_is_claimed(box, manual));
}

static void a_template_is_another_run_or_the_settings(void **state)
{
    struct sandbox *box = *state;
    const char *manual = recording_load(box, "skipping-logs-incremental");
    emr_rig_start(box, NULL);
    sandbox_option(box, "spark.poll_interval=40ms");
    ASSERT_CONTAINS(rig_refusal(box, "refresh", manual), "no run of FlintJob");
    ASSERT_CONTAINS(
        SAID(FLINTOP(box, "refresh", manual, "--dry-run", "-o", "plugin.emr-serverless.role=r"), 1),
        "application is not set");

    emr_rig_add_run(box, rig_silent_stream(box), "00other", DEAD);
    ASSERT_CONTAINS(SAID(FLINTOP(box, "refresh", manual, "--yes"), 0), "a copy of run 00other");
    json_t *start = check_requests(box);
    assert_string_equal(dig_text(start, "name"), "prod:batch");
    assert_int_equal(dig_int(start, "executionTimeoutMinutes"), 120);

    sandbox_option(box, "plugin.emr-serverless.application=" EMR_APPLICATION);
    sandbox_option(box, "plugin.emr-serverless.role=arn:aws:iam::" TEST_AWS_ACCOUNT ":role/own");
    sandbox_option(box, "plugin.emr-serverless.entry_point=s3://jars/flint.jar");
    sandbox_option(box,
                   sandbox_text(box, "plugin.emr-serverless.parameters=--conf spark.datasource.flint.port=%s",
                                strrchr(box->url, ':') + 1));
    sandbox_option(box, sandbox_text(box, "plugin.emr-serverless.result_index=results_%s", box->datasource));
    ASSERT_CONTAINS(SAID(FLINTOP(box, "refresh", manual, "--yes"), 0), "made from the settings");
    ASSERT_CONTAINS(dig_text(check_requests(box), "executionRoleArn"), "role/own");
}

static const char *moto_run(struct sandbox *box, const char *index, const char *monitoring)
{
    const char *application =
        dig_text(moto_call(box, "emr-serverless", "CreateApplication",
                           "{\"name\": \"f\", \"type\": \"SPARK\", \"releaseLabel\": \"emr-6.6.0\"}"),
                 "applicationId");
    const char *run = dig_text(
        moto_call(box, "emr-serverless", "StartJobRun",
                  "{\"applicationId\": \"%s\", \"executionRoleArn\": \"arn:aws:iam::" TEST_AWS_ACCOUNT
                  ":role/flint\", "
                  "\"jobDriver\": %s, \"configurationOverrides\": {\"monitoringConfiguration\": %s}}",
                  application, emr_rig_driver(box), monitoring),
        "jobRunId");
    mark_as_from_emr(box, index, application, run);
    return sandbox_text(box, "applications/%s/jobs/%s/SPARK_DRIVER/stderr", application, run);
}

static void expect_driver_log(struct sandbox *box, const char *index)
{
    struct program *logs = FLINTOP_OK(box, "logs", index, "--read-only");
    ASSERT_CONTAINS(logs->out, "password is *************\n");
    ASSERT_CONTAINS(logs->out, "ShutdownHook: ?[2J\n");
    ASSERT_CONTAINS(logs->err, "root cause: java.io.FileNotFoundException: s3://logs/a.csv");
}

static void put_event(struct sandbox *box, const char *stream, const char *text)
{
    moto_call(
        box, "logs", "PutLogEvents",
        "{\"logGroupName\": \"flint\", \"logStreamName\": \"/%s\", \"logEvents\": [%s]}", stream,
        sandbox_dump(box, sandbox_keep_json(box, json_pack("{s:I, s:s}", "timestamp",
                                                           (json_int_t)test_now_ms(), "message", text))));
}

static void moto_gives_logs_and_takes_a_start_after_throttling(void **state)
{
    struct sandbox *box = *state;
    const char *index = rig_silent_stream(box);
    moto_start(box);
    sandbox_option(box, "cluster.spark_plugin=emr-serverless");
    sandbox_option(box, "spark.poll_interval=100ms");
    sandbox_option(box, "spark.ask_timeout=30s");

    moto_run(box, index, "{}");
    ASSERT_CONTAINS(SAID(FLINTOP(box, "logs", index), 1), "sends logs to S3 or CloudWatch");

    moto_call(box, "s3", "CreateBucket", "{\"Bucket\": \"logs\"}");
    const char *key =
        moto_run(box, index, "{\"s3MonitoringConfiguration\": {\"logUri\": \"s3://logs/emr/\"}}");
    ASSERT_CONTAINS(SAID(FLINTOP(box, "logs", index), 1), "no driver's log under s3://logs/emr/applications");
    RUN_OK(box, "gzip", sandbox_write(box, "stderr", DRIVER_LOG));
    RUN_OK(box, "curl", "-sf", "--noproxy", "*", "-A", "flintop-rig", "-T", "stderr.gz", "--aws-sigv4",
           "aws:amz:" TEST_AWS_REGION ":s3", "-u", TEST_AWS_KEY_ID ":" TEST_AWS_SECRET,
           sandbox_text(box, "%s/logs/emr/%s.gz", getenv("AWS_ENDPOINT_URL"), key));
    expect_driver_log(box, index);

    key = moto_run(box, index,
                   "{\"cloudWatchLoggingConfiguration\": {\"enabled\": true, \"logGroupName\": \"flint\"}}");
    moto_call(box, "logs", "CreateLogGroup", "{\"logGroupName\": \"flint\"}");
    moto_call(box, "logs", "CreateLogStream", "{\"logGroupName\": \"flint\", \"logStreamName\": \"/%s\"}",
              key);
    put_event(box, key, DRIVER_LOG);
    expect_driver_log(box, index);
    struct program *follower = FLINTOP_START(box, "logs", index, "--follow");
    WAIT_UNTIL(rig_has_said(follower, "ShutdownHook"));
    put_event(box, key, "one more line");
    WAIT_UNTIL(rig_has_said(follower, "one more line"));
    assert_int_equal(count_in(follower->out, "ShutdownHook"), 1);
    program_kill(follower);

    /* The follower's last request may still be on its way, and take one. */
    moto_fail(box, "GetLogEvents", 2, 400, "AccessDeniedException");
    moto_fail(box, "ListJobRuns", 1, 403, "AccessDeniedException");
    const char *diagnosis = FLINTOP(box, "doctor")->out;
    ASSERT_CONTAINS(diagnosis, "logs:GetLogEvents");
    ASSERT_CONTAINS(diagnosis, "emr-serverless:ListJobRuns");
    ASSERT_CONTAINS(diagnosis, "arn:aws:");

    /* moto runs nothing, calls every run a success at once, and does not give back a run's role to copy. */
    sandbox_option(box, sandbox_text(box, "plugin.emr-serverless.application=%s",
                                     dig_text(os_entry(box, index), "applicationId")));
    sandbox_option(box, "plugin.emr-serverless.role=arn:aws:iam::" TEST_AWS_ACCOUNT ":role/flint");
    sandbox_option(box, "plugin.emr-serverless.entry_point=s3://jars/flint.jar");
    sandbox_option(box, "plugin.emr-serverless.parameters=--conf spark.a=b");
    moto_fail(box, "StartJobRun", 2, 429, "ThrottlingException");
    ASSERT_CONTAINS(SAID(FLINTOP(box, "recover", index, "--yes"), 1), "Flint did nothing");
    const json_t *requests = moto_requests(box);
    const char *token = NULL;
    int starts = 0;
    for (size_t i = 0; i < json_array_size(requests); i++) {
        json_t *request = json_array_get(requests, i);
        if (!text_equal(dig_text(request, "operation"), "StartJobRun"))
            continue;
        token = starts++ ? token : dig_text(request, "params.clientToken");
        assert_string_equal(dig_text(request, "params.clientToken"), token);
    }
    assert_int_equal(starts, 3);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(a_dead_run_is_stale_at_once_and_is_recovered_by_one_clone),
        SANDBOX_TEST(a_silent_run_is_cancelled_and_must_end_before_another_starts),
        SANDBOX_TEST(a_queued_launch_holds_off_a_second_and_its_failure_is_told_at_once),
        SANDBOX_TEST(a_manager_that_says_nothing_leaves_the_wait_for_silence),
        SANDBOX_TEST(only_a_run_of_this_index_and_cluster_is_cancelled_or_copied),
        SANDBOX_TEST(a_forced_create_cancels_the_run_that_is_queued_for_its_index),
        SANDBOX_TEST(a_stopped_refresh_is_cancelled_and_doctor_runs_a_statement),
        SANDBOX_TEST(a_template_is_another_run_or_the_settings),
        SANDBOX_TEST(moto_gives_logs_and_takes_a_start_after_throttling),
    };
    cmocka_set_test_filter(argc > 1 ? argv[1] : NULL);
    return cmocka_run_group_tests(tests, NULL, NULL);
}

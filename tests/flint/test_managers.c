/* Job managers beside real Spark: Flint's own FlintJob as a run of the EMR stand-in, and a standalone master.
 */
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "tests/flint/stream.h"
#include "tests/integration/emr_rig.h"
#include "tests/support/loopback.h"

static void use_emr(struct sandbox *box)
{
    /* FlintJob insists on Hive. */
    spark_set(box, "spark.hadoop.javax.jdo.option.ConnectionURL jdbc:derby:memory:metastore;create=true");
    spark_set(box, "spark.hadoop.hive.exec.scratchdir %s", sandbox_path(box, "hive"));
    emr_rig_start(box, WORDS("python3", sandbox_source(box, "tests/flint/emr_job.py"), spark_submit_path(box),
                             spark_settings_path(box), sandbox_built(box, "tests/flint/spark/flint.jar")));
}

static void a_killed_stream_on_emr_is_recovered_with_no_wait(void **state)
{
    struct sandbox *box = *state;
    const char *index = sandbox_index(box, "events_i_index");

    use_emr(box);
    events_add(box, 1, 20);
    ON_SPARK(box, 0, "-o", "plugin.emr-serverless.application=" EMR_APPLICATION, "-o",
             "plugin.emr-serverless.role=arn:aws:iam::123456789012:role/flint", "-o",
             "plugin.emr-serverless.entry_point=flint.jar", "-o",
             "plugin.emr-serverless.parameters=--conf spark.a=b", "sql", "--yes",
             sandbox_text(box,
                          "CREATE INDEX i ON default.events (id, name) WITH (auto_refresh = true, "
                          "scheduler_mode = 'internal', %s)",
                          checkpoint_option(box, "i")));
    events_expect(box, index, 20);
    await_commit(box, 0);
    const char *killed = dig_text(os_entry(box, index), "jobId");

    assert_int_equal(kill(spark_only_jvm(box), SIGKILL), 0);
    SPARK_WAIT(emr_rig_count(box, sandbox_text(box, "end %s FAILED", killed)));
    assert_string_equal(dig_text(described(box, index), "condition"), "stale");
    events_add(box, 21, 30);
    /* Without the settings, and with six beats as long as a day. */
    const char *said = ON_SPARK(box, 0, "recover", index, "--yes", "-o", "spark.beat_interval=4h");
    assert_null(strstr(said, "six beats"));
    events_expect(box, index, 30);
    spark_only_jvm(box);
    assert_int_equal(emr_rig_count(box, "start "), 2);
    assert_string_equal(dig_text(described(box, index), "job.state"), "running");
}

static bool job_is(struct sandbox *box, const char *index, const char *state)
{
    return strcmp(dig_text(described(box, index), "job.state"), state) == 0;
}

static const char *free_port(struct sandbox *box)
{
    int port = 0;

    assert_int_equal(close(loopback_reserve(&port)), 0);
    return sandbox_text(box, "%d", port);
}

static void the_shipped_commands_work_on_a_standalone_master(void **state)
{
    struct sandbox *box = *state;
    const char *spark_class = sandbox_built(box, "tests/flint/spark/spark-class");
    const char *port = free_port(box), *web_port = free_port(box),
               *master = sandbox_text(box, "spark://127.0.0.1:%s", port);
    const char *index = rig_silent_stream(box);

    setenv("SPARK_DAEMON_MEMORY", "256m", 1);
    os_entry_patch(box, index, "{\"jobId\": \"flintop0old\"}");
    sandbox_option(box, "plugin.spark.command=false {job}");
    sandbox_option(box, sandbox_text(box, "plugin.spark.manager=standalone http://127.0.0.1:%s", web_port));
    ASSERT_CONTAINS(dig_text(described(box, index), "job.problem"), "Connection refused");

    struct program *server = RUN_START(box, spark_class, "org.apache.spark.deploy.master.Master", "--host",
                                       "127.0.0.1", "--port", port, "--webui-port", web_port);
    SPARK_WAIT(rig_has_said(server, "New state: ALIVE"));
    ASSERT_CONTAINS(dig_text(described(box, index), "job.reason"), "does not list it");
    struct program *driver =
        RUN_START(box, spark_submit_path(box), "--master", master, "--name", "flintop0old",
                  "--executor-memory", "512m", "--conf", "spark.ui.enabled=false",
                  sandbox_write(box, "idle.py",
                                "import pyspark, time\ncontext = pyspark.SparkContext()\nprint('connected', "
                                "flush=True)\ntime.sleep(600)\n"));
    SPARK_WAIT(rig_has_said(driver, "connected\n"));
    assert_true(job_is(box, index, "queued"));

    server = RUN_START(box, spark_class, "org.apache.spark.deploy.worker.Worker", "--host", "127.0.0.1",
                       "--webui-port", free_port(box), "--cores", "1", "--memory", "1g", "--work-dir",
                       sandbox_path(box, "work"), master);
    SPARK_WAIT(rig_has_said(server, "Launch command"));
    SPARK_WAIT(job_is(box, index, "running"));
    SPARK_WAIT(strstr(FLINTOP_OK(box, "logs", index)->out, "Spark Executor Command"));

    /* The launch that follows the cancel is made to fail, since the commands are what is tested. */
    const char *said = ON_SPARK(box, 1, "recover", index, "--yes");
    ASSERT_CONTAINS(said, "job flintop0old is cancelled");
    ASSERT_CONTAINS(said, "false exited with status 1");
    SPARK_WAIT(rig_has_said(driver, "Master removed our application: KILLED"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SPARK_TEST(a_killed_stream_on_emr_is_recovered_with_no_wait),
        SPARK_TEST(the_shipped_commands_work_on_a_standalone_master),
    };
    return RUN_SPARK_TESTS(tests, NULL);
}

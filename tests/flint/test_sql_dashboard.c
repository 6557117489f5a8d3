/* From a key in the dashboard, through the real SQL plugin and the EMR stand-in, to Flint's own FlintJob. */
#include "tests/flint/real_spark.h"
#include "tests/interop/sql_node.h"
#include "tests/screen/scene.h"

static void use_emr(struct sandbox *box)
{
    /* FlintJob insists on Hive. */
    spark_set(box, "spark.hadoop.javax.jdo.option.ConnectionURL jdbc:derby:memory:metastore;create=true");
    spark_set(box, "spark.hadoop.hive.exec.scratchdir %s", sandbox_path(box, "hive"));
    /* Flint 1.0's job class needs this, and the SQL plugin 2.19 sets it only for interactive jobs. */
    spark_set(box, "spark.flint.job.requestIndex %s", box->log);
    emr_start(box, WORDS("python3", sandbox_source(box, "tests/flint/emr_job.py"), spark_submit_path(box),
                         spark_settings_path(box), sandbox_built(box, "tests/flint/spark/flint.jar")));
    sandbox_option(box, "cluster.spark_plugin=async-query");
}

static void expect_one_run(struct sandbox *box, const char *index, int rows)
{
    const char *job = dig_text(os_entry(box, index), "jobId");

    events_expect(box, index, rows);
    spark_only_jvm(box);
    assert_int_equal(emr_live_runs(box), 1);
    assert_int_equal(emr_count(box, sandbox_text(box, "start %s streaming", job)), 1);
    assert_int_equal(emr_count(box, sandbox_text(box, "end %s", job)), 0);
    assert_string_equal(dig_text(described(box, index), "condition"), "ok");
}

static void r_recovers_a_failed_stream_which_then_takes_new_rows(void **state)
{
    struct sandbox *box = *state;
    const char *index = sandbox_index(box, "events_i_index");

    use_emr(box);
    events_add(box, 1, 20);
    SQL_ON_SPARK(box, 0,
                 "CREATE INDEX i ON default.events (id, name) WITH (auto_refresh = true, "
                 "scheduler_mode = 'internal', %s)",
                 checkpoint_option(box, "i"));
    expect_one_run(box, index, 20);
    const char *first_job = dig_text(os_entry(box, index), "jobId");

    os_write_block(box, index, true);
    events_add(box, 21, 30);
    SPARK_WAIT(os_state_is(box, index, "failed") && emr_live_runs(box) == 0);
    assert_string_equal(dig_text(described(box, index), "cause"), "block");
    os_write_block(box, index, false);

    struct terminal *terminal = DASHBOARD(box, 120, 40, NULL);
    WAIT_FOR_LINE(terminal, "events_i_index", "failed");
    PRESS(terminal, "r", ASKING);
    terminal_type(terminal, "y");
    SPARK_WAIT(scene_says(terminal, "recovered on Spark"));
    scene_quit(terminal);

    assert_string_not_equal(dig_text(os_entry(box, index), "jobId"), first_job);
    expect_one_run(box, index, 30);
    events_add(box, 31, 40);
    expect_one_run(box, index, 40);
}

int main(void)
{
    const struct CMUnitTest tests[] = {SPARK_TEST(r_recovers_a_failed_stream_which_then_takes_new_rows)};
    return RUN_SPARK_TESTS(tests, sql_node_setup);
}

/* The command that the exec and spark plugins run: what it is given, and when it cannot run. */
#include <stdlib.h>
#include <sys/stat.h>

#include "tests/integration/spark_rig.h"

static const char *spark_finding(struct sandbox *box, const char *setting)
{
    const char *said = rig_output(FLINTOP(box, "doctor", "--spark", "-o", setting));

    assert_int_equal(os_count(box, box->log), 0);
    return said;
}

static void doctor_passes_only_when_flint_reaches_the_right_log(void **state)
{
    struct sandbox *box = *state;
    const char *wrong_log = sandbox_text(box, "plugin.exec.command='%s' '%s' %sother",
                                         sandbox_built(box, "tests/tools/flint_standin"),
                                         sandbox_path(box, "spark"), box->datasource);
    rig_use(box, "exec");
    sandbox_option(box, "spark.probe_timeout=300ms");

    rig_set(box, "refuse", "");
    const char *said = spark_finding(box, "spark.beat_interval=5m");
    ASSERT_CONTAINS(said, "metastore.invalid");
    ASSERT_CONTAINS(said, "watch.stale_after");
    rig_clear(box, "refuse");
    for (const char *const *setting = WORDS("plugin.exec.command=true", wrong_log); *setting; setting++) {
        ASSERT_CONTAINS(spark_finding(box, *setting), "Flint did nothing");
        ASSERT_EXIT(FLINTOP(box, "doctor", "--spark", "-o", *setting), 1);
    }
    assert_int_equal(rig_count(box, "cleaned"), 0);

    ASSERT_LACKS(spark_finding(box, "spark.beat_interval=1m"), "watch.stale_after");
    assert_int_equal(rig_count(box, "cleaned"), 1);
    FLINTOP_OK(box, "doctor", "--spark");
}

/* As YARN does in cluster mode: inside double quotes, with `$` and `"` escaped but not backticks. */
static void a_statement_survives_a_shell_on_its_way_to_the_driver(void **state)
{
    struct sandbox *box = *state;
    const char *index = rig_failed_stream(box);
    const char *yarn = sandbox_write(box, "yarn",
                                     "quoted=$(printf %s \"$5\" | sed 's/[$\"\\\\]/\\\\&/g')\n"
                                     "exec sh -c \"exec '$1' '$2' $3 \\\"$quoted\\\"\"\n");
    rig_use(box, "spark");
    sandbox_option(box,
                   sandbox_text(box, "plugin.spark.command=sh '%s' '%s' '%s' {datasource}", yarn,
                                sandbox_built(box, "tests/tools/flint_standin"), sandbox_path(box, "spark")));

    FLINTOP_OK(box, "recover", index, "--yes");
    assert_int_equal(rig_count(box, sandbox_text(box, "statement RECOVER INDEX JOB `%s`", index)), 1);
}

static void an_older_copy_of_the_driver_gets_the_plain_statement(void **state)
{
    struct sandbox *box = *state;
    const char *index = rig_failed_stream(box);
    const char *copy = sandbox_write(box, "copy.py", "import sys\nrun(sys.argv[1])\n");
    sandbox_option(box, "cluster.spark_plugin=spark");
    sandbox_option(box, "plugin.spark.command=sh -c 'echo \"flintop-cause: <$2>\"; exit 1' sh");

    const char *said = SAID(
        FLINTOP(box, "recover", index, "--yes", "-o", sandbox_text(box, "plugin.spark.driver=%s", copy)), 1);
    ASSERT_CONTAINS(said, "is not the current driver");
    ASSERT_CONTAINS(said, sandbox_text(box, "<RECOVER INDEX JOB `%s`>", index));
    /* One that cannot be read from here would run this. */
    said = SAID(FLINTOP(box, "recover", index, "--yes", "-o", "plugin.spark.driver=s3://b/driver.py"), 1);
    ASSERT_CONTAINS(said, "<SELECT raise_error('this copy of flintop_driver.py is older than flintop");
}

static void a_wrong_data_source_name_leaves_a_twin_that_repair_removes(void **state)
{
    struct sandbox *box = *state;
    const char *index = rig_failed_stream(box), *wrong = sandbox_text(box, "%swrong", box->datasource);
    const char *twin = sandbox_text(box, "/%swrong/_doc/%s", box->log, os_entry_id(box, index));
    rig_use(box, "spark");
    os_ok(box, "PUT", NULL, "/%swrong", box->log);

    ASSERT_EXIT(FLINTOP(box, "recover", index, "--yes", "-o",
                        sandbox_text(box, "plugin.spark.command='%s' '%s' %s",
                                     sandbox_built(box, "tests/tools/flint_standin"),
                                     sandbox_path(box, "spark"), wrong)),
                1);
    assert_int_equal(os_status(box, "GET", NULL, "%s", twin), 200);
    assert_false(rig_is_claimed(box, index));
    ASSERT_EXIT(FLINTOP_BARE(box, "recover", index, "--dry-run", "--plugin", "exec", "-o",
                             "plugin.exec.command=true"),
                0);

    ASSERT_EXIT(FLINTOP_BARE(box, "repair", index, "--yes"), 0);
    assert_int_equal(os_status(box, "GET", NULL, "%s", twin), 404);
    assert_string_equal(rig_condition(box, index), "failed");
}

static void a_forced_repair_lifts_a_claim(void **state)
{
    struct sandbox *box = *state;
    const char *index = recording_load(box, "covering-people-full");

    for (const char *const *left = WORDS("updating", "active"); *left; left++) {
        os_entry_patch(box, index,
                       "{\"state\": \"%s\", \"flintopClaimId\": \"x\", \"flintopClaimUntil\": %lld}", *left,
                       (long long)test_now_ms() + 600000);
        ASSERT_CONTAINS(rig_refusal(box, "repair", index), "claimed");
        FLINTOP_OK(box, "repair", index, "--yes", "--force");
        assert_string_equal(rig_condition(box, index), "ok");
    }
}

static long long output_size(const char *path)
{
    struct stat status;

    assert_int_equal(stat(path, &status), 0);
    return status.st_size;
}

static void output_is_cut_even_after_the_job_has_ended(void **state)
{
    struct sandbox *box = *state;
    const char *index = rig_failed_stream(box);
    const char *script = sandbox_write(box, "launch",
                                       "(while [ -e \"$0\" ] && [ ! -e \"$0.go\" ]; do sleep 0.05; done\n"
                                       " yes chatter | head -c 30000000; touch \"$0.done\") &\n");
    sandbox_option(box, sandbox_text(box, "plugin.exec.command=sh '%s'", script));

    ASSERT_EXIT(
        FLINTOP(box, "recover", index, "--yes", "--plugin", "exec", "-o", "spark.start_timeout=300ms"), 1);
    WAIT_UNTIL(live_jobs(box) == 0);
    const char *output = dig_text(rig_newest_job(box), "log");
    sandbox_write(box, "launch.go", "");
    WAIT_UNTIL(test_file_exists(sandbox_path(box, "launch.done")) && output_size(output) <= 8 << 20);
    ASSERT_LACKS(FLINTOP_OK(box, "jobs")->out, "0 rows");
}

static void exec_gets_the_job_as_arguments_and_environment(void **state)
{
    struct sandbox *box = *state;
    const char *index = rig_failed_stream(box);
    const char *script = sandbox_write(box, "show args",
                                       "printf '<%s>' \"$@\" >\"$0.out\"\n"
                                       "env | grep ^FLINTOP_ >>\"$0.out\"\n"
                                       "echo 'flintop-cause: no such DAG'; echo 'Error: noise'; exit 3\n");
    sandbox_option(box, sandbox_text(box, "plugin.exec.command=sh \"%s\" 'a b' $HOME x={index}", script));

    sandbox_write(box, "config/flintop/config.ini", "[profile other]\npassword_env = FLINTOP_OTHERS\n");
    sandbox_option(box, "cluster.password_env=FLINTOP_OURS");
    for (const char *const *name = WORDS("FLINTOP_PASSWORD", "FLINTOP_OURS", "FLINTOP_OTHERS"); *name; name++)
        setenv(*name, "hunter2", 1);
    setenv("FLINTOP_URL", sandbox_replace(box, box->url, "://", "://ops:hunter2@"), 1);

    ASSERT_CONTAINS(SAID(FLINTOP(box, "recover", index, "--yes", "--plugin", "exec"), 1),
                    "status 3: no such DAG");
    const char *seen = sandbox_read(box, "show args.out");
    const char *statement = sandbox_text(box, "RECOVER INDEX JOB `%s`", index);
    ASSERT_CONTAINS(seen, sandbox_text(box, "<a b><$HOME><x=%s><recover><%s><%s>", index, index, statement));
    ASSERT_CONTAINS(seen, "FLINTOP_OPERATION=recover");
    ASSERT_LACKS(seen, "hunter2");
    ASSERT_CONTAINS(seen, sandbox_text(box, "FLINTOP_INDEX=%s", index));
    ASSERT_CONTAINS(seen, sandbox_text(box, "FLINTOP_STATEMENT=%s", statement));
}

static void nothing_is_written_without_a_working_plugin(void **state)
{
    struct sandbox *box = *state;
    const char *index = rig_failed_stream(box);
    int64_t untouched = os_entry_seq_no(box, index);
    static const char *const settings[][2] = {
        {"plugin.spark.other=1", "is not set"},
        {"plugin.spark.command=sh 'open", "not closed"},
        {"plugin.spark.command=no-such-spark-submit", "not a program"},
        {"plugin.spark.command=/bin/{datasource}", "arguments only"},
    };

    ASSERT_CONTAINS(SAID(FLINTOP(box, "recover", index, "--yes"), 1),
                    sandbox_text(box, "RECOVER INDEX JOB `%s`", index));
    for (size_t i = 0; i < sizeof settings / sizeof settings[0]; i++)
        ASSERT_CONTAINS(
            SAID(FLINTOP(box, "recover", index, "--yes", "--plugin", "spark", "-o", settings[i][0]), 1),
            settings[i][1]);
    rig_use(box, "spark");
    ASSERT_EXIT(FLINTOP(box, "recover", index, "--yes", "--read-only"), 1);
    assert_int_equal(os_entry_seq_no(box, index), untouched);
    assert_string_equal(rig_journal(box), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(doctor_passes_only_when_flint_reaches_the_right_log),
        SANDBOX_TEST(a_statement_survives_a_shell_on_its_way_to_the_driver),
        SANDBOX_TEST(an_older_copy_of_the_driver_gets_the_plain_statement),
        SANDBOX_TEST(a_wrong_data_source_name_leaves_a_twin_that_repair_removes),
        SANDBOX_TEST(a_forced_repair_lifts_a_claim),
        SANDBOX_TEST(output_is_cut_even_after_the_job_has_ended),
        SANDBOX_TEST(exec_gets_the_job_as_arguments_and_environment),
        SANDBOX_TEST(nothing_is_written_without_a_working_plugin),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

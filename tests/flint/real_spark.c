#include "tests/flint/real_spark.h"

#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define JVM_ROOM 16
/* The start of flintop's lines, Spark's errors and their causes. */
#define LOG_LINES "^(\\d{4}-|flintop|\\S+ \\S+ ERROR|Caused by|[\\w.]+(Error|Exception)).{0,240}"

static void append_line(struct sandbox *box, const char *path, const char *format, va_list arguments)
{
    const char *before = test_file_exists(path) ? sandbox_read(box, path) : "";

    sandbox_write(box, path, sandbox_text(box, "%s%s\n", before, sandbox_vtext(box, format, arguments)));
}

const char *spark_submit_path(struct sandbox *box)
{
    return sandbox_built(box, "tests/flint/spark/spark-submit");
}

const char *spark_settings_path(struct sandbox *box)
{
    return sandbox_path(box, "spark.conf");
}

void spark_set(struct sandbox *box, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    append_line(box, spark_settings_path(box), format, arguments);
    va_end(arguments);
}

void spark_declare(struct sandbox *box, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    append_line(box, sandbox_path(box, "tables.sql"), format, arguments);
    va_end(arguments);
}

static void set_small_spark(struct sandbox *box)
{
    spark_set(box, "spark.master local[1]");
    spark_set(box, "spark.ui.enabled false");
    spark_set(box, "spark.driver.host 127.0.0.1");
    spark_set(box, "spark.local.dir %s", sandbox_path(box, "spark-local"));
    spark_set(box, "spark.sql.warehouse.dir %s", sandbox_path(box, "warehouse"));
    spark_set(box, "spark.sql.shuffle.partitions 1");
    spark_set(box, "spark.sql.session.timeZone UTC");
    spark_set(box, "spark.sql.streaming.pollingDelay 500ms");
}

void spark_set_jars(struct sandbox *box, bool with_flint)
{
    const char *folder = sandbox_built(box, "tests/flint/spark");
    const char *flint = with_flint ? sandbox_text(box, ",local:%s/flint.jar", folder) : "";

    spark_set(box, "spark.jars local:%s/tables.jar%s", folder, flint);
}

static void set_flint(struct sandbox *box)
{
    spark_set_jars(box, true);
    spark_set(box, "spark.sql.extensions org.opensearch.flint.spark.FlintSparkExtensions,Tables");
    spark_set(box, "spark.test.tables %s", sandbox_path(box, "tables.sql"));
    spark_set(box, "spark.sql.catalog.%s org.opensearch.sql.FlintDelegatingSessionCatalog", box->datasource);
    spark_set(box, "spark.sql.defaultCatalog %s", box->datasource);
    spark_set(box, "spark.datasource.flint.host 127.0.0.1");
    spark_set(box, "spark.datasource.flint.port %s", strrchr(test_node_url(), ':') + 1);
    spark_set(box, "spark.flint.monitor.initialDelaySeconds 1");
    spark_set(box, "spark.flint.monitor.intervalSeconds 10");
}

int spark_setup(void **state)
{
    sandbox_setup(state);
    struct sandbox *box = *state;

    if (!test_file_exists(spark_submit_path(box)))
        FAIL_TEST("there is no Spark: run this with make interop-flint");
    set_small_spark(box);
    set_flint(box);
    test_folder_make(sandbox_path(box, "events"));
    spark_declare(box,
                  "CREATE TABLE spark_catalog.default.events (id INT, name STRING) USING csv "
                  "OPTIONS (mode 'FAILFAST') LOCATION 'file://%s'",
                  sandbox_path(box, "events"));
    sandbox_option(box, "cluster.spark_plugin=spark");
    sandbox_option(box, sandbox_text(box,
                                     "plugin.spark.command='%s' --properties-file '%s' "
                                     "--conf spark.flint.datasource.name={datasource}",
                                     spark_submit_path(box), spark_settings_path(box)));
    sandbox_option(box, "spark.poll_interval=250ms");
    return 0;
}

/* Its words, each of which ends in a zero byte, hold Spark's main class and this sandbox's settings. */
static bool is_our_jvm(const char *command_line_path, const char *settings)
{
    FILE *file = fopen(command_line_path, "re");
    char *word = NULL;
    size_t room = 0;
    bool spark = false, ours = false, launcher = false;

    if (!file) /* it has just ended */
        return false;
    for (int i = 0; getdelim(&word, &room, '\0', file) > 0; i++) {
        launcher |= strcmp(word, "org.apache.spark.launcher.Main") == 0 || (i == 0 && !strstr(word, "java"));
        spark |= strcmp(word, "org.apache.spark.deploy.SparkSubmit") == 0;
        ours |= strcmp(word, settings) == 0;
    }
    free(word);
    (void)fclose(file);
    return spark && ours && !launcher;
}

static size_t find_jvms(struct sandbox *box, pid_t pids[JVM_ROOM])
{
    const char *settings = spark_settings_path(box);
    glob_t found = {0};
    size_t count = 0;

    assert_int_equal(glob("/proc/[0-9]*/cmdline", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc && count < JVM_ROOM; i++)
        if (is_our_jvm(found.gl_pathv[i], settings))
            pids[count++] = (pid_t)strtol(found.gl_pathv[i] + strlen("/proc/"), NULL, 10);
    globfree(&found);
    return count;
}

size_t spark_jvm_count(struct sandbox *box)
{
    pid_t pids[JVM_ROOM];

    return find_jvms(box, pids);
}

/* A JVM's child looks like it between fork and exec, so one look is not enough. */
pid_t spark_only_jvm(struct sandbox *box)
{
    pid_t pids[JVM_ROOM];

    WAIT_UNTIL(find_jvms(box, pids) == 1);
    return pids[0];
}

void spark_await_jobs(struct sandbox *box, size_t count)
{
    WAIT_UNTIL(spark_jvm_count(box) == count && live_jobs(box) == count);
}

/* The runner shows this only if a test failed. */
static void show_job_logs(struct sandbox *box)
{
    glob_t logs = {0};

    (void)glob(sandbox_text(box, "%s/jobs/*/log", box->state_dir), 0, NULL, &logs); /* there may be none */
    for (size_t i = 0; i < logs.gl_pathc; i++) {
        const char *lines = RUN(box, "grep", "-aoP", LOG_LINES, logs.gl_pathv[i])->out;

        (void)fprintf(stderr, "--- from %s\n%s", logs.gl_pathv[i], lines);
    }
    globfree(&logs);
}

int spark_teardown(void **state)
{
    pid_t pids[JVM_ROOM];

    for (size_t count = find_jvms(*state, pids); count > 0; count--)
        kill(pids[count - 1], SIGKILL);
    show_job_logs(*state);
    return sandbox_teardown(state);
}

const char *spark_expect(struct program *program, int status)
{
    SPARK_WAIT(program_ended(program));
    ASSERT_EXIT(program, status);
    return sandbox_text(program->box, "%s%s", program->out, program->err);
}

const char *events_add(struct sandbox *box, int first, int last)
{
    const char *rows = "";

    for (int id = first; id <= last; id++)
        rows = sandbox_text(box, "%s%d,event %d\n", rows, id, id);
    return sandbox_write(box, sandbox_text(box, "events/from-%d.csv", first), rows);
}

void events_expect(struct sandbox *box, const char *index, int last)
{
    SPARK_WAIT(os_count(box, index) >= last);
    json_t *hits =
        dig(os_ok(box, "GET", NULL, "/%s/_search?sort=id&size=%d", index, 2 * last + 1), "hits.hits");

    assert_int_equal(json_array_size(hits), last);
    for (int id = 1; id <= last; id++)
        ASSERT_JSON_EQUAL(dig(json_array_get(hits, (size_t)id - 1), "_source"),
                          sandbox_json(box, "{\"id\": %d, \"name\": \"event %d\"}", id, id));
}

const char *checkpoint_option(struct sandbox *box, const char *name)
{
    return sandbox_text(box, "checkpoint_location = 'file://%s/checkpoints/%s'", box->dir, name);
}

json_t *described(struct sandbox *box, const char *index)
{
    return FLINTOP_JSON(box, "describe", index, "--json");
}

json_t *spark_compare_queries(struct sandbox *box, const char *const *statements)
{
    const char *words[64] = {
        spark_submit_path(box),        "--properties-file",
        spark_settings_path(box),      sandbox_source(box, "tests/flint/compare_queries.py"),
        sandbox_path(box, "verdicts"),
    };
    for (size_t at = 5; *statements; at++) {
        assert_true(at + 1 < sizeof words / sizeof *words);
        words[at] = *statements++;
    }
    spark_set(box, "spark.flint.datasource.name %s", box->datasource);
    struct program *spark = program_start(box, words);

    /* Flint's threads can keep the JVM alive, so its exit is not awaited. */
    SPARK_WAIT(program_ended(spark) || test_file_exists(sandbox_path(box, "verdicts")));
    if (!test_file_exists(sandbox_path(box, "verdicts")))
        FAIL_TEST("the queries did not run: %s%s", spark->out, spark->err);
    WAIT_UNTIL(strchr(sandbox_read(box, "verdicts"), ']'));
    return sandbox_json(box, "%s", sandbox_read(box, "verdicts"));
}

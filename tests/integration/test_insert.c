/* INSERT is made at most once, is reported truly, and keeps to its limits. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/buffer.h"
#include "tests/support/proc.h"
#include "tests/support/support.h"

#define MIB ((size_t)1 << 20)
#define ONE_ROW "INSERT INTO default.t VALUES (1, 1)"

static void create_table(struct sandbox *box)
{
    test_folder_make(sandbox_path(box, "t"));
    SQL_OK(box, "CREATE TABLE default.t (n INT, p INT) USING csv PARTITIONED BY (p) LOCATION 't'");
}

static int count_files(struct sandbox *box, const char *pattern)
{
    return count_in(RUN(box, "find", "t", "-type", "f", "-name", pattern)->out, "\n");
}

/* A field of the audit log's last line. */
static const char *audited(struct sandbox *box, const char *field)
{
    const char *line = RUN_OK(box, "tail", "-n1", sandbox_text(box, "%s/audit.log", box->state_dir))->out;
    return dig_text(sandbox_json(box, "%s", line), field);
}

static struct program *start_inserter(struct sandbox *box, const char *ending)
{
    const char *tally = sandbox_write(box, "tally", "");
    return FLINTOP_START(box, "--plugin-dir", sandbox_built(box, "tests/plugins"), "-o",
                         sandbox_text(box, "plugin.inserter.tally=%s", tally), "-o",
                         sandbox_text(box, "plugin.inserter.do=%s", ending), "sql", "--plugin", "inserter",
                         ONE_ROW);
}

static void a_crash_is_an_unknown_outcome_and_no_other_plugin_tries(void **state)
{
    struct sandbox *box = *state;
    create_table(box);
    ASSERT_EXIT(program_wait(start_inserter(box, "crash")), 1);
    assert_string_equal(audited(box, "result"), "unknown");
    assert_string_equal(sandbox_read(box, "tally"), "1 rows\n");
    assert_int_equal(count_files(box, "*"), 0);

    ASSERT_EXIT(FLINTOP(box, "jobs", "--retry", audited(box, "run"), "--yes", "--plugin", "full"), 1);
    assert_int_equal(count_files(box, "*"), 0);
}

static void it_may_take_longer_than_a_question(void **state)
{
    struct sandbox *box = *state;
    create_table(box);
    sandbox_option(box, "plugins.timeout=3s");
    ASSERT_CONTAINS(ASSERT_EXIT(program_wait(start_inserter(box, "slow")), 0)->err, "that took a while");
    assert_string_equal(sandbox_read(box, "tally"), "1 rows\n");
    assert_int_equal(count_files(box, "*"), 0);
}

static void it_can_be_stopped_and_does_not_hang_for_ever(void **state)
{
    static const char *const cases[][2] = {{"wait", "failed"}, {"hang", "unknown"}};
    struct sandbox *box = *state;
    create_table(box);
    sandbox_option(box, "monitor.stop_grace=2s");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct program *insert = start_inserter(box, cases[i][0]);
        WAIT_UNTIL(*sandbox_read(box, "tally"));
        FLINTOP(box, "jobs", "--stop", audited(box, "run"));
        ASSERT_EXIT(program_wait(insert), 1);
        assert_string_equal(audited(box, "result"), cases[i][1]);
    }
    sandbox_option(box, "monitor.hang_after=2s");
    ASSERT_CONTAINS(ASSERT_EXIT(program_wait(start_inserter(box, "hang")), 1)->err, "monitor.hang_after");
    assert_int_equal(count_files(box, "*"), 0);
}

static const char *write_partitions(struct sandbox *box, int count)
{
    struct buffer text = {0};
    for (int i = 0; i < count; i++)
        buffer_printf(&text, "%s(%d, %d)", i ? "," : "INSERT INTO default.t VALUES ", i, i);
    return sandbox_write(box, "insert.sql", sandbox_keep(box, buffer_take(&text), free));
}

static void a_writer_that_dies_leaves_no_file(void **state)
{
    struct sandbox *box = *state;
    create_table(box);
    const char *script = write_partitions(box, 50000);
    /* The process of the plan, its child that watches the plugin, and the plugin's. */
    for (int depth = 0; depth < 3; depth++) {
        test_folder_remove(sandbox_path(box, "t"));
        struct program *insert = FLINTOP_START(box, "sql", "-f", script);
        WAIT_UNTIL(test_file_exists(sandbox_path(box, "t/p=2")));
        pid_t run = 0;
        WAIT_UNTIL(sandbox_processes(box, "runs", &run, 1) == 1);
        pid_t chain[4] = {run};
        for (size_t i = 1; i < COUNT_OF(chain); i++)
            assert_true((chain[i] = child_of(chain[i - 1])) > 1);
        assert_int_equal(kill(chain[depth], SIGKILL), 0);
        ASSERT_CONTAINS(ASSERT_EXIT(program_wait(insert), 1)->err, "outcome unknown");
        WAIT_UNTIL(!is_running(chain[2]) && !is_running(chain[3]));
        assert_int_equal(count_files(box, "*"), 0);
    }
}

static void a_failure_in_one_partition_adds_nothing_to_the_others(void **state)
{
    struct sandbox *box = *state;
    create_table(box);
    const char *script = write_partitions(box, 40);
    sandbox_write(box, "t/p=39", "a file where a folder must go");
    ASSERT_EXIT(FLINTOP(box, "sql", "-f", script), 1);
    assert_string_equal(audited(box, "result"), "failed");
    assert_int_equal(count_files(box, "*part-*"), 0);

    test_folder_remove(sandbox_path(box, "t/p=39"));
    FLINTOP_OK(box, "jobs", "--retry", audited(box, "run"), "--yes");
    assert_int_equal(count_files(box, "part-*.csv"), 40);
    assert_int_equal(count_files(box, "*"), 40);
}

/* Exactly `size` bytes, nearly all of them rows of this form. Gives their number. */
static size_t write_script(struct sandbox *box, const char *head, const char *row, size_t size)
{
    const char *more = sandbox_text(box, ",%s", row);
    size_t count = (size - strlen(head)) / strlen(more);
    const char *text = sandbox_text(box, "%s%s%s", head, row, sandbox_repeat(box, more, count - 1));
    sandbox_write(box, "insert.sql",
                  sandbox_text(box, "%s%s", sandbox_repeat(box, " ", size - strlen(text)), text));
    return count;
}

static void the_limit_is_on_the_text_as_typed(void **state)
{
    struct sandbox *box = *state;
    const char *row = sandbox_text(box, "('%s')", sandbox_repeat(box, "\"", 27));
    const char *head = "INSERT INTO t PARTITION (p = 1) VALUES ";
    SQL_OK(box, "CREATE TABLE t (s STRING, p INT) USING json PARTITIONED BY (p) LOCATION 't'");
    write_script(box, head, row, 16 * MIB + 1);
    ASSERT_CONTAINS(ASSERT_EXIT(FLINTOP(box, "sql", "-f", "insert.sql"), 2)->err, "16 MiB");
    ASSERT_CONTAINS(ASSERT_EXIT(FLINTOP(box, "sql", "-f", "/dev/zero"), 2)->err, "16 MiB");

    size_t count = write_script(box, head, row, 16 * MIB);
    FLINTOP_OK(box, "sql", "-f", "insert.sql");
    assert_int_equal(strtol(RUN_OK(box, "sh", "-c", "cat t/*/* | wc -l")->out, NULL, 10), count);
}

static void columns_that_are_left_out_count_as_values(void **state)
{
    struct sandbox *box = *state;
    struct buffer columns = {0};
    for (int i = 1; i < 1000; i++)
        buffer_printf(&columns, ", c%d INT", i);
    SQL_OK(box, "CREATE TABLE t (a INT%s) USING csv LOCATION 't'",
           (char *)sandbox_keep(box, buffer_take(&columns), free));
    write_script(box, "INSERT INTO t (a) VALUES ", "(1)", 70000);
    ASSERT_CONTAINS(ASSERT_EXIT(FLINTOP(box, "sql", "-f", "insert.sql"), 1)->err, "16777216 values");
}

#ifndef __SANITIZE_ADDRESS__
/* The sanitizers reserve terabytes. Every process inherits the limit. */
static void memory_stays_within_twenty_times_the_text(void **state)
{
    struct sandbox *box = *state;
    SQL_OK(box, "CREATE TABLE t (%s INT) USING json LOCATION 't'", sandbox_repeat(box, "n", 20));
    size_t count = write_script(box, "INSERT INTO t VALUES ", "(1)", 4 * MIB);
    RUN_OK(box, "prlimit", sandbox_text(box, "--data=%zu", 4 * MIB * 20), program_flintop_path(box),
           "--datasource", box->datasource, "sql", "-f", "insert.sql");
    assert_int_equal(strtol(RUN_OK(box, "sh", "-c", "cat t/* | wc -l")->out, NULL, 10), count);
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        OFFLINE_TEST(a_crash_is_an_unknown_outcome_and_no_other_plugin_tries),
        OFFLINE_TEST(it_may_take_longer_than_a_question),
        OFFLINE_TEST(it_can_be_stopped_and_does_not_hang_for_ever),
        OFFLINE_TEST(a_writer_that_dies_leaves_no_file),
        OFFLINE_TEST(a_failure_in_one_partition_adds_nothing_to_the_others),
        OFFLINE_TEST(the_limit_is_on_the_text_as_typed),
        OFFLINE_TEST(columns_that_are_left_out_count_as_values),
#ifndef __SANITIZE_ADDRESS__
        OFFLINE_TEST(memory_stays_within_twenty_times_the_text),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

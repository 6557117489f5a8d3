/* The speed and memory of local refreshes, each beside a baseline taken in the same run. A test fails if its
 * target is missed. */
#include "tests/bench/measure.h"
#include "tests/bench/replay.h"
#include "tests/bench/web_log.h"
#include "tests/support/proc.h"
#include "tests/support/usage.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SUMMED "status VALUE_SET, method VALUE_SET, ts MIN_MAX, size MIN_MAX"

enum {
    FILES = 100,
    FILE_ROWS = 10000,
    PILE = 10000,
    MANY_FILES = 40000
};

static void make_table(struct sandbox *box, const char *table, const char *format, int files)
{
    web_log_create_table(box, table, format);
    for (int i = 0; i < files; i++)
        web_log_write(box, table, format, i, FILE_ROWS);
}

/* More names for one file: input that costs no disk. */
static void link_copies(struct sandbox *box, const char *path, int count)
{
    for (int i = 0; i < count; i++)
        assert_int_equal(link(path, sandbox_text(box, "%s-copy-%d", path, i)), 0);
}

static double time_skipping(struct sandbox *box, const char *table)
{
    const char *index = sandbox_index(box, sandbox_text(box, "%s_skipping_index", table));
    double times[RUNS];
    for (int i = 0; i < 2 * RUNS; i++) /* the first round warms the node, and is overwritten */
        SECONDS(times[i % RUNS], FLINTOP_OK(box, "refresh", index, "--yes"));
    assert_int_equal(os_count(box, index), FILES);
    return median(times);
}

/* bench_skipping.c has the target for its speed. */
static void skipping_index(void **state)
{
    struct sandbox *box = *state;
    const char *index = sandbox_index(box, "csv_skipping_index");
    make_table(box, "csv", "csv", FILES);
    make_table(box, "json", "json", FILES);
    SQL_OK(box, "CREATE SKIPPING INDEX ON default.csv (" SUMMED
                "); CREATE SKIPPING INDEX ON default.json (" SUMMED ")");
    double csv = time_skipping(box, "csv");
    report("Skipping index, full, JSON Lines", time_skipping(box, "json"), "CSV", csv, 0);

    double small = refresh_for_memory(box, index);
    link_copies(box, web_log_write(box, "csv", "csv", 0, FILE_ROWS), 9 * FILES);
    bool met = report_memory("Memory, skipping index, 1M rows", small, refresh_for_memory(box, index), 64);
    assert_int_equal(os_count(box, index), 10 * FILES);
    assert_true(met);
}

static void many_files(void **state)
{
    struct sandbox *box = *state;
    const char *index = sandbox_index(box, "csv_skipping_index");
    make_table(box, "csv", "csv", 0);
    link_copies(box, web_log_write(box, "csv", "csv", 0, 10), MANY_FILES - 1);
    SQL_OK(box, "CREATE SKIPPING INDEX ON default.csv (" SUMMED ")");
    FLINTOP_OK(box, "refresh", index, "--yes"); /* the next one has a checkpoint to load */
    double peak = refresh_for_memory(box, index);
    printf("Memory, skipping index, %d files: %.1f MB  target: under 64 MB\n", MANY_FILES, peak);
    assert_int_equal(os_count(box, index), MANY_FILES);
    assert_true(peak < 64);
}

static void covering_index(void **state)
{
    struct sandbox *box = *state;
    make_table(box, "tenth", "csv", FILES / 10);
    make_table(box, "csv", "csv", FILES);
    make_table(box, "json", "json", FILES);
    const char *index = create_covering(box, "tenth", "");
    double small = refresh_for_memory(box, index);
    remove_index(box, index, FILES / 10 * FILE_ROWS);

    int requests = 0;
    index = create_covering(box, "csv", "");
    replay_record(box);
    bool met =
        report_memory("Memory, covering index, 100,000 rows", small, refresh_for_memory(box, index), 64);
    const char *script = replay_script(box, "/_bulk?require_alias", &requests);
    remove_index(box, index, FILES * FILE_ROWS);

    struct covering_times times = time_covering_beside_curl(box, "csv", script, FILES * FILE_ROWS);
    const char *name = sandbox_text(box, "curl, %d bulk bodies", requests);
    met &= report("Covering index, full, CSV", times.ours, name, times.curl, 1.1);
    report("Covering index, full, JSON Lines", time_covering(box, "json", FILES * FILE_ROWS), name,
           times.curl, 0);
    assert_true(met);
}

/* The node must do the same work for curl as for flintop: the entry is written, and the alias of the job
 * before, if there was one, is there to be replaced. */
static double time_replay(struct sandbox *box, const char *script, const char *index, const char *old_alias)
{
    double times[RUNS];
    for (int i = 0; i < RUNS; i++) {
        if (old_alias) {
            os_ok(box, "DELETE", NULL, "/%s/_alias/*", index);
            os_ok(box, "PUT", NULL, "/%s/_alias/%s", index, old_alias);
        }
        int64_t seq_no = os_entry_seq_no(box, index);
        SECONDS(times[i], replay_run(box, script, 1));
        assert_true(os_entry_seq_no(box, index) >= seq_no + 2);
    }
    return median(times);
}

static double time_new_file(struct sandbox *box, const char *table, const char *index, int *files)
{
    double times[RUNS];
    for (int i = 0; i < 2 * RUNS; i++) {
        web_log_write(box, table, table, (*files)++, 100);
        SECONDS(times[i % RUNS], FLINTOP_OK(box, "refresh", index, "--yes"));
    }
    return median(times);
}

static bool time_incremental(struct sandbox *box, const char *format, const char *what)
{
    int files = 0, requests = 0;
    web_log_create_table(box, format, format);
    const char *index = create_covering(box, format, "WITH (incremental_refresh = true)");
    double ours = time_new_file(box, format, index, &files);
    web_log_write(box, format, format, files++, 100);
    replay_record(box);
    FLINTOP_OK(box, "refresh", index, "--yes");
    const char *script = replay_script(box, "/", &requests);
    bool met = report(what, ours, sandbox_text(box, "curl, %d requests", requests),
                      time_replay(box, script, index, NULL), 3);
    assert_int_equal(os_count(box, index), 100 * files);

    link_copies(box, web_log_write(box, format, format, files++, 1), PILE);
    report("  the same beside 10,000 older files", time_new_file(box, format, index, &files), "beside none",
           ours, 0);
    return met;
}

static void incremental_refresh(void **state)
{
    bool met = time_incremental(*state, "csv", "Incremental, one 100-row file, CSV");
    met &= time_incremental(*state, "json", "Incremental, one 100-row file, JSON Lines");
    assert_true(met);
}

static pid_t only_monitor(struct sandbox *box)
{
    pid_t monitor = 0;
    WAIT_UNTIL(sandbox_processes(box, "jobs", &monitor, 1) == 1);
    return monitor;
}

static void kill_job(struct sandbox *box)
{
    assert_int_equal(kill(only_monitor(box), SIGKILL), 0);
    WAIT_UNTIL(sandbox_processes(box, "jobs", NULL, 0) == 0);
}

static void recovery(void **state)
{
    struct sandbox *box = *state;
    make_table(box, "csv", "csv", 1);
    const char *index = create_covering(box, "csv", "WITH (auto_refresh = true)");
    WAIT_UNTIL(os_count(box, index) == FILE_ROWS);
    double times[RUNS];
    for (int i = 0; i < 2 * RUNS; i++) {
        kill_job(box);
        SECONDS(times[i % RUNS], FLINTOP_OK(box, "recover", index, "--yes"));
    }
    int requests = 0;
    kill_job(box);
    const char *old_alias = dig_text(os_entry(box, index), "jobId");
    replay_record(box);
    FLINTOP_OK(box, "recover", index, "--yes");
    const char *script = replay_script(box, "/", &requests);
    kill_job(box);
    assert_true(report("Recover, to the first heartbeat", median(times),
                       sandbox_text(box, "curl, %d requests", requests),
                       time_replay(box, script, index, old_alias), 3));
}

static void await_rows(struct sandbox *box, const char *index, int rows)
{
    WAIT_UNTIL(dig_int(os_ok(box, "GET", NULL, "/%s/_count", index), "count") == rows);
}

static void auto_refresh(void **state)
{
    struct sandbox *box = *state;
    web_log_create_table(box, "csv", "csv");
    const char *index = create_covering(box, "csv", "WITH (auto_refresh = true)");
    double times[RUNS];
    for (int i = 0; i < RUNS; i++) {
        web_log_write(box, "csv", "csv", i, 100);
        SECONDS(times[i], await_rows(box, index, 100 * (i + 1)));
        usleep(300000); /* files arrive at a stream that is at rest */
    }
    double typical = median(times), worst = times[RUNS - 1];
    pid_t worker = child_of(only_monitor(box));
    long before = usage_figure(worker, "voluntary_ctxt_switches:");
    sleep(5);
    long wakings = usage_figure(worker, "voluntary_ctxt_switches:") - before;
    bool met = worst < 0.5 && before > 0 && wakings <= 10;
    printf("%-44s %8.3f s, at worst %.3f s; %ld wakings in 5 s of rest  target: under 0.5 s and no polling, "
           "%s\n",
           "Auto, from a file's arrival to searchable", typical, worst, wakings, met ? "met" : "MISSED");
    assert_true(met);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(incremental_refresh), SANDBOX_TEST(recovery),   SANDBOX_TEST(auto_refresh),
        SANDBOX_TEST(skipping_index),      SANDBOX_TEST(many_files), SANDBOX_TEST(covering_index),
    };
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}

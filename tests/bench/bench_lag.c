/* What it costs to count pending files, beside `find` listing the same table. A test fails if the cost grows
 * faster than the listing's, or the memory passes its limit. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/support.h"
#include "tests/support/watching.h"

#define FILE_NAME "day=%04d/part-%08d-5f0c8a1e-7b1d-4c55-9d3e-2a6b8f4c1d07-c000.csv"
#define MOST_MEGABYTES 64
/* For the noise in a ratio of two ratios. */
#define GROWTH_SLACK 1.25

enum {
    SMALL = 10000,
    LARGE = 100000,
    HISTORY = 2000000,
    PER_FOLDER = 1000,
    PENDING = 10,
    RUNS = 5
};

struct cost {
    double seconds, megabytes;
};

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The median time on a processor, which other work on the machine hardly changes, and the highest peak of
 * memory. */
static struct cost cost_of(const char *const *words)
{
    double times[RUNS];
    struct cost cost = {0};
    for (int run = 0; run < RUNS; run++) {
        struct rusage usage;
        int status = 0;
        pid_t child = fork();
        if (child == 0) {
            dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
            execvp(words[0], (char *const *)words);
            _exit(127);
        }
        assert_int_equal(wait4(child, &status, 0, &usage), child);
        assert_int_equal(status, 0);
        times[run] = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                     (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
        if ((double)usage.ru_maxrss / 1024 > cost.megabytes)
            cost.megabytes = (double)usage.ru_maxrss / 1024;
    }
    qsort(times, RUNS, sizeof *times, compare);
    cost.seconds = times[RUNS / 2];
    return cost;
}

/* Each has a header and no row, so that a local refresh has nothing to send. */
static void add_files(struct sandbox *box, int first, int end)
{
    for (int i = first; i < end; i++) {
        if (i % PER_FOLDER == 0)
            test_folder_make(sandbox_text(box, "%s/t/day=%04d", box->dir, i / PER_FOLDER));
        char *path = xasprintf("%s/t/" FILE_NAME, box->dir, i / PER_FOLDER, i);
        FILE *file = fopen(path, "we");
        assert_true(file && fputs("id\n", file) >= 0 && fclose(file) == 0);
        free(path);
    }
}

/* One compacted log that names the first `taken` files, and `deleted` more that the table no longer has. */
static void write_spark_checkpoint(struct sandbox *box, int taken, int deleted)
{
    sandbox_write(box, "cp/offsets/9", "v1\n{}\n{\"logOffset\":9}");
    sandbox_write(box, "cp/commits/9", "v1\n{}");
    FILE *log = fopen(sandbox_write(box, "cp/sources/0/9.compact", "v1"), "ae");
    assert_non_null(log);
    for (int i = -deleted; i < taken; i++)
        fprintf(log, "\n{\"path\":\"file://%s/t/" FILE_NAME "\",\"timestamp\":1,\"batchId\":9}", box->dir,
                i / PER_FOLDER, i);
    assert_int_equal(fclose(log), 0);
}

/* Prints a line, and gives the time as a multiple of find's. */
static double measure(struct sandbox *box, const char *title, const char *index)
{
    const char *const *words = program_flintop_words(box, WORDS("list", index, "--lag", "--json"));
    assert_int_equal(dig_int(FLINTOP_JSON(box, "list", index, "--lag", "--json"), "0.pending_files"),
                     PENDING);
    struct cost lag = cost_of(words);
    struct cost find = cost_of(WORDS("find", sandbox_path(box, "t"), "-type", "f", "-printf", "%T@ %s %p\n"));
    printf("%-52s %6.3f s  find %6.3f s  ratio %5.2f  %3.0f MB\n", title, lag.seconds, find.seconds,
           lag.seconds / find.seconds, lag.megabytes);
    assert_true(lag.megabytes < MOST_MEGABYTES);
    return lag.seconds / find.seconds;
}

static void on_spark(void **state)
{
    struct sandbox *box = *state;
    const char *options = sandbox_text(box, AUTO_OPTIONS ",\"checkpoint_location\":\"%s/cp\"", box->dir);
    const char *index = plant(box, "i", options, "{\"state\": \"refreshing\"}");
    sandbox_option(box, sandbox_text(box, "lag.locations=%s", box->dir));
    add_files(box, 0, SMALL + PENDING);
    write_spark_checkpoint(box, SMALL, 0);
    double small = measure(box, "Spark, 10,000 files", index);
    add_files(box, SMALL + PENDING, LARGE + PENDING);
    write_spark_checkpoint(box, LARGE, 0);
    assert_true(measure(box, "Spark, 100,000 files", index) <= small * GROWTH_SLACK);
    write_spark_checkpoint(box, LARGE, HISTORY);
    measure(box, "The same, and 2,000,000 deleted ones in its log", index);
}

static void locally(void **state)
{
    struct sandbox *box = *state;
    const char *index = sandbox_index(box, "t_i_index");
    add_files(box, 0, SMALL);
    SQL_OK(box,
           "CREATE TABLE default.t (id INT, day INT) USING CSV OPTIONS (header 'true') PARTITIONED BY (day) "
           "LOCATION '%s/t'; CREATE INDEX i ON default.t (id) WITH (incremental_refresh = true)",
           box->dir);
    FLINTOP_OK(box, "refresh", index, "--yes");
    add_files(box, SMALL, SMALL + PENDING);
    double small = measure(box, "Local, 10,000 files", index);
    add_files(box, SMALL + PENDING, LARGE);
    FLINTOP_OK(box, "refresh", index, "--yes");
    add_files(box, LARGE, LARGE + PENDING);
    assert_true(measure(box, "Local, 100,000 files", index) <= small * GROWTH_SLACK);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {SANDBOX_TEST(on_spark), SANDBOX_TEST(locally)};
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Refreshes of tables on S3, which is MinIO on loopback. A test fails if its target is missed. */
#include <stdio.h>

#include "tests/bench/measure.h"
#include "tests/bench/replay.h"
#include "tests/faults/s3_proxy.h"
#include "tests/support/lake.h"

enum {
    FILES = 100,
    FILE_ROWS = 100000,
    COVERED_FILES = 10,
    COVERED_ROWS = 100000,
    PILE = 10000,
    MOST_MB = 256
};

static const char *folder(struct sandbox *box, const char *bucket, const char *table)
{
    return sandbox_text(box, "%s/%s", bucket, table);
}

static const char *create_skipping(struct sandbox *box, const char *table, const char *columns)
{
    SQL_OK(box, "CREATE SKIPPING INDEX ON default.%s %s", table, columns);
    return sandbox_index(box, sandbox_text(box, "%s_skipping_index", table));
}

static void bounds_from_footers(void **state)
{
    struct sandbox *box = *state;
    size_t bytes = lake_create(box, "logs", folder(box, s3_start(box), "logs"), FILES, FILE_ROWS);
    const char *index = create_skipping(box, "logs", LAKE_SUMMED);
    double times[RUNS];
    for (int i = 0; i < RUNS; i++)
        SECONDS(times[i], FLINTOP_OK(box, "refresh", index, "--yes"));
    struct s3_proxy *proxy = s3_proxy_start(box);
    FLINTOP_OK(box, "refresh", index, "--yes");
    assert_int_equal(os_count(box, index), FILES);
    double share = 100.0 * (double)s3_proxy_bytes(proxy) / (double)bytes;
    printf("%-44s %8.3f s, %d requests, %.2f%% of %zu MB  target: under 1%%, %s\n",
           "PARTITION and MIN_MAX, Parquet on S3", median(times), s3_proxy_count(proxy, "\n"), share,
           bytes >> 20, share < 1 ? "met" : "MISSED");
    assert_true(share < 1);
}

/* Every value is read, and the files are what grows. */
static void memory_of_long_files(void **state)
{
    struct sandbox *box = *state;
    const char *bucket = s3_start(box), *columns = "(clientip MIN_MAX, path BLOOM_FILTER, method VALUE_SET)";
    lake_create(box, "short", folder(box, bucket, "short"), 4, 2 * FILE_ROWS);
    lake_create(box, "long", folder(box, bucket, "long"), 4, 20 * FILE_ROWS);
    double small = refresh_for_memory(box, create_skipping(box, "short", columns));
    double large = refresh_for_memory(box, create_skipping(box, "long", columns));
    assert_true(report_memory("Memory, skipping, Parquet, 800,000 rows", small, large, MOST_MB));
}

static void covering_index(void **state)
{
    struct sandbox *box = *state;
    const char *bucket = s3_start(box);
    int requests = 0, rows = COVERED_FILES * COVERED_ROWS;
    lake_create(box, "tenth", folder(box, bucket, "tenth"), 1, COVERED_ROWS);
    lake_create(box, "logs", folder(box, bucket, "logs"), COVERED_FILES, COVERED_ROWS);
    const char *index = create_covering(box, "tenth", "");
    double small = refresh_for_memory(box, index);
    remove_index(box, index, COVERED_ROWS);

    index = create_covering(box, "logs", "");
    replay_record(box);
    bool met = report_memory("Memory, covering, Parquet, 100,000 rows", small, refresh_for_memory(box, index),
                             MOST_MB);
    const char *script = replay_script(box, "/_bulk?require_alias", &requests);
    remove_index(box, index, rows);

    struct covering_times times = time_covering_beside_curl(box, "logs", script, rows);
    met &= report("Covering index, full, Parquet on S3", times.ours,
                  sandbox_text(box, "curl, %d bulk bodies", requests), times.curl, 1.1);
    assert_true(met);
}

static void add_objects(struct sandbox *box, const char *bucket, int first, int end)
{
    for (int i = first; i < end; i++)
        s3_put(sandbox_text(box, "%s/pile/%05d.csv", bucket, i), "1\n");
}

static void one_object_beside_many(void **state)
{
    struct sandbox *box = *state;
    const char *bucket = s3_start(box), *index = sandbox_index(box, "pile_every_index");
    SQL_OK(box,
           "CREATE TABLE default.pile (n INT) USING csv LOCATION '%s/pile'; CREATE INDEX every ON "
           "default.pile (n) "
           "WITH (incremental_refresh = true, checkpoint_location = '%s/progress')",
           bucket, bucket);
    add_objects(box, bucket, 0, PILE / 10);
    double small = refresh_for_memory(box, index), time = 0;
    add_objects(box, bucket, PILE / 10, PILE);
    double large = refresh_for_memory(box, index);
    printf("%-44s %8.1f MB, and %.1f MB for 10,000\n", "Memory, 1,000 CSV objects", small, large);

    add_objects(box, bucket, PILE, PILE + 1);
    struct s3_proxy *proxy = s3_proxy_start(box);
    SECONDS(time, FLINTOP_OK(box, "refresh", index, "--yes"));
    assert_int_equal(os_count(box, index), PILE + 1);
    int pages = s3_proxy_count(proxy, "list-type=2");
    int listings = pages - s3_proxy_count(proxy, "continuation-token"),
        reads = s3_proxy_count(proxy, ".csv\n");
    bool met = listings == 1 && reads == 1 && large < 64;
    printf("%-44s %8.3f s, %d listing in %d pages, %d object read  target: one of each, %s\n",
           "Incremental, one object beside 10,000", time, listings, pages, reads, met ? "met" : "MISSED");
    assert_true(met);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(bounds_from_footers),
        SANDBOX_TEST(memory_of_long_files),
        SANDBOX_TEST(one_object_beside_many),
        SANDBOX_TEST(covering_index),
    };
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}

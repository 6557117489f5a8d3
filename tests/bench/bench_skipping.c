/* A skipping index over 10 million rows of CSV, against DuckDB computing the same summaries. */
#include "tests/bench/measure.h"
#include "tests/bench/web_log.h"
#include "tests/support/proc.h"

#include <stdio.h>

#include "lib/formats/parquet/duckdb.h"

#define SUMMARIES                                                                                            \
    "SELECT filename, list(DISTINCT status), list(DISTINCT method), min(ts), max(ts), min(size), max(size) " \
    "FROM read_csv('%s/*', auto_detect = false, header = false, filename = true, columns = {ts: "            \
    "'TIMESTAMP', "                                                                                          \
    "clientip: 'TEXT', method: 'TEXT', path: 'TEXT', status: 'INT', size: 'INT'}) GROUP BY filename"

enum {
    FILES = 100,
    FILE_ROWS = 100000,
    /* Until then, the node's compiler takes a sixth of the processors. */
    WARM_UPS = 300
};

/* With a thread for each processor, unlike the database that reads Parquet. */
static struct duck_database *open_duckdb(void)
{
    struct duck_config *config = NULL;
    struct duck_database *database = NULL;
    struct error err;
    if (duckdb_load(&err) < 0)
        FAIL_TEST("%s", err.message);
    assert_int_equal(duckdb.create_config(&config), 0);
    assert_int_equal(duckdb.set_config(config, "autoinstall_known_extensions", "false"), 0);
    assert_int_equal(duckdb.open_ext(NULL, &database, config, NULL), 0);
    duckdb.destroy_config(&config);
    return database;
}

static void sum_with_duckdb(struct duck_database *database, const char *sql)
{
    struct duck_query query = {0};
    struct error err;
    uint64_t rows = 0;
    assert_int_equal(duckdb.connect(database, &query.connection), 0);
    if (duckdb.prepare(query.connection, sql, &query.statement))
        FAIL_TEST("%s", duckdb.prepare_error(query.statement));
    assert_int_equal(duckdb.execute_prepared_streaming(query.statement, &query.result), 0);
    do {
        assert_int_equal(duck_query_next(&query, &err), 0);
        rows += query.row_count;
    } while (query.row_count);
    duck_query_close(&query);
    assert_int_equal(rows, FILES);
}

static const char *create_index(struct sandbox *box, const char *table)
{
    web_log_create_table(box, table, "csv");
    SQL_OK(
        box,
        "CREATE SKIPPING INDEX ON default.%s (status VALUE_SET, method VALUE_SET, ts MIN_MAX, size MIN_MAX)",
        table);
    return sandbox_index(box, sandbox_text(box, "%s_skipping_index", table));
}

static void skipping_index_over_csv(void **state)
{
    struct sandbox *box = *state;
    const char *index = create_index(box, "csv"), *empty = create_index(box, "empty");
    const char *sql = sandbox_text(box, SUMMARIES, sandbox_path(box, "csv"));
    for (int i = 0; i < FILES; i++)
        web_log_write(box, "csv", "csv", i, FILE_ROWS);
    struct duck_database *database = open_duckdb();
    double ours[RUNS], baseline[RUNS], overhead[RUNS];
    for (int i = 0; i < WARM_UPS; i++)
        FLINTOP_OK(box, "refresh", i % 4 ? empty : index, "--yes");
    for (int i = 0; i < RUNS; i++) {
        SECONDS(ours[i], FLINTOP_OK(box, "refresh", index, "--yes"));
        SECONDS(overhead[i], FLINTOP_OK(box, "refresh", empty, "--yes"));
        SECONDS(baseline[i], sum_with_duckdb(database, sql));
    }
    duckdb.close(&database);
    assert_int_equal(os_count(box, index), FILES);
    bool met = report("Skipping index, 10M rows of CSV", median(ours), "DuckDB", median(baseline), 0.25);
    report("  the same on an empty table", median(overhead), "DuckDB", median(baseline), 0);
    assert_true(met);
}

int main(void)
{
    const struct CMUnitTest tests[] = {SANDBOX_TEST(skipping_index_over_csv)};
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    return cmocka_run_group_tests(tests, NULL, NULL);
}

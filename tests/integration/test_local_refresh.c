/* Local refreshes as a user meets them: through the program, on a real node. */
#include "tests/support/support.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void append(struct sandbox *box, const char *name, const char *text)
{
    FILE *file = fopen(sandbox_path(box, name), "a");
    if (!file)
        FAIL_TEST("cannot write %s", name);
    assert_true(fputs(text, file) >= 0);
    assert_int_equal(fclose(file), 0);
}

/* The values of n in rising order, as "[1,2]". */
static bool holds(struct sandbox *box, const char *index, const char *numbers)
{
    json_t *found = sandbox_json(box, "[]"), *hit = NULL;
    size_t i = 0;
    json_array_foreach(dig(os_ok(box, "GET", NULL, "/%s/_search?sort=n&size=100", index), "hits.hits"), i,
                       hit)
    {
        json_array_append(found, dig(hit, "_source.n"));
    }
    return json_equal(found, sandbox_json(box, "%s", numbers));
}

static const char *create_numbers(struct sandbox *box, const char *table_options, const char *index_options)
{
    SQL_OK(box,
           "CREATE TABLE default.t (n INT) USING csv %s LOCATION '%s'; CREATE INDEX i ON default.t (n) %s",
           table_options, sandbox_path(box, "t"), index_options);
    return sandbox_index(box, "t_i_index");
}

static void a_full_refresh_leaves_exactly_the_source(void **state)
{
    struct sandbox *box = *state;
    const char *index = create_numbers(box, "", "");
    const char *removed = sandbox_write(box, "t/a.csv", "1\n2\n");
    sandbox_write(box, "t/b.csv", "3\n4\n");
    FLINTOP_OK(box, "refresh", index, "--yes");
    FLINTOP_OK(box, "refresh", index, "--yes");
    assert_true(holds(box, index, "[1,2,3,4]"));

    assert_int_equal(unlink(removed), 0);
    sandbox_write(box, "t/b.csv", "5\n");
    os_ok(box, "PUT", "{\"n\": 99}", "/%s/_doc/stray", index);
    FLINTOP_OK(box, "refresh", index, "--yes");
    assert_true(holds(box, index, "[5]"));

    sandbox_write(box, "t/c.csv", "6\nseven\n");
    const char *complaint = ASSERT_EXIT(FLINTOP(box, "refresh", index, "--yes"), 1)->err;
    ASSERT_CONTAINS(complaint, "c.csv, line 2, column 1 (n): 'seven' does not fit int");
    assert_string_equal(os_state(box, index), "active");
}

static void rows_are_taken_once_across_modes(void **state)
{
    struct sandbox *box = *state;
    const char *index = create_numbers(box, "OPTIONS (mode 'DROPMALFORMED')", "WITH (auto_refresh = true)");
    SQL_OK(box, "INSERT INTO default.t VALUES (1), (2)");
    WAIT_UNTIL(holds(box, index, "[1,2]"));
    append(box, "t/growing.csv", "3");
    WAIT_UNTIL(holds(box, index, "[1,2,3]"));
    append(box, "t/growing.csv", "0\n4");
    WAIT_UNTIL(holds(box, index, "[1,2,4,30]"));

    SQL_OK(box, "ALTER INDEX i ON default.t WITH (auto_refresh = false, incremental_refresh = true)");
    append(box, "t/growing.csv", "0\nbad\n5\n");
    ASSERT_CONTAINS(FLINTOP_OK(box, "refresh", index, "--yes")->err, "skipped 1 malformed row");
    assert_true(holds(box, index, "[1,2,5,30,40]"));

    append(box, "t/growing.csv", "6\n");
    SQL_OK(box, "ALTER INDEX i ON default.t WITH (auto_refresh = true, incremental_refresh = false, "
                "refresh_interval = '1 second')");
    WAIT_UNTIL(holds(box, index, "[1,2,5,6,30,40]"));
    append(box, "t/growing.csv", "7\n");
    WAIT_UNTIL(holds(box, index, "[1,2,5,6,7,30,40]"));
}

static void an_old_checkpoint_does_not_starve_a_new_index(void **state)
{
    struct sandbox *box = *state;
    const char *options = sandbox_text(box, "WITH (incremental_refresh = true, checkpoint_location = '%s')",
                                       sandbox_path(box, "marks"));
    const char *index = create_numbers(box, "", options);
    sandbox_write(box, "t/a.csv", "1\n");
    SQL_OK(box, "REFRESH INDEX i ON default.t");
    RUN_OK(box, "cp", "-R", "marks", "kept");
    SQL_OK(box, "DROP INDEX i ON default.t; VACUUM INDEX i ON default.t");
    RUN_OK(box, "cp", "-R", "kept/.", "marks");
    SQL_OK(box, "CREATE INDEX i ON default.t (n) %s; REFRESH INDEX i ON default.t", options);
    assert_true(holds(box, index, "[1]"));
}

static void opensearch_takes_every_type(void **state)
{
    struct sandbox *box = *state;
    SQL_OK(
        box,
        "CREATE TABLE default.t (b BOOLEAN, t TINYINT, s SMALLINT, f FLOAT, d DECIMAL(20,2), v VARCHAR(5), "
        "raw BINARY, "
        "local TIMESTAMP_NTZ, tags ARRAY<STRING>, req STRUCT<port: INT, at: TIMESTAMP>, day DATE) USING json "
        "PARTITIONED BY (day) LOCATION '%s';"
        "INSERT INTO default.t VALUES (true, -1, 2, 0.1, 12.345, 'é', 'a', '2024-01-02 03:04:05', array('x', "
        "NULL), "
        "named_struct('port', 80, 'at', TIMESTAMP '0001-01-01 00:00:00'), DATE '2024-02-29');"
        "CREATE INDEX i ON default.t (b, t, s, f, d, v, raw, local, tags, req, day);"
        "CREATE SKIPPING INDEX ON default.t (day PARTITION, req.port MIN_MAX, req.at VALUE_SET, d "
        "BLOOM_FILTER, f MIN_MAX);"
        "REFRESH INDEX i ON default.t; REFRESH SKIPPING INDEX ON default.t",
        sandbox_path(box, "t"));
    ASSERT_JSON_EQUAL(
        dig(os_documents(box, sandbox_index(box, "t_i_index")), "0._source"),
        sandbox_json(
            box, "{\"b\":true,\"t\":-1,\"s\":2,\"f\":0.1,\"d\":12.35,\"v\":\"é\",\"raw\":\"YQ==\","
                 "\"local\":\"2024-01-02T03:04:05.000000+0000\",\"tags\":[\"x\",null],\"req\":{\"port\":80,"
                 "\"at\":\"0001-01-01T00:00:00.000000+0000\"},\"day\":\"2024-02-29\"}"));
    const char *skipping = sandbox_index(box, "t_skipping_index");
    json_t *found =
        os_ok(box, "GET", NULL, "/%s/_count?q=MinMax_req.port_1:80+AND+day:2024-02-29+AND+req.at:0001-01-01",
              skipping);
    assert_int_equal(dig_int(found, "count"), 1);
    /* A field that missed the mapping would have been added to it as text or long. */
    ASSERT_LACKS(sandbox_dump(box, os_mapping(box, skipping)), "\"long\"");
}

static void what_needs_spark_is_refused_with_the_way_there(void **state)
{
    struct sandbox *box = *state;
    static const char *const tables[] = {"USING orc LOCATION '/data/t'", "USING csv LOCATION 'hdfs://host/t'",
                                         "USING iceberg",
                                         "USING csv OPTIONS (lineSep '|') LOCATION '/data/t'"};
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++) {
        const char *complaint =
            ASSERT_EXIT(
                SQL(box, "CREATE TABLE default.t (n INT) %s; CREATE INDEX i ON default.t (n)", tables[i]), 1)
                ->err;
        ASSERT_CONTAINS(complaint, "--plugin");
        assert_false(os_index_exists(box, sandbox_index(box, "t_i_index")));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(a_full_refresh_leaves_exactly_the_source),
        SANDBOX_TEST(rows_are_taken_once_across_modes),
        SANDBOX_TEST(an_old_checkpoint_does_not_starve_a_new_index),
        SANDBOX_TEST(opensearch_takes_every_type),
        SANDBOX_TEST(what_needs_spark_is_refused_with_the_way_there),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

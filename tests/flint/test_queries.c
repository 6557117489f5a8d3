/* What Spark answers from an index, whether Flint built it or flintop did. */
#include <string.h>

#include "core/base/memory.h"
#include "tests/flint/real_spark.h"

#define COLUMNS                                                                                      \
    "id INT, name STRING, ok BOOLEAN, ratio DOUBLE, day DATE, at TIMESTAMP, raw BINARY, "            \
    "price DECIMAL(9, 2), tags ARRAY<STRING>, req STRUCT<z: INT, a: INT>, labels MAP<STRING, INT>, " \
    "wall TIMESTAMP_NTZ"
#define CREATE_INDEX \
    "CREATE INDEX i ON default.%s (id, name, ok, ratio, day, at, raw, price, tags, req, labels, wall)"

static const char rows[] =
    "{\"id\": 1, \"name\": \"é\", \"ok\": true, \"ratio\": 0.1, \"day\": \"2024-02-29\", \"raw\": \"YQ==\", "
    "\"at\": \"2024-01-02T03:04:05.123456Z\", \"price\": 12.35, \"tags\": [\"x\", \"y\"], "
    "\"req\": {\"z\": 80, \"a\": 7}, \"labels\": {\"k\": 1}, \"wall\": "
    "\"2024-01-02T03:04:05.123456\"}\n";

/* Arrays and maps are read through a function, since selected whole they can exhaust the JVM's memory. */
static const struct {
    const char *query, *from_flints, *from_ours;
} cases[] = {
    {"SELECT id, name, ok, ratio, day, at, raw FROM TABLE", "same", "same"},
    {"SELECT id FROM TABLE WHERE name = 'é' AND day > DATE '2024-01-01'", "same", "same"},
    {"SELECT price FROM TABLE", "wrong", "wrong"},
    {"SELECT req FROM TABLE", "wrong", "wrong"},
    {"SELECT id FROM TABLE WHERE array_contains(tags, 'x')", "failed", "failed"},
    {"SELECT labels['k'] FROM TABLE", "failed", "failed"},
    {"SELECT id FROM TABLE WHERE wall > TIMESTAMP_NTZ '2024-01-01 00:00:00'", "failed", "failed"},
    {"SELECT wall FROM TABLE", "wrong", "same"},
};

static const char *case_query(struct sandbox *box, size_t number, const char *table)
{
    return sandbox_replace(box, cases[number].query, "TABLE", table);
}

static json_t *compare_queries(struct sandbox *box)
{
    const char *queries[2 * COUNT_OF(cases) + 1] = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        queries[2 * i] = case_query(box, i, "flints");
        queries[2 * i + 1] = case_query(box, i, "ours");
    }
    return spark_compare_queries(box, queries);
}

static void spark_misreads_the_types_that_create_warns_of(void **state)
{
    struct sandbox *box = *state;
    const char *folder = sandbox_path(box, "typed");

    sandbox_write(box, "typed/rows.json", rows);
    spark_declare(box, "CREATE TABLE spark_catalog.default.flints (" COLUMNS ") USING json LOCATION '%s'",
                  folder);
    spark_declare(box, "CREATE TABLE spark_catalog.default.ours (" COLUMNS ") USING json LOCATION '%s'",
                  folder);
    SQL_ON_SPARK(box, 0, CREATE_INDEX "; REFRESH INDEX i ON default.flints", "flints");
    SQL_OK(box, "CREATE TABLE default.ours (" COLUMNS ") USING json LOCATION '%s'", folder);
    SQL_OK(box, CREATE_INDEX "; REFRESH INDEX i ON default.ours", "ours");

    json_t *flints = dig(os_documents(box, sandbox_index(box, "flints_i_index")), "0._source");
    json_t *ours = dig(os_documents(box, sandbox_index(box, "ours_i_index")), "0._source");
    assert_string_equal(dig_text(flints, "wall"), "2024-01-02T03:04:05.123");
    assert_string_equal(dig_text(ours, "wall"), "2024-01-02T03:04:05.123456+0000");
    assert_int_equal(json_object_set(ours, "wall", dig(flints, "wall")), 0);
    ASSERT_JSON_EQUAL(ours, flints);

    json_t *verdicts = compare_queries(box);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *from_flints = json_string_value(json_array_get(verdicts, 2 * i));
        const char *from_ours = json_string_value(json_array_get(verdicts, 2 * i + 1));

        if (strcmp(from_flints, cases[i].from_flints) != 0 || strcmp(from_ours, cases[i].from_ours) != 0)
            FAIL_TEST("%s: %s from Flint's index and %s from ours", cases[i].query, from_flints, from_ours);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {SPARK_TEST(spark_misreads_the_types_that_create_warns_of)};
    return RUN_SPARK_TESTS(tests, NULL);
}

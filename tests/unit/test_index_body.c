#include <stdlib.h>

#include "core/local/index_body.h"
#include "tests/unit/sql_helpers.h"

#define TABLE                                                                                     \
    "CREATE TABLE t (Id INT, day DATE, req STRUCT<Method: STRING, port: INT>, `req.port` INT, m " \
    "MAP<STRING, INT>, "                                                                          \
    "file_path STRING, MinMax_Id_1 INT, _id STRING, `a..b` INT, odd STRUCT<x: INT, `x.y`: INT>, " \
    "rest STRUCT<a: ARRAY<STRUCT<b: BINARY>>, c: DECIMAL(9, 2), d: TINYINT, e: TIMESTAMP_NTZ>) USING json"

static const struct home home = {"fedcba9876543210", "host", "0123456789abcdef"};

static json_t *body_of(struct sandbox *box, const char *table, const char *sql, struct error *err)
{
    const struct statement *create = qualified(box, sql);
    json_t *options = NULL, *body = NULL;
    assert_int_equal(options_for_create(&options, create->options, true, NULL), 0);
    int rc = index_body_new(&body, create, table_of(box, table), sandbox_keep_json(box, options), &home, err);
    assert_int_equal(rc, body ? 0 : -1);
    return sandbox_keep_json(box, body);
}

/* Flint's order of columns is that of a hash table; the rest is its metadata cache, and our mark. */
static json_t *comparable(json_t *mapping)
{
    json_t *meta = dig(mapping, "_meta"), *columns = dig(meta, "indexedColumns"), *by_name = json_object();
    for (size_t i = 0; i < json_array_size(columns); i++)
        json_object_set(by_name, dig_text(json_array_get(columns, i), "columnName"),
                        json_array_get(columns, i));
    json_object_set_new(meta, "indexedColumns", by_name);
    json_object_set_new(meta, "properties", json_string(dig_text(meta, "properties.filterCondition")));
    return mapping;
}

static void the_body_is_the_one_that_flint_wrote(void **state)
{
    struct sandbox *box = *state;
    size_t compared = 0;
    for (const char *const *cases = recording_cases(box); *cases; cases++) {
        if (text_has_prefix(*cases, "mv-") || text_has_suffix(*cases, "-external"))
            continue;
        json_t *recording = recording_read(box, *cases);
        struct error err;
        json_t *body =
            body_of(box, dig_text(recording, "table_ddl.0"), dig_text(recording, "statements.0.sql"), &err);
        if (!body)
            FAIL_TEST("%s: %s", *cases, err.message);
        json_t *expected = dig(recording, "after_create.mapping");
        json_set_text(dig(expected, "_meta"), "latestId", os_entry_id(box, dig_text(recording, "index")));
        ASSERT_JSON_EQUAL(comparable(dig(body, "mappings")), comparable(expected));
        compared++;
    }
    assert_true(compared >= 16);
}

static void columns_take_the_tables_spelling_and_the_mark_reads_back(void **state)
{
    struct sandbox *box = *state;
    json_t *body = body_of(box, TABLE, "CREATE SKIPPING INDEX ON T (ID VALUE_SET, REQ.method MIN_MAX)", NULL);
    ASSERT_JSON_EQUAL(
        dig(body, "mappings.properties"),
        literal(box, "{'file_path':{'type':'keyword'},'Id':{'type':'integer'},'MinMax_req':{'properties':"
                     "{'Method_0':{'type':'keyword'},'Method_1':{'type':'keyword'}}}}"));
    struct definition *definition = definition_new(dig(body, "mappings._meta"));
    assert_null(definition->malformed);
    assert_string_equal(definition->source, "cat.default.t");
    assert_string_equal(dig_text(definition->columns, "1.columnName"), "req.Method");
    assert_string_equal(definition->home.key, home.key);
    assert_string_equal(definition->home.installation, home.installation);
    definition_unref(definition);
}

static void the_remaining_types_map_as_in_flint(void **state)
{
    struct sandbox *box = *state;
    ASSERT_JSON_EQUAL(
        dig(body_of(box, TABLE, "CREATE INDEX i ON t (m, rest)", NULL), "mappings.properties"),
        literal(box,
                "{'m':{'properties':{}},'rest':{'properties':{"
                "'a':{'properties':{'b':{'type':'binary','doc_values':true}}},'c':{'type':'double'},"
                "'d':{'type':'byte'},'e':{'type':'date','format':'strict_date_optional_time_nanos'}}}}"));
}

static const char *with_option(struct sandbox *box, const char *name, const char *json)
{
    return sandbox_text(box, "CREATE INDEX i ON t (day, req) WITH (%s = '%s')", name,
                        sandbox_dump(box, literal(box, json)));
}

static void settings_and_mappings_are_honoured(void **state)
{
    struct sandbox *box = *state;
    json_t *body = body_of(box, TABLE, with_option(box, "index_settings", "{'number_of_shards':2}"), NULL);
    assert_int_equal(dig_int(body, "settings.number_of_shards"), 2);
    const char *adjustments = "{'_source':{'enabled':false},'properties':{'port':{'index':false},"
                              "'req':{'properties':{'Method':{'ignore_above':9}}},'day':{'type':'keyword'}}}";
    json_t *mapping =
        dig(body_of(box, TABLE, with_option(box, "index_mappings", adjustments), NULL), "mappings");
    json_object_del(mapping, "_meta");
    ASSERT_JSON_EQUAL(
        mapping,
        literal(box,
                "{'_source':{'enabled':false},'properties':{'day':{'type':'keyword'},'req':{'properties':{"
                "'Method':{'type':'keyword','ignore_above':9},'port':{'type':'integer','index':false}}}}}"));
}

static void what_cannot_be_honoured_is_refused(void **state)
{
    struct sandbox *box = *state;
    const char *const cases[][2] = {
        {"CREATE MATERIALIZED VIEW v AS SELECT 1", "needs Spark"},
        {"CREATE INDEX i ON t (nope)", "has no column nope; its columns are Id, day, req"},
        {"CREATE INDEX i ON t (req.nope)", "has no column req.nope"},
        {"CREATE INDEX i ON t (id, ID)", "Id is indexed twice"},
        {"CREATE INDEX i ON t (req, req.method)", "req.Method would collide with the field req"},
        {"CREATE INDEX i ON t (req.port, req)", "req would collide with the field req.port"},
        {"CREATE INDEX i ON t (odd)", "x.y would collide with the field x"},
        {"CREATE INDEX i ON t (_id)", "keeps that name"},
        {"CREATE INDEX i ON t (`a..b`)", "blank"},
        {"CREATE SKIPPING INDEX ON t (file_path VALUE_SET)", "collide with the field file_path"},
        {"CREATE SKIPPING INDEX ON t (id MIN_MAX, minmax_id_1 VALUE_SET)",
         "collide with the field MinMax_Id_1"},
        {"CREATE SKIPPING INDEX ON t (m VALUE_SET)", "cannot summarise a map"},
        {with_option(box, "index_mappings", "{'dynamic':false}"),
         "option index_mappings: it takes _source and properties, not dynamic"},
        {with_option(box, "index_mappings", "{'_source':{'excludes':[]}}"), "only enabled"},
        {with_option(box, "index_mappings", "{'properties':{'nope':{}}}"), "no field nope"},
        {with_option(box, "index_mappings", "{'properties':{'day':1}}"), "must be an object"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error err;
        assert_null(body_of(box, TABLE, cases[i][0], &err));
        ASSERT_CONTAINS(err.message, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        OFFLINE_TEST(the_body_is_the_one_that_flint_wrote),
        OFFLINE_TEST(columns_take_the_tables_spelling_and_the_mark_reads_back),
        OFFLINE_TEST(the_remaining_types_map_as_in_flint),
        OFFLINE_TEST(settings_and_mappings_are_honoured),
        OFFLINE_TEST(what_cannot_be_honoured_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

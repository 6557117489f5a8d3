/* SHOW and DESCRIBE, against the indices that Flint wrote and the answers that it gave. */
#include "core/inspect/query.h"
#include "tests/support/support.h"
#include "tests/support/watching.h"

/* NULL on failure. */
static json_t *try_query(struct sandbox *box, const char *sql, struct error *err)
{
    struct http_client *http = OWN_CLIENT(box, "cluster.read_only=true");
    struct script script;
    ASSERT_OK(script_parse(&script, sql, err), err);
    assert_true(query_is_one(script.statements));
    json_t *result = NULL;
    int rc = query_run(&result, http, script.statements, err);
    assert_int_equal(rc, result ? 0 : -1);
    script_free(&script);
    return sandbox_keep_json(box, result);
}

static json_t *query(struct sandbox *box, const char *sql)
{
    struct error err;
    json_t *result = try_query(box, sql, &err);
    if (!result)
        FAIL_TEST("%s: %s", sql, err.message);
    return result;
}

static json_t *row_named(const json_t *result, const char *name)
{
    const json_t *rows = dig(result, "rows");
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (text_equal(dig_text(json_array_get(rows, i), "0"), name))
            return json_array_get(rows, i);
    FAIL_TEST("no row for %s", name);
}

static void check_description(struct sandbox *box, const json_t *recording)
{
    const json_t *statements = dig(recording, "statements");
    for (size_t i = 0; i < json_array_size(statements); i++) {
        const char *sql = dig_text(json_array_get(statements, i), "sql");
        if (text_has_prefix(sql, "DESC ")) {
            ASSERT_JSON_EQUAL(dig(query(box, sql), "rows"), dig(json_array_get(statements, i), "rows"));
            return;
        }
    }
    FAIL_TEST("no DESC was recorded for %s", dig_text(recording, "index"));
}

static void the_answers_are_flints(void **state)
{
    struct sandbox *box = *state;
    const char *const *cases = recording_cases(box);
    size_t count = 0;
    while (cases[count])
        recording_load(box, cases[count++]);
    const json_t *recorded = recording_file(box, "show-flint-indexes.json");
    const json_t *shown = query(box, dig_text(recorded, "sql"));
    ASSERT_JSON_EQUAL(dig(shown, "columns"), dig(recorded, "columns"));
    assert_true(count > 20);
    assert_int_equal(json_array_size(dig(shown, "rows")), count);
    for (size_t i = 0; i < count; i++) {
        const json_t *recording = recording_read(box, cases[i]);
        const char *index = dig_text(recording, "index");
        ASSERT_JSON_EQUAL(row_named(shown, index), row_named(recorded, index));
        check_description(box, recording);
    }
}

static void show_tells_of_failed_and_untracked_indices_within_its_scope(void **state)
{
    struct sandbox *box = *state;
    const char *failed = recording_load(box, "covering-people-auto"),
               *untracked = recording_load(box, "mv-agg-full");
    os_entry_patch(box, failed, "{\"state\": \"failed\", \"error\": \"disk full\"}");
    os_entry_delete(box, untracked);
    os_entry_put(box, sandbox_index(box, "entry_alone"), "{}");

    const json_t *shown = query(box, "SHOW FLINT INDEXES EXTENDED");
    assert_int_equal(json_array_size(dig(shown, "rows")), 2);
    assert_string_equal(dig_text(row_named(shown, failed), "6"), "failed");
    assert_string_equal(dig_text(row_named(shown, failed), "7"), "disk full");
    assert_string_equal(dig_text(row_named(shown, untracked), "6"), "unavailable");

    shown = query(box, sandbox_text(box, "SHOW FLINT INDEX IN %s.DEFAULT", box->datasource));
    assert_int_equal(json_array_size(dig(shown, "columns")), 7);
    assert_int_equal(json_array_size(row_named(shown, failed)), 7);
    shown = query(box, sandbox_text(box, "SHOW FLINT INDEXES IN %s.def", box->datasource));
    assert_int_equal(json_array_size(dig(shown, "rows")), 0);
}

static void an_odd_entry_or_definition_spoils_one_row(void **state)
{
    struct sandbox *box = *state;
    const char *sound = recording_load(box, "mv-agg-full"), *odd = sandbox_index(box, "odd");
    os_ok(box, "PUT", "{\"mappings\": {\"_meta\": {\"kind\": 7}}}", "/%s", odd);
    os_entry_put(box, odd, "{}");
    os_entry_put(box, sandbox_index(box, "\x1b[2J"), "{}");
    const json_t *shown =
        query(box, sandbox_text(box, "SHOW FLINT INDEXES EXTENDED IN %s.default", box->datasource));
    assert_string_equal(dig_text(row_named(shown, sound), "1"), "mv");
    assert_true(json_is_null(dig(row_named(shown, odd), "1")));
    ASSERT_CONTAINS(dig_text(row_named(shown, odd), "7"), "_meta.kind");
    assert_int_equal(json_array_size(dig(query(box, "SHOW FLINT INDEXES"), "rows")), 3);
    assert_int_equal(json_array_size(dig(query(box, "SHOW FLINT INDEXES IN elsewhere"), "rows")), 0);
}

static void describe_says_what_is_missing_and_cleans_nothing_up(void **state)
{
    struct sandbox *box = *state;
    const char *index = sandbox_index(box, "t_i_index");
    struct error err;
    assert_null(try_query(box, "DESCRIBE INDEX i ON t", &err));
    ASSERT_CONTAINS(err.message, sandbox_text(box, "there is no index %s", index));
    os_entry_put(box, index, "{}");
    assert_null(try_query(box, "DESCRIBE INDEX i ON t", &err));
    ASSERT_CONTAINS(err.message, "an entry and no data index");
    assert_string_equal(os_state(box, index), "active");
    os_ok(box, "PUT", NULL, "/%s", index);
    assert_null(try_query(box, "DESCRIBE INDEX i ON t", &err));
    ASSERT_CONTAINS(err.message, "no _meta");
}

static void opensearch_takes_a_local_definition_and_it_reads_back(void **state)
{
    struct sandbox *box = *state;
    SQL_OK(box,
           "CREATE TABLE d.T (a ARRAY<STRUCT<b: BINARY>>, m MAP<STRING, INT>, r STRUCT<x: DECIMAL(9, 2)>) "
           "USING JSON LOCATION '%s';"
           "CREATE TABLE other (a INT) USING CSV LOCATION '%s';"
           "CREATE INDEX i ON d.t (A, m, R.x) WITH (index_settings = '{\"number_of_shards\": 2}',"
           " index_mappings = '{\"properties\": {\"x\": {\"index\": false}}}')",
           box->dir, box->dir);
    ASSERT_JSON_EQUAL(
        dig(query(box, "SHOW TABLES IN D"), "rows"),
        sandbox_json(box, "[[\"%s\", \"d\", \"T\", \"json\", \"%s\", \"\"]]", box->datasource, box->dir));
    assert_int_equal(json_array_size(dig(query(box, "SHOW TABLES"), "rows")), 2);
    ASSERT_JSON_EQUAL(dig(query(box, "DESC INDEX i ON d.t"), "rows.2"),
                      sandbox_json(box, "[\"r.x\", \"decimal(9,2)\", \"indexed\"]"));
    const char *index = sandbox_text(box, "flint_%s_d_t_i_index", box->datasource);
    assert_true(json_is_false(dig(os_mapping(box, index), "properties.r.properties.x.index")));
    assert_string_equal(dig_text(os_ok(box, "GET", NULL, "/_cat/indices/%s?format=json", index), "0.pri"),
                        "2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(the_answers_are_flints),
        SANDBOX_TEST(show_tells_of_failed_and_untracked_indices_within_its_scope),
        SANDBOX_TEST(an_odd_entry_or_definition_spoils_one_row),
        SANDBOX_TEST(describe_says_what_is_missing_and_cleans_nothing_up),
        SANDBOX_TEST(opensearch_takes_a_local_definition_and_it_reads_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* From a definition back to SQL, how two definitions differ, and what mends the difference. */
#include <stdlib.h>

#include "core/operation/apply.h"
#include "core/sql/export.h"
#include "tests/support/client.h"
#include "tests/support/support.h"

static void release_script(void *script)
{
    script_free(script);
    free(script);
}

static void release_definition(void *definition)
{
    definition_unref(definition);
}

static struct statement *parsed(struct sandbox *box, const char *text)
{
    struct script *script = sandbox_keep(box, xcalloc(1, sizeof *script), release_script);
    struct error err;
    ASSERT_OK(script_parse(script, text, &err), &err);
    assert_int_equal(script->count, 1);
    ASSERT_OK(statement_qualify(script->statements, "glue", &err), &err);
    return script->statements;
}

static struct definition *defined(struct sandbox *box, json_t *meta)
{
    return sandbox_keep(box, definition_new(meta), release_definition);
}

/* Through the text that `export` prints. */
static struct statement *exported(struct sandbox *box, const char *index, json_t *meta)
{
    struct statement statement;
    struct error err;
    ASSERT_OK(export_index(&statement, index, defined(box, meta), &err), &err);
    const char *text = sandbox_keep(box, statement_print_lines(&statement), free);
    statement_clear(&statement);
    return parsed(box, text);
}

static void every_recorded_index_comes_back_from_its_export(void **state)
{
    struct sandbox *box = *state;
    for (const char *const *name = recording_cases(box); *name; name++) {
        json_t *recorded = recording_read(box, *name), *options = NULL;
        const char *index = dig_text(recorded, "index");
        json_t *meta = dig(json_object_get(dig(recorded, "mapping"), index), "mappings._meta");
        const struct statement *create = exported(box, index, meta);
        struct error err;

        assert_string_equal(sandbox_keep(box, statement_index_name(create), free), index);
        ASSERT_OK(options_for_create(&options, create->options, false, &err), &err);
        if (!json_equal(sandbox_keep_json(box, options), dig(meta, "options")))
            fail_msg("%s: %s", *name, sandbox_dump(box, options));
        assert_true(text_equal(create->filter, json_text_at(meta, "properties.filterCondition")));
        if (create->kind == KIND_MV) {
            assert_string_equal(create->query, dig_text(meta, "source"));
            continue;
        }
        json_t *columns = dig(meta, "indexedColumns");
        for (size_t i = 0; i < json_array_size(columns); i++)
            json_object_del(json_array_get(columns, i), "columnType");
        if (!json_equal(create->columns, columns))
            fail_msg("%s: %s", *name, sandbox_dump(box, create->columns));
    }
}

/* Otherwise each `apply --rebuild` of a file written by hand would rebuild it. */
static void every_recorded_index_equals_the_statement_that_made_it(void **state)
{
    struct sandbox *box = *state;
    int compared = 0;
    for (const char *const *name = recording_cases(box); *name; name++) {
        json_t *recorded = recording_read(box, *name);
        const char *index = dig_text(recorded, "index");
        json_t *meta = dig(json_object_get(dig(recorded, "mapping"), index), "mappings._meta");
        struct differences found =
            differences_between(exported(box, index, meta),
                                parsed(box, dig_text(recorded, "statements.0.sql")), COMPARE_WITH_WANTED);
        if (found.count)
            fail_msg("%s: %s is %s, not %s", *name, found.items->part, found.items->left, found.items->right);
        compared++;
    }
    assert_true(compared > 10);
}

static json_t *view_of(struct sandbox *box, const char *query)
{
    json_t *meta =
        sandbox_json(box, "{\"kind\":\"mv\",\"name\":\"glue.db.v\",\"options\":{\"auto_refresh\":\"true\"}}");
    json_set_text(meta, "source", query);
    return meta;
}

static void a_query_stays_inside_its_statement(void **state)
{
    struct sandbox *box = *state;
    struct statement statement;
    struct error err;
    for (const char *const *query = WORDS("SELECT 1; DROP INDEX i ON t",
                                          "SELECT 1 WITH (auto_refresh = false)", "SELECT 1 /*", "SELECT '");
         *query; query++) {
        assert_int_equal(
            export_index(&statement, "flint_glue_db_v", defined(box, view_of(box, *query)), &err), -1);
        assert_int_equal(err.kind, ERROR_MALFORMED);
    }
    const struct statement *commented =
        exported(box, "flint_glue_db_v", view_of(box, "SELECT a\n\tFROM t -- all"));
    assert_string_equal(commented->query, "SELECT a\n\tFROM t");
    assert_string_equal(dig_text(commented->options, "auto_refresh"), "true");
}

#define INDEX "CREATE INDEX i ON db.t "
#define VIEW "CREATE MATERIALIZED VIEW "

static void only_differences_in_meaning_count(void **state)
{
    struct sandbox *box = *state;
    static const struct {
        const char *left, *right, *parts;
        enum comparison comparison;
    } cases[] = {
        {INDEX "(a, b)", "create index `i` on DB.t (`A`,B) with (auto_refresh = false)", "",
         COMPARE_WITH_WANTED},
        {INDEX "(a, b)", INDEX "(B, a)", "", COMPARE_WITH_WANTED},
        {INDEX "(a, b)", INDEX "(a, c)", "columns", COMPARE_WITH_WANTED},
        {"CREATE TABLE t (a INT, b INT) USING csv", "CREATE TABLE t (b INT, a INT) USING csv", "columns",
         COMPARE_WITH_WANTED},
        {"CREATE INDEX b_c ON db.a (x)", "CREATE INDEX c ON db.a_b (x)", "table", COMPARE_WITH_WANTED},
        {INDEX "(a) WITH (checkpoint_location = 's3://b/.rebuilt-20261229040000')",
         INDEX "(a) WITH (checkpoint_location = 's3://b')", "", COMPARE_WITH_WANTED},
        {INDEX "(a) WHERE a = 'x'", INDEX "(a) where `A`='x' /* why */", "", COMPARE_WITH_WANTED},
        {INDEX "(a) WHERE a = 'x'", INDEX "(a) WHERE a = 'X'", "filter", COMPARE_WITH_WANTED},
        {INDEX "(a) WITH (refresh_interval = '1 minute')", INDEX "(a) WITH (refresh_interval = '60 seconds')",
         "", COMPARE_WITH_WANTED},
        {INDEX "(a) WITH (refresh_interval = '1 minute')", INDEX "(a)", "refresh_interval",
         COMPARE_WITH_WANTED},
        {INDEX "(a) WITH (index_settings = '{\"a\":1,\"b\":2}')",
         INDEX "(a) WITH (index_settings = '{\"b\": 2, \"a\": 1}')", "", COMPARE_WITH_WANTED},
        {INDEX "(a) WITH (auto_refresh = true, scheduler_mode = 'external', refresh_interval = '5 minutes', "
               "checkpoint_location = 's3://b/made')",
         INDEX "(a) WITH (auto_refresh = true)", "", COMPARE_WITH_WANTED},
        {INDEX "(a) WITH (checkpoint_location = 's3://b/c.rebuilt-20261229040000')",
         INDEX "(a) WITH (checkpoint_location = 's3://b/c/')", "", COMPARE_WITH_WANTED},
        {INDEX "(a) WITH (checkpoint_location = 's3://b/c')",
         INDEX "(a) WITH (checkpoint_location = 's3://test/c')", "checkpoint_location", COMPARE_WITH_WANTED},
        {INDEX "(a) WITH (checkpoint_location = 's3://b/c')",
         INDEX "(a) WITH (checkpoint_location = 's3://test/c')", "", COMPARE_CLUSTERS},
        {INDEX "(a) WITH (checkpoint_location = '/home/x/cp')",
         INDEX "(a) WITH (checkpoint_location = 'cp/')", "", COMPARE_WITH_WANTED},
        {INDEX "(a) WITH (checkpoint_location = 'cp')", INDEX "(a) WITH (checkpoint_location = '/home/x/cp')",
         "", COMPARE_WITH_WANTED},
        {INDEX "(a) WITH (checkpoint_location = '/home/xcp')", INDEX "(a) WITH (checkpoint_location = 'cp')",
         "checkpoint_location", COMPARE_WITH_WANTED},
        {INDEX "(a) WITH (checkpoint_location = 's3://b/cp')", INDEX "(a) WITH (checkpoint_location = 'cp')",
         "checkpoint_location", COMPARE_WITH_WANTED},
        {INDEX "(a) WITH (checkpoint_location = '/home/x/cp')",
         INDEX "(a) WITH (checkpoint_location = '/x/cp')", "checkpoint_location", COMPARE_WITH_WANTED},
        {INDEX "(a) WITH (checkpoint_location = 's3://b/c')", INDEX "(a)", "checkpoint_location",
         COMPARE_CLUSTERS},
        {"CREATE SKIPPING INDEX ON t (a VALUE_SET)", "CREATE SKIPPING INDEX ON t (a VALUE_SET(100))", "",
         COMPARE_WITH_WANTED},
        {"CREATE SKIPPING INDEX ON t (a VALUE_SET)", "CREATE SKIPPING INDEX ON t (a VALUE_SET(5))", "columns",
         COMPARE_WITH_WANTED},
        {VIEW "prod.db.v AS SELECT prod FROM prod.db.t WITH (extra_options = '{\"prod.db.t\":{}}')",
         VIEW "test.db.v AS SELECT prod FROM test.db.t WITH (extra_options = '{\"test.db.t\":{}}')", "",
         COMPARE_CLUSTERS},
        {VIEW "prod.db.v AS SELECT a FROM prod.db.t", VIEW "test.db.v AS SELECT a FROM prod.db.t", "query",
         COMPARE_CLUSTERS},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct differences found =
            differences_between(parsed(box, cases[i].left), parsed(box, cases[i].right), cases[i].comparison);
        const char *parts = "";
        for (size_t j = 0; j < found.count; j++)
            parts = sandbox_text(box, "%s%s", parts, found.items[j].part);
        differences_free(&found);
        if (!text_equal(parts, cases[i].parts))
            fail_msg("case %zu differs in: %s", i, parts);
    }
}

#define STREAM \
    "\"auto_refresh\":\"true\",\"scheduler_mode\":\"internal\",\"checkpoint_location\":\"s3://b/c\""

static void the_remedy_is_the_least_that_works(void **state)
{
    struct sandbox *box = *state;
    static const struct {
        const char *stored, *wanted;
        enum remedy remedy;
        size_t alters;
    } cases[] = {
        {STREAM, "(a) WITH (auto_refresh = true)", REMEDY_NONE, 0},
        {STREAM, "(a) WITH (incremental_refresh = true)", REMEDY_ALTER, 1},
        {STREAM, "(a)", REMEDY_ALTER, 1},
        {STREAM, "(a) WITH (auto_refresh = true, refresh_interval = '1 hour')", REMEDY_ALTER, 2},
        {STREAM, "(a) WITH (auto_refresh = true, checkpoint_location = 's3://b/other')", REMEDY_REBUILD, 0},
        {STREAM, "(a) WITH (auto_refresh = true, id_expression = 'a')", REMEDY_REBUILD, 0},
        {STREAM, "(a, b) WITH (auto_refresh = true)", REMEDY_REBUILD, 0},
        {STREAM ",\"refresh_interval\":\"1 hour\"", "(a) WITH (auto_refresh = true)", REMEDY_REBUILD, 0},
        {"", "(a) WITH (auto_refresh = true, checkpoint_location = 's3://b/c')", REMEDY_ALTER, 1},
        {"", "(a) WITH (incremental_refresh = true, checkpoint_location = 's3://b/c')", REMEDY_REBUILD, 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        json_t *meta =
            sandbox_json(box,
                         "{\"kind\":\"covering\",\"name\":\"i\",\"source\":\"glue.db.t\",\"options\":{%s},"
                         "\"indexedColumns\":[{\"columnName\":\"a\",\"columnType\":\"int\"}]}",
                         cases[i].stored);
        const struct index_row row = {.name = "flint_glue_db_t_i_index",
                                      .entry_presence = PRESENCE_ABSENT,
                                      .data.presence = PRESENCE_PRESENT,
                                      .definition = defined(box, meta)};
        struct drift drift;
        struct error err;
        ASSERT_OK(
            drift_of_index(&drift, parsed(box, sandbox_text(box, INDEX "%s", cases[i].wanted)), &row, &err),
            &err);
        bool right = drift.remedy == cases[i].remedy && json_array_size(drift.alters) == cases[i].alters;
        drift_clear(&drift);
        if (!right)
            fail_msg("case %zu has remedy %d", i, drift.remedy);
    }
}

static void a_renewed_checkpoint_lies_beside_the_old_one(void **state)
{
    static const char *const cases[][2] = {
        {"s3://b/cp/", "s3://b/cp.rebuilt-20231114221320"},
        {"s3://b/cp.rebuilt-20200101000000", "s3://b/cp.rebuilt-20231114221320"},
        {"s3://b", "s3://b/.rebuilt-20231114221320"},
        {"file:///cp", "file:///cp.rebuilt-20231114221320"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(sandbox_keep(*state, checkpoint_renewed(cases[i][0], 1700000000000), free),
                            cases[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        OFFLINE_TEST(every_recorded_index_comes_back_from_its_export),
        OFFLINE_TEST(every_recorded_index_equals_the_statement_that_made_it),
        OFFLINE_TEST(a_query_stays_inside_its_statement),
        OFFLINE_TEST(only_differences_in_meaning_count),
        OFFLINE_TEST(the_remedy_is_the_least_that_works),
        OFFLINE_TEST(a_renewed_checkpoint_lies_beside_the_old_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include <stdlib.h>

#include "core/base/buffer.h"
#include "tests/support/statement_fields.h"
#include "tests/unit/sql_helpers.h"

static const char *error_of(struct sandbox *box, const char *sql)
{
    struct script script;
    struct error err;
    if (script_parse(&script, sql, &err) == 0)
        FAIL_TEST("accepted: %s", sql);
    assert_int_equal(err.kind, ERROR_USAGE);
    return sandbox_text(box, "%s", err.message);
}

static const char *reprinted(struct sandbox *box, const char *sql)
{
    return sandbox_keep(box, statement_print(parsed(box, sql)), free);
}

static void statements_become_values(void **state)
{
    struct sandbox *box = *state;
    static const char *const cases[][2] = {
        {"create index if not exists `my i` on c.`d`.T (id, req.`method`) where id > 4 AND (ok) -- why\n"
         "with (AUTO_REFRESH = TRUE, 'refresh_interval' \"1 minute\");",
         "{'verb':'create','kind':'covering','subject':['c','d','T'],'index':'my i','conditional':true,"
         "'columns':[{'columnName':'id'},{'columnName':'req.method'}],'filter':'id > 4 AND (ok)',"
         "'options':{'auto_refresh':'true','refresh_interval':'1 minute'}}"},
        {"CREATE SKIPPING INDEX ON t (a partition, b VALUE_SET, c BLOOM_FILTER(5), d BLOOM_FILTER(FALSE, 9, "
         ".010))",
         "{'verb':'create','kind':'skipping','subject':['t'],'options':{},'columns':["
         "{'columnName':'a','kind':'PARTITION','parameters':{}},"
         "{'columnName':'b','kind':'VALUE_SET','parameters':{'max_size':'100'}},"
         "{'columnName':'c','kind':'BLOOM_FILTER','parameters':{'adaptive':'true','num_candidates':'5','fpp':"
         "'0.03'}},"
         "{'columnName':'d','kind':'BLOOM_FILTER','parameters':{'adaptive':'false','num_items':'9','fpp':'0."
         "01'}}]}"},
        {"/* a /* nested */ comment */ DESC MATERIALIZED VIEW d.2024_v",
         "{'verb':'describe','kind':'mv','subject':['d','2024_v']}"},
        {"\xef\xbb\xbfRECOVER INDEX JOB flint_a.b", "{'verb':'recover','index':'flint_a.b'}"},
        {"SHOW FLINT INDEX EXTENDED IN c.d", "{'verb':'show indexes','extended':true,'subject':['c','d']}"},
        {"DROP TABLE IF EXISTS if", "{'verb':'drop table','conditional':true,'subject':['if']}"},
        {"CREATE EXTERNAL TABLE t (a INTEGER NOT NULL COMMENT 'x', y INT) USING CSV PARTITIONED BY (y, m "
         "SHORT) "
         "COMMENT 'z' OPTIONS (Header true, a.b = -1.50, PATH '/x')",
         "{'verb':'create table','subject':['t'],'format':'CSV','location':'/x','partitions':['y','m'],"
         "'options':{'Header':'true','a.b':'-1.50'},'columns':[{'columnName':'a','columnType':'int'},"
         "{'columnName':'y','columnType':'int'},{'columnName':'m','columnType':'smallint'}]}"},
        {"INSERT INTO TABLE t PARTITION (y = 2024) (a, b) VALUES (1, NULL), (- 2, 'NULL')",
         "{'verb':'insert','subject':['t'],'options':{'y':'2024'},'columns':[{'columnName':'a'},{'columnName'"
         ":'b'}],"
         "'rows':[['1',null],['-2','NULL']]}"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ASSERT_JSON_EQUAL(sandbox_keep_json(box, statement_fields(parsed(box, cases[i][0]))),
                          literal(box, cases[i][1]));
}

static void values_become_text(void **state)
{
    struct sandbox *box = *state;
    static const char *const cases[][2] = {
        {"'it''s'", "it's"},
        {"\"a\\\"\\n\\t\\\\\\q\\%\"", "a\"\n\t\\q\\%"},
        {"r'\\n\\'", "\\n\\"},
        {"'\\u00e9\\uD83D\\uDE00\\U0001F600\\101'", "é😀😀A"},
        {"''", ""},
        {"False", "false"},
        {"+007", "7"},
        {"-.5", "-0.5"},
        {"1.", "1"},
        {"0", "0"},
        {"0e0", "0e0"},
        {"1.E-3D", "1E-3"},
        {"10L", "10"},
        {"12345678901234567890.10BD", "12345678901234567890.10"},
        {"DATE '2024-01-01'", "2024-01-01"},
        {"timestamp \"2024-01-01 10:00:00\"", "2024-01-01 10:00:00"},
        {"array()", "[]"},
        {"named_struct('a', ARRAY(1, NULL, -.5), 'b\"', map(1, true), 'c', DATE '2024-01-01')",
         "{\"a\":[1,null,-0.5],\"b\\\"\":{\"1\":true},\"c\":\"2024-01-01\"}"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct statement *insert =
            parsed(box, sandbox_text(box, "INSERT INTO t VALUES (%s)", cases[i][0]));
        const json_t *value = dig(sandbox_keep_json(box, statement_fields(insert)), "rows.0.0");
        assert_true(json_is_string(value));
        assert_string_equal(json_string_value(value), cases[i][1]);
    }
}

static void a_query_is_kept_as_it_was_typed(void **state)
{
    struct sandbox *box = *state;
    const char *query =
        "WITH x AS (SELECT /*+ hint */ ';)' AS `with (`)\n  SELECT * FROM x -- WITH (\n LIMIT 1";
    const char *sql = sandbox_text(
        box, "CREATE MATERIALIZED VIEW v AS %s -- end\nWITH (auto_refresh = true); show tables;;", query);
    struct script script;
    assert_int_equal(script_parse(&script, sql, NULL), 0);
    assert_int_equal(script.count, 2);
    assert_string_equal(script.statements[0].query, query);
    assert_string_equal(dig_text(script.statements[0].options, "auto_refresh"), "true");
    assert_int_equal(script.statements[1].verb, VERB_SHOW_TABLES);
    script_free(&script);
}

static void printing_suits_flint_and_the_sql_plugin(void **state)
{
    struct sandbox *box = *state;
    static const char *const cases[][2] = {
        {"alter index i on c.d.t with (auto_refresh = 'true', checkpoint_location = 's3://B/\"x\"\\\\')",
         "ALTER INDEX `i` ON `c`.`d`.`t` WITH (auto_refresh = true, checkpoint_location = "
         "\"s3://B/\\\"x\\\"\\\\\")"},
        {"create skipping index on c.d.t (a value_set(100), b.c value_set(3), d bloom_filter(10, .0001), e "
         "bloom_filter(false))",
         "CREATE SKIPPING INDEX ON `c`.`d`.`t` (`a` VALUE_SET, `b.c` VALUE_SET(3), `d` BLOOM_FILTER(10, "
         "0.0001), `e` BLOOM_FILTER(false))"},
        {"create index i on t (a) with (ID_Expression = \"f('\\0', '\\0001\\u0000\\b\\r\\Z\\_')\")",
         "CREATE INDEX `i` ON `t` (`a`) WITH (id_expression = "
         "\"f('\\u0000', '\\u00001\\u0000\\u0008\\u000d\\u001a\\\\_')\")"},
        {"alter index i on t with (id_expression 'true\\0')",
         "ALTER INDEX `i` ON `t` WITH (id_expression = \"true\\u0000\")"},
        {"create table t (a int comment '\\0') using csv options (quote '\\u0000', ESCAPE '\\0')",
         "CREATE TABLE `t` (`a` int) USING `csv` OPTIONS (quote = \"\", ESCAPE = \"\")"},
        {"desc table d.t", "DESCRIBE TABLE `d`.`t`"},
        {"describe t", "DESCRIBE TABLE `t`"},
        {"describe extended t", "DESCRIBE TABLE EXTENDED `t`"},
        {"create table t using json tblproperties ('a.b' = 1, c 'x') location 'p'",
         "CREATE TABLE `t` USING `json` LOCATION \"p\" TBLPROPERTIES (\"a.b\" = \"1\", c = \"x\")"},
        {"desc materialized view c.d.v", "DESCRIBE MATERIALIZED VIEW `c`.`d`.`v`"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(reprinted(box, cases[i][0]), cases[i][1]);
}

static void keep_value(const char *value, void *kept)
{
    buffer_add(kept, value ? value : "NULL");
}

static void casts_and_structs_give_the_values_that_spark_does(void **state)
{
    static const char *const cases[][2] = {
        {"CAST(-1.9 AS INT)", "-1"},
        {"cast(' 007' as bigint)", "7"},
        {"CAST(-0.4 AS INT)", "0"},
        {"CAST(9.995 AS DECIMAL(5,2))", "10.00"},
        {"CAST('.5' AS DECIMAL(1,1))", "0.5"},
        {"CAST(CAST(3 AS DOUBLE) AS STRING)", "3.0"},
        {"CAST('Y' AS BOOLEAN)", "true"},
        {"CAST('2031-01-02 03:04:05' AS DATE)", "2031-01-02"},
        {"CAST(NULL AS ARRAY<INT>)", "NULL"},
        {"STRUCT(CAST(1 AS STRING) AS a, struct(), CAST('2' AS INT), NULL)", "[\"1\",[],2,null]"},
        {"CAST(map(1, STRUCT(2)) AS MAP<STRING, STRUCT<a: INT>>)", "{\"1\":[2]}"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buffer kept = {0};
        const char *sql = sandbox_text(*state, "INSERT INTO t VALUES (%s)", cases[i][0]);
        assert_int_equal(statement_visit_values(parsed(*state, sql), keep_value, &kept, NULL), 0);
        assert_string_equal(kept.data, cases[i][1]);
        buffer_free(&kept);
    }
}

static void an_error_points_at_its_place(void **state)
{
    struct sandbox *box = *state;
    assert_string_equal(error_of(box, "SHOW TABLES;\r\nCREATE INDEX `é` ON t (a b)\r\n"),
                        "line 2, column 26: expected ',' or ')', found b\n"
                        "  CREATE INDEX `é` ON t (a b)\n"
                        "                           ^");
    static const char *const cases[][2] = {
        {" -- nothing",
         "expected CREATE, REFRESH, ALTER, DROP, VACUUM, DESCRIBE, RECOVER, SHOW or INSERT, found the end"},
        {"CREATE VIEW v", "column 8: expected TABLE, SKIPPING INDEX, INDEX or MATERIALIZED VIEW, found VIEW"},
        {"DROP SKIPPING ON t", "column 15: expected INDEX, found ON"},
        {"DROP INDEX ON t", "expected an index name, found ON"},
        {"CREATE INDEX IF EXISTS i", "expected NOT EXISTS, found EXISTS"},
        {"ALTER INDEX i ON t", "column 19: expected WITH, found the end"},
        {"DROP INDEX i ON t DROP", "expected the end of the statement, found DROP"},
        {"DROP INDEX i ON my-table", "backticks"},
        {"DROP INDEX `` ON t", "an index name cannot be empty"},
        {"SHOW INDICES", "expected CREATE, TABLES or FLINT INDEXES"},
        {"SHOW FLINT INDEXES IN a.b.c", "catalog.database"},
        {"CREATE SKIPPING INDEX ON t (a)",
         "expected PARTITION, VALUE_SET, MIN_MAX or BLOOM_FILTER, found ')'"},
        {"CREATE SKIPPING INDEX ON t (a VALUE_SET(0))", "max_size must be a whole number from 1"},
        {"CREATE SKIPPING INDEX ON t (a BLOOM_FILTER(3, 1.0))", "fpp must be a plain decimal"},
        {"CREATE SKIPPING INDEX ON t (a BLOOM_FILTER(3, 0.0))", "fpp must be a plain decimal"},
        {"CREATE INDEX i ON t (a) WHERE WITH (a = 1)", "expected a condition"},
        {"CREATE INDEX i ON t (a) WHERE (a; SHOW TABLES", "expected ')', found ';'"},
        {"CREATE INDEX i ON t (a) WHERE a = 'x", "column 35: expected the end of the string"},
        {"SHOW TABLES /* x", "the end of the comment"},
        {"ALTER INDEX i ON t WITH (a = 1, A = 2)", "a is given twice"},
        {"ALTER INDEX i ON t WITH (a = b)", "text in quotes"},
        {"CREATE TABLE t (a INT) USING csv LOCATION 'a' OPTIONS (path 'b')", "give only one"},
        {"CREATE TABLE t (a INT) USING csv LOCATION 'a' LOCATION 'b'",
         "expected OPTIONS, PARTITIONED BY, TBLPROPERTIES or the end"},
        {"CREATE TABLE t USING csv PARTITIONED BY (d DATE)", "needs a list of columns"},
        {"INSERT INTO t VALUES (CAST('x' AS INT))", "column 23: flintop cannot cast this value to int"},
        {"INSERT INTO t VALUES (CAST(128 AS TINYINT))", "cannot cast"},
        {"INSERT INTO t VALUES (CAST(99.95 AS DECIMAL(3,1)))", "cannot cast"},
        {"INSERT INTO t VALUES (CAST(1700000000 AS TIMESTAMP))", "cannot cast"},
        {"INSERT INTO t VALUES (CAST(array(1) AS STRING))", "cannot cast"},
        {"INSERT INTO t VALUES (map(NULL, 1))", "expected a key"},
        {"INSERT INTO t VALUES (1, 2), (3)", "expected 2 values, as in the first row, found 1"},
        {"INSERT INTO t VALUES ('\\0')", "holds NUL"},
        {"ALTER INDEX i ON t WITH (checkpoint_location = 'a\\0b')", "holds NUL"},
        {"INSERT INTO t VALUES ('\\uD83D')", "no character"},
        {"INSERT INTO t VALUES ('\xff')", "column 24: the text is not UTF-8"},
        {"MSCK REPAIR TABLE t", "does not run MSCK: every refresh looks for"},
        {"refresh table t", "does not run REFRESH TABLE"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ASSERT_CONTAINS(error_of(box, cases[i][0]), cases[i][1]);
    ASSERT_LACKS(error_of(box, "SHOW '\x1b[2J'"), "\x1b");
}

static const char *repeated(struct sandbox *box, const char *head, const char *piece, size_t times)
{
    return sandbox_text(box, "%s%s", head, sandbox_repeat(box, piece, times));
}

static void depth_and_lists_have_limits(void **state)
{
    struct sandbox *box = *state;
    ASSERT_CONTAINS(error_of(box, repeated(box, "INSERT INTO t VALUES (", "array(", 100000)),
                    "at most 32 deep");
    ASSERT_CONTAINS(error_of(box, repeated(box, "CREATE INDEX i ON t (", "a, ", 1001)), "at most 1000 items");
}

static void names_are_qualified(void **state)
{
    struct sandbox *box = *state;
    static const char *const cases[][2] = {
        {"DROP INDEX I ON t", "flint_cat_default_t_i_index"},
        {"DROP SKIPPING INDEX ON d.`a b`", "flint_cat_d_a%20b_skipping_index"},
        {"DROP MATERIALIZED VIEW c.d.v.w", "flint_c_d_v.w"},
        {"RECOVER INDEX JOB `flint_A b`", "flint_a%20b"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(sandbox_keep(box, statement_index_name(qualified(box, cases[i][0])), free),
                            cases[i][1]);
    struct error err;
    assert_int_equal(statement_qualify(parsed(box, "DROP TABLE d.t"), NULL, &err), -1);
    ASSERT_CONTAINS(err.message, "--datasource");
    assert_int_equal(statement_qualify(parsed(box, "DROP TABLE `a.b`.d.t"), NULL, &err), -1);
    ASSERT_CONTAINS(err.message, "cannot hold a dot");
    assert_int_equal(statement_qualify(parsed(box, "CREATE INDEX `a*` ON t (a)"), "c", &err), -1);
    ASSERT_CONTAINS(err.message, "no '*'");
}

static void every_recorded_statement_names_its_index(void **state)
{
    struct sandbox *box = *state;
    size_t count = 0;
    for (const char *const *cases = recording_cases(box); *cases; cases++) {
        const json_t *recording = recording_read(box, *cases), *statements = dig(recording, "statements");
        assert_int_equal(parsed(box, dig_text(recording, "table_ddl.0"))->verb, VERB_CREATE_TABLE);
        for (size_t i = 0; i < json_array_size(statements); i++, count++) {
            const struct statement *statement =
                qualified(box, dig_text(json_array_get(statements, i), "sql"));
            assert_string_equal(sandbox_keep(box, statement_index_name(statement), free),
                                dig_text(recording, "index"));
        }
    }
    assert_true(count > 50);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        OFFLINE_TEST(statements_become_values),
        OFFLINE_TEST(values_become_text),
        OFFLINE_TEST(a_query_is_kept_as_it_was_typed),
        OFFLINE_TEST(printing_suits_flint_and_the_sql_plugin),
        OFFLINE_TEST(casts_and_structs_give_the_values_that_spark_does),
        OFFLINE_TEST(an_error_points_at_its_place),
        OFFLINE_TEST(depth_and_lists_have_limits),
        OFFLINE_TEST(names_are_qualified),
        OFFLINE_TEST(every_recorded_statement_names_its_index),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

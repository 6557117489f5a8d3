/* A local table as CREATE TABLE defines it, and the rows that INSERT gives it. */
#include <stdlib.h>
#include <unistd.h>

#include "core/local/table.h"
#include "tests/unit/sql_helpers.h"

#define PARTITIONED "CREATE TABLE t (y INT, a STRING, b INT) USING CSV PARTITIONED BY (m INT, Y)"

static void partition_columns_go_last(void **state)
{
    struct sandbox *box = *state;
    ASSERT_JSON_EQUAL(
        table_of(box, PARTITIONED),
        literal(box, "{'name':'cat.default.t','using':'csv','location':null,'options':{},'partition_count':2,"
                     "'columns':["
                     "{'columnName':'a','columnType':'string'},{'columnName':'b','columnType':'int'},"
                     "{'columnName':'m','columnType':'int'},{'columnName':'y','columnType':'int'}]}"));
}

static void a_plain_location_is_made_absolute(void **state)
{
    struct sandbox *box = *state;
    const char *here = sandbox_keep(box, getcwd(NULL, 0), free);
    const char *const cases[][2] = {
        {"//a/./b/../c/", "/a/b/../c"},
        {"/", "/"},
        {"./x", sandbox_text(box, "%s/x", here)},
        {"~/x", sandbox_path(box, "x")},
        {"s3://b//k/", "s3://b//k/"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        json_t *table =
            table_of(box, sandbox_text(box, "CREATE TABLE t (a INT) USING csv LOCATION '%s'", cases[i][0]));
        assert_string_equal(dig_text(table, "location"), cases[i][1]);
    }
}

static void an_impossible_table_is_refused(void **state)
{
    struct sandbox *box = *state;
    static const char *const cases[][2] = {
        {"(a INT, A INT) USING csv", "A is declared twice"},
        {"(a INT, b INT) USING csv PARTITIONED BY (b INT)", "b is declared twice"},
        {"(a INT, b INT) USING csv PARTITIONED BY (b, B)", "names B twice"},
        {"(a INT) USING csv PARTITIONED BY (b)", "not a column"},
        {"(a INT) USING csv PARTITIONED BY (a)", "not a partition column"},
        {"(a INT) USING csv PARTITIONED BY (b ARRAY<INT>)", "cannot be of type array<int>"},
        {"(a INT) USING csv LOCATION ''", "cannot be empty"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        json_t *table = NULL;
        struct error err;
        assert_int_equal(
            table_from_statement(&table, qualified(box, sandbox_text(box, "CREATE TABLE t %s", cases[i][0])),
                                 &err),
            -1);
        ASSERT_CONTAINS(err.message, cases[i][1]);
    }
}

static void inserted_values_are_put_in_the_tables_order(void **state)
{
    struct sandbox *box = *state;
    static const char *const cases[][2] = {
        {"VALUES ('x', NULL, 1, 2)", "x,NULL,1,2;"},
        {"PARTITION (Y = 2, m = 1) VALUES ('x', 0)", "x,0,1,2;"},
        {"(y, A) VALUES (2, 'x'), (3, '')", "x,NULL,NULL,2;,NULL,NULL,3;"},
        {"PARTITION (y = 2) VALUES (1)", "a row has 1 value and needs 3: a, b, m"},
        {"PARTITION (a = 2) VALUES (1, 2, 3)", "a is not a partition column"},
        {"PARTITION (y = 2) (y) VALUES (1)", "y is given twice"},
        {"(z) VALUES (1)", "z is not a column"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct table_rows rows = {0};
        struct error err;
        int rc = table_rows(&rows, table_of(box, PARTITIONED),
                            parsed(box, sandbox_text(box, "INSERT INTO t %s", cases[i][0])), &err);
        const char *found = rc < 0 ? err.message : "";
        for (size_t j = 0; j < 4 * rows.count; j++)
            found = sandbox_text(box, "%s%s%s", found, rows.values[j] ? rows.values[j] : "NULL",
                                 j % 4 == 3 ? ";" : ",");
        table_rows_free(&rows);
        assert_string_equal(found, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        OFFLINE_TEST(partition_columns_go_last),
        OFFLINE_TEST(a_plain_location_is_made_absolute),
        OFFLINE_TEST(an_impossible_table_is_refused),
        OFFLINE_TEST(inserted_values_are_put_in_the_tables_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Spark's statements about tables, from the command line to the index. */
#include <string.h>

#include "tests/support/aws.h"
#include "tests/support/proc.h"
#include "tests/support/support.h"

static void write_file(struct sandbox *box, const char *path, const char *text)
{
    sandbox_write(box, path, sandbox_replace(box, text, "`", "\""));
}

static void columns_are_inferred_and_printed(void **state)
{
    struct sandbox *box = *state;
    write_file(box, "c/day=2031-03-04/a.csv", "Sales\nShop Name;zip;n;price;at\nx;0150;1;2;4 Mar 2031\n");
    write_file(box, "c/day=2031-03-05/a.csv", "Shop Name;zip;n;price;at\ny;7000;2;2.5;2031-03-05 10:00\n");
    write_file(box, "j/a.json", "{`id`:1,`r`:{`a b`:[1]},`e`:null}{`id`:1.5,`r`:{`ok`:true},`l`:[]}");
    write_file(box, "n/a.csv", "a,1\nb,2\n");
    const char *const cases[][2] = {
        {"c USING csv LOCATION 'c'",
         "`Shop Name` string, zip string, n bigint, price double, at timestamp, day date (partition)"},
        {"j USING json LOCATION 'j'",
         "id double, r struct<`a b`:array<bigint>,ok:boolean>, e string, l array<string>"},
        {"n USING csv LOCATION 'n'", "columns _c0 string, _c1 bigint"},
        {"s USING csv OPTIONS (inferSchema false) LOCATION 'n'", "columns _c0 string, _c1 string"},
        {sandbox_text(box, "p USING parquet LOCATION '%s'",
                      sandbox_source(box, "tests/recordings/parquet/spark-int96.snappy.parquet")),
         "decimal("},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        ASSERT_CONTAINS(SQL_OK(box, "CREATE TABLE default.%s", cases[i][0])->err, cases[i][1]);
    SQL_OK(box, "CREATE INDEX i ON default.c (n, at) WHERE day > '2031-03-04'; REFRESH INDEX i ON default.c");
    assert_int_equal(os_count(box, sandbox_index(box, "c_i_index")), 1);
    const char *described = SQL_OK(box, "DESCRIBE TABLE default.c")->out;
    ASSERT_CONTAINS(described, "Shop Name");
    ASSERT_CONTAINS(strstr(described, "# Partition Information"), "day");
    ASSERT_LACKS(described, "Provider");
    ASSERT_CONTAINS(ASSERT_EXIT(SQL(box, "CREATE TABLE default.e USING json LOCATION 'none'"), 1)->err,
                    "no file from which to infer");
}

static void properties_are_honoured_and_kept(void **state)
{
    struct sandbox *box = *state;
    write_file(box, "t/a.csv", "one\ntwo\n1\n");
    SQL_OK(box, "CREATE TABLE default.t (n INT) USING csv LOCATION 't' "
                "TBLPROPERTIES ('skip.header.line.count' = '2', owner 'ops');"
                "INSERT INTO default.t VALUES (CAST('7' AS INT)); CREATE INDEX i ON default.t (n);"
                "REFRESH INDEX i ON default.t");
    assert_int_equal(os_count(box, sandbox_index(box, "t_i_index")), 2);
    ASSERT_CONTAINS(SQL_OK(box, "SHOW CREATE TABLE default.t")->out, "owner = \"ops\"");
    const char *described = SQL_OK(box, "DESCRIBE TABLE EXTENDED default.t")->out;
    ASSERT_CONTAINS(strstr(described, "Provider"), "csv");
    ASSERT_CONTAINS(strstr(described, "Table Properties"), "ops");
    ASSERT_CONTAINS(SQL_OK(box, "CREATE TABLE default.u (n INT) USING csv LOCATION 'typo'")->err,
                    "/typo does not exist yet");
}

static void a_spark_stream_on_s3_gives_its_committed_files(void **state)
{
    struct sandbox *box = *state;
    const char *bucket = s3_start(box);
    s3_put(sandbox_text(box, "%s/out/A-lost.json", bucket), "{\"lost\":1}\n");
    s3_put(sandbox_text(box, "%s/out/part-0.json", bucket), "{\"n\":1}\n");
    s3_put(sandbox_text(box, "%s/out/_spark_metadata/0", bucket),
           "v1\n{\"path\":\"s3a://b/out/part-0.json\"}");
    ASSERT_CONTAINS(SQL_OK(box, "CREATE TABLE default.t USING json LOCATION '%s/out'", bucket)->err,
                    "columns n bigint");
    ASSERT_CONTAINS(SQL_OK(box, "CREATE INDEX i ON default.t (n); REFRESH INDEX i ON default.t")->err,
                    "A-lost.json: the Spark stream has not committed it");
    assert_int_equal(os_count(box, sandbox_index(box, "t_i_index")), 1);
}

static void a_stream_follows_the_commits_of_a_spark_stream(void **state)
{
    struct sandbox *box = *state;
    const char *index = sandbox_index(box, "t_i_index");
    write_file(box, "t/part-0", "1\n");
    write_file(box, "t/part-1", "2\n");
    write_file(box, "t/_spark_metadata/0", "v1\n{`path`:`file:///t/part-0`}\n");
    SQL_OK(box, "CREATE TABLE default.t (n INT) USING csv LOCATION 't';"
                "CREATE INDEX i ON default.t (n) WITH (auto_refresh = true)");
    WAIT_UNTIL(os_count(box, index) == 1);
    write_file(box, "next", "v1\n{`path`:`file:///t/part-1`}\n");
    RUN_OK(box, "mv", sandbox_path(box, "next"), sandbox_path(box, "t/_spark_metadata/1"));
    WAIT_UNTIL(os_count(box, index) == 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(columns_are_inferred_and_printed),
        SANDBOX_TEST(properties_are_honoured_and_kept),
        SANDBOX_TEST(a_spark_stream_on_s3_gives_its_committed_files),
        SANDBOX_TEST(a_stream_follows_the_commits_of_a_spark_stream),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Tables that Glue defines, and statements about tables that go to Spark. */
#include "tests/support/aws.h"
#include "tests/support/support.h"

#define HIVE "org.apache.hadoop.hive."

static void add_to_glue(struct sandbox *box, const char *name, const char *serde,
                        const char *serde_parameters, const char *parameters)
{
    moto_call(box, "glue", "CreateTable",
              "{\"DatabaseName\": \"logs\", \"TableInput\": {\"Name\": \"%s\", \"Parameters\": %s, "
              "\"PartitionKeys\": [{\"Name\": \"day\", \"Type\": \"date\"}], \"StorageDescriptor\": {"
              "\"Location\": \"file://%s/%s\", \"Columns\": [{\"Name\": \"town\", \"Type\": \"string\"}, "
              "{\"Name\": \"n\", \"Type\": \"int\"}], "
              "\"SerdeInfo\": {\"Parameters\": %s, \"SerializationLibrary\": \"%s\"}}}}",
              name, parameters, box->dir, name, serde_parameters, serde);
}

static void a_table_takes_its_definition_from_glue(void **state)
{
    struct sandbox *box = *state;
    static const char *const cases[][6] = {
        {"hive", HIVE "serde2.lazy.LazySimpleSerDe", "{}", "{}", "\"Oslo\001\\N\n", "\"town\": \"\\\"Oslo\""},
        {"opencsv", HIVE "serde2.OpenCSVSerde", "{\"separatorChar\": \";\", \"quoteChar\": \"'\"}",
         "{\"skip.header.line.count\": \"1\"}", "a;b\n'x;y';2\n", "\"town\": \"x;y\", \"n\": 2"},
        {"spark", HIVE "serde2.lazy.LazySimpleSerDe",
         "{\"header\": \"true\", \"serialization.format\": \"1\"}",
         "{\"spark.sql.sources.provider\": \"CSV\"}", "town,n\nLima,3\n", "\"town\": \"Lima\", \"n\": 3"},
    };
    moto_start(box);
    moto_call(box, "glue", "CreateDatabase", "{\"DatabaseInput\": {\"Name\": \"logs\"}}");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *name = cases[i][0];
        add_to_glue(box, name, cases[i][1], cases[i][2], cases[i][3]);
        sandbox_write(box, sandbox_text(box, "%s/day=2031-05-01/a", name), cases[i][4]);
        SQL_OK(box,
               "CREATE TABLE default.%s USING glue OPTIONS (database 'logs'); "
               "CREATE INDEX i ON default.%s (town, n, day); REFRESH INDEX i ON default.%s",
               name, name, name);
        ASSERT_JSON_EQUAL(
            dig(os_documents(box, sandbox_index(box, sandbox_text(box, "%s_i_index", name))), "0._source"),
            sandbox_json(box, "{%s, \"day\": \"2031-05-01\"}", cases[i][5]));
    }

    add_to_glue(box, "typed", HIVE "ql.io.parquet.serde.ParquetHiveSerDe", "{}", "{}");
    const char *shown =
        SQL_OK(box, "CREATE TABLE logs.typed USING GLUE LOCATION 's3a://b/t'; SHOW CREATE TABLE logs.typed")
            ->out;
    ASSERT_CONTAINS(shown, "USING `parquet`");
    ASSERT_CONTAINS(shown, "s3a://b/t");
    add_to_glue(box, "regex", HIVE "serde2.RegexSerDe", "{}", "{}");
    ASSERT_CONTAINS(ASSERT_EXIT(SQL(box, "CREATE TABLE logs.regex USING glue"), 1)->err, "RegexSerDe");
    ASSERT_CONTAINS(ASSERT_EXIT(SQL(box, "CREATE TABLE logs.none USING glue"), 1)->err,
                    "Glue table logs.none");
    assert_int_equal(json_array_size(moto_requests(box)), 6);
}

static void a_spark_plugin_gets_create_table_and_insert(void **state)
{
    struct sandbox *box = *state;
    const char *create = "CREATE TABLE default.t (n INT) USING orc LOCATION 'hdfs://host/t'";
    sandbox_write(
        box, "record",
        "echo \"$FLINTOP_DATASOURCE $FLINTOP_STATEMENT\" >>\"$HOME/got\"; [ ! -e \"$HOME/fail\" ]\n");
    sandbox_option(box, sandbox_text(box, "plugin.exec.command=sh %s", sandbox_path(box, "record")));
    ASSERT_CONTAINS(ASSERT_EXIT(SQL(box, "%s", create), 1)->err, "--plugin");
    FLINTOP_OK(box, "sql", "--yes", "--plugin", "exec",
               sandbox_text(box, "%s; INSERT INTO default.t VALUES (1), (2)", create));
    const char *got = sandbox_read(box, "got");
    assert_int_equal(count_in(got, box->datasource), 4);
    ASSERT_CONTAINS(got, "hdfs://host/t");
    ASSERT_CONTAINS(got, "VALUES (1), (2)");
    ASSERT_LACKS(SQL_OK(box, "SHOW TABLES")->out, "orc");

    sandbox_write(box, "fail", "");
    ASSERT_EXIT(FLINTOP(box, "sql", "--yes", "--plugin", "exec", "INSERT INTO default.t VALUES (3)"), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(a_table_takes_its_definition_from_glue),
        SANDBOX_TEST(a_spark_plugin_gets_create_table_and_insert),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

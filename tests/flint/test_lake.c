/* Parquet and S3: flintop's documents beside Flint's, for the same objects on a real S3 server. */
#include <math.h>

#include "core/base/memory.h"
#include "tests/flint/real_spark.h"
#include "tests/support/lake.h"
#include "tests/support/parquet.h"

#define TYPED                                                                                             \
    "(id INT, big BIGINT, tiny TINYINT, ok BOOLEAN, ratio FLOAT, price DOUBLE, name STRING, raw BINARY, " \
    "day DATE, at TIMESTAMP, small DECIMAL(5,2), tags ARRAY<STRING>, attrs MAP<STRING,INT>, "             \
    "req STRUCT<method:STRING,later:INT,peer:STRUCT<port:INT>>, hops ARRAY<STRUCT<host:STRING,ms:INT>>, " \
    "later STRING, land STRING) USING parquet PARTITIONED BY (land) LOCATION '%s'"
#define COVER                                                                                          \
    "CREATE INDEX i ON default.%s (id, big, tiny, ok, ratio, price, name, raw, day, at, small, tags, " \
    "attrs, req, hops, later, land)"
#define SUM                                                                                                \
    "CREATE SKIPPING INDEX ON default.%s (land PARTITION, id MIN_MAX, big MIN_MAX, day MIN_MAX, at "       \
    "MIN_MAX, "                                                                                            \
    "small MIN_MAX, price MIN_MAX, name BLOOM_FILTER, req.method VALUE_SET, req.peer.port MIN_MAX, later " \
    "MIN_MAX)"
#define TOWNS "(town STRING) USING csv LOCATION '%s/towns'"

/* EMR reads s3:// as Hadoop reads s3a://. */
static const char *give_spark_s3(struct sandbox *box)
{
    const char *bucket = s3_start(box), *jars = sandbox_built(box, "tests/flint/spark");
    spark_set(box,
              "spark.jars "
              "local:%s/tables.jar,local:%s/flint.jar,local:%s/s3/hadoop-aws.jar,local:%s/s3/"
              "aws-java-sdk-bundle.jar",
              jars, jars, jars, jars);
    spark_set(box, "spark.hadoop.fs.s3.impl org.apache.hadoop.fs.s3a.S3AFileSystem");
    spark_set(box, "spark.hadoop.fs.s3a.endpoint %s", s3_url());
    spark_set(box, "spark.hadoop.fs.s3a.endpoint.region " TEST_AWS_REGION);
    spark_set(box, "spark.hadoop.fs.s3a.path.style.access true");
    spark_set(
        box,
        "spark.hadoop.fs.s3a.aws.credentials.provider org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider");
    spark_set(box, "spark.hadoop.fs.s3a.access.key " TEST_AWS_KEY_ID);
    spark_set(box, "spark.hadoop.fs.s3a.secret.key " TEST_AWS_SECRET);
    spark_set(box, "spark.sql.hive.manageFilesourcePartitions false");
    return bucket;
}

static void declare_both(struct sandbox *box, const char *name, const char *definition)
{
    spark_declare(box, "CREATE TABLE spark_catalog.default.flints_%s %s", name, definition);
    spark_declare(box, "CREATE TABLE spark_catalog.default.ours_%s %s", name, definition);
    SQL_OK(box, "CREATE TABLE default.ours_%s %s", name, definition);
}

/* Flint gives a covering index's documents random ids. */
static void assert_same_documents(struct sandbox *box, const char *name, size_t count, bool with_ids)
{
    json_t *flints = os_documents(box, sandbox_index(box, sandbox_text(box, "flints_%s", name)));
    json_t *ours = os_documents(box, sandbox_index(box, sandbox_text(box, "ours_%s", name)));
    assert_int_equal(json_array_size(flints), count);
    assert_int_equal(json_array_size(ours), count);
    for (size_t i = 0; i < count; i++) {
        const json_t *wanted = json_array_get(flints, i);
        size_t at = 0;
        while (at < json_array_size(ours) &&
               !json_equal(dig(json_array_get(ours, at), "_source"), dig(wanted, "_source")))
            at++;
        if (at == json_array_size(ours))
            FAIL_TEST("Flint wrote %s, which is not among %s", sandbox_dump(box, wanted),
                      sandbox_dump(box, ours));
        if (with_ids)
            assert_string_equal(dig_text(json_array_get(ours, at), "_id"), dig_text(wanted, "_id"));
        json_array_remove(ours, at);
    }
}

static void documents_and_answers_equal_flints(void **state)
{
    static const char *const files[][2] = {{"spark-int96.snappy", "land=no/part-0.parquet"},
                                           {"spark-legacy.gzip", "land=New Zealand/a b+c.parquet"},
                                           {"spark-int96.snappy", "land=a%2Fb%3A/100%.parquet"}};
    static const char *const towns[] = {"plain.csv",       "a b.csv",    "a+b&c=d,e;f@g.csv",
                                        "Tromsø 東京.csv", "100%20.csv", "q?#[x]{y}^'~.csv"};
    struct sandbox *box = *state;
    const char *bucket = give_spark_s3(box);
    const char *typed = sandbox_text(box, "%s/typed", sandbox_replace(box, bucket, "s3:", "s3a:"));
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        struct slice file = parquet_recording(box, files[i][0]);
        s3_put_bytes(sandbox_text(box, "%s/typed/%s", bucket, files[i][1]), file.data, file.length);
    }
    struct slice later = parquet_of(box, "SELECT 9 id, 'new' later, 'Suva' \"name\"", 2048);
    s3_put_bytes(sandbox_text(box, "%s/typed/land=fj/later.parquet", bucket), later.data, later.length);
    for (size_t i = 0; i < COUNT_OF(towns); i++)
        s3_put(sandbox_text(box, "%s/towns/%s", bucket, towns[i]), sandbox_text(box, "Town%zu\n", i));

    declare_both(box, "typed", sandbox_text(box, TYPED, typed));
    declare_both(box, "towns", sandbox_text(box, TOWNS, bucket));
    SQL_OK(box,
           COVER "; REFRESH INDEX i ON default.ours_typed; " SUM
                 "; REFRESH SKIPPING INDEX ON default.ours_typed; "
                 "CREATE SKIPPING INDEX ON default.ours_towns (town VALUE_SET); REFRESH SKIPPING INDEX ON "
                 "default.ours_towns",
           "ours_typed", "ours_typed");
    const char *const statements[] = {
        sandbox_text(box, COVER, "flints_typed"),
        "REFRESH INDEX i ON default.flints_typed",
        sandbox_text(box, SUM, "flints_typed"),
        "REFRESH SKIPPING INDEX ON default.flints_typed",
        "CREATE SKIPPING INDEX ON default.flints_towns (town VALUE_SET)",
        "REFRESH SKIPPING INDEX ON default.flints_towns",
        "SET spark.flint.optimizer.covering.enabled = false",
        "SELECT id, land FROM ours_typed WHERE id = 2",
        "SELECT id, land FROM ours_typed WHERE id > 5",
        "SELECT id, land FROM ours_typed WHERE name = 'Lima'",
        "SELECT id, land FROM ours_typed WHERE at < TIMESTAMP '1970-01-01 00:00:00'",
        "SELECT town FROM ours_towns WHERE town = 'Town3'",
        "SELECT town FROM ours_towns WHERE town = 'Town4'",
        "SELECT town FROM ours_towns WHERE town = 'Town5'",
        NULL,
    };
    const json_t *verdicts = spark_compare_queries(box, statements);
    assert_same_documents(box, "towns_skipping_index", COUNT_OF(towns), true);
    assert_same_documents(box, "typed_skipping_index", COUNT_OF(files) + 1, true);
    assert_same_documents(box, "typed_i_index", 3 * COUNT_OF(files) + 1, false);
    for (size_t i = 0; statements[i]; i++) {
        const char *verdict = json_string_value(json_array_get(verdicts, i));
        if (verdict && strcmp(verdict, "same") != 0)
            FAIL_TEST("%s: %s", statements[i], verdict);
    }
}

/* The best of three refreshes on each side. Flint's come after its first, in the same JVM. */
static void footers_are_ten_times_as_fast_as_warm_flint(void **state)
{
    struct sandbox *box = *state;
    const char *location = sandbox_text(box, "%s/logs", give_spark_s3(box));
    const char *refresh = "REFRESH SKIPPING INDEX ON default.flints_logs";
    lake_create(box, "ours_logs", location, 100, 100000);
    spark_declare(box, "CREATE TABLE spark_catalog.default.flints_logs " LAKE_TABLE, location);
    spark_set(box, "spark.master local[*]");
    setenv("_JAVA_OPTIONS", "-XX:TieredStopAtLevel=4",
           1); /* the other tests do without the optimising compiler */
    const json_t *times =
        spark_compare_queries(box, WORDS("CREATE SKIPPING INDEX ON default.flints_logs " LAKE_SUMMED, refresh,
                                         refresh, refresh, refresh));
    unsetenv("_JAVA_OPTIONS");
    SQL_OK(box, "CREATE SKIPPING INDEX ON default.ours_logs " LAKE_SUMMED);
    double flints = 1e9, ours = 1e9;
    for (size_t i = 2; i < json_array_size(times); i++) {
        int64_t began = test_steady_ms();
        SQL_OK(box, "REFRESH SKIPPING INDEX ON default.ours_logs");
        ours = fmin(ours, (double)(test_steady_ms() - began) / 1000);
        flints = fmin(flints, json_number_value(json_array_get(times, i)));
    }
    assert_same_documents(box, "logs_skipping_index", 100, true);
    print_message("flintop %.2f s, warm Flint %.2f s: %.1f times as fast\n", ours, flints, flints / ours);
    assert_true(10 * ours <= flints);
}

int main(void)
{
    const struct CMUnitTest tests[] = {SPARK_TEST(documents_and_answers_equal_flints),
                                       SPARK_TEST(footers_are_ten_times_as_fast_as_warm_flint)};
    return RUN_SPARK_TESTS(tests, NULL);
}

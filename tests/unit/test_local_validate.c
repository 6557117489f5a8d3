/* The tables and indices that the local plugins refuse. */
#include "core/base/memory.h"
#include "lib/refresh/hooks.h"
#include "tests/unit/fake_host.h"

static void assert_refused(struct fake *fake, const char *cause)
{
    assert_true(hooks_serves(&fake->job));
    assert_int_equal(hooks_validate(&fake->job), -1);
    ASSERT_CONTAINS(fake->failure, cause);
}

static void tables_are_checked(void **state)
{
    static const char *const cases[][4] = {
        {"orc", "a int", "", "--plugin"},
        {"iceberg", "a int", "", "--plugin"},
        {"csv", "a int", "heder=true", "no option 'heder'"},
        {"json", "a int", "header=true", "no option 'header'"},
        {"json", "a int", "multiLine=yes", "multiLine"},
        {"csv", "a int", "header=yes", "'true' or 'false'"},
        {"csv", "a int", "mode=LENIENT", "PERMISSIVE"},
        {"csv", "a int", "quote=<<", "one ASCII character"},
        {"csv", "a int", "sep=\"", "must not share"},
        {"csv", "a int", "sep=;&delimiter=,", "twice"},
        {"csv", "a int", "dateFormat=YYYY-ww", "dateFormat"},
        {"csv", "a int", "dateFormat=yyyy-mm-dd", "the month"},
        {"csv", "a int", "pathGlobFilter=*.{csv,gz}", "pathGlobFilter"},
        {"csv", "a int", "timeZone=Europe/Oslo", "fixed offset"},
        {"csv", "a int", "encoding=morse", "iconv"},
        {"csv", "a array<int>", "", "USING json"},
        {"json", "a map<int,int>", "", "keys"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct fake *fake = fake_new(*state, cases[i][0], cases[i][1], cases[i][2]);
        fake->job.index = NULL;
        assert_refused(fake, cases[i][3]);
    }
    static const char *const locations[][2] = {
        {"hdfs://bucket/logs", "--plugin"},      {"s3:///logs", "s3://bucket/folder"},
        {"s3://bucket/*.csv", "pathGlobFilter"}, {"file://elsewhere/logs", "--plugin"},
        {"/nowhere/*.csv", "pathGlobFilter"},    {NULL, "LOCATION"},
    };
    struct fake *fake = fake_new(*state, "csv", "a int", "");
    for (size_t i = 0; i < COUNT_OF(locations); i++) {
        fake->table.location = locations[i][0];
        assert_refused(fake, locations[i][1]);
    }
    fake->table.format = "sqlite";
    assert_false(hooks_serves(&fake->job));
    fake->job.table = NULL;
    assert_false(hooks_serves(&fake->job));
}

static void indices_are_checked(void **state)
{
    static const char *const cases[][3] = {
        {"a", "id_expression=a", "id_expression needs Spark"},
        {"a", "watermark_delay=1 minute", "watermark_delay"},
        {"a", "extra_options=[]", "JSON object"},
        {"a", "extra_options={\"other\":{\"maxFilesPerTrigger\":\"1\"}}", "glue.default.things"},
        {"a", "extra_options={\"sink\":{\"x\":\"1\"}}", "'x'"},
        {"a", "extra_options={\"glue.default.things\":{\"maxFilesPerTrigger\":\"0\"}}", "positive"},
        {"b", "", "no column"},
        {"s:MIN_MAX", "", "single values"},
        {"a:VALUE_SET:max_size=0", "", "max_size"},
        {"a:MIN_MAX:max_size=1", "", "no parameter"},
        {"a:BLOOM_FILTER:fpp=1", "", "fpp"},
        {"a:BLOOM_FILTER:num_candidates=25", "", "8 MiB"},
    };
    struct fake *fake = fake_new(*state, "json", "a int, s struct<x:int>", "");
    fake->job.operation = "create";
    fake->index.mode = "full";
    fake->index.refresh_interval_ms = 1000;
    assert_int_equal(hooks_validate(&fake->job), 0);
    ASSERT_CONTAINS(fake->warnings, "refresh_interval has no effect");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        fake_index(fake, cases[i][0]);
        fake_index_options(fake, cases[i][1]);
        assert_refused(fake, cases[i][2]);
    }
    fake_index(fake, "a:MIN_MAX");
    fake->index.filter = "a > 1";
    assert_refused(fake, "WHERE needs Spark");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        OFFLINE_TEST(tables_are_checked),
        OFFLINE_TEST(indices_are_checked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Rows that real OpenSearch turns down, and maps whose values it must not turn down. */
#include "tests/support/support.h"

static const char *create(struct sandbox *box, const char *type, const char *mode, const char *options)
{
    SQL_OK(box,
           "CREATE TABLE default.t (m %s) USING json OPTIONS (mode '%s') LOCATION '%s';"
           "CREATE INDEX i ON default.t (m) WITH (incremental_refresh = true%s)",
           type, mode, sandbox_path(box, "t"), options);
    return sandbox_index(box, "t_i_index");
}

static void a_maps_first_value_does_not_decide_what_fits(void **state)
{
    struct sandbox *box = *state;
    const char *index =
        create(box,
               "STRUCT<s: MAP<STRING, STRING>, d: ARRAY<MAP<STRING, DOUBLE>>, "
               "big: MAP<STRING, DECIMAL(30, 0)>, at: MAP<STRING, STRUCT<day: DATE, note: STRING>>>",
               "FAILFAST", "");
    sandbox_write(box, "t/a.json",
                  "{\"m\":{\"s\":{\"v\":\"2031-05-01\"},\"d\":[{\"v\":1}],\"big\":{\"v\":1},"
                  "\"at\":{\"v\":{\"day\":\"2031-05-01\",\"note\":\"2031-05-01\"}}}}\n"
                  "{\"m\":{\"s\":{\"v\":\"next\"},\"d\":[{\"v\":1e300}],\"big\":{\"v\":"
                  "\"123456789012345678901234567\"},"
                  "\"at\":{\"v\":{\"note\":\"next\"}}}}\n");
    FLINTOP_OK(box, "refresh", index, "--yes");
    assert_int_equal(os_count(box, index), 2);
    assert_string_equal(
        dig_text(os_mapping(box, index), "properties.m.properties.at.properties.v.properties.day.type"),
        "date");
}

/* A key cannot be both a value and an object, and no field has an empty name. */
#define MAPS "{\"m\":{\"a\":\"1\"}}\n\n{\"m\":{\"a.b\":\"2\"}}\n{\"m\":{\"\":\"3\"}}\n{\"m\":{\"a\":\"4\"}}\n"

static void a_rejected_row_is_named_by_file_and_line(void **state)
{
    struct sandbox *box = *state;
    const char *index = create(box, "MAP<STRING, STRING>", "FAILFAST", "");
    const char *path = sandbox_write(box, "t/a.json", MAPS);
    const char *complaint = ASSERT_EXIT(FLINTOP(box, "refresh", index, "--yes"), 1)->err;
    ASSERT_CONTAINS(complaint, sandbox_text(box, "%s, line 3: ", path));
    ASSERT_CONTAINS(complaint, "HTTP 400");

    FLINTOP_OK(box, "sql", "--yes", "--force", "DROP TABLE default.t");
    SQL_OK(box,
           "CREATE TABLE default.t (m MAP<STRING, STRING>) USING json "
           "OPTIONS (mode 'DROPMALFORMED') LOCATION '%s'",
           sandbox_path(box, "t"));
    const char *notes = FLINTOP_OK(box, "refresh", index, "--yes")->err;
    ASSERT_CONTAINS(notes, "skipped 2 malformed rows");
    ASSERT_CONTAINS(notes, sandbox_text(box, "%s, line 3: ", path));
    assert_int_equal(os_count(box, index), 2);
    ASSERT_CONTAINS(FLINTOP_OK(box, "refresh", index, "--yes")->out, "0 rows written");
}

static void a_stream_goes_on_past_rejected_rows_in_many_batches(void **state)
{
    struct sandbox *box = *state;
    const char *index = create(box, "STRING", "DROPMALFORMED",
                               ", index_mappings = '{\"properties\":{\"m\":{\"type\":\"integer\"}}}'");
    const char *some = sandbox_text(box, "%s{\"m\":\"x\"}\n", sandbox_repeat(box, "{\"m\":\"1\"}\n", 999));
    sandbox_write(box, "t/a.json", sandbox_repeat(box, some, 10));
    SQL_OK(box, "ALTER INDEX i ON default.t WITH (auto_refresh = true, incremental_refresh = false)");
    const char *log =
        sandbox_text(box, "%s/jobs/%s/log", box->state_dir, dig_text(os_entry(box, index), "jobId"));
    WAIT_UNTIL(count_in(sandbox_read(box, log), "skipped 10 malformed rows") == 1);
    for (int line = 1000; line <= 10000; line += 1000)
        ASSERT_CONTAINS(sandbox_read(box, log), sandbox_text(box, "a.json, line %d: ", line));
    sandbox_write(box, "t/b.json", "{\"m\":\"2\"}\n");
    WAIT_UNTIL(os_count(box, index) == 9991);
}

static void remove_pipeline(void *box)
{
    os_status(box, "DELETE", NULL, "/_ingest/pipeline/%s", ((struct sandbox *)box)->datasource);
}

static void a_pipelines_refusal_is_the_rows_but_a_fault_of_the_index_is_not(void **state)
{
    struct sandbox *box = *state;
    const char *index =
        create(box, "STRING", "DROPMALFORMED",
               sandbox_text(box, ", index_settings = '{\"default_pipeline\":\"%s\"}'", box->datasource));
    sandbox_write(box, "t/a.json",
                  "{\"m\":\"1\"}\n{\"m\":\"first\"}\n{\"m\":\"second\"}\n{\"m\":\"third\"}\n");
    ASSERT_LACKS(ASSERT_EXIT(FLINTOP(box, "refresh", index, "--yes"), 1)->err, "a.json");

    os_ok(box, "PUT", "{\"processors\":[{\"convert\":{\"field\":\"m\",\"type\":\"integer\"}}]}",
          "/_ingest/pipeline/%s", box->datasource);
    sandbox_keep(box, box, remove_pipeline);
    const char *notes = FLINTOP_OK(box, "refresh", index, "--yes")->err;
    ASSERT_CONTAINS(notes, "a.json, line 2: ");
    ASSERT_CONTAINS(notes, "[first]");
    assert_int_equal(os_count(box, index), 1);
}

static void a_closed_index_is_not_blamed_on_a_row(void **state)
{
    struct sandbox *box = *state;
    const char *index = create(box, "STRING", "DROPMALFORMED", "");
    sandbox_write(box, "t/a.json", "{\"m\":\"1\"}\n");
    SQL_OK(box, "ALTER INDEX i ON default.t WITH (auto_refresh = true, incremental_refresh = false)");
    WAIT_UNTIL(os_count(box, index) == 1);
    os_ok(box, "POST", NULL, "/%s/_close", index);
    sandbox_write(box, "t/b.json", "{\"m\":\"2\"}\n");
    WAIT_UNTIL(os_state_is(box, index, "failed"));
    const char *error = dig_text(os_entry(box, index), "error");
    ASSERT_CONTAINS(error, "closed");
    ASSERT_LACKS(error, "row ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(a_maps_first_value_does_not_decide_what_fits),
        SANDBOX_TEST(a_rejected_row_is_named_by_file_and_line),
        SANDBOX_TEST(a_stream_goes_on_past_rejected_rows_in_many_batches),
        SANDBOX_TEST(a_pipelines_refusal_is_the_rows_but_a_fault_of_the_index_is_not),
        SANDBOX_TEST(a_closed_index_is_not_blamed_on_a_row),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

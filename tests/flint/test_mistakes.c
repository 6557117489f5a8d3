/* A Spark that is set up wrongly, and a statement that Flint refuses. */
#include "tests/flint/real_spark.h"

static void doctor_passes_only_if_flint_runs(void **state)
{
    struct sandbox *box = *state;

    os_log_create(box);
    spark_set_jars(box, false);
    ASSERT_CONTAINS(ON_SPARK(box, 1, "doctor", "--spark"), "ClassNotFoundException");
    spark_await_jobs(box, 0);

    spark_set_jars(box, true);
    ON_SPARK(box, 0, "doctor", "--spark");
    spark_await_jobs(box, 0);
    assert_int_equal(os_count(box, box->log), 0);
}

static void a_twin_entry_in_the_wrong_log_is_removed(void **state)
{
    struct sandbox *box = *state;
    const char *index = sandbox_index(box, "events_i_index");
    const char *wrong = sandbox_text(box, "%swrong", box->datasource);
    const char *wrong_log = sandbox_text(box, "%swrong", box->log);

    events_add(box, 1, 20);
    SQL_ON_SPARK(box, 0, "CREATE INDEX i ON default.events (id, name)");
    sandbox_option(box, sandbox_text(box,
                                     "plugin.spark.command='%s' --properties-file '%s' "
                                     "--conf spark.flint.datasource.name=%s",
                                     spark_submit_path(box), spark_settings_path(box), wrong));
    os_ok(box, "PUT", NULL, "/%s", wrong_log);
    ON_SPARK(box, 1, "refresh", index, "--yes");
    spark_await_jobs(box, 0);
    assert_int_equal(os_count(box, index), 0);
    assert_string_equal(dig_text(os_documents(box, wrong_log), "0._source.state"), "empty");

    ASSERT_EXIT(FLINTOP_BARE(box, "--datasource", wrong, "repair", index, "--yes"), 0);
    assert_int_equal(os_count(box, wrong_log), 0);
    assert_true(os_index_exists(box, index));
    assert_string_equal(os_state(box, index), "active");
}

static void a_view_without_a_watermark_is_refused_with_that_cause(void **state)
{
    struct sandbox *box = *state;

    spark_declare(box, "CREATE TABLE spark_catalog.default.hits (at TIMESTAMP) USING csv LOCATION '%s'",
                  sandbox_path(box, "events"));
    const char *said = SQL_ON_SPARK(box, 1,
                                    "CREATE MATERIALIZED VIEW default.v AS SELECT window.start AS minute, "
                                    "count(*) AS hits FROM %s.default.hits GROUP BY TUMBLE(at, '1 minute') "
                                    "WITH (auto_refresh = true, %s)",
                                    box->datasource, checkpoint_option(box, "v"));
    ASSERT_CONTAINS(said, "watermark");
    spark_await_jobs(box, 0);

    json_t *row = described(box, sandbox_index(box, "v"));
    assert_string_equal(dig_text(row, "cause"), "watermark");
    assert_string_not_equal(dig_text(row, "fix"), "recover");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SPARK_TEST(doctor_passes_only_if_flint_runs),
        SPARK_TEST(a_twin_entry_in_the_wrong_log_is_removed),
        SPARK_TEST(a_view_without_a_watermark_is_refused_with_that_cause),
    };
    return RUN_SPARK_TESTS(tests, NULL);
}

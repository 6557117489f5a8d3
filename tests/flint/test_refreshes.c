/* Indices without a stream: full, incremental and scheduled ones. */
#include "tests/flint/real_spark.h"

static void expect_at_rest(struct sandbox *box, const char *index, const char *mode)
{
    spark_await_jobs(box, 0);
    assert_string_equal(os_state(box, index), "active");
    json_t *row = described(box, index);
    assert_string_equal(dig_text(row, "mode"), mode);
    assert_string_equal(dig_text(row, "condition"), "ok");
}

static void a_full_index_is_refreshed_and_its_entry_goes_with_its_data(void **state)
{
    struct sandbox *box = *state;
    const char *index = sandbox_index(box, "events_skipping_index");

    const char *file = events_add(box, 3, 9);
    SQL_ON_SPARK(box, 0, "CREATE SKIPPING INDEX ON default.events (id MIN_MAX)");
    expect_at_rest(box, index, "full");
    assert_int_equal(os_count(box, index), 0);

    ON_SPARK(box, 0, "refresh", index, "--yes");
    expect_at_rest(box, index, "full");
    assert_int_equal(os_count(box, index), 1);
    ASSERT_JSON_EQUAL(
        dig(os_documents(box, index), "0._source"),
        sandbox_json(box, "{\"file_path\": \"file://%s\", \"MinMax_id_0\": 3, \"MinMax_id_1\": 9}", file));

    os_index_delete(box, index);
    assert_string_equal(dig_text(described(box, index), "condition"), "corrupted");
    ON_SPARK(box, 0, "recover", index, "--yes");
    assert_null(os_entry(box, index));
    assert_false(os_index_exists(box, index));
    spark_await_jobs(box, 0);
}

static void an_incremental_refresh_takes_only_new_files(void **state)
{
    struct sandbox *box = *state;
    const char *index = sandbox_index(box, "events_i_index");

    events_add(box, 1, 20);
    SQL_ON_SPARK(box, 0, "CREATE INDEX i ON default.events (id, name) WITH (incremental_refresh = true, %s)",
                 checkpoint_option(box, "i"));
    expect_at_rest(box, index, "incremental");
    assert_int_equal(os_count(box, index), 0);

    ON_SPARK(box, 0, "refresh", index, "--yes");
    expect_at_rest(box, index, "incremental");
    events_expect(box, index, 20);

    /* Flint gives each row a new id, so a file that was read again would show twice. */
    events_add(box, 21, 30);
    ON_SPARK(box, 0, "refresh", index, "--yes");
    expect_at_rest(box, index, "incremental");
    events_expect(box, index, 30);
}

static bool is_scheduled(struct sandbox *box, const char *index)
{
    return json_is_true(dig(os_ok(box, "GET", NULL, OS_SCHEDULE, index), "_source.enabled"));
}

static void a_scheduled_index_is_created_refreshed_dropped_and_vacuumed(void **state)
{
    struct sandbox *box = *state;
    const char *index = sandbox_index(box, "events_i_index");

    spark_set(box, "spark.flint.job.externalScheduler.enabled true");
    events_add(box, 1, 20);
    SQL_ON_SPARK(box, 0,
                 "CREATE INDEX i ON default.events (id, name) WITH (auto_refresh = true, "
                 "scheduler_mode = 'external', refresh_interval = '1 hour', %s)",
                 checkpoint_option(box, "i"));
    expect_at_rest(box, index, "scheduled");
    assert_true(is_scheduled(box, index));

    ON_SPARK(box, 0, "refresh", index, "--yes");
    expect_at_rest(box, index, "scheduled");
    events_expect(box, index, 20);

    ON_SPARK(box, 0, "drop", index, "--yes");
    assert_string_equal(os_state(box, index), "deleted");
    assert_false(is_scheduled(box, index));
    ON_SPARK(box, 0, "vacuum", index, "--yes");
    assert_false(os_index_exists(box, index));
    assert_int_equal(os_status(box, "GET", NULL, OS_SCHEDULE, index), 404);
    spark_await_jobs(box, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SPARK_TEST(a_full_index_is_refreshed_and_its_entry_goes_with_its_data),
        SPARK_TEST(an_incremental_refresh_takes_only_new_files),
        SPARK_TEST(a_scheduled_index_is_created_refreshed_dropped_and_vacuumed),
    };
    return RUN_SPARK_TESTS(tests, NULL);
}

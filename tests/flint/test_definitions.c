/* Exported SQL, and a rebuild. */
#include "core/base/memory.h"
#include "tests/flint/stream.h"

static void flint_creates_the_same_index_from_its_export(void **state)
{
    struct sandbox *box = *state;
    const char *const indices[] = {sandbox_index(box, "events_skipping_index"),
                                   sandbox_index(box, "events_i_index"), sandbox_index(box, "v")};
    const json_t *before[COUNT_OF(indices)];
    events_add(box, 1, 3);
    SQL_ON_SPARK(
        box, 0,
        "CREATE SKIPPING INDEX ON default.events (id BLOOM_FILTER(false, 500, 0.01), name VALUE_SET(7))");
    SQL_ON_SPARK(box, 0,
                 "CREATE INDEX i ON default.events (id, name) WHERE name <> 'it\\'s' WITH "
                 "(incremental_refresh = true, "
                 "id_expression = \"sha1(concat_ws('\\0', id, name))\", index_settings = "
                 "'{\"number_of_replicas\": 0}', %s)",
                 checkpoint_option(box, "i"));
    SQL_ON_SPARK(box, 0,
                 "CREATE MATERIALIZED VIEW default.v AS SELECT name, count(*) AS n\n\tFROM default.events "
                 "GROUP BY name");
    sandbox_write(box, "all.sql", FLINTOP_OK(box, "export")->out);
    for (size_t i = 0; i < COUNT_OF(indices); i++) {
        before[i] = os_mapping(box, indices[i]);
        os_index_delete(box, indices[i]);
        os_entry_delete(box, indices[i]);
    }

    ON_SPARK(box, 0, "apply", "-f", "all.sql", "--yes");
    for (size_t i = 0; i < COUNT_OF(indices); i++)
        ASSERT_JSON_EQUAL(os_mapping(box, indices[i]), before[i]);
    FLINTOP_OK(box, "diff", "-f", "all.sql");
}

static void a_rebuilt_stream_has_every_row_once(void **state)
{
    struct sandbox *box = *state;
    events_add(box, 1, 20);
    const char *index = start_stream(box, "i", "");
    expect_one_stream(box, index, 20);
    await_commit(box, 0);

    ON_SPARK(box, 0, "rebuild", index, "--yes");
    /* On its old checkpoint it would skip the first file. */
    events_add(box, 21, 30);
    expect_one_stream(box, index, 30);
    FLINTOP_OK(box, "check");
}

static void a_rebuilt_scheduled_index_has_its_rows_and_its_schedule(void **state)
{
    struct sandbox *box = *state;
    spark_set(box, "spark.flint.job.externalScheduler.enabled true");
    events_add(box, 1, 20);
    const char *index = start_stream(box, "i", ", scheduler_mode = 'external', refresh_interval = '1 hour'");

    ON_SPARK(box, 0, "rebuild", index, "--yes");
    events_expect(box, index, 20);
    assert_true(json_is_true(dig(os_ok(box, "GET", NULL, OS_SCHEDULE, index), "_source.enabled")));
    FLINTOP_OK(box, "check");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SPARK_TEST(flint_creates_the_same_index_from_its_export),
        SPARK_TEST(a_rebuilt_stream_has_every_row_once),
        SPARK_TEST(a_rebuilt_scheduled_index_has_its_rows_and_its_schedule),
    };
    return RUN_SPARK_TESTS(tests, NULL);
}

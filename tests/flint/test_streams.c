/* Indices with auto refresh, whose driver stays attached. Six beats are six minutes to flintop here, so a
 * plan that waits for them after its own driver has ended is refused or runs out of time. */
#include <signal.h>
#include <unistd.h>

#include "tests/flint/stream.h"

static void a_stream_is_paused_resumed_dropped_and_vacuumed(void **state)
{
    struct sandbox *box = *state;

    events_add(box, 1, 20);
    const char *index = start_stream(box, "i", "");
    expect_one_stream(box, index, 20);
    events_add(box, 21, 30);
    expect_one_stream(box, index, 30);
    await_commit(box, 1);

    ON_SPARK(box, 0, "pause", index, "--yes");
    spark_await_jobs(box, 0);
    assert_string_equal(dig_text(described(box, index), "condition"), "paused");
    events_add(box, 31, 40);
    events_expect(box, index, 30);

    ON_SPARK(box, 0, "resume", index, "--yes");
    expect_one_stream(box, index, 40);

    ON_SPARK(box, 0, "drop", index, "--yes");
    spark_await_jobs(box, 0);
    assert_string_equal(os_state(box, index), "deleted");
    events_expect(box, index, 40);

    ON_SPARK(box, 0, "vacuum", index, "--yes");
    spark_await_jobs(box, 0);
    assert_null(os_entry(box, index));
    assert_false(os_index_exists(box, index));
    assert_false(test_file_exists(sandbox_path(box, "checkpoints/i")));
}

static void a_killed_stream_is_recovered_and_a_corrupted_one_created_again(void **state)
{
    struct sandbox *box = *state;

    events_add(box, 1, 20);
    const char *index = start_stream(box, "i", "");
    expect_one_stream(box, index, 20);
    await_commit(box, 0);

    assert_int_equal(kill(spark_only_jvm(box), SIGKILL), 0);
    assert_string_equal(dig_text(await_failure(box, index), "cause"), "killed");
    events_add(box, 21, 30);
    ON_SPARK(box, 0, "recover", index, "--yes");
    expect_one_stream(box, index, 30);
    await_commit(box, 1);

    os_index_delete(box, index);
    spark_await_jobs(box, 0);
    start_stream(box, "another", "");
    expect_one_stream(box, index, 30);
}

/* Each bulk of ten rows waits for a refresh of the index, and only the test's counting makes one. */
static void recover_warns_that_an_interrupted_batch_is_written_twice(void **state)
{
    struct sandbox *box = *state;

    spark_set(box, "spark.datasource.flint.write.batch_size 10");
    spark_set(box, "spark.datasource.flint.write.refresh_policy wait_for");
    const char *index = start_stream(box, "i", ", index_settings = '{\"refresh_interval\": \"-1\"}'");
    pid_t jvm = spark_only_jvm(box);
    events_add(box, 1, 100);
    SPARK_WAIT(os_count(box, index) > 0);
    assert_int_equal(kill(jvm, SIGKILL), 0);
    await_failure(box, index);
    int64_t written = os_count(box, index);
    assert_in_range(written, 10, 90);

    spark_set(box, "spark.datasource.flint.write.refresh_policy false");
    ASSERT_CONTAINS(ON_SPARK(box, 0, "recover", index, "--yes"), "id_expression");
    await_commit(box, 0);
    assert_int_equal(os_count(box, index), written + 100);
    spark_await_jobs(box, 1);
}

static void each_failure_has_its_own_cause(void **state)
{
    struct sandbox *box = *state;

    events_add(box, 1, 20);
    const char *index = start_stream(box, "i", "");
    expect_one_stream(box, index, 20);

    sandbox_write(box, "events/bad.csv", "twenty-one,event 21\n");
    json_t *row = await_failure(box, index);
    assert_string_equal(dig_text(row, "cause"), "source");
    assert_string_equal(dig_text(row, "error"),
                        sandbox_text(box,
                                     "malformed record in file://%s/events/bad.csv: "
                                     "java.lang.NumberFormatException: For input string: \"twenty-one\"",
                                     box->dir));

    /* This stream dies before its first beat, and Flint may leave the error of the last one in the entry. */
    sandbox_write(box, "events/bad.csv", "21,event 21\n");
    const char *offsets = sandbox_read(box, "checkpoints/i/offsets/1");
    assert_int_equal(unlink(sandbox_path(box, "checkpoints/i/offsets/.1.crc")), 0);
    sandbox_write(box, "checkpoints/i/offsets/1", "garbage\n");
    spark_set(box, "spark.flint.monitor.initialDelaySeconds 600");
    const char *said = ON_SPARK(box, 1, "recover", index, "--yes");
    ASSERT_CONTAINS(said, "offsets/1");
    ASSERT_LACKS(said, "twenty-one");
    spark_set(box, "spark.flint.monitor.initialDelaySeconds 1");
    assert_string_equal(dig_text(await_failure(box, index), "cause"), "checkpoint");

    sandbox_write(box, "checkpoints/i/offsets/1", offsets);
    ON_SPARK(box, 0, "recover", index, "--yes");
    expect_one_stream(box, index, 21);

    os_write_block(box, index, true);
    events_add(box, 22, 30);
    assert_string_equal(dig_text(await_failure(box, index), "cause"), "block");
    os_write_block(box, index, false);
    ON_SPARK(box, 0, "recover", index, "--yes");
    expect_one_stream(box, index, 30);
}

static void a_view_streams_too(void **state)
{
    struct sandbox *box = *state;

    events_add(box, 1, 20);
    SQL_ON_SPARK(
        box, 0,
        "CREATE MATERIALIZED VIEW default.v AS SELECT id, name FROM %s.default.events WHERE id <= 25 "
        "WITH (auto_refresh = true, %s)",
        box->datasource, checkpoint_option(box, "i"));
    expect_one_stream(box, sandbox_index(box, "v"), 20);
    events_add(box, 21, 30);
    await_commit(box, 1);
    expect_one_stream(box, sandbox_index(box, "v"), 25);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SPARK_TEST(a_stream_is_paused_resumed_dropped_and_vacuumed),
        SPARK_TEST(a_killed_stream_is_recovered_and_a_corrupted_one_created_again),
        SPARK_TEST(recover_warns_that_an_interrupted_batch_is_written_twice),
        SPARK_TEST(each_failure_has_its_own_cause),
        SPARK_TEST(a_view_streams_too),
    };
    return RUN_SPARK_TESTS(tests, NULL);
}

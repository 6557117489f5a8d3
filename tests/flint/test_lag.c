/* Lag, from the checkpoint of one real stream as it goes through its life. */
#include <signal.h>

#include "tests/flint/stream.h"

/* Spark compacts its source log at the tenth batch. */
#define FILES 12

static json_t *expect_pending(struct sandbox *box, const char *index, int files)
{
    json_t *row = described(box, index);
    assert_string_equal(dig_text(row, "pending_files_unknown"), "");
    assert_string_equal(dig_text(row, "lag_evidence"), "pending_files");
    assert_int_equal(dig_int(row, "pending_files"), files);
    return row;
}

static void lag_is_right_when_current_compacted_stopped_and_failed(void **state)
{
    struct sandbox *box = *state;
    sandbox_option(box, sandbox_text(box, "lag.locations=%s", box->dir));
    sandbox_write(box, "events/escaped in a URI+%41 é.csv", "1,event 1\n");
    const char *index = start_stream(box, "i", "");
    for (int batch = 0; batch < FILES - 1; batch++) {
        await_commit(box, batch);
        assert_int_equal(dig_int(expect_pending(box, index, 0), "lag_ms"), 0);
        events_add(box, batch + 2, batch + 2);
    }
    await_commit(box, FILES - 1);
    assert_true(test_file_exists(sandbox_path(box, "checkpoints/i/sources/0/9.compact")));
    expect_pending(box, index, 0);

    pid_t jvm = spark_only_jvm(box);
    assert_int_equal(kill(jvm, SIGSTOP), 0);
    os_write_block(box, index, true);
    int64_t before_ms = test_now_ms();
    events_add(box, FILES + 1, FILES + 1);
    events_add(box, FILES + 2, FILES + 2);
    int64_t after_ms = test_now_ms();
    WAIT_UNTIL(test_now_ms() > after_ms + 500);
    int64_t lag_ms = dig_int(expect_pending(box, index, 2), "lag_ms");
    assert_in_range(lag_ms, 500, test_now_ms() - before_ms + 20);

    assert_int_equal(kill(jvm, SIGCONT), 0);
    await_failure(box, index);
    os_write_block(box, index, false);
    events_add(box, FILES + 3, FILES + 3);
    expect_pending(box, index, 3);
    ASSERT_CONTAINS(ON_SPARK(box, 0, "recover", index, "--dry-run"),
                    sandbox_text(box, "writes again batch %d, of 2 files", FILES));
}

int main(void)
{
    const struct CMUnitTest tests[] = {SPARK_TEST(lag_is_right_when_current_compacted_stopped_and_failed)};
    return RUN_SPARK_TESTS(tests, NULL);
}

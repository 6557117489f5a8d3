#include "tests/flint/stream.h"

void expect_one_stream(struct sandbox *box, const char *index, int rows)
{
    events_expect(box, index, rows);
    spark_await_jobs(box, 1);
    assert_string_equal(os_state(box, index), "refreshing");
    assert_string_equal(dig_text(described(box, index), "condition"), "ok");
}

const char *start_stream(struct sandbox *box, const char *checkpoint, const char *more_options)
{
    SQL_ON_SPARK(box, 0, "CREATE INDEX i ON default.events (id, name) WITH (auto_refresh = true, %s%s)",
                 checkpoint_option(box, checkpoint), more_options);
    return sandbox_index(box, "events_i_index");
}

void await_commit(struct sandbox *box, int batch)
{
    SPARK_WAIT(test_file_exists(sandbox_text(box, "%s/checkpoints/i/commits/%d", box->dir, batch)));
}

json_t *await_failure(struct sandbox *box, const char *index)
{
    SPARK_WAIT(os_state_is(box, index, "failed"));
    spark_await_jobs(box, 0);
    json_t *row = described(box, index);
    assert_string_equal(dig_text(row, "condition"), "failed");
    return row;
}

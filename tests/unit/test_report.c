/* One index explained, in words and as JSON. */
#include "core/inspect/row_json.h"
#include "core/model/note.h"
#include "tests/unit/row_sketch.h"

static void a_report_says_why_and_what_to_do(void **state)
{
    const char *text = reported(
        *state, SKETCH("failed", .mode = MODE_AUTO, .fields = REFUSED_ROWS, .row.data.blocks = BLOCK_WRITE));
    ASSERT_CONTAINS(text, "Cause: write block\n");
    ASSERT_CONTAINS(text, "helps once the cause is gone");
    ASSERT_CONTAINS(text, "the write block is still on");
    ASSERT_CONTAINS(text, "Queries still use this index");
    ASSERT_CONTAINS(text, "\nError/: blocked by");
    ASSERT_CONTAINS(text, "Checkpoint: s3://b/cp\n");
    ASSERT_CONTAINS(reported(*state, SKETCH("failed", .fields = REFUSED_ROWS)), "has been lifted");
    ASSERT_CONTAINS(reported(*state, SKETCH("failed")),
                    "no cause recorded; see the output of job job-1 of application app-1");

    text = reported(*state, SKETCH("active", .fields = REFUSED_ROWS));
    ASSERT_CONTAINS(text, "Past error/: blocked by");
    ASSERT_LACKS(text, "Cause");
    ASSERT_LACKS(text, "Queries");
}

static void json_gives_null_for_what_is_not_known(void **state)
{
    struct snapshot_row row = judged(*state, SKETCH(NULL, .shape = NO_META, .row.data.docs = -1));
    row.notes = 1U << NOTE_BEATING_EMPTY | 1U << NOTE_OLD_ENTRY;
    const json_t *json = sandbox_keep_json(*state, report_row_json(&row, NOW));
    const char *unknown[] = {"kind", "mode", "state", "heartbeat_age_ms", "docs", "job_id", "error", "cause"};
    for (size_t i = 0; i < COUNT_OF(unknown); i++)
        assert_true(json_is_null(dig(json, unknown[i])));
    assert_string_equal(dig_text(json, "condition"), "leftover");
    ASSERT_JSON_EQUAL(dig(json, "notes"), sandbox_json(*state, "[\"empty\", \"old_entry\"]"));

    row = judged(*state, SKETCH("active"));
    assert_string_equal(dig_text(sandbox_keep_json(*state, report_row_json(&row, NOW)), "job_id"), "job-1");
    row = judged(*state, SKETCH("active", .fields = "\"jobId\":\"unknown\""));
    assert_true(json_is_null(dig(sandbox_keep_json(*state, report_row_json(&row, NOW)), "job_id")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        OFFLINE_TEST(a_report_says_why_and_what_to_do),
        OFFLINE_TEST(json_gives_null_for_what_is_not_known),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

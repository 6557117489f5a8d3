#include "core/model/entry.h"
#include "tests/support/support.h"

#define COMPLETE                                                                                          \
    "\"state\":\"active\",\"latestId\":\"x\",\"applicationId\":\"a\",\"jobId\":\"j\",\"dataSourceName\":" \
    "\"\","                                                                                               \
    "\"jobStartTime\":7,\"lastRefreshStartTime\":8,\"lastRefreshCompleteTime\":9,\"lastUpdateTime\":10,"  \
    "\"error\":\"\""

static void release(void *entry)
{
    entry_unref(entry);
}

/* A later field replaces an earlier one. */
static const struct entry *read_with(struct sandbox *box, const char *fields)
{
    const json_t *hit = sandbox_json(box,
                                     "{\"_index\":\"" LOG_PREFIX "_glue\",\"_id\":\"eA==\",\"_seq_no\":4,"
                                     "\"_primary_term\":2,\"_source\":{" COMPLETE "%s%s}}",
                                     *fields ? "," : "", fields);
    return sandbox_keep(box, entry_new(hit), release);
}

static void every_recorded_entry_is_whole(void **state)
{
    struct sandbox *box = *state;
    for (const char *const *name = recording_cases(box); *name; name++) {
        const json_t *document = dig(recording_read(box, *name), "log_entry");
        const struct entry *entry = sandbox_keep(box, entry_new(document), release);
        assert_null(entry->malformed);
        assert_false(entry->lacks_fields);
        assert_string_equal(state_name(entry->state), dig_text(document, "_source.state"));
        assert_int_equal(entry->seq_no, dig_int(document, "_seq_no"));
        assert_int_equal(entry->last_update_ms, dig_int(document, "_source.lastUpdateTime"));
        assert_int_equal(entry->job_start_ms, dig_int(document, "_source.jobStartTime"));
        assert_null(entry->error);
        assert_false(entry_has_local_job(entry));
    }
}

static void odd_types_are_read_and_merely_lack_fields(void **state)
{
    const struct {
        const char *value;
        int64_t ms;
    } times[] = {
        {"\"1714557660250\"", 1714557660250},
        {"1.71455766025E12", 1714557660250},
        {"\"2024-05-01T10:01:00.250Z\"", 1714557660250},
        {"\"2024-05-01T12:01:00+02:00\"", 1714557660000},
        {"\"soon\"", 0},
        {"\"\"", 0},
        {"null", 0},
        {"[5]", 0},
        {"1e300", 0},
        {"9223372036854775807", 0},
    };
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        const struct entry *entry =
            read_with(*state, sandbox_text(*state, "\"lastUpdateTime\":%s", times[i].value));
        assert_int_equal(entry->last_update_ms, times[i].ms);
        assert_true(entry->lacks_fields);
        assert_null(entry->malformed);
    }
    assert_false(read_with(*state, "\"accountId\":null,\"extra\":{\"state\":[1]}")->lacks_fields);
    assert_true(read_with(*state, "\"error\":null")->lacks_fields);
    assert_true(read_with(*state, "\"jobId\":5")->lacks_fields);
}

static void what_cannot_be_understood_is_named(void **state)
{
    ASSERT_CONTAINS(read_with(*state, "\"state\":null")->malformed, "missing");
    ASSERT_CONTAINS(read_with(*state, "\"flintopFormat\":2")->malformed, "upgrade");
    const struct entry *entry = read_with(*state, "\"state\":\"Dozing\"");
    assert_int_equal(entry->state, STATE_UNKNOWN);
    assert_string_equal(entry->state_text, "Dozing");
    assert_non_null(((struct entry *)sandbox_keep(*state, entry_new(NULL), release))->malformed);
    entry = sandbox_keep(*state, entry_new(sandbox_json(*state, "{\"_source\":[]}")), release);
    ASSERT_CONTAINS(entry->malformed, "no fields");
}

static void our_fields_count_only_for_the_job_that_wrote_them(void **state)
{
    const char *ours =
        "\"flintopJob\":\"j\",\"flintopJobStart\":7,\"flintopJobHome\":\"h\",\"flintopJobBeatMs\":5,"
        "\"flintopRetry\":\"helps\",\"flintopRetryOf\":7,\"flintopRestartOf\":7,"
        "\"flintopAckCondition\":\"failed\",\"flintopAckJobStart\":7,\"flintopRefreshFailedAt\":9,"
        "\"flintopFromState\":\"failed\",\"flintopToState\":\"active\"";
    const struct entry *entry = read_with(*state, ours);
    assert_string_equal(entry->job.home, "h");
    assert_int_equal(entry->job.beat_ms, 5);
    assert_string_equal(entry->retry, "helps");
    assert_string_equal(entry->ack.condition, "failed");
    assert_true(entry->restart_begun && entry->refresh_failed);
    assert_int_equal(entry->from_state, STATE_FAILED);

    entry = read_with(*state, sandbox_text(*state, "%s,\"jobStartTime\":20,\"state\":\"refreshing\"", ours));
    assert_true(!entry->job.home && !entry->job.beat_ms && !entry->retry && !entry->ack.condition);
    assert_false(entry->restart_begun || entry->refresh_failed);
    assert_int_equal(entry->from_state, STATE_UNKNOWN);
    assert_null(read_with(*state, sandbox_text(*state, "%s,\"jobId\":\"unknown\"", ours))->job.home);
}

static void cleared_fields_read_as_missing(void **state)
{
    const struct entry *entry = read_with(
        *state, "\"jobStartTime\":0,\"flintopRestartOf\":-1,\"flintopClaimUntil\":0,\"flintopClaimBy\":\"x\","
                "\"flintopPaused\":false,\"flintopPreviousError\":\"\",\"flintopRefreshFailedAt\":0");
    assert_false(entry->restart_begun || entry->paused || entry->refresh_failed ||
                 entry_is_claimed(entry, 0));
    assert_true(!entry->claim.by && !entry->previous_error);
    assert_int_equal(entry->last.docs, -1);
    assert_false(read_with(*state, "\"jobStartTime\":0,\"flintopTxn\":\"t\"")->restart_begun);
}

static void a_log_is_named_after_its_data_source(void **state)
{
    assert_string_equal(log_datasource(read_with(*state, "")->log), "glue");
    assert_string_equal(log_datasource(LOG_PREFIX "_my_glue"), "my_glue");
    assert_string_equal(log_datasource(LOG_PREFIX), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        OFFLINE_TEST(every_recorded_entry_is_whole),
        OFFLINE_TEST(odd_types_are_read_and_merely_lack_fields),
        OFFLINE_TEST(what_cannot_be_understood_is_named),
        OFFLINE_TEST(our_fields_count_only_for_the_job_that_wrote_them),
        OFFLINE_TEST(cleared_fields_read_as_missing),
        OFFLINE_TEST(a_log_is_named_after_its_data_source),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

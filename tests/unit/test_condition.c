/* What flintop concludes from an entry, a data index, a schedule and the clock. */
#include <stdlib.h>

#include "core/base/clock.h"
#include "core/model/condition.h"
#include "core/model/freshness.h"
#include "tests/unit/row_sketch.h"

#define LOCAL "\"jobId\":\"flintop-1\",\"flintopJob\":\"flintop-1\",\"flintopJobStart\":7,\"jobStartTime\":7"
#define CASE(verdict, explanation, ...) \
    {                                   \
        verdict, explanation,           \
        {                               \
            .state = __VA_ARGS__        \
        }                               \
    }
#define STALL(of) "\"jobStartTime\":5,\"flintopStall\":\"HTTP 429\",\"flintopStallOf\":" of
#define EVERY(interval, enabled_ago) .row.schedule = {PRESENCE_PRESENT, true, NOW - (enabled_ago), (interval)}

static struct freshness backlog = {NOW - MINUTE_MS,
                                   .pending = {.count = 3, .oldest_ms = NOW - MINUTE_MS - 2 * HOUR_MS}};

static struct entry live_rebuild = {.last_update_ms = NOW - MINUTE_MS, .last.by = "ann"},
                    abandoned_rebuild = {.last_update_ms = NOW - HOUR_MS};

static const struct {
    const char *verdict, *explanation;
    struct sketch sketch;
} cases[] = {
    CASE("unknown unknown doctor", "entry cannot be read: 403", NULL, .shape = LOG_UNREADABLE,
         .row.unreadable = "403"),
    CASE("unknown unknown doctor", "data index cannot be read", "failed", .shape = DATA_UNREADABLE),
    CASE("unknown unknown doctor", "_meta.kind", "active", .shape = BAD_META),
    CASE("unknown unknown doctor", "\"dozing\"", "dozing", .shape = NO_DATA),
    CASE("unknown unknown doctor", "not text", "active", .fields = "\"state\":[]"),
    CASE("unknown unknown doctor", "schedule cannot be read", "active", .mode = MODE_SCHEDULED),
    CASE("leftover warning repair", "state empty", "empty", .age_ms = HOUR_MS, .shape = NO_DATA),
    CASE("leftover warning repair", "state deleted", "deleted", .age_ms = HOUR_MS, .shape = NO_DATA),
    CASE("leftover warning repair", "neither", NULL, .shape = NO_META),
    CASE("corrupted critical repair", "is gone", "active", .shape = NO_DATA),
    CASE("corrupted critical repair", "says failed", "failed", .shape = NO_DATA),
    CASE("corrupted critical repair", "says deleted", "deleted", .shape = NO_DATA),
    CASE("corrupted critical repair", "says deleting", "deleting", .shape = NO_DATA),
    CASE("hollow critical repair", "no definition", "refreshing", .shape = NO_META),
    CASE("hollow critical repair", "no definition", "empty", .shape = NO_META),
    CASE("untracked warning repair", "dropped", NULL, .mode = MODE_AUTO),
    CASE("failed critical recover", "failed", "FAILED", .mode = MODE_AUTO, .row.data.closed = true),
    CASE("failed critical recover", "failed", "failed", .mode = MODE_SCHEDULED),
    CASE("failed critical repair", "failed", "failed", .mode = MODE_INCREMENTAL),
    CASE("stale critical recover", "for 3m01s", "refreshing", .mode = MODE_AUTO, .age_ms = 181000),
    CASE("stale critical recover", "never", "refreshing", .mode = MODE_AUTO, .age_ms = NOW),
    CASE("stale critical recover", "is dead", "refreshing", .mode = MODE_AUTO, .fields = LOCAL,
         .row.liveness = LIVENESS_DEAD),
    CASE("stale critical recover", "still running", "refreshing", .mode = MODE_AUTO, .age_ms = HOUR_MS,
         .fields = LOCAL, .row.liveness = LIVENESS_ALIVE),
    CASE("stale critical repair", "its refresh", "refreshing", .age_ms = HOUR_MS, .fields = LOCAL),
    CASE("stale critical recover", "16m", "refreshing", .mode = MODE_AUTO, .age_ms = 16 * MINUTE_MS,
         .fields = LOCAL ",\"flintopJobBeatMs\":300000"),
    CASE("ok ok -", "14m", "refreshing", .mode = MODE_AUTO, .age_ms = 14 * MINUTE_MS,
         .fields = LOCAL ",\"flintopJobBeatMs\":300000"),
    CASE("stuck critical repair", "empty for 11m", "empty", .age_ms = 11 * MINUTE_MS),
    CASE("stuck critical repair", "creating", "creating", .age_ms = HOUR_MS, .shape = NO_DATA),
    CASE("stuck critical repair", "vacuuming", "vacuuming", .age_ms = HOUR_MS, .shape = NO_META),
    CASE("stuck critical repair", "slow, or dead", "refreshing", .age_ms = 3 * HOUR_MS,
         .fields = "\"jobStartTime\":1699989200000"),
    CASE("stuck critical pause", "not seen to end", "refreshing", .fields = "\"jobStartTime\":1699989200000"),
    CASE("stuck critical repair", "slow, or dead", "refreshing", .mode = MODE_SCHEDULED,
         .age_ms = 3 * HOUR_MS),
    /* A dead job held the state; and a dead job's id that a drop merely kept. */
    CASE("stuck critical repair", "recovering", "recovering", .fields = "\"jobStartTime\":1700000000000",
         .row.liveness = LIVENESS_DEAD),
    CASE("busy ok -", "deleting", "deleting", .fields = LOCAL, .row.liveness = LIVENESS_DEAD),
    /* The SQL plugin's states carry no time. */
    CASE("busy ok -", "deleting", "deleting", .age_ms = DAY_MS, .fields = "\"version\":\"1.0\""),
    CASE("busy ok -", "cancelling", "cancelling", .age_ms = DAY_MS, .row.seen_still_ms = NOW - MINUTE_MS),
    CASE("stuck critical repair", "for 1h", "cancelling", .age_ms = DAY_MS,
         .row.seen_still_ms = NOW - HOUR_MS),
    CASE("stuck critical repair", "for 1d", "cancelling", .age_ms = DAY_MS, .row.confirmed_still = true),
    CASE("stuck critical repair", "for 1d", "deleting", .age_ms = DAY_MS,
         .fields = "\"version\":\"1.0\",\"flintopToState\":\"deleting\",\"flintopFromState\":\"active\""),
    CASE("dropped ok vacuum", "dropped", "deleted", .age_ms = DAY_MS, .row.data.blocks = BLOCK_WRITE),
    CASE("stalled warning -", "HTTP 429", "refreshing", .mode = MODE_AUTO, .fields = STALL("5")),
    CASE("stalled warning -", "HTTP 429", "refreshing", .mode = MODE_AUTO, .fields = STALL("5")),
    CASE("stale critical recover", "not beaten", "refreshing", .mode = MODE_AUTO, .age_ms = HOUR_MS,
         .fields = STALL("5")),
    CASE("ok ok -", "is running", "refreshing", .mode = MODE_AUTO, .fields = STALL("4")),
    CASE("ok ok -", "on request", "active", .fields = STALL("5")),
    CASE("blocked critical -", "closed", "active", .row.data.closed = true),
    CASE("blocked critical -", "red", "active", .row.data.health = HEALTH_RED),
    CASE("blocked critical unblock", "full disk", "refreshing", .mode = MODE_AUTO,
         .row.data.blocks = BLOCK_DISK_FULL),
    CASE("blocked warning unblock", "index.blocks.write", "active", .row.data.blocks = BLOCK_WRITE),
    CASE("rebuilding warning rebuild", "ann began", "active", .row.rebuild = &live_rebuild),
    CASE("rebuilding warning rebuild", "1m00s ago", NULL, .shape = NO_DATA, .row.rebuild = &live_rebuild),
    CASE("rebuilding critical rebuild", "1h00m ago", "deleted", .row.rebuild = &abandoned_rebuild),
    CASE("busy ok -", "creating", "creating", .shape = NO_DATA),
    CASE("busy ok -", "creating", "creating", .shape = NO_META),
    CASE("busy ok -", "empty", "empty", .shape = NO_DATA),
    CASE("busy ok -", "has been running", "refreshing", .age_ms = HOUR_MS,
         .fields = "\"jobStartTime\":1699996400000"),
    CASE("busy ok -", "has been running", "refreshing", .fields = LOCAL),
    CASE("busy ok -", "op@host has claimed it for recover", "active", .mode = MODE_AUTO,
         .fields = "\"flintopClaimUntil\":1700000060000,\"flintopClaimBy\":\"op@host\","
                   "\"flintopClaimOperation\":\"recover\""),
    CASE("stopped warning recover", "no job", "active", .mode = MODE_AUTO,
         .fields = "\"flintopClaimUntil\":5,\"flintopPaused\":true"),
    CASE("stopped warning recover", "restart", "active", .fields = "\"flintopRestartOf\":7"),
    CASE("paused warning resume", "paused", "active", .mode = MODE_INCREMENTAL,
         .fields = "\"flintopPaused\":true,\"flintopRefreshFailedAt\":9"),
    CASE("refresh_failed warning refresh", "last refresh", "active",
         .fields = "\"flintopRefreshFailedAt\":9"),
    CASE("disabled warning -", "resume it", "active", .mode = MODE_FULL, .row.source_disabled = true),
    CASE("disabled warning -", "will turn", "refreshing", .mode = MODE_AUTO, .row.source_disabled = true),
    CASE("unscheduled warning recover", "missing", "active", .mode = MODE_SCHEDULED,
         .row.schedule.presence = PRESENCE_ABSENT),
    CASE("unscheduled warning recover", "disabled", "active", .mode = MODE_SCHEDULED,
         .row.schedule.presence = PRESENCE_PRESENT),
    CASE("overdue warning refresh", "every 5m", "active", .mode = MODE_SCHEDULED,
         EVERY(5 * MINUTE_MS, 16 * MINUTE_MS)),
    CASE("ok ok -", "on a schedule", "active", .mode = MODE_SCHEDULED, EVERY(5 * MINUTE_MS, 14 * MINUTE_MS)),
    CASE("ok ok -", "ended 1m", "active", .mode = MODE_SCHEDULED,
         .fields = "\"lastRefreshCompleteTime\":1699999940000", EVERY(5 * MINUTE_MS, DAY_MS)),
    CASE("behind warning refresh", "limit of 1h00m: its last refresh ended 2h00m ago", "active",
         .fields = "\"lastRefreshCompleteTime\":1699992800000", .row.lag_limit_ms = HOUR_MS),
    CASE("behind warning -", "3 files are pending, the oldest for 2h00m", "refreshing", .mode = MODE_AUTO,
         .row = {.freshness = &backlog, .lag_limit_ms = HOUR_MS}),
    CASE("failed critical recover", "", "failed", .mode = MODE_AUTO,
         .row = {.freshness = &backlog, .lag_limit_ms = HOUR_MS}),
    CASE("ok ok -", "", "refreshing", .mode = MODE_AUTO,
         .row = {.freshness = &backlog, .lag_limit_ms = 2 * HOUR_MS}),
    CASE("ok ok -", "", "refreshing", .mode = MODE_AUTO, .row.freshness = &backlog),
    CASE("ok ok -", "", "refreshing", .mode = MODE_AUTO, .row.lag_limit_ms = 1),
    CASE("ok ok -", "on request", "active", .age_ms = DAY_MS,
         .fields = "\"error\":\"old\",\"flintopRestartOf\":-1", .row.data.health = HEALTH_YELLOW),
    CASE("ok ok -", "beat 3m00s", "refreshing", .mode = MODE_AUTO, .age_ms = 180000),
    /* Clocks: ours is ahead; the cluster's is; ours is behind; the writer's is behind, and then ahead. */
    CASE("ok ok -", "beat 0s", "refreshing", .mode = MODE_AUTO, .age_ms = HOUR_MS,
         .row.clock_offset_ms = -HOUR_MS),
    CASE("ok ok -", "beat 0s", "refreshing", .mode = MODE_AUTO, .row.clock_offset_ms = HOUR_MS),
    CASE("stale critical recover", "10m", "refreshing", .mode = MODE_AUTO, .age_ms = -50 * MINUTE_MS,
         .row.clock_offset_ms = HOUR_MS),
    CASE("ok ok -", "beat 5s", "refreshing", .mode = MODE_AUTO, .age_ms = HOUR_MS,
         .row.seen_changing_ms = NOW - 5000),
    CASE("stale critical recover", "4m", "refreshing", .mode = MODE_AUTO, .age_ms = -HOUR_MS,
         .row.seen_still_ms = NOW - 4 * MINUTE_MS),
};

static void each_row_gets_its_condition_severity_fix_and_sentence(void **state)
{
    struct sandbox *box = *state;
    bool seen[CONDITION_COUNT] = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct snapshot_row row = judged(box, &cases[i].sketch);
        const char *verdict =
            sandbox_text(box, "%s %s %s", condition_name(row.verdict.condition),
                         severity_name(row.verdict.severity), text_or(row.verdict.fix, "-"));
        const char *sentence = sandbox_keep(box, row_explain(&row.index, &row.verdict, NOW), free);
        if (!text_equal(verdict, cases[i].verdict) || !strstr(sentence, cases[i].explanation))
            FAIL_TEST("case %zu is \"%s\", \"%s\", not \"%s\", \"%s\"", i, verdict, sentence,
                      cases[i].verdict, cases[i].explanation);
        ASSERT_CONTAINS(reported(box, &cases[i].sketch), cases[i].explanation);
        seen[row.verdict.condition] = true;
    }
    for (size_t i = 0; i < CONDITION_COUNT; i++)
        assert_true(seen[i]);
}

static void only_a_job_that_beats_has_a_heartbeat(void **state)
{
    const struct {
        int64_t expected;
        struct sketch sketch;
    } beats[] = {
        {4000, {.state = "refreshing", .mode = MODE_AUTO, .age_ms = 4000}},
        {4000, {.state = "failed", .mode = MODE_AUTO, .age_ms = 4000}},
        {4000, {.state = "refreshing", .age_ms = 4000, .fields = LOCAL}},
        {0, {.state = "refreshing", .mode = MODE_AUTO, .age_ms = -4000}},
        {-1, {.state = "refreshing", .mode = MODE_SCHEDULED}},
        {-1, {.state = "active", .mode = MODE_AUTO}},
        {-1, {.mode = MODE_AUTO}},
    };
    for (size_t i = 0; i < COUNT_OF(beats); i++) {
        struct index_row row = draw(*state, &beats[i].sketch);
        assert_int_equal(row_heartbeat_age_ms(&row, NOW), beats[i].expected);
    }
}

static bool is_acked(struct sandbox *box, const char *state, const char *condition, const char *more)
{
    const char *fields = sandbox_text(box,
                                      "\"flintopAckCondition\":\"%s\",\"flintopAckUntil\":1800000000000,"
                                      "\"flintopAckJobStart\":7,\"flintopAckUpdateTime\":1699996400000%s",
                                      condition, more);
    return judged(box, SKETCH(state, .mode = MODE_AUTO, .age_ms = HOUR_MS, .fields = fields,
                              .row.data.blocks = BLOCK_WRITE))
        .verdict.acked;
}

static void an_ack_holds_until_its_time_or_a_change(void **state)
{
    assert_true(is_acked(*state, "failed", "failed", ""));
    assert_false(is_acked(*state, "failed", "stale", ""));
    assert_false(is_acked(*state, "failed", "failed", ",\"flintopAckUntil\":1700000000000"));
    assert_false(is_acked(*state, "failed", "failed", ",\"jobStartTime\":8"));
    assert_true(is_acked(*state, "refreshing", "stale", ""));
    assert_false(is_acked(*state, "refreshing", "stale", ",\"lastUpdateTime\":1699999000000"));
    assert_true(is_acked(*state, "refreshing", "blocked", ",\"lastUpdateTime\":1700000000000"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        OFFLINE_TEST(each_row_gets_its_condition_severity_fix_and_sentence),
        OFFLINE_TEST(only_a_job_that_beats_has_a_heartbeat),
        OFFLINE_TEST(an_ack_holds_until_its_time_or_a_change),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

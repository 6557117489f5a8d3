/* Operators and jobs on machines whose clocks are wrong. The node's is right. */
#include <signal.h>
#include <stdlib.h>

#include "core/base/clock.h"
#include "tests/integration/staged_index.h"

#define MOST_WORDS 64
#define ELEVEN_MINUTES_S 660
#define HOUR_S 3600
#define ASSERT_ABOUT(time_ms, expected_ms) \
    assert_in_range((time_ms), (expected_ms)-5 * MINUTE_MS, (expected_ms) + MINUTE_MS)

#define SKEWED_START(box, seconds, ...) start_skewed((box), (seconds), WORDS(__VA_ARGS__))
#define SKEWED(box, seconds, ...) program_wait(SKEWED_START((box), (seconds), __VA_ARGS__))

static struct program *start_skewed(struct sandbox *box, int seconds, const char *const *arguments)
{
    const char *words[MOST_WORDS] = {
        "env", sandbox_text(box, "LD_PRELOAD=%s/tests/preload/wrong_clock.so", test_build_root()),
        sandbox_text(box, "WRONG_CLOCK_SECONDS=%d", seconds)};
    const char *const *flintop = program_flintop_words(box, arguments);
    for (size_t i = 0; flintop[i]; i++)
        words[i + 3] = flintop[i];
    return program_start(box, words);
}

static const char *condition_at(struct sandbox *box, int seconds, const char *index)
{
    const char *out = ASSERT_EXIT(SKEWED(box, seconds, "list", index, "--json"), 0)->out;
    return dig_text(sandbox_json(box, "%s", out), "0.condition");
}

static const char *stream(struct sandbox *box, const char *name, const char *entry)
{
    return staged_index(box, name, staged_stream(box, staged_checkpoint(box, name)), entry);
}

static void a_claim_holds_whichever_clock_is_wrong(void **state)
{
    struct sandbox *box = *state;
    sandbox_option(box, "spark.start_timeout=10m");
    static const int clocks[][2] = {{0, ELEVEN_MINUTES_S}, {-ELEVEN_MINUTES_S, 0}};
    for (size_t i = 0; i < 2; i++) {
        const char *index = stream(box, i ? "behind" : "ahead", STAGED_FAILED);
        SKEWED_START(box, clocks[i][0], "recover", index, "--yes");
        WAIT_UNTIL(dig_int(os_entry(box, index), "flintopClaimUntil") > test_now_ms() + 5 * MINUTE_MS);
        ASSERT_CONTAINS(ASSERT_EXIT(SKEWED(box, clocks[i][1], "recover", index, "--dry-run"), 1)->err,
                        "claimed");

        os_entry_patch(box, index, "{\"flintopClaimUntil\": %lld}", (long long)test_now_ms() - MINUTE_MS);
        ASSERT_EXIT(SKEWED(box, -HOUR_S, "recover", index, "--dry-run"), 0);
    }
}

static void an_ack_lasts_as_long_as_was_asked(void **state)
{
    struct sandbox *box = *state;
    const char *index = stream(box, "acked", STAGED_FAILED);
    ASSERT_EXIT(SKEWED(box, -HOUR_S, "ack", index, "--for", "30m"), 0);
    ASSERT_ABOUT(dig_int(os_entry(box, index), "flintopAckUntil"), test_now_ms() + 30 * MINUTE_MS);
    ASSERT_EXIT(SKEWED(box, HOUR_S, "check"), 0);
    ASSERT_CONTAINS(SKEWED(box, HOUR_S, "recover", "flint_*", "--dry-run")->out, "acked by");
}

static void a_clock_ahead_does_not_cut_short_the_wait_for_an_old_stream(void **state)
{
    struct sandbox *box = *state;
    const char *index = stream(box, "stopped", "{}");
    os_entry_patch(box, index, "{\"jobStartTime\": %lld}", (long long)test_now_ms() - HOUR_MS);
    ASSERT_CONTAINS(ASSERT_EXIT(SKEWED(box, ELEVEN_MINUTES_S, "recover", index, "--dry-run"), 1)->err,
                    "--force");
}

static void a_local_job_beats_by_the_clusters_clock(void **state)
{
    struct sandbox *box = *state;
    sandbox_option(box, "monitor.interval=200ms");
    sandbox_write(box, "t/1.csv", "1\n");
    SQL_OK(box, "CREATE TABLE default.t (id INT) USING CSV LOCATION '%s'", sandbox_path(box, "t"));
    ASSERT_EXIT(SKEWED(box, HOUR_S, "sql", "CREATE INDEX live ON default.t (id) WITH (auto_refresh = true)"),
                0);
    const char *index = sandbox_index(box, "t_live_index");
    os_await_beat(box, index);
    ASSERT_ABOUT(dig_int(os_entry(box, index), "jobStartTime"), test_now_ms());
    ASSERT_ABOUT(dig_int(os_entry(box, index), "lastUpdateTime"), test_now_ms());
    assert_string_equal(condition_at(box, HOUR_S, index), "ok");

    pid_t monitor = 0;
    assert_int_equal(sandbox_processes(box, "jobs", &monitor, 1), 1);
    assert_int_equal(kill(monitor, SIGKILL), 0);
    assert_int_equal(setenv("XDG_DATA_HOME", sandbox_path(box, "elsewhere"), 1), 0);
    WAIT_UNTIL(FLINTOP(box, "check", "-o", "watch.stale_after=1s")->status == 2);
}

/* Each reading here is later by this machine's clock alone, which is what times a silence. */
static void a_spark_job_whose_clock_is_ahead_goes_stale(void **state)
{
    struct sandbox *box = *state;
    const char *index = stream(box, "ahead", STAGED_BEATING);
    int64_t beat_ms = test_now_ms() + HOUR_MS;
    os_entry_patch(box, index, "{\"lastUpdateTime\": %lld}", (long long)beat_ms);
    assert_string_equal(condition_at(box, 0, index), "ok");
    os_entry_patch(box, index, "{\"lastUpdateTime\": %lld}", (long long)beat_ms + MINUTE_MS);
    assert_string_equal(condition_at(box, ELEVEN_MINUTES_S, index), "ok");
    assert_string_equal(condition_at(box, 2 * ELEVEN_MINUTES_S, index), "stale");
    /* Now the heartbeat seems to have just been written. */
    assert_string_equal(condition_at(box, HOUR_S + 60, index), "stale");
    ASSERT_CONTAINS(FLINTOP_OK(box, "recover", "flint_*", "--dry-run")->out, "six beats");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STAGED_TEST(a_claim_holds_whichever_clock_is_wrong),
        STAGED_TEST(an_ack_lasts_as_long_as_was_asked),
        STAGED_TEST(a_clock_ahead_does_not_cut_short_the_wait_for_an_old_stream),
        SANDBOX_TEST(a_local_job_beats_by_the_clusters_clock),
        STAGED_TEST(a_spark_job_whose_clock_is_ahead_goes_stale),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

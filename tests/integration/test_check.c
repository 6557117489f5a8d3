/* `check` is green only when what it was asked about exists and is well, and hides no trouble. */
#include "tests/support/support.h"

static void a_word_that_matches_nothing_is_unknown(void **state)
{
    struct sandbox *box = *state;
    recording_load(box, "covering-people-auto");
    recording_load(box, "skipping-logs-auto");
    static const char *const mistakes[] = {
        "table:misspelt",
        "name:misspelt",
        "ds:misspelt",
        "datasource:misspelt",
        "misspelt",
        "table:people,misspelt",
        "table:misspelt*",
        "condition:misspelt",
        "!condition:misspelt",
        "cause:misspelt",
        "state:misspelt",
        "kind:misspelt",
        "mode:misspelt",
        "note:misspelt",
        "severity:misspelt",
        "home:misspelt",
        "health:misspelt",
        "fix:misspelt",
        "acked:misspelt",
        "condition:failed,misspelt",
    };
    for (size_t i = 0; i < sizeof mistakes / sizeof *mistakes; i++)
        ASSERT_CONTAINS(ASSERT_EXIT(FLINTOP(box, "check", "--filter", mistakes[i]), 3)->out, "misspelt");
    ASSERT_EXIT(FLINTOP(box, "check", "--filter", "table:logs name:people"), 3);
    ASSERT_EXIT(FLINTOP(box, "check", "*people*", "--filter", "table:logs"), 3);
    ASSERT_CONTAINS(ASSERT_EXIT(FLINTOP(box, "check", "--datasource", "misspelt"), 3)->out, "misspelt");
}

static void a_true_word_that_no_index_has_now_is_ok(void **state)
{
    struct sandbox *box = *state;
    recording_load(box, "covering-people-auto");
    static const char *const filters[] = {
        "condition:failed", "failed",         "cause:disk,s3",  "cause:",
        "state:deleted",    "kind:mv",        "mode:scheduled", "note:old_entry",
        "severity:unknown", "home:local",     "health:red",     "fix:drop",
        "acked:yes",        "error:anything", "job:anything",   "table:people condition:stale",
        "!table:scratch",
    };
    for (size_t i = 0; i < sizeof filters / sizeof *filters; i++)
        FLINTOP_OK(box, "check", "--filter", filters[i]);
}

static void other_commands_warn(void **state)
{
    struct sandbox *box = *state;
    recording_load(box, "covering-people-auto");
    ASSERT_CONTAINS(FLINTOP_OK(box, "list", "--filter", "cause:misspelt")->err, "misspelt");
    ASSERT_CONTAINS(FLINTOP_OK(box, "list", "--filter", "!table:misspelt")->err, "misspelt");
    ASSERT_CONTAINS(FLINTOP_OK(box, "list", "flint_misspelt*")->err, "misspelt");
    ASSERT_CONTAINS(FLINTOP_OK(box, "metrics", "--datasource", "misspelt")->err, "misspelt");
    ASSERT_CONTAINS(FLINTOP_OK(box, "recover", "--yes", "--filter", "condition:misspelt")->err, "misspelt");
    assert_string_equal(FLINTOP_OK(box, "list", "--filter", "condition:failed")->err, "");
}

static void a_blocked_log_is_critical_and_withholds_the_fix(void **state)
{
    struct sandbox *box = *state;
    const char *healthy = recording_load(box, "covering-people-auto");
    const char *failed = recording_load(box, "skipping-logs-auto");
    os_entry_patch(box, failed, "{\"state\": \"failed\"}");
    os_write_block(box, box->log, true);
    const char *out = ASSERT_EXIT(FLINTOP(box, "check"), 2)->out;
    ASSERT_CONTAINS(out, box->log);
    ASSERT_LACKS(out, "fix: recover");
    ASSERT_EXIT(FLINTOP(box, "check", "--filter", "condition:stale"), 2);
    json_t *verdict = sandbox_json(box, "%s", ASSERT_EXIT(FLINTOP(box, "check", healthy, "--json"), 2)->out);
    ASSERT_CONTAINS(dig_text(verdict, "summary"), "log unwritable");
    ASSERT_CONTAINS(dig_text(verdict, "banners.0"), box->log);
    ASSERT_CONTAINS(FLINTOP_OK(box, "metrics")->out,
                    sandbox_text(box, "flintop_banner{kind=\"log_blocked\",cluster=\"%s\"} 1\n", box->url));

    os_write_block(box, box->log, false);
    FLINTOP_OK(box, "check", healthy);
    ASSERT_CONTAINS(ASSERT_EXIT(FLINTOP(box, "check"), 2)->out, "fix: recover");
    ASSERT_CONTAINS(FLINTOP_OK(box, "metrics")->out,
                    sandbox_text(box, "flintop_banner{kind=\"log_blocked\",cluster=\"%s\"} 0\n", box->url));
}

static void problems_past_the_list_are_counted_by_kind(void **state)
{
    struct sandbox *box = *state;
    for (int i = 0; i < 21; i++)
        os_entry_put(box, sandbox_index(box, sandbox_text(box, "gone%d_skipping_index", i)), "{}");
    os_entry_patch(box, recording_load(box, "covering-people-auto"),
                   "{\"state\": \"failed\", \"error\": \"ExecutorLostFailure\"}");
    recording_load(box, "mv-filter-auto");
    const char *out = ASSERT_EXIT(FLINTOP(box, "check", "--filter", "severity:critical"), 2)->out;
    assert_int_equal(count_in(out, "\nCRITICAL: "), 20);
    ASSERT_CONTAINS(out, "\nand 1 more: corrupted; fix: repair\n");
    ASSERT_CONTAINS(out, "\nand 1 more: failed (Spark lost an executor); fix: recover\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(a_word_that_matches_nothing_is_unknown),
        SANDBOX_TEST(a_true_word_that_no_index_has_now_is_ok),
        SANDBOX_TEST(other_commands_warn),
        SANDBOX_TEST(a_blocked_log_is_critical_and_withholds_the_fix),
        SANDBOX_TEST(problems_past_the_list_are_counted_by_kind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

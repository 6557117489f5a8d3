/* list, describe, check and ack, on indices recorded from Flint. */
#include <string.h>

#include "tests/support/support.h"

#define BLOCKED "ClusterBlockException: blocked by: [FORBIDDEN/8/index write (api)]"

struct fleet {
    const char *failed, *healthy;
};

static struct fleet load_fleet(struct sandbox *box)
{
    struct fleet fleet = {recording_load(box, "covering-people-auto"),
                          recording_load(box, "covering-people-full")};
    os_entry_patch(box, fleet.failed, "{\"state\": \"failed\", \"error\": \"" BLOCKED "\"}");
    return fleet;
}

static void list_and_describe_show_the_worst_first_and_write_nothing(void **state)
{
    struct sandbox *box = *state;
    assert_string_equal(FLINTOP_OK(box, "list", "--json")->out, "[]\n");
    struct fleet fleet = load_fleet(box);
    int64_t seq_no = os_entry_seq_no(box, fleet.failed);

    json_t *rows = FLINTOP_JSON(box, "list", "--json");
    assert_int_equal(json_array_size(rows), 2);
    assert_string_equal(dig_text(rows, "0.name"), fleet.failed);
    assert_string_equal(dig_text(rows, "0.error"), BLOCKED);
    static const char *const promised[] = {"name",      "datasource",       "kind", "mode",   "state",
                                           "condition", "heartbeat_age_ms", "docs", "job_id", "error"};
    for (size_t i = 0; i < sizeof promised / sizeof *promised; i++)
        assert_non_null(json_object_get(dig(rows, "1"), promised[i]));
    assert_true(json_is_null(dig(rows, "1.heartbeat_age_ms")));

    rows = FLINTOP_JSON(box, "--json", "--filter=condition:ok", "list");
    assert_int_equal(json_array_size(rows), 1);
    assert_string_equal(dig_text(rows, "0.name"), fleet.healthy);
    const char *table = FLINTOP_OK(box, "list", sandbox_text(box, "%s*", fleet.failed))->out;
    ASSERT_CONTAINS(table, "FORBIDDEN/8");
    ASSERT_LACKS(table, fleet.healthy);
    ASSERT_CONTAINS(FLINTOP_OK(box, "list")->err, "1 failed: write block");
    ASSERT_LACKS(FLINTOP_OK(box, "list", fleet.healthy)->err, "failed");
    /* No command, and no terminal. */
    ASSERT_CONTAINS(ASSERT_EXIT(FLINTOP_BARE(box, "--datasource", box->datasource), 0)->out, fleet.healthy);

    ASSERT_CONTAINS(FLINTOP_OK(box, "describe", fleet.failed)->out, "write block");
    json_t *described = FLINTOP_JSON(box, "describe", fleet.failed, "--json");
    assert_string_equal(dig_text(described, "fix"), "recover");
    ASSERT_JSON_EQUAL(dig(described, "entry"), os_entry(box, fleet.failed));
    ASSERT_JSON_EQUAL(dig(described, "definition"), dig(os_mapping(box, fleet.failed), "_meta"));
    assert_int_equal(json_array_size(FLINTOP_JSON(box, "describe", "flint_*", "--json")), 2);
    ASSERT_CONTAINS(ASSERT_EXIT(FLINTOP(box, "describe", sandbox_index(box, "none")), 1)->err, "no index");

    os_index_delete(box, fleet.failed);
    ASSERT_CONTAINS(FLINTOP_OK(box, "describe", fleet.failed)->out, "corrupted");
    ASSERT_CONTAINS(FLINTOP_OK(box, "recover", fleet.failed, "--dry-run")->out, "remove");
    assert_int_equal(os_entry_seq_no(box, fleet.failed), seq_no);
}

static void an_ack_silences_check_until_the_condition_changes(void **state)
{
    struct sandbox *box = *state;
    struct fleet fleet = load_fleet(box);
    const char *out = ASSERT_EXIT(FLINTOP(box, "check"), 2)->out;
    ASSERT_CONTAINS(out, "FLINT CRITICAL - 1 failed, 1 of 2 ok | indices=2;;;0 ok=1;;;0 warning=0;;;0 "
                         "critical=1;;;0 unknown=0;;;0 acked=0;;;0\n");
    ASSERT_CONTAINS(out, fleet.failed);
    FLINTOP_OK(box, "check", fleet.healthy);
    ASSERT_CONTAINS(ASSERT_EXIT(FLINTOP(box, "check", "flint_typo*"), 3)->out, "no index matches");

    ASSERT_CONTAINS(
        FLINTOP_OK(box, "ack", fleet.failed, "--for", "8h", "--note", "disk on order", "--dry-run")->out,
        "disk on order");
    FLINTOP_OK(box, "ack", fleet.failed, "--for", "8h", "--note", "disk on order");
    ASSERT_CONTAINS(FLINTOP_OK(box, "check")->out, "FLINT OK - 1 acked");
    ASSERT_CONTAINS(FLINTOP_OK(box, "describe", fleet.failed)->out, "disk on order");
    FLINTOP_OK(box, "ack", fleet.failed, "--for", "0");
    ASSERT_EXIT(FLINTOP(box, "check"), 2);

    FLINTOP_OK(box, "ack", fleet.failed, "--for=8h", "--yes");
    os_entry_patch(box, fleet.failed, "{\"state\": \"active\"}");
    json_t *verdict = sandbox_json(box, "%s", ASSERT_EXIT(FLINTOP(box, "check", "--json"), 1)->out);
    assert_string_equal(dig_text(verdict, "problems.0.condition"), "stopped");
}

static void check_reads_an_untimed_state_twice(void **state)
{
    struct sandbox *box = *state;
    const char *index = recording_load(box, "covering-people-auto");
    os_entry_patch(box, index, "{\"state\": \"cancelling\", \"version\": \"1.0\", \"lastUpdateTime\": 1000}");
    assert_string_equal(dig_text(FLINTOP_JSON(box, "list", "--json"), "0.condition"), "busy");
    ASSERT_CONTAINS(ASSERT_EXIT(FLINTOP(box, "check", "-o", "watch.confirm_after=100ms"), 2)->out, "1 stuck");

    struct program *check = FLINTOP_START(box, "check", "-o", "watch.confirm_after=3s");
    for (int write = 0; !program_ended(check); write++)
        os_entry_patch(box, index, "{\"applicationId\": \"%d\"}", write);
    ASSERT_EXIT(check, 0);
}

static void assert_harmless(const struct program *run)
{
    static const char *const steering[] = {"\x1b", "\x07", "\x7f", "\r", "\xc2\x9b", "\xe2\x80\xae"};
    for (size_t i = 0; i < sizeof steering / sizeof *steering; i++)
        if (strstr(run->out, steering[i]) || strstr(run->err, steering[i]))
            FAIL_TEST("control character %zu came through %s", i, run->command);
}

static void no_command_passes_on_an_escape_sequence(void **state)
{
#define NASTY_JSON "\\u001b]0;x\\u0007\\u009b2J\\u007f\\r\\u202eEVIL"
    struct sandbox *box = *state;
    const char *index = recording_load(box, "covering-people-auto");
    os_entry_patch(box, index,
                   "{\"state\": \"failed\", \"error\": \"" NASTY_JSON "\", \"jobId\": \"" NASTY_JSON "\"}");
    os_entry_put(box, sandbox_index(box, "\x1b(0\xc2\x9b\x7fgone_index"), "{\"state\": \"active\"}");
    os_entry_put(box, sandbox_index(box, "\xc2\x9b\x7fodd_index"), "{\"state\": \"" NASTY_JSON "\"}");
    static const struct {
        const char *words[3], *shown;
    } commands[] = {
        {{"list"}, "EVIL"},
        {{"list", "--json"}, "\\u009B2J\\u007F"},
        {{"describe", "*"}, "EVIL"},
        {{"describe", "*", "--json"}, "EVIL"},
        {{"check"}, "gone_index"},
        {{"check", "--json"}, "gone_index"},
        {{"metrics"}, "gone_index"},
        {{"sql", "SHOW FLINT INDEXES EXTENDED"}, "EVIL"},
        {{"repair", "*", "--dry-run"}, "gone_index"},
        {{"repair", "*"}, "gone_index"},
        {{"repair", "*", "--yes"}, "gone_index"},
        {{"jobs", "--json"}, "gone_index"},
        {{"events"}, "odd_index"},
        {{"events", "--json"}, "odd_index"},
    };
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        const char *const *words = commands[i].words;
        struct program *run = FLINTOP(box, words[0], words[1], words[2]);
        assert_harmless(run);
        ASSERT_CONTAINS(sandbox_text(box, "%s%s", run->out, run->err), commands[i].shown);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(list_and_describe_show_the_worst_first_and_write_nothing),
        SANDBOX_TEST(an_ack_silences_check_until_the_condition_changes),
        SANDBOX_TEST(check_reads_an_untimed_state_twice),
        SANDBOX_TEST(no_command_passes_on_an_escape_sequence),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

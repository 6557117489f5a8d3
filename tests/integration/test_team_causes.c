/* Causes from the config file work wherever the built-in ones do. */
#include "core/config/settings.h"
#include "core/model/cause.h"
#include "tests/support/support.h"
#include "tests/support/terminal.h"

#define CONFIG "config/flintop/config.ini"
#define VAULT                                                                               \
    "[cause vault]\npattern = Lease * revoked | [VAULT_SEALED]\nlabel = Vault lease lost\n" \
    "advice = Page the platform team,\n  then wait.\nretry = harms\n"

static const char *fail_with(struct sandbox *box, const char *recording, const char *error)
{
    const char *index = recording_load(box, recording);
    os_entry_patch(box, index, "{\"state\": \"failed\", \"error\": \"%s\"}", error);
    return index;
}

static void a_teams_cause_shows_in_every_command(void **state)
{
    struct sandbox *box = *state;
    sandbox_write(box, CONFIG, VAULT);
    const char *index = fail_with(box, "covering-people-external", "Connection refused: LEASE 7 was revoked");
    fail_with(box, "skipping-logs-auto", "Connection refused");

    json_t *rows = FLINTOP_JSON(box, "list", "--json", "--filter", "cause:vault");
    assert_int_equal(json_array_size(rows), 1);
    assert_string_equal(dig_text(rows, "0.cause"), "vault");
    assert_string_equal(dig_text(rows, "0.retry"), "harms");
    assert_string_equal(dig_text(FLINTOP_JSON(box, "describe", index, "--json"), "advice"),
                        "Page the platform team, then wait.");
    ASSERT_CONTAINS(FLINTOP_OK(box, "list")->err, "1 failed: Vault lease lost");
    ASSERT_CONTAINS(ASSERT_EXIT(FLINTOP(box, "check", "--filter", "cause:vault"), 2)->out,
                    "(Vault lease lost)");
    ASSERT_CONTAINS(FLINTOP_OK(box, "metrics")->out, "cause=\"vault\"");
    ASSERT_CONTAINS(ASSERT_EXIT(FLINTOP(box, "recover", index, "--yes"), 1)->err, "Vault lease lost");
    assert_true(os_state_is(box, index, "failed"));
}

static void the_dashboard_shows_it_and_records_it(void **state)
{
    struct sandbox *box = *state;
    sandbox_write(box, CONFIG, VAULT);
    sandbox_option(box, "watch.interval=100ms");
    const char *index = recording_load(box, "covering-people-auto");
    struct terminal *terminal = DASHBOARD(box, 160, 30, NULL);
    WAIT_FOR(terminal, index);
    os_entry_patch(box, index, "{\"state\": \"failed\", \"error\": \"[vault_sealed]\"}");
    WAIT_FOR(terminal, "1 failed: Vault lease lost");
    WAIT_FOR(terminal, "Page the platform team");
    WAIT_UNTIL(count_in(FLINTOP_OK(box, "events")->out, "failed: Vault lease lost") > 0);
}

static void a_built_in_name_gets_the_teams_advice(void **state)
{
    struct sandbox *box = *state;
    sandbox_write(box, CONFIG, "[cause network]\npattern = vpn down\nadvice = Call the desk.\nretry = yes\n");
    const char *index = fail_with(box, "covering-people-auto", "Connection refused");
    fail_with(box, "skipping-logs-auto", "VPN down");
    json_t *described = FLINTOP_JSON(box, "describe", index, "--json");
    assert_string_equal(dig_text(described, "advice"), "Call the desk.");
    assert_string_equal(dig_text(described, "retry"), "helps");
    ASSERT_CONTAINS(FLINTOP_OK(box, "list")->err, "2 failed: network");
}

static void a_definition_that_no_job_can_run_is_to_be_dropped(void **state)
{
    struct sandbox *box = *state;
    const char *index = fail_with(box, "mv-agg-auto", "requirement failed: watermark delay is required");
    assert_string_equal(dig_text(FLINTOP_JSON(box, "list", "--json"), "0.fix"), "drop");
    assert_string_equal(dig_text(FLINTOP_JSON(box, "describe", index, "--json"), "fix"), "drop");
    ASSERT_CONTAINS(ASSERT_EXIT(FLINTOP(box, "check"), 2)->out, "fix: drop, vacuum, and create it again");
    ASSERT_CONTAINS(ASSERT_EXIT(FLINTOP(box, "repair", index, "--yes"), 1)->err, "use drop");
    FLINTOP_OK(box, "drop", index, "--yes");
    assert_true(os_state_is(box, index, "deleted"));
}

static void a_bad_cause_is_refused_with_its_line(void **state)
{
    struct sandbox *box = *state;
    static const char *const cases[][2] = {
        {"[cause a]\nadvice = x\n", ":1: the cause a needs a pattern"},
        {"\n[cause a]\npattern = x\nadvice =\n", ":2: the cause a needs advice"},
        {"[cause a]\npattern = x | * \n", ":2: pattern"},
        {"[cause a]\npattern = x |\n", ":2: pattern"},
        {"[cause a]\npattern =\n", ":2: pattern"},
        {"[cause a]\npattern = x ; y\n", ":2: pattern"},
        {"[cause a]\npattern = x\npattern = y\n", "already set on line 2"},
        {"[cause a]\nretry = maybe\n", ":2: retry"},
        {"[cause a]\nregex = x\n", ":2: unknown key regex"},
        {"[cause a,b]\n", ":1: a cause's name"},
        {"[cause]\n", "[cause NAME]"},
        {"[cause a]\npattern = x\nadvice = y\n[cause a]\n", ":4: the cause a is already defined"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct settings_input input = {.config_path = sandbox_write(box, "bad.ini", cases[i][0]),
                                             .offline = true};
        struct settings *settings = NULL;
        struct error err;
        assert_int_equal(settings_load(&settings, &input, &err), -1);
        assert_int_equal(err.kind, ERROR_USAGE);
        ASSERT_CONTAINS(err.message, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(a_teams_cause_shows_in_every_command),
        SANDBOX_TEST(the_dashboard_shows_it_and_records_it),
        SANDBOX_TEST(a_built_in_name_gets_the_teams_advice),
        SANDBOX_TEST(a_definition_that_no_job_can_run_is_to_be_dropped),
        OFFLINE_TEST(a_bad_cause_is_refused_with_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

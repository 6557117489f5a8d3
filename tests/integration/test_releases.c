/* The promises to earlier releases: what they stored opens whole, and their interface keeps working. */
#include <glob.h>
#include <libgen.h>
#include <string.h>
#include <unistd.h>

#include "core/base/memory.h"
#include "tests/support/release.h"
#include "tests/support/support.h"
#include "tests/support/terminal.h"
#include "tests/support/transcript.h"

#define AMBER 214
#define BLUE 4

static const char *version;

static void check_replay(struct sandbox *box, const char *transcript)
{
    release_load(box, version);
    const char *broken = transcript_replay(box, sandbox_read(box, release_path(box, version, transcript)));
    if (*broken)
        FAIL_TEST("a promise in tests/releases/%s/%s is broken:\n%s", version, transcript, broken);
}

static void what_it_stored_opens_and_is_carried_on_from(void **state)
{
    check_replay(*state, "stored.txt");
}

static void its_commands_settings_and_plugins_work(void **state)
{
    check_replay(*state, "interface.txt");
}

static void its_config_files_mean_the_same(void **state)
{
    check_replay(*state, "config-files.txt");
}

static void its_themes_open_however_they_were_saved(void **state)
{
    static const char *const ways[] = {
        "utf-8-bom",       "utf-16le",        "utf-16be", "crlf",   "cr",
        "no-last-newline", "no-break-spaces", "indented", "colons", "latin-1-comments",
    };
    struct sandbox *box = *state;
    sandbox_write(box, "config/flintop/themes/saved.theme", "");
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        RUN_OK(box, "bash", "-c", ". \"$0\" && saved_as $1 <\"$2\" >config/flintop/themes/saved.theme",
               sandbox_source(box, "tests/releases/helpers.bash"), ways[i],
               release_path(box, "scenario", "untidy.theme"));
        struct terminal *terminal = DASHBOARD(box, 100, 24, "--theme", "saved");
        struct look look;
        print_message("%s\n", ways[i]);
        WAIT_ON_SCREEN(terminal, terminal_look(&look, terminal, "flintop") && look.foreground == AMBER &&
                                     look.background == BLUE && look.underline);
        terminal_hang_up(terminal);
    }
}

static void the_dashboard_has_its_theme_and_history(void **state)
{
    struct sandbox *box = *state;
    release_load(box, version);
    struct terminal *terminal = DASHBOARD(box, 160, 40, NULL);
    struct look look;
    WAIT_FOR(terminal, "people_all");
    WAIT_ON_SCREEN(terminal, terminal_look(&look, terminal, "people_all") && look.foreground == AMBER);
    WAIT_FOR(terminal, "RECORDED");
    terminal_type(terminal, ":" ARROW_UP ARROW_UP);
    WAIT_FOR(terminal, RELEASE_TYPED_STATEMENT);
}

static void a_lost_checkpoint_or_ack_is_noticed(void **state)
{
    struct sandbox *box = *state;
    release_load(box, version);
    RUN_OK(box, "find", ".", "-name", "*.checkpoint", "-delete");
    os_entry_patch(box, sandbox_index(box, "people_acked_index"), "{\"flintopAckUntil\": 0}");
    const char *whole = sandbox_read(box, release_path(box, version, "stored.txt"));
    const char *end = strstr(whole, "\ntext: go()");
    assert_non_null(end);
    const char *broken = transcript_replay(box, sandbox_text(box, "%.*s", (int)(end - whole), whole));
    ASSERT_CONTAINS(broken, "\n    | people_new: 2 written\n");
    ASSERT_CONTAINS(broken, "flintop check $(index people_acked)\n  gave exit 2");
}

static void a_changed_field_type_value_line_or_status_is_noticed(void **state)
{
    static const char *const changes[][3] = {
        {"\"docs\"", "\"documents\"", "[].docs: integer"},
        {":3", ":\"3\"", "[].docs: integer"},
        {"\"ok\"", "\"fine\"", "a [].condition = \"ok\""},
        {",\"error\":null", "", "[].error: null"},
        {"echo up", "echo down", "| up"},
        {"exit: true", "exit: false", "exit 0"},
    };
    struct sandbox *box = *state;
    const char *script = "json: echo '[{\"name\":\"a\",\"condition\":\"ok\",\"docs\":3,\"error\":null}]'\n"
                         "text: echo up\nexit: true\n";
    const char *recorded = transcript_record(box, "", script);
    assert_string_equal(transcript_replay(box, sandbox_replace(box, recorded, ":null}", ":1,\"new\":2}")),
                        "");
    for (size_t i = 0; i < sizeof changes / sizeof *changes; i++) {
        const char *changed = sandbox_replace(box, recorded, changes[i][0], changes[i][1]);
        changed = sandbox_replace(box, changed, "= \"fine\"", "= \"ok\"");
        ASSERT_CONTAINS(transcript_replay(box, changed), sandbox_text(box, "lacks\n    %s\n", changes[i][2]));
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest promises[] = {
        SANDBOX_TEST(what_it_stored_opens_and_is_carried_on_from),
        SANDBOX_TEST(its_commands_settings_and_plugins_work),
        SANDBOX_TEST(its_config_files_mean_the_same),
        OFFLINE_TEST(its_themes_open_however_they_were_saved),
        SANDBOX_TEST(the_dashboard_has_its_theme_and_history),
    };
    const struct CMUnitTest checks[] = {
        SANDBOX_TEST(a_lost_checkpoint_or_ack_is_noticed),
        OFFLINE_TEST(a_changed_field_type_value_line_or_status_is_noticed),
    };
    static glob_t found;
    cmocka_set_test_filter(argc > 1 ? argv[1] : NULL);
    if (chdir(test_source_root()) < 0 || glob("tests/releases/*/files.txt", 0, NULL, &found) != 0)
        return 1;
    int failures = 0;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        version = basename(dirname(found.gl_pathv[i]));
        failures += cmocka_run_group_tests_name(version, promises, NULL, NULL);
    }
    return failures + cmocka_run_group_tests(checks, NULL, NULL);
}

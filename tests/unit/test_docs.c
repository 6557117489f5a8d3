/* The pages in docs/ say what the program's own tables say. */
#include <stdio.h>
#include <string.h>

#include "core/base/ini_file.h"
#include "core/config/table.h"
#include "core/model/note.h"
#include "tests/support/client.h"
#include "tests/support/support.h"
#include "tui/cli/command.h"
#include "tui/dashboard/keys.h"
#include "tui/dashboard/state/columns.h"

static const char *manual(struct sandbox *box, const char *page)
{
    return sandbox_read(box, sandbox_text(box, "%s/docs/%s", test_source_root(), page));
}

static const char *setting_row(struct sandbox *box, const struct setting *setting)
{
    static const char *const kinds[] = {
        [SETTING_TEXT] = "text",
        [SETTING_FLAG] = "true, false",
        [SETTING_URL] = "URL",
        [SETTING_PROXY] = "URL",
        [SETTING_PATH] = "path",
        [SETTING_COMMAND] = "command",
        [SETTING_LOCATIONS] = "paths and URIs",
    };
    const char *values = setting->least     ? sandbox_text(box, "%s to %s", setting->least, setting->most)
                         : setting->choices ? sandbox_replace(box, setting->choices, " ", ", ")
                                            : kinds[setting->type];
    return sandbox_text(box, "| `%s`%s | %s | %s | %s |\n", setting->key, setting->of_one_cluster ? " *" : "",
                        setting->fallback ? sandbox_text(box, "`%s`", setting->fallback) : "unset", values,
                        setting->help);
}

static void the_settings_table_is_the_programs(void **state)
{
    struct sandbox *box = *state;
    const char *table = "|---|---|---|---|\n";
    for (size_t i = 0; i < setting_count; i++)
        table = sandbox_text(box, "%s%s", table, setting_row(box, &setting_table[i]));
    if (!strstr(manual(box, "configuration.md"), sandbox_text(box, "%s\n", table))) {
        fputs(table, stderr);
        FAIL_TEST("docs/configuration.md should hold the table above");
    }
}

static void example_configurations_load(void **state)
{
    struct sandbox *box = *state;
    static const char *const pages[] = {"configuration.md", "setup-aws.md", "setup-self-managed.md",
                                        "serve.md"};
    for (size_t i = 0; i < COUNT_OF(pages); i++) {
        const char *start = strstr(manual(box, pages[i]), "```ini\n");
        assert_non_null(start);
        for (; start; start = strstr(start, "```ini\n")) {
            start += strlen("```ini\n");
            const char *text = sandbox_text(box, "%.*s", (int)(strstr(start, "```") - start), start);
            const struct settings_input input = {.config_path = sandbox_write(box, "example.ini", text),
                                                 .offline = true};
            struct settings *settings = NULL;
            struct error err;
            ASSERT_OK(settings_load(&settings, &input, &err), &err);
            settings_free(settings);
        }
    }
}

static void the_manual_lists_exactly_the_keys(void **state)
{
    struct sandbox *box = *state;
    size_t count = 0;
    const struct binding *bindings = bindings_all(&count);
    const char *table = "|---|---|---|---|\n";
    for (size_t i = 0; i < count; i++) {
        bool first = i == 0 || strcmp(bindings[i].group, bindings[i - 1].group) != 0;
        const char *command = bindings[i].command ? sandbox_text(box, "`:%s`", bindings[i].command) : "";
        if (!bindings[i].help) {
            ASSERT_CONTAINS(manual(box, "dashboard.md"), command);
            continue;
        }
        table = sandbox_text(box, "%s| %s | `%s` | %s | %s |\n", table, first ? bindings[i].group : "",
                             sandbox_replace(box, binding_keys_text(&bindings[i]).text, " ", "` `"), command,
                             bindings[i].help);
    }
    if (!strstr(manual(box, "dashboard.md"), sandbox_text(box, "%s\n", table)))
        FAIL_TEST("docs/dashboard.md should hold:\n%s", table);
}

static void the_manual_names_every_column_and_role(void **state)
{
    struct sandbox *box = *state;
    for (int id = 0; id < column_count; id++)
        ASSERT_CONTAINS(manual(box, "dashboard.md"), sandbox_text(box, "`%s`", column_of(id)->title));
    struct ini_file theme;
    const char *path = sandbox_source(box, "themes/default.theme");
    assert_int_equal(ini_file_read(&theme, path, INI_PLAIN, NULL), 0);
    size_t roles = 0;
    for (size_t i = 0; i < theme.count; i++) {
        if (!theme.items[i].key || !text_equal(theme.items[i].section, "roles"))
            continue;
        ASSERT_CONTAINS(manual(box, "dashboard.md"), sandbox_text(box, "`%s`", theme.items[i].key));
        roles++;
    }
    assert_int_equal(roles, ROLE_COUNT);
    ini_file_free(&theme);
}

static void the_runbook_covers_every_condition_cause_and_note(void **state)
{
    const char *runbook = manual(*state, "runbook.md");
    for (enum condition condition = 0; condition < CONDITION_COUNT; condition++)
        ASSERT_CONTAINS(runbook, sandbox_text(*state, "\n### %s\n", condition_name(condition)));
    for (size_t i = 0; cause_at(i); i++)
        ASSERT_CONTAINS(runbook, sandbox_text(*state, "\n| `%s` |", cause_at(i)->id));
    for (enum note note = 0; note < NOTE_COUNT; note++)
        ASSERT_CONTAINS(runbook, sandbox_text(*state, "\n| `%s` |", note_name(note)));
}

static void the_usage_page_names_every_command_and_flag(void **state)
{
    struct sandbox *box = *state;
    size_t count = 0;
    const struct command *all = commands(&count);
    for (size_t i = 1; i < count; i++)
        ASSERT_CONTAINS(manual(box, "usage.md"), sandbox_text(box, "`%s", all[i].name));
    for (enum flag flag = 0; flag < FLAG_COUNT; flag++)
        ASSERT_CONTAINS(manual(box, "usage.md"), sandbox_text(box, "--%s", flag_info(flag)->name));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        OFFLINE_TEST(the_settings_table_is_the_programs),
        OFFLINE_TEST(example_configurations_load),
        OFFLINE_TEST(the_manual_lists_exactly_the_keys),
        OFFLINE_TEST(the_manual_names_every_column_and_role),
        OFFLINE_TEST(the_runbook_covers_every_condition_cause_and_note),
        OFFLINE_TEST(the_usage_page_names_every_command_and_flag),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

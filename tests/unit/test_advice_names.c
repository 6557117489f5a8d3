/* Every setting, flag and subcommand that one of the program's sentences names exists. */
#include <string.h>

#include "core/config/table.h"
#include "tests/support/support.h"
#include "tui/cli/command.h"

/* What the pattern matches in the source's string literals that hold a space; a line for each. */
static const char *mentions(struct sandbox *box, const char *pattern)
{
    const char *script =
        "cd \"$1\" && grep -rohP --include='*.[ch]' '\"([^\"\\\\]|\\\\.)*\"' core tui plugins |"
        " grep ' ' | grep -oP -e \"$2\" | sort -u";
    const char *found = RUN_OK(box, "sh", "-c", script, "sh", test_source_root(), pattern)->out;
    assert_true(count_in(found, "\n") >= 4);
    return found;
}

static void check_each(struct sandbox *box, const char *pattern, bool (*exists)(const char *name))
{
    const char *found = mentions(box, pattern);
    for (size_t length = 0; (length = strcspn(found, "\n")); found += length + 1) {
        const char *name = sandbox_text(box, "%.*s", (int)length, found);
        if (!exists(name))
            FAIL_TEST("a message names %s, which does not exist", name);
    }
}

static bool is_setting(const char *name)
{
    return setting_find(name) || text_equal(name, "cluster.max_shards_per_node") /* OpenSearch's */;
}

static bool is_flag(const char *name)
{
    for (enum flag flag = 0; flag < FLAG_COUNT; flag++)
        if (text_equal(flag_info(flag)->name, name))
            return true;
    return text_equal(name, "class") || text_equal(name, "conf"); /* spark-submit's */
}

static bool is_command(const char *name)
{
    return command_find(name) != NULL;
}

static void settings_exist(void **state)
{
    /* Spark's and OpenSearch's own have more parts. */
    check_each(*state,
               "(?<![\\w./])(cluster|watch|monitor|spark|plugins|run|events|ui)\\.[a-z_]++(?!\\.?\\w)",
               is_setting);
}

static void flags_exist(void **state)
{
    check_each(*state, "(?<![\\w-])--\\K[a-z][a-z-]+", is_flag);
}

static void subcommands_exist(void **state)
{
    check_each(*state, "`flintop \\K[a-z]+", is_command);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        OFFLINE_TEST(settings_exist),
        OFFLINE_TEST(flags_exist),
        OFFLINE_TEST(subcommands_exist),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The man pages and bash completion, as `make install` would place them. */
#include <regex.h>
#include <string.h>

#include "core/config/table.h"
#include "tests/support/support.h"
#include "tui/cli/command.h"

static const char *render(struct sandbox *box, const char *page)
{
    const char *path = sandbox_text(box, "%s/packaging/man/%s", test_build_root(), page);
    struct program *groff = RUN_OK(box, "groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=300n", path);
    assert_string_equal(groff->err, "");
    return groff->out;
}

static void every_command_and_flag_is_in_the_manual(void **state)
{
    struct sandbox *box = *state;
    const char *page = render(box, "flintop.1");
    size_t count;
    const struct command *all = commands(&count);
    for (size_t i = 1; i < count; i++)
        ASSERT_CONTAINS(page, sandbox_text(box, "\n       %s", all[i].name));
    for (enum flag flag = 0; flag < FLAG_COUNT; flag++) {
        ASSERT_CONTAINS(page, sandbox_text(box, " --%s", flag_info(flag)->name));
        ASSERT_CONTAINS(page, flag_info(flag)->help);
    }
}

static void every_setting_is_in_the_manual_and_its_example_loads(void **state)
{
    struct sandbox *box = *state;
    const char *page = render(box, "flintop.conf.5");
    for (size_t i = 0; i < setting_count; i++)
        ASSERT_CONTAINS(page, sandbox_text(box, "\n       %s", setting_table[i].key));

    const char *example = strstr(page, "\nEXAMPLE\n") + strlen("\nEXAMPLE\n");
    example = sandbox_text(box, "%.*s", (int)(strstr(example, "\nSEE ALSO") - example), example);
    FLINTOP_OK(box, "--config", sandbox_write(box, "example.ini", example), "--profile", "production",
               "plugins");
}

static void every_hook_and_host_function_is_in_the_manual(void **state)
{
    struct sandbox *box = *state;
    const char *page = render(box, "flintop-plugin.7");
    const char *at = sandbox_read(box, sandbox_source(box, "plugins/include/flintop/plugin.h"));
    regex_t pattern;
    regcomp(&pattern, "\\(\\*([a-z_]+)\\)\\((const )?struct flintop_", REG_EXTENDED);
    int found = 0;
    for (regmatch_t match[2]; regexec(&pattern, at, 2, match, 0) == 0; at += match[0].rm_eo, found++)
        ASSERT_CONTAINS(page,
                        sandbox_text(box, " %.*s", match[1].rm_eo - match[1].rm_so, at + match[1].rm_so));
    regfree(&pattern);
    assert_true(found >= 20);
}

/* What Tab offers after "flintop " and this text, a word a line. */
static const char *complete(struct sandbox *box, const char *typed)
{
    const char *script =
        ". \"$1/packaging/flintop.bash\"; COMP_WORDS=(\"$1/flintop\"); COMP_LINE=\"flintop $2\";"
        "COMP_POINT=${#COMP_LINE}; _flintop; printf '%s\\n' \"${COMPREPLY[@]}\" | sort";
    struct program *bash = RUN_OK(box, "bash", "-c", script, "bash", test_build_root(), typed);
    assert_string_equal(bash->err, "");
    return bash->out;
}

static void tab_completes_commands_flags_and_their_values(void **state)
{
    struct sandbox *box = *state;
    sandbox_write(box, "config/flintop/config.ini", "[profile staging]\nlabel = s\n");
    assert_string_equal(complete(box, "rec"), "recover\n");
    assert_string_equal(complete(box, "--theme dark desc"), "describe\n");
    assert_string_equal(complete(box, "recover --mi"), "--mine\n");
    assert_string_equal(complete(box, "list --mi"), "\n");
    assert_string_equal(complete(box, "-o watch.stale"), "watch.stale_after=\n");
    assert_string_equal(complete(box, "--profile "), "staging\n");
    assert_string_equal(complete(box, "--profiles live,s"), "live,staging\n");
    assert_string_equal(complete(box, "--theme=mon"), "mono\n");
    assert_string_equal(complete(box, "refresh --plugin inc"), "incremental\n");
}

static void tab_completes_the_indices_of_the_cluster_named(void **state)
{
    struct sandbox *box = *state;
    const char *index = recording_load(box, "covering-people-full");
    const char *typed = sandbox_text(box, "--url %s --datasource=%s recover ", box->url, box->datasource);
    assert_string_equal(complete(box, typed), sandbox_text(box, "%s\n", index));
    assert_string_equal(complete(box, sandbox_text(box, "%speople", typed)),
                        sandbox_text(box, "%s\n", index));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        OFFLINE_TEST(every_command_and_flag_is_in_the_manual),
        OFFLINE_TEST(every_setting_is_in_the_manual_and_its_example_loads),
        OFFLINE_TEST(every_hook_and_host_function_is_in_the_manual),
        OFFLINE_TEST(tab_completes_commands_flags_and_their_values),
        SANDBOX_TEST(tab_completes_the_indices_of_the_cluster_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* docs/plugin-tutorial.md, followed from a checkout and with an installed flintop. */
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/integration/local_index.h"

/* Every `sh` block of the tutorial as written, except the one under the heading `skipped`. */
static const char *tutorial_script(struct sandbox *box, const char *skipped)
{
    static const char opening[] = "```sh\n";
    const char *text = sandbox_read(box, sandbox_source(box, "docs/plugin-tutorial.md"));
    assert_non_null(strstr(text, skipped));
    const char *left_out = strstr(strstr(text, skipped), opening) + strlen(opening), *script = "set -e\n";
    for (const char *block = strstr(text, opening); block; block = strstr(block, opening)) {
        block += strlen(opening);
        if (block != left_out)
            script = sandbox_text(box, "%s%.*s", script, (int)(strstr(block, "```") - block), block);
    }
    script = sandbox_replace(box, script, "local.", sandbox_text(box, "%s.", box->datasource));
    return sandbox_replace(box, script, "flint_local_", sandbox_text(box, "flint_%s_", box->datasource));
}

static void assert_accounts_are_indexed(struct sandbox *box)
{
    int64_t accounts = 0;
    setpwent();
    while (getpwent())
        accounts++;
    endpwent();
    assert_int_equal(os_count(box, sandbox_index(box, "users_shells_index")), accounts);
}

static void the_tutorial_works_from_a_checkout(void **state)
{
    struct sandbox *box = *state;
    /* Links, since the build under test need not be the checkout's build/. */
    assert_int_equal(symlink(sandbox_source(box, "plugins"), sandbox_path(box, "plugins")), 0);
    assert_int_equal(symlink(test_build_root(), sandbox_path(box, "build")), 0);
    RUN_OK(box, "env", "PKG_CONFIG_LIBDIR=/nonexistent", "sh", "-c",
           tutorial_script(box, "### With an installed flintop"));
    assert_accounts_are_indexed(box);
}

static void the_tutorial_works_once_installed(void **state)
{
    struct sandbox *box = *state;
    const char *prefix = sandbox_path(box, "prefix");
    RUN_OK(box, "make", "-C", test_source_root(), test_build_variant(), "install",
           sandbox_text(box, "PREFIX=%s", prefix));
    RUN_OK(box, "env", sandbox_text(box, "PATH=%s/bin:%s", prefix, getenv("PATH")),
           sandbox_text(box, "PKG_CONFIG_PATH=%s/lib/pkgconfig", prefix), "sh", "-c",
           tutorial_script(box, "### From a checkout"));
    assert_accounts_are_indexed(box);
    assert_in_range(count_in(sandbox_read(box, sandbox_source(box, "plugins/example/accounts.c")), "\n"), 1,
                    79);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(the_tutorial_works_from_a_checkout),
        SANDBOX_TEST(the_tutorial_works_once_installed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

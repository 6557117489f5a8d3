/* The settings of several clusters. */
#include "core/config/profiles.h"
#include "tests/support/support.h"

#define CONFIG \
    "[profile prod]\nurl = http://127.0.0.1:1\nread_only = true\n[profile test]\nurl = http://127.0.0.1:2\n"

/* "NAME=URL" for each, with "!" after one that is read-only; or the error. */
static const char *loaded(struct sandbox *box, const char *config, const char *names, const char *override)
{
    struct settings_input input = {.config_path = sandbox_write(box, "several.ini", config), .offline = true};
    struct profile_list list;
    struct error err;
    if (override)
        text_list_add(&input.overrides, override);
    int rc = profile_list_load(&list, &input, names, &err);
    text_list_free(&input.overrides);
    if (rc < 0) {
        assert_int_equal(err.kind, ERROR_USAGE);
        return sandbox_text(box, "%s", err.message);
    }
    const char *text = "";
    for (size_t i = 0; i < list.count; i++)
        text = sandbox_text(box, "%s%s=%s%s ", text, list.items[i]->profile, list.items[i]->cluster.url,
                            list.items[i]->cluster.read_only ? "!" : "");
    profile_list_free(&list);
    return text;
}

static void each_profile_keeps_its_own_settings(void **state)
{
    assert_string_equal(loaded(*state, CONFIG, NULL, NULL),
                        "prod=http://127.0.0.1:1! test=http://127.0.0.1:2 ");
    assert_string_equal(loaded(*state, CONFIG, "test, prod ,test", NULL),
                        "test=http://127.0.0.1:2 prod=http://127.0.0.1:1! ");
    assert_string_equal(loaded(*state, CONFIG, "test", "cluster.read_only=true"),
                        "test=http://127.0.0.1:2! ");
}

static void mistakes_are_named(void **state)
{
    ASSERT_CONTAINS(loaded(*state, CONFIG, "prod,tset", NULL), "there is no profile tset");
    ASSERT_CONTAINS(loaded(*state, CONFIG, "prod,", NULL), "a name is missing");
    ASSERT_CONTAINS(loaded(*state, "", NULL, NULL), "there are no profiles");
    static const char *const of_one[] = {"cluster.url=http://127.0.0.1:3", "cluster.user=me",
                                         "plugin.spark.command=x"};
    for (size_t i = 0; i < COUNT_OF(of_one); i++)
        ASSERT_CONTAINS(loaded(*state, CONFIG, NULL, of_one[i]), "describes one cluster");
}

int main(void)
{
    const struct CMUnitTest tests[] = {OFFLINE_TEST(each_profile_keeps_its_own_settings),
                                       OFFLINE_TEST(mistakes_are_named)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

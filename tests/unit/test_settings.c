#include <stdlib.h>

#include "core/base/command.h"
#include "core/config/value.h"
#include "tests/support/client.h"
#include "tests/support/files.h"

#define PROFILES                                                                              \
    "profile = prod\n"                                                                        \
    "[watch]\ninterval = 5s\n"                                                                \
    "[profile prod]\nurl = https://prod.test/\nuser = ops\nread_only = yes\nlabel = PROD\n"   \
    "password_command = echo prod-secret\nwatch.interval = 7s\nplugin.spark.command = prod\n" \
    "[profile dev]\nurl = http://dev.test:9200\n"                                             \
    "[profile bare]\n"

struct loaded {
    const struct settings *settings; /* NULL after an error */
    struct error err;
};

static void release(void *settings)
{
    settings_free(settings);
}

static const char *config_path(struct sandbox *box)
{
    return sandbox_text(box, "%s/config.ini", box->config_dir);
}

/* Loading makes no request, so these URLs are never contacted. */
static struct loaded try_load(struct sandbox *box, const char *text, const char *profile,
                              const char *override)
{
    if (text)
        sandbox_write(box, config_path(box), text);
    struct settings_input input = {.profile = profile};
    if (override)
        text_list_add(&input.overrides, override);
    struct settings *settings = NULL;
    struct loaded loaded = {0};
    if (settings_load(&settings, &input, &loaded.err) == 0)
        loaded.settings = sandbox_keep(box, settings, release);
    text_list_free(&input.overrides);
    return loaded;
}

static const struct settings *load(struct sandbox *box, const char *text, const char *profile,
                                   const char *override)
{
    struct loaded loaded = try_load(box, text, profile, override);
    if (!loaded.settings)
        FAIL_TEST("%s", loaded.err.message);
    return loaded.settings;
}

static const char *refusal(struct sandbox *box, const char *text, const char *profile, const char *override)
{
    struct loaded loaded = try_load(box, text, profile, override);
    if (loaded.settings)
        FAIL_TEST("accepted: %s", text_or(text, override));
    assert_int_equal(loaded.err.kind, ERROR_USAGE);
    return sandbox_text(box, "%s", loaded.err.message);
}

static const char *spark_command(const struct settings *settings)
{
    return json_text_at(settings_of_plugin(settings, "spark"), "command");
}

static int setup(void **state)
{
    int rc = sandbox_setup_offline(state);
    unsetenv("FLINTOP_URL");
    return rc;
}

static void defaults_pass_their_own_checks(void **state)
{
    const struct settings *settings = load(*state, NULL, NULL, NULL);
    assert_string_equal(settings->cluster.url, "http://localhost:9200");
    assert_int_equal(settings->watch.stale_after, 180000);
    assert_int_equal(settings->events.max_size, 4 << 20);
    assert_null(settings->ui.theme);
    assert_null(settings->profile);
    for (const struct setting *setting = setting_table; setting < setting_table + setting_count; setting++) {
        char *checked = NULL;
        struct error err;
        ASSERT_OK(value_check(&checked, setting, text_or(setting->fallback, ""), NULL, &err), &err);
        free(checked);
    }
}

static void flags_beat_environment_beats_profile_beats_file(void **state)
{
    struct sandbox *box = *state;
    assert_int_equal(load(box, PROFILES, NULL, NULL)->watch.interval, 7000);
    assert_int_equal(load(box, NULL, NULL, "watch.interval=50ms")->watch.interval, 50);
    setenv("FLINTOP_PROFILE", "dev", 1);
    assert_int_equal(load(box, NULL, NULL, NULL)->watch.interval, 5000);
    assert_string_equal(load(box, NULL, "bare", NULL)->profile, "bare");
    assert_int_equal(load(box, NULL, NULL, NULL)->profiles.count, 3);
    setenv("FLINTOP_URL", "http://env.test", 1);
    assert_string_equal(load(box, NULL, NULL, NULL)->cluster.url, "http://env.test");
    assert_string_equal(load(box, NULL, "prod", NULL)->cluster.url, "https://prod.test");
    assert_string_equal(load(box, NULL, NULL, "cluster.url=HTTP://Flag.test:80/os//")->cluster.url,
                        "http://flag.test/os");
    ASSERT_CONTAINS(refusal(box, NULL, "prd", NULL), "it has prod, dev, bare");
    setenv("FLINTOP_CONFIG", sandbox_path(box, "missing.ini"), 1);
    ASSERT_CONTAINS(refusal(box, NULL, NULL, NULL), "missing.ini: No such file");
}

static void a_plugins_key_is_one_setting_in_any_case(void **state)
{
    const char *text = "[plugin spark]\nCOMMAND = common\n[profile p]\nplugin.spark.Command = profile\n";
    ASSERT_JSON_EQUAL(settings_of_plugin(load(*state, text, "p", NULL), "spark"),
                      sandbox_json(*state, "{\"Command\": \"profile\"}"));
    ASSERT_JSON_EQUAL(settings_of_plugin(load(*state, text, "p", "plugin.spark.command=flag"), "spark"),
                      sandbox_json(*state, "{\"command\": \"flag\"}"));
    ASSERT_CONTAINS(refusal(*state, "[plugin spark]\ncommand = a\nCOMMAND = b\n", NULL, NULL),
                    "already set on line 2");
}

static void credentials_stay_with_their_url(void **state)
{
    struct sandbox *box = *state;
    const struct settings *settings = load(box, PROFILES, NULL, "cluster.url=https://other.test");
    assert_null(settings->secret);
    assert_null(settings->cluster.label);
    assert_null(spark_command(settings));
    assert_null(settings->profile);
    assert_string_equal(settings->profile_set_aside, "prod");
    assert_true(settings->cluster.read_only);

    assert_string_equal(load(box, NULL, NULL, "cluster.url=https://prod.test:443")->secret, "prod-secret\n");
    assert_string_equal(load(box, NULL, "prod", "cluster.url=https://tunnel.test")->secret, "prod-secret\n");

    settings = load(box,
                    "[cluster]\nurl = https://a.test\nauth = sigv4\nverify_tls = off\ntimeout = 1s\n"
                    "[profile b]\nurl = https://b.test\n",
                    "b", NULL);
    assert_string_equal(settings->cluster.auth, "none");
    assert_true(settings->cluster.verify_tls);
    assert_int_equal(settings->cluster.timeout, 1000);
}

static void passwords_in_urls_are_never_shown(void **state)
{
    struct sandbox *box = *state;
    setenv("FLINTOP_URL", "https://ops:hunter%402@a.test:9200/", 1);
    const struct settings *settings = load(box, NULL, NULL, NULL);
    assert_string_equal(settings->cluster.url, "https://a.test:9200");
    assert_string_equal(settings->cluster.auth, "basic");
    assert_string_equal(settings->secret, "hunter@2");
    static const char *const flags[] = {"cluster.url=https://ops:hunter2@a.test", "cluster.password=hunter2",
                                        "cluster.proxy=http://u:hunter2@p.test"};
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        ASSERT_LACKS(refusal(box, NULL, NULL, flags[i]), "hunter2");
    static const char *const lines[] = {"url = ops:hunter2@a.test", "url = http://ops:1/hunter2@a.test",
                                        "proxy = ftp://u:hunter2@p.test", "password = hunter2", "hunter2"};
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        ASSERT_LACKS(refusal(box, sandbox_text(box, "[cluster]\n%s\n", lines[i]), NULL, NULL), "hunter2");
}

static void mistakes_name_file_and_line(void **state)
{
    struct sandbox *box = *state;
    static const char *const cases[][2] = {
        {"[watch]\n\nintervall = 2s", "3: unknown setting watch.intervall; did you mean watch.interval?"},
        {"[profile a]\ncolor = red", "2: unknown setting cluster.color; did you mean cluster.colour?"},
        {"[profile unused]\ncolour = pink", "2: cluster.colour: 'pink' is not one of"},
        {"[watch]\ninterval = 2", "2: watch.interval: '2' is not a duration"},
        {"[watch]\ninterval =", "2: watch.interval: the value is missing"},
        {"[run]\nconcurrency = 0", "2: run.concurrency: 0 is not between 1 and 64"},
        {"[cluster]\nread_only = maybe", "2: cluster.read_only: 'maybe' is not true or false"},
        {"# hi\n[prod]", "2: unknown section [prod]"},
        {"[cluster", "1: expected [SECTION]"},
        {"[cluster] read_only = true", "1: expected [SECTION]"},
        {"[cluster]\nread_only", "2: expected KEY = VALUE"},
        {"[cluster]\nread_only ; x = true\nlabel = a", "2: expected KEY = VALUE"},
        {"[ui]\nbell = on\n[ui]\nbell = off", "4: ui.bell is already set on line 2"},
        {"version = 2", "1: the file has version 2"},
        {"\nprofile = x", "2: there is no [profile x]"},
        {"[cluster]\nlabel = a\n  read_only = true", "3: this looks like a key"},
        {"[cluster]\nlabel = caf\xe9", "2: this is not UTF-8"},
        {"[plugin spark]\ncommand = kinit ; spark-submit", "2: plugin.spark.command: a ';' would cut"},
        {"[plugin spark]\nCOMMAND = kinit ; spark-submit", "2: plugin.spark.COMMAND: a ';' would cut"},
        {"[cluster]\npassword_command = pass show x | head",
         "2: cluster.password_command: '|' needs a shell"},
        {"[rules]\nflint_* = My Plugin", "2: 'My Plugin' is not a plugin's name"},
        {"[profile 0123456789012345678901234567890123456789ab]", "1: a section's name may have 49 bytes"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ASSERT_CONTAINS(refusal(box, cases[i][0], NULL, NULL),
                        sandbox_text(box, "%s:%s", config_path(box), cases[i][1]));
    ASSERT_CONTAINS(refusal(box, sandbox_text(box, "[rules]\n%0300d = a", 1), NULL, NULL),
                    "2: the key is too long");
    ASSERT_CONTAINS(refusal(box, "", NULL, "watch.interval"), "expected SECTION.KEY=VALUE");
}

static void long_values_arrive_whole(void **state)
{
    struct sandbox *box = *state;
    const char *line = sandbox_text(box, "spark-submit --jars %05000d --conf 'a=b ; c # d' x#y", 7);
    const char *text = sandbox_text(box, "[plugin spark]\ncommand = %s # note\n", line);
    assert_string_equal(spark_command(load(box, text, NULL, NULL)), line);
    text = "[plugin.spark]\n"
           "  command = \"/my spark/submit\"\n"
           "      --master yarn  # where\n"
           "      # --verbose\n"
           "      --conf\n"
           "      spark.a=1 \\\n"
           "b=2\n"
           "  driver = 'd.py'\n";
    const struct settings *settings = load(box, text, NULL, NULL);
    assert_string_equal(spark_command(settings), "\"/my spark/submit\" --master yarn --conf spark.a=1 b=2");
    assert_string_equal(json_text_at(settings_of_plugin(settings, "spark"), "driver"), "d.py");
}

static void files_as_people_save_them(void **state)
{
    struct sandbox *box = *state;
    static const char *const texts[] = {
        "\xef\xbb\xbf[cluster]\r\nlabel = Bob's #1\r\nread_only = true\r\n",
        "[cluster]\rlabel=Bob's #1\rread_only=1",
        " [ Cluster ] ; main\n\tLabel : \"Bob's #1\"\n\tREAD_ONLY\xc2\xa0= Yes ; careful\n",
        "# caf\xe9\ncluster.label = Bob's #1 # whose\ncluster.read_only = 'on'\n",
        NULL,
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        if (!texts[i]) {
            sandbox_write(box, "plain.ini", texts[1]);
            RUN_OK(box, "iconv", "-f", "UTF-8", "-t", "UTF-16", "-o", config_path(box), "plain.ini");
        }
        const struct settings *settings = load(box, texts[i], NULL, NULL);
        assert_string_equal(settings->cluster.label, "Bob's #1");
        assert_true(settings->cluster.read_only);
    }
}

static void rules_paths_and_secrets_reach_a_child(void **state)
{
    struct sandbox *box = *state;
    const struct settings *parent = load(box,
                                         PROFILES "[rules]\nflint_b_* = exec\nflint_* = spark\n"
                                                  "[cluster]\nca_file = ca.pem\nclient_cert = ~/me.pem\n",
                                         NULL, NULL);
    const char *sent = sandbox_dump(box, sandbox_keep_json(box, settings_to_json(parent)));
    struct settings *child = NULL;
    struct error err;
    ASSERT_OK(settings_from_json(&child, sandbox_json(box, "%s", sent), &err), &err);
    sandbox_keep(box, child, release);
    assert_string_equal(settings_plugin_rule(child, "flint_b_x"), "exec");
    assert_string_equal(settings_plugin_rule(child, "flint_a_x"), "spark");
    assert_null(settings_plugin_rule(child, "other"));
    assert_string_equal(child->cluster.ca_file, sandbox_text(box, "%s/ca.pem", box->config_dir));
    assert_string_equal(child->cluster.client_cert, sandbox_path(box, "me.pem"));
    assert_string_equal(child->secret, "prod-secret\n");
    assert_string_equal(child->state_dir, box->state_dir);
    assert_string_equal(spark_command(child), "prod");
}

static void no_command_runs_for_offline_work(void **state)
{
    struct sandbox *box = *state;
    const char *mark = sandbox_path(box, "asked");
    sandbox_write(box, config_path(box),
                  sandbox_text(box, "[cluster]\nuser = u\npassword_command = touch %s\n", mark));
    for (int offline = 1; offline >= 0; offline--) {
        struct settings *settings = NULL;
        assert_int_equal(settings_load(&settings, &(struct settings_input){.offline = offline}, NULL), 0);
        settings_free(settings);
        assert_int_equal(test_file_exists(mark), !offline);
    }
}

static void durations(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        int64_t ms;
    } cases[] = {
        {"50ms", 50},
        {"1h30m", 5400000},
        {"1.5s", 1500},
        {"2 Minutes", 120000},
        {"1w", 604800000},
        {"0s", 0},
        {"", -1},
        {"5", -1},
        {"-1s", -1},
        {"1h30", -1},
        {"1,5s", -1},
        {"s", -1},
        {"99999999999999999999d", -1},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int64_t ms = -1;
        assert_int_equal(duration_parse(&ms, cases[i].text, NULL), cases[i].ms < 0 ? -1 : 0);
        assert_int_equal(ms, cases[i].ms);
    }
}

static void commands_split_like_a_shell_and_expand_nothing(void **state)
{
    struct sandbox *box = *state;
    struct text_list words = {0};
    assert_int_equal(command_split(&words, " a 'b c'\"d\\\"\" e\\ f '' $HOME * '|' \"\\n\" ~/x", NULL), 0);
    const char *joined = sandbox_keep(box, text_list_join(&words, ","), free);
    text_list_free(&words);
    assert_string_equal(joined, sandbox_text(box, "a,b cd\",e f,,$HOME,*,|,\\n,%s/x", box->dir));
    assert_int_equal(command_split(&words, "a 'b", NULL), -1);
    assert_int_equal(command_split(&words, " ", NULL), -1);
}

#define SETTINGS_TEST(test) cmocka_unit_test_setup_teardown(test, setup, sandbox_teardown)

int main(void)
{
    const struct CMUnitTest tests[] = {
        SETTINGS_TEST(defaults_pass_their_own_checks),
        SETTINGS_TEST(flags_beat_environment_beats_profile_beats_file),
        SETTINGS_TEST(a_plugins_key_is_one_setting_in_any_case),
        SETTINGS_TEST(credentials_stay_with_their_url),
        SETTINGS_TEST(passwords_in_urls_are_never_shown),
        SETTINGS_TEST(mistakes_name_file_and_line),
        SETTINGS_TEST(long_values_arrive_whole),
        SETTINGS_TEST(files_as_people_save_them),
        SETTINGS_TEST(rules_paths_and_secrets_reach_a_child),
        SETTINGS_TEST(no_command_runs_for_offline_work),
        cmocka_unit_test(durations),
        SETTINGS_TEST(commands_split_like_a_shell_and_expand_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The config file and AWS's credentials file. Loading runs no command and makes no request. */
#include "core/config/ini_file.h"
#include "core/config/settings.h"
#include "tests/fuzz/harness.h"

/* Settings that load must also reach a child process whole. */
static void check_handover(const struct settings *settings)
{
    json_t *sent = settings_to_json(settings);
    struct settings *received = NULL;
    REQUIRE(settings_from_json(&received, sent, NULL) == 0);
    REQUIRE(text_equal(settings_cluster(settings), settings_cluster(received)));
    REQUIRE(settings_ms(received, "watch.interval") > 0);
    REQUIRE(text_equal(settings_plugin_rule(settings, "flint_a"), settings_plugin_rule(received, "flint_a")));
    settings_free(received);
    json_decref(sent);
}

void fuzz_one(char *text, size_t size)
{
    char *path = xasprintf("/proc/self/fd/%d", fuzz_file(text, size));
    struct settings *settings = NULL;
    struct error err = {0};
    if (settings_load(&settings, &(struct settings_input){.config_path = path}, &err) == 0)
        check_handover(settings);
    else
        fuzz_check_error(&err);
    settings_free(settings);
    struct ini_file credentials = {0};
    if (ini_file_read(&credentials, path, INI_AWS, NULL) == 0)
        ini_file_free(&credentials);
    free(path);
}

/* The config file. */
#include "core/config/settings.h"
#include "tests/fuzz/harness.h"
#include "tests/fuzz/world.h"

/* Settings that load must also reach a child process whole. */
static void check_handover(const struct settings *settings)
{
    json_t *sent = settings_to_json(settings);
    struct settings *received = NULL;
    REQUIRE(settings_from_json(&received, sent, NULL) == 0);
    REQUIRE(text_equal(settings->cluster.url, received->cluster.url));
    REQUIRE(received->watch.interval > 0);
    REQUIRE(text_equal(settings_plugin_rule(settings, "flint_a"), settings_plugin_rule(received, "flint_a")));
    settings_free(received);
    json_decref(sent);
}

void fuzz_one(char *text, size_t size)
{
    const struct settings_input input = {.config_path = world_file_path(text, size)};
    struct settings *settings = NULL;
    struct error err = {0};
    if (settings_load(&settings, &input, &err) == 0)
        check_handover(settings);
    else
        fuzz_check_error(&err);
    settings_free(settings);
}

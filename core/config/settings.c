#include "core/config/settings.h"

#include <fnmatch.h>
#include <openssl/sha.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/encoding.h"
#include "core/config/endpoint.h"
#include "core/config/layers.h"
#include "core/config/value.h"

static json_t *group_by_plugin(json_t *values)
{
    json_t *plugins = json_object();
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(values, key, value)
    {
        if (!text_has_prefix(key, PLUGIN_KEY_PREFIX))
            continue;
        const char *name = key + strlen(PLUGIN_KEY_PREFIX);
        size_t length = strcspn(name, ".");
        if (!json_object_getn(plugins, name, length))
            json_object_setn_new(plugins, name, length, json_object());
        json_object_set(json_object_getn(plugins, name, length), name + length + (name[length] == '.'),
                        value);
    }
    return plugins;
}

static void set_field(struct settings *settings, const struct setting *setting, const char *text)
{
    void *field = (char *)settings + setting->offset;
    if (setting->type == SETTING_FLAG)
        *(bool *)field = text_equal(text, "true");
    else if (setting->type == SETTING_COUNT || setting->type == SETTING_SIZE ||
             setting->type == SETTING_DURATION)
        *(int64_t *)field = value_number(setting, text);
    else
        *(const char **)field = text;
}

int settings_from_json(struct settings **out, const json_t *json, struct error *err)
{
    if (!json_is_object(json_object_get(json, "values")) || !json_text_at(json, "state_dir"))
        return error_set(err, ERROR_MALFORMED, "the settings that were handed over are incomplete");
    struct settings *settings = xcalloc(1, sizeof *settings);
    settings->root = json_deep_copy(json);
    json_t *values = json_object_get(settings->root, "values");
    for (size_t i = 0; i < setting_count; i++)
        set_field(settings, &setting_table[i],
                  json_string_value(json_object_get(values, setting_table[i].key)));
    settings->profile = json_text_at(settings->root, "profile");
    settings->profile_set_aside = json_text_at(settings->root, "profile_set_aside");
    settings->config_path = json_text_at(settings->root, "config_path");
    settings->secret = json_text_at(settings->root, "secret");
    settings->config_dir = json_text_at(settings->root, "config_dir");
    settings->data_dir = json_text_at(settings->root, "data_dir");
    settings->state_dir = json_text_at(settings->root, "state_dir");
    settings->plugin_rules = json_at(settings->root, "rules");
    settings->causes = json_at(settings->root, "causes");
    settings->lag_limits = json_at(settings->root, "freshness");
    settings->serve_sections = json_at(settings->root, "serve_sections");
    settings->policy = json_text_at(settings->root, "policy");
    settings->by_plugin = group_by_plugin(values);
    json_to_text_list(&settings->profiles, json_object_get(json, "profiles"));
    json_to_text_list(&settings->plugin_dirs, json_object_get(json, "plugin_dirs"));
    *out = settings;
    return 0;
}

json_t *settings_to_json(const struct settings *settings)
{
    return json_deep_copy(settings->root);
}

void settings_free(struct settings *settings)
{
    if (!settings)
        return;
    json_decref(settings->root);
    json_decref(settings->by_plugin);
    text_list_free(&settings->profiles);
    text_list_free(&settings->plugin_dirs);
    free(settings);
}

struct aws_options settings_aws(const struct settings *settings)
{
    return (struct aws_options){
        .profile = settings->cluster.aws_profile,
        .credential_process = settings->cluster.credential_process,
        .process_output = text_equal(settings->cluster.auth, "basic") ? NULL : settings->secret,
        .region = settings->cluster.region,
        .cluster_url = settings->cluster.url,
        .read_only = settings->cluster.read_only,
        .timeout_ms = settings->cluster.timeout,
    };
}

void settings_hide_passwords(const struct settings *settings)
{
    const json_t *variables = json_object_get(settings->root, "password_variables");
    const struct setting *url = setting_find("cluster.url");
    unsetenv(setting_find("cluster.password_env")->fallback);
    for (size_t i = 0; i < json_array_size(variables); i++)
        unsetenv(text_or(json_string_value(json_array_get(variables, i)), ""));
    if (endpoint_has_password(text_or(getenv(url->variable), "")))
        setenv(url->variable, settings->cluster.url, 1);
}

const json_t *settings_of_plugin(const struct settings *settings, const char *plugin)
{
    return json_object_get(settings->by_plugin, plugin);
}

const char *settings_plugin_rule(const struct settings *settings, const char *index)
{
    const char *glob = NULL;
    json_t *plugin = NULL;
    json_object_foreach(settings->plugin_rules, glob, plugin)
    {
        if (fnmatch(glob, index, 0) == 0)
            return json_string_value(plugin);
    }
    return NULL;
}

int64_t settings_lag_limit(const struct settings *settings, const char *index)
{
    json_t *limits = settings->lag_limits;
    for (void *at = json_object_iter(limits); at; at = json_object_iter_next(limits, at))
        if (fnmatch(json_object_iter_key(at), index, 0) == 0)
            return json_integer_value(json_object_iter_value(at));
    return 0;
}

char *settings_cluster_dir(const struct settings *settings, const char *kind)
{
    const char *cluster = settings->cluster.url;
    unsigned char digest[SHA256_DIGEST_LENGTH];
    char hex[17];
    SHA256((const unsigned char *)cluster, strlen(cluster), digest);
    hex_encode(hex, digest, sizeof hex / 2);
    return xasprintf("%s/%s/%s", settings->state_dir, kind, hex);
}

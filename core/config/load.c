/* Resolves the layers into the one JSON document that settings.c reads and that child processes are sent. */
#include <stdlib.h>
#include <string.h>

#include "core/base/command.h"
#include "core/base/machine.h"
#include "core/config/endpoint.h"
#include "core/config/layers.h"
#include "core/config/path.h"
#include "core/config/serve_sections.h"
#include "core/config/settings.h"
#include "core/config/table.h"

#define URL_KEY "cluster.url"
#define READ_ONLY_KEY "cluster.read_only"

struct loading {
    const struct settings_input *input;
    struct config_file file;
    json_t *environment, *flags; /* layers */
    json_t *root, *values;
};

static const char *layer_text(const json_t *layer, const char *key)
{
    return json_string_value(json_object_get(layer, key));
}

static void set_owned_text(json_t *object, const char *key, char *text)
{
    json_set_text(object, key, text);
    free(text);
}

static char *xdg_folder(const char *variable, const char *under_home)
{
    const char *base = getenv(variable);
    if (text_has_prefix(base, "/"))
        return xasprintf("%s/flintop", base);
    char *home = machine_home();
    char *absolute = path_absolute(home, NULL);
    char *folder = xasprintf("%s/%s/flintop", absolute, under_home);
    free(absolute);
    free(home);
    return folder;
}

static void find_folders(struct loading *loading)
{
    set_owned_text(loading->root, "config_dir", xdg_folder("XDG_CONFIG_HOME", ".config"));
    set_owned_text(loading->root, "data_dir", xdg_folder("XDG_DATA_HOME", ".local/share"));
    set_owned_text(loading->root, "state_dir", xdg_folder("XDG_STATE_HOME", ".local/state"));
    json_t *folders = json_array();
    for (size_t i = 0; i < loading->input->plugin_dirs.count; i++) {
        char *folder = path_absolute(loading->input->plugin_dirs.items[i], NULL);
        json_array_append_new(folders, json_text(folder));
        free(folder);
    }
    json_object_set_new(loading->root, "plugin_dirs", folders);
}

MUST_CHECK static int read_file(struct loading *loading, struct error *err)
{
    const char *named = text_or(loading->input->config_path, text_or(getenv("FLINTOP_CONFIG"), NULL));
    char *path = named ? path_absolute(named, NULL)
                       : path_absolute("config.ini", json_text_at(loading->root, "config_dir"));
    struct error why;
    int rc = config_file_read(&loading->file, path, &why);
    json_set_text(loading->root, "config_path", rc == 0 ? path : NULL);
    free(path);
    if (rc < 0 && (named || why.kind != ERROR_NOT_FOUND))
        return error_set(err, ERROR_USAGE, "%s", why.message);
    return 0;
}

MUST_CHECK static int read_environment(json_t *layer, struct error *err)
{
    for (size_t i = 0; i < setting_count; i++) {
        const struct setting *setting = &setting_table[i];
        const char *value = setting->variable ? getenv(setting->variable) : NULL;
        if (!text_is_empty(value) && layer_set(layer, setting->key, value, NULL, err) < 0)
            return error_prefix(err, "%s", setting->variable);
    }
    return 0;
}

MUST_CHECK static int read_override(json_t *layer, const char *text, struct error *err)
{
    const char *equals = strchr(text, '=');
    if (!equals)
        return error_set(err, ERROR_USAGE, "-o %s: expected SECTION.KEY=VALUE", text);
    char *key = xstrndup(text, (size_t)(equals - text));
    const struct setting *setting = setting_find(key);
    bool is_url = setting && (setting->type == SETTING_URL || setting->type == SETTING_PROXY);
    int rc = 0;
    if (is_url && endpoint_has_password(equals + 1))
        rc = error_set(err, ERROR_USAGE,
                       "%s: other users can see a password here: give this URL in the environment or in the "
                       "config file",
                       key);
    else
        rc = layer_set(layer, key, equals + 1, NULL, err);
    free(key);
    return rc < 0 ? error_prefix(err, "command line") : 0;
}

MUST_CHECK static int read_flags(json_t *layer, const struct text_list *overrides, struct error *err)
{
    for (size_t i = 0; i < overrides->count; i++)
        if (read_override(layer, overrides->items[i], err) < 0)
            return -1;
    return 0;
}

/* Whether the layer was written for a URL, and `url` is another. */
static bool is_for_other_cluster(const json_t *layer, const char *url)
{
    const char *own = layer_text(layer, URL_KEY);
    struct endpoint a = {0};
    struct endpoint b = {0};
    bool other = own && url && endpoint_parse(&a, own, NULL) == 0 && endpoint_parse(&b, url, NULL) == 0 &&
                 !text_equal(a.url, b.url);
    endpoint_clear(&a);
    endpoint_clear(&b);
    return other;
}

static void apply_common(struct loading *loading, const char *url)
{
    bool elsewhere = is_for_other_cluster(loading->file.common, url);
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(loading->file.common, key, value)
    {
        const struct setting *setting = setting_find(key);
        if (!elsewhere || !setting || !setting->of_one_cluster)
            json_object_set(loading->values, key, value);
    }
}

MUST_CHECK static int refuse_profile(const struct loading *loading, const char *name, struct error *err)
{
    const char *path = json_text_at(loading->root, "config_path");
    if (!path)
        return error_set(err, ERROR_USAGE, "there is no profile %s: %s/config.ini does not exist", name,
                         json_text_at(loading->root, "config_dir"));
    struct text_list names = {0};
    json_to_text_list(&names, json_object_get(loading->root, "profiles"));
    char *known = text_list_join(&names, ", ");
    error_set(err, ERROR_USAGE, "there is no profile %s in %s; it has %s", name, path,
              text_or(known, "none"));
    free(known);
    text_list_free(&names);
    return -1;
}

static void list_profiles(struct loading *loading)
{
    json_t *names = json_array();
    for (void *at = json_object_iter(loading->file.profiles); at;
         at = json_object_iter_next(loading->file.profiles, at))
        json_array_append_new(names, json_string(json_object_iter_key(at)));
    json_object_set_new(loading->root, "profiles", names);
}

/* A profile's credentials and Spark command must not reach another cluster by accident, as through a
 * forgotten FLINTOP_URL. Only --profile together with --url says that it is meant. */
MUST_CHECK static int apply_layers(struct loading *loading, struct error *err)
{
    const char *by_flag = text_or(loading->input->profile, NULL);
    const char *name = text_or(by_flag, text_or(getenv("FLINTOP_PROFILE"), loading->file.default_profile));
    json_t *profile = name ? json_object_get(loading->file.profiles, name) : NULL;
    list_profiles(loading);
    if (name && !profile)
        return refuse_profile(loading, name, err);

    if (by_flag && layer_text(profile, URL_KEY))
        json_object_del(loading->environment, URL_KEY);
    if (by_flag && layer_text(profile, "cluster.user"))
        json_object_del(loading->environment, "cluster.user");
    const char *url = text_or(layer_text(loading->flags, URL_KEY), layer_text(loading->environment, URL_KEY));
    apply_common(loading, text_or(url, layer_text(profile, URL_KEY)));
    if (!by_flag && is_for_other_cluster(profile, url)) {
        json_set_text(loading->root, "profile_set_aside", name);
        if (text_equal(layer_text(profile, READ_ONLY_KEY), "true"))
            json_set_text(loading->values, READ_ONLY_KEY, "true");
    } else if (profile) {
        json_set_text(loading->root, "profile", name);
        layer_cover(loading->values, profile);
    }
    layer_cover(loading->values, loading->environment);
    layer_cover(loading->values, loading->flags);
    json_object_set(loading->root, "rules", loading->file.rules);
    json_object_set(loading->root, "causes", loading->file.causes);
    json_object_set(loading->root, "serve_sections", loading->file.serve_sections);
    json_object_set(loading->root, "freshness", loading->file.freshness);
    return 0;
}

/* A command runs here, once, while it can still prompt; jobs inherit what it printed. If it fails, the first
 * request runs it again and reports why. */
static void fetch_secret(struct loading *loading, const char *password_in_url)
{
    const json_t *values = loading->values;
    bool basic = text_equal(layer_text(values, "cluster.auth"), "basic");
    const char *command =
        layer_text(values, basic ? "cluster.password_command" : "cluster.credential_process");
    char *secret = NULL;
    if (basic && password_in_url)
        secret = xstrdup(password_in_url);
    else if (command)
        IGNORE_FAILURE(command_read_secret(&secret, command, NULL, NULL));
    else if (basic)
        secret = xstrdup(getenv(layer_text(values, "cluster.password_env")));
    set_owned_text(loading->root, "secret", secret);
}

MUST_CHECK static int settle_login(struct loading *loading, struct error *err)
{
    json_t *values = loading->values;
    struct endpoint endpoint;
    if (endpoint_parse(&endpoint, layer_text(values, URL_KEY), err) < 0)
        return -1;
    json_set_text(values, URL_KEY, endpoint.url);
    if (!text_is_empty(endpoint.user))
        json_set_text(values, "cluster.user", endpoint.user);
    if (!layer_text(values, "cluster.auth"))
        json_set_text(values, "cluster.auth", layer_text(values, "cluster.user") ? "basic" : "none");
    if (!text_equal(layer_text(values, "cluster.auth"), "none") && !loading->input->offline)
        fetch_secret(loading, endpoint.password);
    endpoint_clear(&endpoint);
    return 0;
}

static void list_password_variables(struct loading *loading)
{
    const char *key = "cluster.password_env";
    json_t *names = json_array();
    json_array_append(names, json_object_get(loading->values, key));
    json_array_append(names, json_object_get(loading->file.common, key));
    for (void *at = json_object_iter(loading->file.profiles); at;
         at = json_object_iter_next(loading->file.profiles, at))
        json_array_append(names, json_object_get(json_object_iter_value(at), key));
    serve_sections_list_variables(names, loading->file.serve_sections);
    json_object_set_new(loading->root, "password_variables", names);
}

MUST_CHECK static int resolve(struct loading *loading, struct error *err)
{
    for (size_t i = 0; i < setting_count; i++)
        json_set_text(loading->values, setting_table[i].key, setting_table[i].fallback);
    find_folders(loading);
    if (read_file(loading, err) < 0 || read_environment(loading->environment, err) < 0 ||
        read_flags(loading->flags, &loading->input->overrides, err) < 0 || apply_layers(loading, err) < 0)
        return -1;
    list_password_variables(loading);
    return settle_login(loading, err);
}

int settings_load(struct settings **out, const struct settings_input *input, struct error *err)
{
    struct loading loading = {
        .input = input,
        .file = config_file_new(),
        .environment = json_object(),
        .flags = json_object(),
        .root = json_object(),
        .values = json_object(),
    };
    json_object_set_new(loading.root, "values", loading.values);
    int rc = resolve(&loading, err) < 0 ? -1 : settings_from_json(out, loading.root, err);
    json_decref(loading.root);
    json_decref(loading.flags);
    json_decref(loading.environment);
    config_file_clear(&loading.file);
    return rc;
}

#include "core/config/layers.h"

#include <fnmatch.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/ini_file.h"
#include "core/config/cause_section.h"
#include "core/config/serve_sections.h"
#include "core/config/value.h"

struct reading {
    struct config_file *file;
    const char *folder;
    json_t *first_lines; /* by section and key, to catch one that is given twice */
    int default_profile_line;
};

static bool is_plugin_key(const char *key)
{
    if (!text_has_prefix(key, PLUGIN_KEY_PREFIX))
        return false;
    const char *name = key + strlen(PLUGIN_KEY_PREFIX);
    size_t length = strspn(name, PLUGIN_NAME_LETTERS);
    return length && name[length] == '.' && name[length + 1];
}

MUST_CHECK static int refuse_key(const char *key, struct error *err)
{
    if (text_equal(key, "cluster.password"))
        return error_set(err, ERROR_USAGE,
                         "a password is not a setting: set FLINTOP_PASSWORD or cluster.password_command");
    if (text_has_prefix(key, PLUGIN_KEY_PREFIX))
        return error_set(err, ERROR_USAGE, "unknown setting %s: a plugin's are plugin.NAME.KEY", key);
    const char *meant = setting_suggest(key);
    if (meant)
        return error_set(err, ERROR_USAGE, "unknown setting %s; did you mean %s?", key, meant);
    return error_set(err, ERROR_USAGE, "unknown setting %s", key);
}

/* A plugin's keys keep their spelling and are looked up in any case, so one spelling must replace another. */
static void remove_spellings(json_t *layer, const char *key)
{
    const char *other = NULL;
    json_t *value = NULL;
    void *next = NULL;
    json_object_foreach_safe(layer, next, other, value)
    {
        if (strcasecmp(other, key) == 0)
            json_object_del(layer, other);
    }
}

void layer_cover(json_t *layer, json_t *upper)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(upper, key, value)
    {
        remove_spellings(layer, key);
        json_object_set(layer, key, value);
    }
}

int layer_set(json_t *layer, const char *key, const char *value, const char *folder, struct error *err)
{
    if (is_plugin_key(key)) {
        remove_spellings(layer, key);
        json_set_text(layer, key, value);
        return json_object_get(layer, key) ? 0 : refuse_key(key, err);
    }
    const struct setting *setting = setting_find(key);
    if (!setting)
        return refuse_key(key, err);
    char *checked = NULL;
    if (value_check(&checked, setting, value, folder, err) < 0)
        return error_prefix(err, "%s", key);
    json_set_text(layer, key, checked);
    free(checked);
    return 0;
}

/* The rest of a heading such as [profile prod] or [plugin.spark], or NULL. */
static const char *heading_argument(const char *section, const char *word)
{
    size_t length = strlen(word);
    if (strncasecmp(section, word, length) != 0 || !section[length] || !strchr(" \t.:", section[length]))
        return NULL;
    const char *argument = section + length + 1 + strspn(section + length + 1, " \t");
    return *argument ? argument : NULL;
}

static char *unquote(const char *text)
{
    bool quoted = *text && strchr("'\"", *text) && strchr(text + 1, *text) == text + strlen(text) - 1;
    return quoted ? xstrndup(text + 1, strlen(text) - 2) : xstrdup(text);
}

static bool is_top_section(const char *section)
{
    return !*section || strcasecmp(section, "flintop") == 0;
}

static bool is_table_section(const char *section)
{
    size_t length = strlen(section);
    for (size_t i = 0; i < setting_count; i++)
        if (strncasecmp(setting_table[i].key, section, length) == 0 && setting_table[i].key[length] == '.')
            return true;
    return false;
}

/* The layer that a section's keys go to. */
static json_t *layer_of(struct config_file *file, const char *section)
{
    const char *argument = heading_argument(section, "profile");
    if (!argument)
        return file->common;
    char *name = unquote(argument);
    if (!json_object_get(file->profiles, name))
        json_object_set_new(file->profiles, name, json_object());
    json_t *layer = json_object_get(file->profiles, name);
    free(name);
    return layer;
}

MUST_CHECK static int read_heading(struct config_file *file, const char *section, struct error *err)
{
    if (strcasecmp(section, "cause") == 0 || strcasecmp(section, "causes") == 0)
        return error_set(err, ERROR_USAGE, "unknown section [%s]; each cause starts with [cause NAME]",
                         section);
    if (strcasecmp(section, "notify") == 0 || strcasecmp(section, "policy") == 0)
        return error_set(err, ERROR_USAGE, "[%s] needs a name: [%s NAME]", section, section);
    if (layer_of(file, section) != file->common || is_top_section(section) || is_table_section(section) ||
        heading_argument(section, "plugin") || strcasecmp(section, "rules") == 0 ||
        strcasecmp(section, "freshness") == 0)
        return 0;
    return error_set(err, ERROR_USAGE, "unknown section [%s]; a profile starts with [profile NAME]", section);
}

static char *full_key(const struct ini_item *item)
{
    const char *plugin = heading_argument(item->section, "plugin");
    char *key = NULL;
    if (plugin)
        key = xasprintf(PLUGIN_KEY_PREFIX "%s.%s", plugin, item->key);
    else if (heading_argument(item->section, "profile"))
        key = xasprintf("%s%s", strchr(item->key, '.') ? "" : "cluster.", item->key);
    else if (is_top_section(item->section))
        key = xstrdup(item->key);
    else
        key = xasprintf("%s.%s", item->section, item->key);
    if (!text_has_prefix(key, PLUGIN_KEY_PREFIX))
        text_lower(key);
    return key;
}

MUST_CHECK static int check_version(const char *value, struct error *err)
{
    int64_t version = 0;
    if (!text_to_int64(&version, value) || version < 1)
        return error_set(err, ERROR_USAGE, "version: '%s' is not a version such as %d", value, CONFIG_FORMAT);
    if (version > CONFIG_FORMAT)
        return error_set(err, ERROR_USAGE,
                         "the file has version %s and this flintop reads up to %d: upgrade "
                         "flintop",
                         value, CONFIG_FORMAT);
    return 0;
}

MUST_CHECK static int add_rule(json_t *rules, const char *glob, const char *plugin, struct error *err)
{
    if (!*plugin || plugin[strspn(plugin, PLUGIN_NAME_LETTERS)])
        return error_set(err, ERROR_USAGE, "'%s' is not a plugin's name: a rule is GLOB = PLUGIN", plugin);
    json_set_text(rules, glob, plugin);
    return 0;
}

MUST_CHECK static int add_lag_limit(json_t *limits, const char *glob, const char *value, struct error *err)
{
    int64_t limit_ms = 0;
    if (strcasecmp(value, "none") != 0 && (duration_parse(&limit_ms, value, NULL) < 0 || limit_ms <= 0))
        return error_set(err, ERROR_USAGE,
                         "'%s' is not a limit: a line of [freshness] is GLOB = DURATION, such as 15m or 1d, "
                         "or GLOB = none",
                         value);
    json_set_int(limits, glob, limit_ms);
    return 0;
}

MUST_CHECK static int check_given_once(struct reading *reading, const struct ini_item *item, const char *key,
                                       struct error *err)
{
    char *place = xasprintf("%s/%s", text_or(heading_argument(item->section, "profile"), ""), key);
    text_lower(place + strlen(place) - strlen(key));
    long long first = json_integer_value(json_object_get(reading->first_lines, place));
    json_set_int(reading->first_lines, place, item->line);
    free(place);
    return first ? error_set(err, ERROR_USAGE, "%s is already set on line %lld", key, first) : 0;
}

MUST_CHECK static int store(struct reading *reading, const struct ini_item *item, const char *key,
                            const char *value, struct error *err)
{
    struct config_file *file = reading->file;
    const struct setting *setting = setting_find(key);
    bool is_command =
        setting ? setting->type == SETTING_COMMAND : fnmatch("*command", key, FNM_CASEFOLD) == 0;
    if (is_command && item->cut_at_semicolon)
        return error_set(err, ERROR_USAGE,
                         "%s: a ';' would cut the command short: quote it, or start a comment with '#'", key);
    if (text_equal(key, "version"))
        return check_version(value, err);
    if (text_equal(key, "profile")) {
        file->default_profile = *value ? xstrdup(value) : NULL;
        reading->default_profile_line = item->line;
        return 0;
    }
    if (strcasecmp(item->section, "rules") == 0)
        return add_rule(file->rules, key + strlen("rules."), value, err);
    if (strcasecmp(item->section, "freshness") == 0)
        return add_lag_limit(file->freshness, key + strlen("freshness."), value, err);
    return layer_set(layer_of(file, item->section), key, is_command ? item->value : value, reading->folder,
                     err);
}

MUST_CHECK static int read_serve_item(struct reading *reading, const struct ini_item *item, const char *kind,
                                      struct error *err)
{
    const char *name = heading_argument(item->section, kind);
    if (!item->key)
        return serve_section_begin(reading->file->serve_sections, kind, name, item->line, err);
    bool is_command = fnmatch("*command", item->key, FNM_CASEFOLD) == 0;
    char *key = full_key(item), *value = is_command ? xstrdup(item->value) : unquote(item->value);
    int rc = check_given_once(reading, item, key, err);
    if (rc == 0 && is_command && item->cut_at_semicolon)
        rc = error_set(err, ERROR_USAGE,
                       "%s: a ';' would cut the command short: quote it, or start a comment with '#'",
                       item->key);
    if (rc == 0)
        rc = serve_section_set(reading->file->serve_sections, kind, name, item->key, value, err);
    free(value);
    free(key);
    return rc;
}

MUST_CHECK static int read_item(struct reading *reading, const struct ini_item *item, struct error *err)
{
    const char *cause = heading_argument(item->section, "cause");
    const char *kind = heading_argument(item->section, "notify") ? "notify" : "policy";
    if (heading_argument(item->section, kind))
        return read_serve_item(reading, item, kind, err);
    if (!item->key && cause)
        return cause_section_begin(reading->file->causes, cause, item->line, err);
    if (!item->key)
        return read_heading(reading->file, item->section, err);
    char *key = full_key(item);
    char *value = unquote(item->value);
    int rc = check_given_once(reading, item, key, err);
    if (rc == 0 && cause && item->cut_at_semicolon)
        rc =
            error_set(err, ERROR_USAGE,
                      "%s: a ';' would cut the text short: quote it, or start a comment with '#'", item->key);
    else if (rc == 0 && cause)
        rc = cause_section_set(reading->file->causes, cause, item->key, value, err);
    else if (rc == 0)
        rc = store(reading, item, key, value, err);
    free(value);
    free(key);
    return rc;
}

struct config_file config_file_new(void)
{
    return (struct config_file){.common = json_object(),
                                .profiles = json_object(),
                                .rules = json_object(),
                                .causes = json_object(),
                                .serve_sections = json_object(),
                                .freshness = json_object()};
}

int config_file_read(struct config_file *file, const char *path, struct error *err)
{
    struct ini_file ini;
    if (ini_file_read(&ini, path, INI_PLAIN, err) < 0)
        return -1;
    char *copy = xstrdup(path);
    struct reading reading = {.file = file, .folder = dirname(copy), .first_lines = json_object()};
    int rc = 0;
    for (size_t i = 0; i < ini.count && rc == 0; i++)
        if (read_item(&reading, &ini.items[i], err) < 0)
            rc = error_prefix(err, "%s:%d", path, ini.items[i].line);
    if (rc == 0 && file->default_profile && !json_object_get(file->profiles, file->default_profile))
        rc = error_set(err, ERROR_USAGE, "%s:%d: there is no [profile %s]", path,
                       reading.default_profile_line, file->default_profile);
    if (rc == 0)
        rc = cause_sections_check(file->causes, path, err);
    if (rc == 0)
        rc = serve_sections_check(file->serve_sections, file->profiles, path, err);
    json_decref(reading.first_lines);
    free(copy);
    ini_file_free(&ini);
    return rc;
}

void config_file_clear(struct config_file *file)
{
    json_decref(file->common);
    json_decref(file->profiles);
    json_decref(file->rules);
    json_decref(file->causes);
    json_decref(file->serve_sections);
    json_decref(file->freshness);
    free(file->default_profile);
    *file = (struct config_file){0};
}

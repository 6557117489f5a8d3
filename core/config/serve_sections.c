#include "core/config/serve_sections.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/buffer.h"
#include "core/config/value.h"

#define NOTIFY(key, field, type) key, offsetof(struct notify_section, field), SETTING_##type
#define POLICY(field, type) #field, offsetof(struct policy_section, field), SETTING_##type

static const struct setting notify_keys[] = {
    {NOTIFY("format", format, CHOICE), .fallback = "json", .choices = "json slack pagerduty alertmanager"},
    {NOTIFY("url", url.value, TEXT), .fallback = NULL},
    {NOTIFY("url_env", url.variable, TEXT), .fallback = NULL},
    {NOTIFY("url_command", url.command, COMMAND), .fallback = NULL},
    {NOTIFY("key", key.value, TEXT), .fallback = NULL},
    {NOTIFY("key_env", key.variable, TEXT), .fallback = NULL},
    {NOTIFY("key_command", key.command, COMMAND), .fallback = NULL},
    {NOTIFY("command", command, COMMAND), .fallback = NULL},
    {NOTIFY("filter", filter, TEXT), .fallback = NULL},
    {NOTIFY("profiles", profiles, TEXT), .fallback = NULL},
    {NOTIFY("timeout", timeout, DURATION), .fallback = "10s", .least = "10ms", .most = "10m"},
    {0},
};

static const struct setting policy_keys[] = {
    {POLICY(filter, TEXT), .fallback = NULL},
    {POLICY(action, CHOICE), .choices = "recover refresh"},
    {POLICY(max_attempts, COUNT), .fallback = "3", .least = "1", .most = "100"},
    {POLICY(backoff, DURATION), .fallback = "2m", .least = "1s", .most = "1d"},
    {POLICY(reset_after, DURATION), .fallback = "1h", .least = "10ms", .most = "30d"},
    {POLICY(max_failing, COUNT), .fallback = "5", .least = "1", .most = "1000"},
    {POLICY(failing_within, DURATION), .fallback = "10m", .least = "10ms", .most = "30d"},
    {POLICY(accept, TEXT), .fallback = NULL},
    {POLICY(profiles, TEXT), .fallback = NULL},
    {0},
};

static const struct setting *keys_of(const char *kind)
{
    return text_equal(kind, "notify") ? notify_keys : policy_keys;
}

static json_t *section_of(json_t *sections, const char *kind, const char *name)
{
    char *heading = xasprintf("%s %s", kind, name);
    if (!json_object_get(sections, heading))
        json_object_set_new(sections, heading, json_pack("{s:s, s:s}", "kind", kind, "name", name));
    json_t *section = json_object_get(sections, heading);
    free(heading);
    return section;
}

int serve_section_begin(json_t *sections, const char *kind, const char *name, int line, struct error *err)
{
    if (!*name || name[strspn(name, PLUGIN_NAME_LETTERS)])
        return error_set(err, ERROR_USAGE,
                         "the name in [%s NAME] is lower-case letters, digits, - and _, not '%s'", kind,
                         name);
    json_t *section = section_of(sections, kind, name);
    if (json_at(section, "line"))
        return error_set(err, ERROR_USAGE, "[%s %s] is already defined on line %lld", kind, name,
                         (long long)json_int_at(section, "line", 0));
    json_set_int(section, "line", line);
    return 0;
}

MUST_CHECK static int refuse_key(const char *kind, const char *key, struct error *err)
{
    struct buffer known = {0};
    for (const struct setting *setting = keys_of(kind); setting->key; setting++)
        buffer_printf(&known, "%s%s", known.length ? ", " : "", setting->key);
    error_set(err, ERROR_USAGE, "unknown key %s: [%s NAME] has %s", key, kind, buffer_text(&known));
    buffer_free(&known);
    return -1;
}

int serve_section_set(json_t *sections, const char *kind, const char *name, const char *key,
                      const char *value, struct error *err)
{
    const struct setting *setting = keys_of(kind);
    while (setting->key && strcasecmp(setting->key, key) != 0)
        setting++;
    if (!setting->key)
        return refuse_key(kind, key, err);
    char *checked = NULL;
    if (value_check(&checked, setting, value, NULL, err) < 0)
        return error_prefix(err, "%s", setting->key);
    json_set_text(section_of(sections, kind, name), setting->key, checked);
    free(checked);
    return 0;
}

static void read_section(void *out, const json_t *section)
{
    for (const struct setting *setting = keys_of(json_text_at(section, "kind")); setting->key; setting++) {
        const char *text = text_or(json_text_at(section, setting->key), setting->fallback);
        void *field = (char *)out + setting->offset;
        if (setting->least)
            *(int64_t *)field = value_number(setting, text);
        else
            *(const char **)field = text;
    }
}

static int source_count(struct secret_source source)
{
    return !!source.value + !!source.variable + !!source.command;
}

/* What is wrong with it, or NULL. */
static const char *fault_of(const json_t *section)
{
    if (keys_of(json_text_at(section, "kind")) == policy_keys) {
        if (!json_text_at(section, "action"))
            return "needs an action: recover or refresh";
        return json_text_at(section, "filter") ? NULL : "needs a filter, such as condition:failed,stale";
    }
    struct notify_section notify = {0};
    read_section(&notify, section);
    int targets = source_count(notify.url) + !!notify.command;
    bool is_pagerduty = text_equal(notify.format, "pagerduty");
    if (targets > 1 || (targets == 0 && !is_pagerduty))
        return "needs exactly one of url, url_env, url_command and command";
    if (is_pagerduty && source_count(notify.key) != 1)
        return "needs exactly one of key, key_env and key_command, for PagerDuty's integration key";
    return !is_pagerduty && source_count(notify.key) ? "has a key, which only format = pagerduty uses" : NULL;
}

void serve_section_words(struct text_list *words, const char *value)
{
    for (const char *at = text_or(value, ""); *(at += strspn(at, ", \t"));) {
        size_t length = strcspn(at, ","), kept = length;
        while (at[kept - 1] == ' ' || at[kept - 1] == '\t')
            kept--;
        text_list_take(words, xstrndup(at, kept));
        at += length;
    }
}

int serve_sections_check(json_t *sections, const json_t *profiles, const char *path, struct error *err)
{
    const char *heading = NULL;
    const json_t *section = NULL;
    json_object_foreach(sections, heading, section)
    {
        struct text_list names = {0};
        serve_section_words(&names, json_text_at(section, "profiles"));
        int rc = fault_of(section) ? error_set(err, ERROR_USAGE, "[%s] %s", heading, fault_of(section)) : 0;
        for (size_t i = 0; rc == 0 && i < names.count; i++)
            if (!json_object_get(profiles, names.items[i]))
                rc = error_set(err, ERROR_USAGE, "[%s]: there is no [profile %s]", heading, names.items[i]);
        text_list_free(&names);
        if (rc < 0)
            return error_prefix(err, "%s:%lld", path, (long long)json_int_at(section, "line", 0));
    }
    return 0;
}

void serve_sections_list_variables(json_t *names, json_t *sections)
{
    for (void *at = json_object_iter(sections); at; at = json_object_iter_next(sections, at)) {
        json_array_append(names, json_object_get(json_object_iter_value(at), "url_env"));
        json_array_append(names, json_object_get(json_object_iter_value(at), "key_env"));
    }
}

static bool applies(const json_t *section, const char *kind, const struct settings *settings)
{
    struct text_list names = {0};
    serve_section_words(&names, json_text_at(section, "profiles"));
    bool named = !names.count || (settings->profile && text_list_has(&names, settings->profile));
    text_list_free(&names);
    return named && text_equal(json_text_at(section, "kind"), kind);
}

size_t settings_notify_sections(struct notify_section **out, const struct settings *settings)
{
    size_t count = 0;
    const char *heading = NULL;
    const json_t *section = NULL;
    *out = NULL;
    json_object_foreach(settings->serve_sections, heading, section)
    {
        if (!applies(section, "notify", settings))
            continue;
        struct notify_section *notify = ARRAY_PUSH(*out, count);
        notify->name = json_text_at(section, "name");
        read_section(notify, section);
    }
    return count;
}

size_t settings_policy_sections(struct policy_section **out, const struct settings *settings)
{
    size_t count = 0;
    const char *heading = NULL;
    const json_t *section = NULL;
    *out = NULL;
    json_object_foreach(settings->serve_sections, heading, section)
    {
        if (!applies(section, "policy", settings))
            continue;
        struct policy_section *policy = ARRAY_PUSH(*out, count);
        policy->name = json_text_at(section, "name");
        read_section(policy, section);
    }
    return count;
}

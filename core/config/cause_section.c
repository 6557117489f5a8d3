#include "core/config/cause_section.h"

#include <stdlib.h>
#include <string.h>

#include "core/config/table.h"

int cause_section_begin(json_t *causes, const char *name, int line, struct error *err)
{
    if (!*name || name[strspn(name, PLUGIN_NAME_LETTERS)])
        return error_set(err, ERROR_USAGE, "a cause's name is lower-case letters, digits, - and _, not '%s'",
                         name);
    const json_t *first = json_object_get(causes, name);
    if (first)
        return error_set(err, ERROR_USAGE, "the cause %s is already defined on line %lld", name,
                         (long long)json_int_at(first, "line", 0));
    json_object_set_new(causes, name, json_pack("{s:i}", "line", line));
    return 0;
}

MUST_CHECK static int set_patterns(json_t *cause, const char *value, struct error *err)
{
    json_t *patterns = json_array();
    json_object_set_new(cause, "patterns", patterns);
    do {
        value += strspn(value, " \t");
        size_t span = strcspn(value, "|"), length = span;
        while (length && strchr(" \t", value[length - 1]))
            length--;
        if (strspn(value, "* \t") >= length)
            return error_set(err, ERROR_USAGE, "pattern: a part without text would match every error");
        char *pattern = xstrndup(value, length);
        text_lower(pattern);
        json_array_append_new(patterns, json_text(pattern));
        free(pattern);
        value += span;
    } while (*value++);
    return 0;
}

MUST_CHECK static int set_retry(json_t *cause, const char *value, struct error *err)
{
    static const char *const words[][2] = {
        {"helps", "helps"}, {"futile", "futile"}, {"harms", "harms"}, {"unknown", NULL},
        {"yes", "helps"},   {"true", "helps"},    {"no", "futile"},   {"false", "futile"},
    };
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strcasecmp(value, words[i][0]) == 0) {
            json_set_text(cause, "retry", words[i][1]);
            return 0;
        }
    }
    return error_set(err, ERROR_USAGE, "retry: '%s' is not helps, futile, harms or unknown", value);
}

int cause_section_set(json_t *causes, const char *name, const char *key, const char *value, struct error *err)
{
    json_t *cause = json_object_get(causes, name);
    if (strcasecmp(key, "pattern") == 0)
        return set_patterns(cause, value, err);
    if (strcasecmp(key, "retry") == 0)
        return set_retry(cause, value, err);
    bool is_advice = strcasecmp(key, "advice") == 0;
    if (!is_advice && strcasecmp(key, "label") != 0)
        return error_set(err, ERROR_USAGE, "unknown key %s: a cause has pattern, advice, retry and label",
                         key);
    json_set_text(cause, is_advice ? "advice" : "label", text_or(value, NULL));
    return 0;
}

int cause_sections_check(json_t *causes, const char *path, struct error *err)
{
    const char *name = NULL;
    const json_t *cause = NULL;
    json_object_foreach(causes, name, cause)
    {
        bool has_pattern = json_object_get(cause, "patterns");
        if (!has_pattern || !json_text_at(cause, "advice"))
            return error_set(err, ERROR_USAGE, "%s:%lld: the cause %s needs %s", path,
                             (long long)json_int_at(cause, "line", 0), name,
                             has_pattern ? "advice" : "a pattern");
    }
    return 0;
}

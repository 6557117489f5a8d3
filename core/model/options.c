#include "core/model/options.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/base/buffer.h"
#include "core/model/interval.h"

#define AUTO "auto_refresh"
#define INCREMENTAL "incremental_refresh"
#define SCHEDULER "scheduler_mode"
#define CHECKPOINT "checkpoint_location"

/* The kinds of ALTER, as bits: which one it is decides what may change. */
enum change {
    STAYING_MANUAL = 0,
    TO_FULL = 1 << 0,
    TO_INCREMENTAL = 1 << 1,
    TO_AUTO = 1 << 2,
    STAYING_INTERNAL = 1 << 3,
    STAYING_EXTERNAL = 1 << 4,
};

MUST_CHECK static int check_interval(const char *value, struct error *err)
{
    int64_t unused = 0;
    return interval_parse(&unused, value, err);
}

MUST_CHECK static int check_not_empty(const char *value, struct error *err)
{
    return *value ? 0 : error_set(err, ERROR_USAGE, "it cannot be empty");
}

MUST_CHECK static int check_json_object(const char *value, struct error *err)
{
    json_error_t why;
    json_t *parsed = json_loads(value, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, &why);
    if (!parsed)
        return error_set(err, ERROR_USAGE, "it is not JSON: %s", why.text);
    bool is_object = json_is_object(parsed);
    json_decref(parsed);
    return is_object ? 0 : error_set(err, ERROR_USAGE, "it must be a JSON object");
}

static const struct option {
    const char *name;
    const char *choices[4]; /* in any case; or, if there are none, what `check` accepts */
    int (*check)(const char *value, struct error *err);
    unsigned changes; /* the ALTERs that may change it */
} known[] = {
    {AUTO, {"true", "false"}, NULL, TO_FULL | TO_INCREMENTAL | TO_AUTO},
    {INCREMENTAL, {"true", "false"}, NULL, TO_FULL | TO_INCREMENTAL | TO_AUTO},
    {SCHEDULER, {"internal", "external"}, NULL, TO_AUTO | STAYING_INTERNAL | STAYING_EXTERNAL},
    {"refresh_interval", {NULL}, check_interval, TO_INCREMENTAL | TO_AUTO | STAYING_EXTERNAL},
    {CHECKPOINT, {NULL}, check_not_empty, TO_INCREMENTAL | TO_AUTO},
    {"watermark_delay", {NULL}, check_interval, TO_INCREMENTAL | TO_AUTO},
    {"output_mode", {"append", "update", "complete"}, NULL, 0},
    {"index_settings", {NULL}, check_json_object, 0},
    {"index_mappings", {NULL}, check_json_object, 0},
    {"extra_options", {NULL}, check_json_object, 0},
    {"id_expression", {NULL}, check_not_empty, 0},
};

const char *mode_name(enum mode mode)
{
    static const char *const names[] = {
        [MODE_FULL] = "full",
        [MODE_INCREMENTAL] = "incremental",
        [MODE_AUTO] = "auto",
        [MODE_SCHEDULED] = "scheduled",
    };
    return (size_t)mode < COUNT_OF(names) ? names[mode] : NULL;
}

bool mode_is_manual(enum mode mode)
{
    return mode == MODE_FULL || mode == MODE_INCREMENTAL;
}

const char *options_name(size_t position)
{
    return position < COUNT_OF(known) ? known[position].name : NULL;
}

static bool has_value(const json_t *options, const char *name, const char *value)
{
    const char *found = json_text_at(options, name);
    return found && strcasecmp(found, value) == 0;
}

static bool is_on(const json_t *options, const char *name)
{
    return has_value(options, name, "true");
}

static bool is_switch(const json_t *options, const char *name)
{
    return !json_object_get(options, name) || is_on(options, name) || has_value(options, name, "false");
}

/* Flint accepts the word in any case, but acts only on this spelling. */
static bool is_external(const json_t *options)
{
    return text_equal(json_text_at(options, SCHEDULER), "external");
}

enum mode options_mode(const json_t *options)
{
    if (!is_switch(options, AUTO) || !is_switch(options, INCREMENTAL))
        return MODE_UNKNOWN;
    if (is_on(options, AUTO))
        return is_external(options) ? MODE_SCHEDULED : MODE_AUTO;
    return is_on(options, INCREMENTAL) || is_external(options) ? MODE_INCREMENTAL : MODE_FULL;
}

MUST_CHECK static int refuse_unknown(const char *name, struct error *err)
{
    struct text_list names = {0};
    for (size_t i = 0; i < COUNT_OF(known); i++)
        text_list_add(&names, known[i].name);
    char *list = text_list_join(&names, ", ");
    error_format(err, ERROR_USAGE, "there is no option %.200s; the options are %s", name, list);
    free(list);
    text_list_free(&names);
    return -1;
}

MUST_CHECK static int set_choice(json_t *options, const struct option *option, const char *value,
                                 struct error *err)
{
    char list[64] = "";
    for (const char *const *choice = option->choices; *choice; choice++) {
        if (strcasecmp(value, *choice) == 0) {
            json_set_text(options, option->name, *choice);
            return 0;
        }
        const char *separator = !*list ? "" : choice[1] ? ", " : " or ";
        size_t used = strlen(list);
        (void)snprintf(list + used, sizeof list - used, "%s%s", separator, *choice);
    }
    return error_set(err, ERROR_USAGE, "option %s must be %s, not '%.200s'", option->name, list, value);
}

MUST_CHECK static int set_option(json_t *options, const char *name, const char *value, struct error *err)
{
    for (const struct option *option = known; option < known + COUNT_OF(known); option++) {
        if (strcmp(name, option->name) != 0)
            continue;
        if (!value)
            return error_set(err, ERROR_USAGE, "option %s must be text", name);
        if (!option->check)
            return set_choice(options, option, value, err);
        if (option->check(value, err) < 0)
            return error_prefix(err, "option %s", name);
        json_set_text(options, name, value);
        return 0;
    }
    return refuse_unknown(name, err);
}

/* With U+FFFD for each NUL, as the cluster's replies are read, so that the two compare. Spark gets the
 * statement, which keeps them. The caller frees it; NULL unless it is a string. */
static char *text_without_nul(const json_t *value)
{
    const char *text = json_string_value(value);
    struct buffer out = {0};
    for (size_t i = 0; i < json_string_length(value); i++) {
        if (text[i])
            buffer_add_char(&out, text[i]);
        else
            buffer_add(&out, "\ufffd");
    }
    return text ? buffer_take(&out) : NULL;
}

MUST_CHECK static int set_given(json_t *options, const json_t *given, bool local, struct error *err)
{
    const char *name = NULL;
    const json_t *value = NULL;
    json_object_foreach((json_t *)given, name, value)
    {
        char *text = text_without_nul(value);
        int rc = local && !text_equal(text, json_string_value(value))
                     ? error_set(err, ERROR_USAGE, "option %s can hold NUL only for a Spark index", name)
                     : set_option(options, name, text, err);
        free(text);
        if (rc < 0)
            return -1;
    }
    return 0;
}

static void set_default(json_t *options, const char *name, const char *value)
{
    if (!json_object_get(options, name))
        json_set_text(options, name, value);
}

/* The defaults, and the rules that hold between options. */
MUST_CHECK static int complete(json_t *options, bool local, struct error *err)
{
    set_default(options, AUTO, "false");
    set_default(options, INCREMENTAL, "false");
    if (is_on(options, AUTO) && is_on(options, INCREMENTAL))
        return error_set(err, ERROR_USAGE, "options " AUTO " and " INCREMENTAL " cannot both be true");
    if (local && is_external(options))
        return error_set(err, ERROR_USAGE,
                         "option " SCHEDULER " cannot be external for a local index: that scheduler "
                         "submits to Spark. Use refresh_interval alone");
    if (local && is_on(options, AUTO))
        set_default(options, SCHEDULER, "internal");
    return 0;
}

int options_for_create(json_t **out, const json_t *given, bool local, struct error *err)
{
    json_t *options = json_object();
    if (set_given(options, given, local, err) < 0 || complete(options, local, err) < 0) {
        json_decref(options);
        return -1;
    }
    *out = options;
    return 0;
}

static void imply_incremental(json_t *next, const json_t *current, const json_t *given, bool local)
{
    if (json_object_get(given, INCREMENTAL) || is_on(next, AUTO) == is_on(current, AUTO))
        return;
    bool incremental = !is_on(next, AUTO) && (local || json_object_get(next, CHECKPOINT));
    json_set_text(next, INCREMENTAL, incremental ? "true" : "false");
}

static enum change classify(const json_t *current, const json_t *next)
{
    if (!is_on(current, AUTO))
        return is_on(next, AUTO) ? TO_AUTO : STAYING_MANUAL;
    if (!is_on(next, AUTO))
        return is_on(next, INCREMENTAL) ? TO_INCREMENTAL : TO_FULL;
    /* Where no scheduler is named, Spark's settings choose it. */
    return has_value(next, SCHEDULER, "internal") ? STAYING_INTERNAL : STAYING_EXTERNAL;
}

static bool differs(const struct option *option, const json_t *current, const json_t *next)
{
    const char *before = json_text_at(current, option->name), *after = json_text_at(next, option->name);
    if (text_equal(option->choices[0], "true"))
        return is_on(current, option->name) != is_on(next, option->name);
    return !text_equal(before, after);
}

static const char *why_fixed(const struct option *option, enum change change, bool local)
{
    if (!option->changes)
        return "after CREATE: rebuild it from a file, which will drop and vacuum it first";
    if (change == STAYING_MANUAL && text_equal(option->name, INCREMENTAL))
        return "on a manual index: rebuild it from a file, which will drop and vacuum it first";
    /* Only a local index takes its checkpoint along. */
    if (!local && text_equal(option->name, CHECKPOINT) && (change & (STAYING_INTERNAL | STAYING_EXTERNAL)))
        return "while " AUTO " stays on, and on a new checkpoint Spark reads the whole table again, which "
               "can double rows: rebuild it from a file, which will drop and vacuum it first";
    if (change == STAYING_MANUAL)
        return "on a manual index, except together with " AUTO " = true";
    if (change == TO_FULL || change == TO_INCREMENTAL)
        return change == TO_FULL ? "on the way to full refresh" : "while " AUTO " is being turned off";
    return "while " AUTO " stays on: turn that off first, then on again with the new value";
}

MUST_CHECK static int check_changes(const json_t *current, const json_t *next, const json_t *given,
                                    bool local, struct error *err)
{
    enum change change = classify(current, next);
    bool changed = false;
    for (const struct option *option = known; option < known + COUNT_OF(known); option++) {
        if (!json_object_get(given, option->name) || !differs(option, current, next))
            continue;
        if (!(option->changes & change))
            return error_set(err, ERROR_REFUSED, "option %s cannot be changed %s", option->name,
                             why_fixed(option, change, local));
        changed = true;
    }
    if (changed)
        return 0;
    const char *first = json_object_iter_key(json_object_iter((json_t *)given));
    if (!first)
        return error_set(err, ERROR_USAGE, "ALTER needs at least one option");
    return error_set(err, ERROR_REFUSED, "no option would change: %s is already '%.200s'", first,
                     json_text_at(next, first));
}

int options_for_alter(json_t **out, const json_t *current, const json_t *given, bool local, struct error *err)
{
    json_t *next = json_is_object(current) ? json_deep_copy(current) : json_object();
    int rc = set_given(next, given, local, err);
    if (rc == 0)
        imply_incremental(next, current, given, local);
    if (rc < 0 || complete(next, local, err) < 0 || check_changes(current, next, given, local, err) < 0) {
        json_decref(next);
        return -1;
    }
    *out = next;
    return 0;
}

#include "core/model/definition.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/encoding.h"

/* The first fault is the one reported; reading goes on, so that what is sound can be shown. */
static void spoil(struct definition *definition, const char *why)
{
    if (!definition->malformed)
        definition->malformed = why;
}

static bool is_given(const json_t *value)
{
    return value && !json_is_null(value);
}

static void read_identity(struct definition *definition)
{
    const json_t *meta = definition->meta;
    definition->kind = kind_parse(json_text_at(meta, "kind"));
    definition->name = json_text_at(meta, "name");
    definition->source = json_text_at(meta, "source");
    definition->latest_id = text_or(json_text_at(meta, "latestId"), NULL);
    definition->filter = text_or(json_text_at(meta, "properties.filterCondition"), NULL);
    if (definition->kind == KIND_UNKNOWN)
        spoil(definition, "_meta.kind is not skipping, covering or mv");
    if (text_is_empty(definition->name))
        spoil(definition, "_meta.name is missing or not text");
    if (text_is_empty(definition->source))
        spoil(definition, "_meta.source is missing or not text");
}

static bool is_object_of_strings(const json_t *object)
{
    const char *key = NULL;
    const json_t *value = NULL;
    json_object_foreach((json_t *)object, key, value) if (!json_is_string(value)) return false;
    return json_is_object(object);
}

static void read_options(struct definition *definition)
{
    const json_t *options = json_object_get(definition->meta, "options");
    if (is_given(options) && !is_object_of_strings(options)) {
        spoil(definition, "_meta.options is not an object of strings");
        return;
    }
    definition->options = is_given(options) ? options : NULL;
    definition->mode = options_mode(options);
    if (definition->mode == MODE_UNKNOWN)
        spoil(definition, "auto_refresh or incremental_refresh in _meta.options is neither true nor false");
}

static bool is_column(const json_t *column)
{
    const json_t *parameters = json_object_get(column, "parameters");
    return json_text_at(column, "columnName") && json_text_at(column, "columnType") &&
           (!is_given(parameters) || is_object_of_strings(parameters));
}

static void read_columns(struct definition *definition)
{
    const json_t *columns = json_object_get(definition->meta, "indexedColumns");
    bool sound = json_is_array(columns);
    for (size_t i = 0; sound && i < json_array_size(columns); i++)
        sound = is_column(json_array_get(columns, i));
    if (sound)
        definition->columns = columns;
    else if (is_given(columns))
        spoil(definition, "_meta.indexedColumns is not a list of columns with a name and a type each");
}

static void read_home(struct definition *definition)
{
    const json_t *mark = json_at(definition->meta, "properties.flintop");
    if (!mark)
        return;
    definition->local = true;
    definition->home = (struct home){"", "", ""};
    struct home home = {
        .installation = text_or(json_text_at(mark, "installation"), ""),
        .host = text_or(json_text_at(mark, "host"), ""),
        .key = text_or(json_text_at(mark, "key"), ""),
    };
    int64_t format = json_int_at(mark, "format", 0);
    if (format > HOME_FORMAT)
        spoil(definition, "a newer flintop created this index: upgrade flintop");
    else if (format < 1 || !*home.installation || !random_id_valid(home.key))
        spoil(definition, "the mark of a local index, _meta.properties.flintop, is damaged");
    else
        definition->home = home;
}

struct definition *definition_new(json_t *meta)
{
    struct definition *definition = xcalloc(1, sizeof *definition);
    definition->meta = json_incref(meta);
    atomic_init(&definition->references, 1);
    if (!json_is_object(meta)) {
        spoil(definition, "_meta is not an object");
        return definition;
    }
    read_identity(definition);
    read_options(definition);
    read_columns(definition);
    read_home(definition);
    return definition;
}

struct definition *definition_ref(struct definition *definition)
{
    if (definition)
        atomic_fetch_add(&definition->references, 1);
    return definition;
}

void definition_unref(struct definition *definition)
{
    if (!definition || atomic_fetch_sub(&definition->references, 1) > 1)
        return;
    json_decref(definition->meta);
    free(definition);
}

const char *definition_option(const struct definition *definition, const char *name)
{
    return definition ? json_string_value(json_object_get(definition->options, name)) : NULL;
}

bool definition_knows_scheduler(const struct definition *definition)
{
    char *end;
    long major = strtol(text_or(json_text_at(definition->meta, "version"), ""), &end, 10);
    return definition_option(definition, "scheduler_mode") || major > 0 ||
           (*end == '.' && strtol(end + 1, NULL, 10) >= 5);
}

struct emr_ids definition_emr_ids(const struct definition *definition)
{
    const json_t *env = definition ? json_at(definition->meta, "properties.env") : NULL;
    struct emr_ids ids = {json_text_at(env, "SERVERLESS_EMR_JOB_ID"),
                          json_text_at(env, "SERVERLESS_EMR_VIRTUAL_CLUSTER_ID")};
    if (text_is_empty(ids.job) || text_is_empty(ids.application))
        return (struct emr_ids){0};
    return ids;
}

const char *definition_subject(const struct definition *definition)
{
    if (!definition || definition->kind == KIND_UNKNOWN)
        return NULL;
    return text_or(definition->kind == KIND_MV ? definition->name : definition->source, NULL);
}

char *definition_catalog(const struct definition *definition)
{
    const char *subject = definition_subject(definition);
    const char *dot = subject ? strchr(subject, '.') : NULL;
    if (!dot)
        return NULL;
    char *catalog = xstrndup(subject, (size_t)(dot - subject));
    text_lower(catalog);
    return catalog;
}

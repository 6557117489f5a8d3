#include "core/local/index_body.h"

#include <stdlib.h>
#include <string.h>

#include "core/local/table.h"
#include "core/model/mapping.h"

/* The release of Flint whose layout this is. */
#define META_VERSION "1.0.0"

struct draft {
    const char *table;
    struct flintop_type *types; /* of the table's columns */
    size_t type_count;
    json_t *columns; /* indexedColumns */
    json_t *fields;
    bool has_map;
    json_t *templates; /* for the values of maps */
};

/* OpenSearch's own fields, and the column in which Flint carries a row's id. */
static bool is_reserved(const char *path)
{
    static const char *const reserved[] = {
        "_id",           "_index",       "_source",  "_routing",   "_version",     "_seq_no",
        "_primary_term", "_field_names", "_ignored", "_doc_count", "_nested_path", "_data_stream_timestamp",
        "__id__",
    };
    size_t length = strcspn(path, ".");
    for (size_t i = 0; i < COUNT_OF(reserved); i++)
        if (strlen(reserved[i]) == length && strncmp(path, reserved[i], length) == 0)
            return true;
    return false;
}

static bool holds_map(const struct flintop_type *type)
{
    for (size_t i = 0; i < type->member_count; i++)
        if (holds_map(&type->members[i]))
            return true;
    return type->id == FLINTOP_MAP;
}

/* A map's keys are not known beforehand, so OpenSearch guesses each one's type from its first value. Where a
 * later value might not fit that guess, a template gives the column's own type. */
MUST_CHECK static int add_templates(json_t *templates, const char *path, const struct flintop_type *type,
                                    bool in_map, struct error *err)
{
    for (size_t i = type->id == FLINTOP_MAP; i < type->member_count; i++) {
        const char *step = type->id == FLINTOP_MAP ? "*" : type->members[i].name;
        char *inner = step ? xasprintf("%s.%s", path, step) : xstrdup(path);
        int rc = add_templates(templates, inner, &type->members[i], in_map || type->id == FLINTOP_MAP, err);
        free(inner);
        if (rc < 0)
            return -1;
    }
    const char *guess = NULL;
    if (type->id == FLINTOP_DATE || type->id == FLINTOP_TIMESTAMP || type->id == FLINTOP_TIMESTAMP_NTZ)
        guess = "string";
    else if (type->id == FLINTOP_DOUBLE || type->id == FLINTOP_DECIMAL)
        guess = type->id == FLINTOP_DECIMAL && type->scale == 0 ? "long" : "double";
    if (!in_map || !guess)
        return 0;
    json_t *fields = json_object();
    int rc = mapping_add_field(fields, "value", type, err);
    if (rc == 0)
        rc = json_array_append_new(templates, json_pack("{s:{s:s, s:s, s:O}}", path, "path_match", path,
                                                        "match_mapping_type", guess, "mapping",
                                                        json_object_get(fields, "value")));
    json_decref(fields);
    return rc;
}

MUST_CHECK static int add_min_max(json_t *fields, const char *name, const struct flintop_type *type,
                                  struct error *err)
{
    int rc = 0;
    for (int end = 0; rc == 0 && end < 2; end++) {
        char *path = xasprintf("MinMax_%s_%d", name, end);
        rc = mapping_add_field(fields, path, type, err);
        free(path);
    }
    return rc;
}

/* `sketch` is NULL in a covering index. */
MUST_CHECK static int add_fields(json_t *fields, const char *name, const struct flintop_type *type,
                                 const char *sketch, struct error *err)
{
    static const struct flintop_type binary = {.id = FLINTOP_BINARY};
    if (sketch && holds_map(type))
        return error_set(err, ERROR_USAGE, "%s cannot summarise a map", sketch);
    if (text_equal(sketch, "MIN_MAX"))
        return add_min_max(fields, name, type, err);
    if (is_reserved(name))
        return error_set(err, ERROR_USAGE, "OpenSearch or Flint keeps that name for itself");
    return mapping_add_field(fields, name, text_equal(sketch, "BLOOM_FILTER") ? &binary : type, err);
}

MUST_CHECK static int refuse_unknown(const struct draft *draft, const char *name, struct error *err)
{
    struct buffer names = {0};
    for (size_t i = 0; i < draft->type_count; i++)
        buffer_printf(&names, "%s%s", i ? ", " : "", draft->types[i].name);
    error_format(err, ERROR_USAGE, "%s has no column %s; its columns are %s", draft->table, name,
                 buffer_text(&names));
    buffer_free(&names);
    return -1;
}

MUST_CHECK static int add_resolved(struct draft *draft, const json_t *given, const char *name,
                                   const struct flintop_type *type, struct error *err)
{
    for (size_t i = 0; i < json_array_size(draft->columns); i++)
        if (text_equal(json_text_at(json_array_get(draft->columns, i), "columnName"), name))
            return error_set(err, ERROR_USAGE, "the column %s is indexed twice", name);
    if (add_fields(draft->fields, name, type, json_text_at(given, "kind"), err) < 0 ||
        add_templates(draft->templates, name, type, false, err) < 0)
        return error_prefix(err, "cannot index the column %s", name);
    draft->has_map |= holds_map(type);
    json_t *column = json_deep_copy(given);
    json_set_text(column, "columnName", name);
    json_set_text(column, "columnType", type->text);
    return json_array_append_new(draft->columns, column);
}

MUST_CHECK static int add_column(struct draft *draft, const json_t *given, struct error *err)
{
    const char *typed = json_text_at(given, "columnName");
    struct text_list spelling = {0};
    const struct flintop_type *type = type_find(draft->types, draft->type_count, typed, &spelling);
    char *name = text_list_join(&spelling, ".");
    int rc = type ? add_resolved(draft, given, name, type, err) : refuse_unknown(draft, typed, err);
    free(name);
    text_list_free(&spelling);
    return rc;
}

MUST_CHECK static int add_columns(struct draft *draft, const struct statement *create, struct error *err)
{
    static const struct flintop_type string = {.id = FLINTOP_STRING};
    if (create->kind == KIND_SKIPPING && mapping_add_field(draft->fields, "file_path", &string, err) < 0)
        return -1;
    for (size_t i = 0; i < json_array_size(create->columns); i++)
        if (add_column(draft, json_array_get(create->columns, i), err) < 0)
            return -1;
    return 0;
}

/* There is no properties.env: the SQL plugin passes over an index without it, and so its housekeeper does not
 * drop a local index for lack of a data source. */
static json_t *properties_new(const struct statement *create, const struct home *home)
{
    json_t *mark = json_object();
    json_set_int(mark, "format", HOME_FORMAT);
    json_set_text(mark, "installation", home->installation);
    json_set_text(mark, "host", home->host);
    json_set_text(mark, "key", home->key);
    return json_pack("{s:o, s:s*}", "flintop", mark, "filterCondition", create->filter);
}

static json_t *meta_new(const struct draft *draft, const struct statement *create, const json_t *options,
                        const struct home *home)
{
    char *whole_name = name_of_index(create->kind, draft->table, create->index);
    char *sanitised = name_sanitise(whole_name), *id = name_to_entry_id(sanitised);
    json_t *meta = json_object();
    json_set_text(meta, "version", META_VERSION);
    json_set_text(meta, "latestId", id);
    json_set_text(meta, "kind", kind_name(create->kind));
    json_set_text(meta, "name", create->kind == KIND_COVERING ? create->index : whole_name);
    json_set_text(meta, "source", draft->table);
    json_object_set(meta, "indexedColumns", draft->columns);
    json_object_set_new(meta, "options", json_deep_copy(options));
    json_object_set_new(meta, "properties", properties_new(create, home));
    free(id);
    free(sanitised);
    free(whole_name);
    return meta;
}

/* An empty object if the option is absent. */
static json_t *json_option(const json_t *options, const char *name, struct error *err)
{
    json_t *value = json_loads(text_or(json_text_at(options, name), "{}"), 0, NULL);
    if (json_is_object(value))
        return value;
    json_decref(value);
    error_format(err, ERROR_USAGE, "option %s must be a JSON object", name);
    return NULL;
}

MUST_CHECK static int apply_options(json_t *body, const json_t *options, struct error *err)
{
    json_t *settings = json_option(options, "index_settings", err);
    json_t *adjustments = settings ? json_option(options, "index_mappings", err) : NULL;
    int rc = adjustments ? 0 : -1;
    if (rc == 0 && mapping_adjust(json_object_get(body, "mappings"), adjustments, err) < 0)
        rc = error_prefix(err, "option index_mappings");
    if (json_object_size(settings) > 0)
        json_object_set(body, "settings", settings);
    json_decref(adjustments);
    json_decref(settings);
    return rc;
}

MUST_CHECK static int body_new(json_t **out, const struct draft *draft, const struct statement *create,
                               const json_t *options, const struct home *home, struct error *err)
{
    json_t *mapping = mapping_new(draft->fields), *body = json_pack("{s:o}", "mappings", mapping);
    json_object_set_new(mapping, "_meta", meta_new(draft, create, options, home));
    if (draft->has_map)
        json_set_bool(mapping, "date_detection", false);
    if (json_array_size(draft->templates))
        json_object_set(mapping, "dynamic_templates", draft->templates);
    if (apply_options(body, options, err) < 0) {
        json_decref(body);
        return -1;
    }
    *out = body;
    return 0;
}

int index_body_new(json_t **out, const struct statement *create, const json_t *table, const json_t *options,
                   const struct home *home, struct error *err)
{
    if (create->kind == KIND_MV)
        return error_set(err, ERROR_REFUSED,
                         "a materialized view needs Spark to run its query, so it cannot be local");
    struct draft draft = {.table = json_text_at(table, "name")};
    if (table_columns(&draft.types, &draft.type_count, table, err) < 0)
        return -1;
    draft.columns = json_array();
    draft.fields = json_object();
    draft.templates = json_array();
    int rc = add_columns(&draft, create, err) < 0 ? -1 : body_new(out, &draft, create, options, home, err);
    json_decref(draft.templates);
    json_decref(draft.fields);
    json_decref(draft.columns);
    table_columns_free(draft.types, draft.type_count);
    return rc;
}

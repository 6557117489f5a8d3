#include "core/model/mapping.h"

#include <string.h>
#include <strings.h>

#define TIMESTAMP_FORMAT "strict_date_optional_time_nanos"

static const struct {
    const char *type, *format;
} scalars[] = {
    [FLINTOP_BOOLEAN] = {"boolean", NULL},
    [FLINTOP_TINYINT] = {"byte", NULL},
    [FLINTOP_SMALLINT] = {"short", NULL},
    [FLINTOP_INT] = {"integer", NULL},
    [FLINTOP_BIGINT] = {"long", NULL},
    [FLINTOP_FLOAT] = {"float", NULL},
    [FLINTOP_DOUBLE] = {"double", NULL},
    [FLINTOP_DECIMAL] = {"double", NULL},
    [FLINTOP_STRING] = {"keyword", NULL},
    [FLINTOP_BINARY] = {"binary", NULL},
    [FLINTOP_DATE] = {"date", "strict_date"},
    [FLINTOP_TIMESTAMP] = {"date", TIMESTAMP_FORMAT},
    [FLINTOP_TIMESTAMP_NTZ] = {"date", TIMESTAMP_FORMAT},
};

static json_t *mapping_of_type(const struct flintop_type *type, struct error *err)
{
    if (type->id == FLINTOP_ARRAY)
        return mapping_of_type(&type->members[0], err);
    if (type->id < COUNT_OF(scalars))
        return json_pack("{s:s, s:s*, s:o*}", "type", scalars[type->id].type, "format",
                         scalars[type->id].format, "doc_values",
                         type->id == FLINTOP_BINARY ? json_true() : NULL);
    json_t *fields = json_object();
    int rc = 0;
    for (size_t i = 0; rc == 0 && type->id == FLINTOP_STRUCT && i < type->member_count; i++)
        rc = mapping_add_field(fields, type->members[i].name, &type->members[i], err);
    json_t *mapping = rc == 0 ? mapping_new(fields) : NULL;
    json_decref(fields);
    return mapping;
}

MUST_CHECK static int check_steps(const char *path, struct error *err)
{
    int depth = 0;
    for (const char *step = path; step; step = strchr(step, '.') ? strchr(step, '.') + 1 : NULL) {
        if (strspn(step, " \t\r\n") >= strcspn(step, "."))
            return error_set(err, ERROR_USAGE,
                             "OpenSearch cannot have a field '%.200s': a part of the name is blank", path);
        if (++depth > LEXER_DEPTH_LIMIT)
            return error_set(err, ERROR_USAGE, "the field %.200s is nested too deeply", path);
    }
    return 0;
}

/* Case is ignored because Spark reads the index back. */
static bool contains(const char *outer, const char *inner)
{
    size_t length = strlen(outer);
    return strncasecmp(outer, inner, length) == 0 && (inner[length] == '\0' || inner[length] == '.');
}

int mapping_add_field(json_t *fields, const char *path, const struct flintop_type *type, struct error *err)
{
    if (check_steps(path, err) < 0)
        return -1;
    const char *other = NULL;
    const json_t *value = NULL;
    json_object_foreach(
        fields, other,
        value) if (contains(other, path) ||
                   contains(path,
                            other)) return error_set(err, ERROR_USAGE,
                                                     "its field %.200s would collide with the field %.200s",
                                                     path, other);
    json_t *mapping = mapping_of_type(type, err);
    return mapping ? json_object_set_new(fields, path, mapping) : -1;
}

static json_t *empty_mapping(void)
{
    return json_pack("{s:{}}", "properties");
}

json_t *mapping_new(const json_t *fields)
{
    json_t *mapping = empty_mapping(), *field = NULL;
    const char *path = NULL;
    json_object_foreach((json_t *)fields, path, field)
    {
        json_t *properties = json_object_get(mapping, "properties");
        const char *step = path;
        for (const char *dot = strchr(step, '.'); dot; step = dot + 1, dot = strchr(step, '.')) {
            size_t length = (size_t)(dot - step);
            if (!json_object_getn(properties, step, length))
                json_object_setn_new(properties, step, length, empty_mapping());
            properties = json_object_get(json_object_getn(properties, step, length), "properties");
        }
        json_object_set(properties, step, field);
    }
    return mapping;
}

/* Flint matches by a field's own name, at any depth. Returns how many fields had it. */
static size_t adjust_leaves(json_t *properties, const char *leaf, json_t *parameters)
{
    size_t count = 0;
    const char *name = NULL;
    json_t *field = NULL;
    json_object_foreach(properties, name, field)
    {
        json_t *inner = json_object_get(field, "properties");
        const json_t *type = json_object_get(parameters, "type");
        if (inner) {
            count += adjust_leaves(inner, leaf, parameters);
        } else if (text_equal(name, leaf)) {
            if (type && !json_equal(type, json_object_get(field, "type")))
                json_object_clear(field);
            json_object_update(field, parameters);
            count++;
        }
    }
    return count;
}

MUST_CHECK static int adjust_fields(json_t *properties, json_t *given, struct error *err)
{
    if (!json_is_object(given))
        return error_set(err, ERROR_USAGE, "properties must be an object");
    const char *name = NULL;
    json_t *parameters = NULL;
    json_object_foreach(given, name, parameters)
    {
        json_t *inner = json_object_get(parameters, "properties");
        if (!json_is_object(parameters))
            return error_set(err, ERROR_USAGE, "the parameters of %.200s must be an object", name);
        if (inner && json_object_size(parameters) > 1)
            return error_set(err, ERROR_USAGE, "%.200s holds other fields, and only those take parameters",
                             name);
        if (inner && adjust_fields(properties, inner, err) < 0)
            return -1;
        if (!inner && adjust_leaves(properties, name, parameters) == 0)
            return error_set(err, ERROR_USAGE, "the index has no field %.200s that holds a value", name);
    }
    return 0;
}

int mapping_adjust(json_t *mapping, const json_t *adjustments, struct error *err)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach((json_t *)adjustments, key, value)
    {
        if (text_equal(key, "properties")) {
            if (adjust_fields(json_object_get(mapping, key), value, err) < 0)
                return -1;
        } else if (!text_equal(key, "_source")) {
            return error_set(err, ERROR_USAGE, "it takes _source and properties, not %.200s", key);
        } else if (json_object_size(value) == 1 && json_is_boolean(json_object_get(value, "enabled"))) {
            json_object_set(mapping, key, value);
        } else {
            return error_set(err, ERROR_USAGE, "_source takes only enabled, true or false");
        }
    }
    return 0;
}

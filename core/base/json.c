#include "core/base/json.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/files.h"

#define STORED_FILE_LIMIT ((size_t)256 << 20)
#define INT_LIMIT INT64_C(1000000000000000000)

json_t *json_at(const json_t *root, const char *path)
{
    const char *dot = strchr(path, '.');
    for (; dot; dot = strchr(path, '.')) {
        root = json_object_getn(root, path, (size_t)(dot - path));
        path = dot + 1;
    }
    return json_object_get(root, path);
}

const char *json_text_at(const json_t *root, const char *path)
{
    return json_string_value(json_at(root, path));
}

int64_t json_int_at(const json_t *root, const char *path, int64_t fallback)
{
    const json_t *value = json_at(root, path);
    int64_t number = json_integer_value(value);
    return json_is_integer(value) && number > -INT_LIMIT && number < INT_LIMIT ? number : fallback;
}

bool json_true_at(const json_t *root, const char *path)
{
    const json_t *value = json_at(root, path);
    return json_is_true(value) || text_equal(json_string_value(value), "true");
}

json_t *json_text(const char *text)
{
    if (!text)
        return json_null();
    json_t *value = json_string(text);
    if (!value) {
        char *repaired = xstrdup(text);
        text_repair_utf8(repaired);
        value = json_string(repaired);
        free(repaired);
    }
    return value;
}

void json_set_text(json_t *object, const char *key, const char *text)
{
    json_object_set_new(object, key, json_text(text));
}

void json_set_int(json_t *object, const char *key, int64_t value)
{
    json_object_set_new(object, key, json_integer(value));
}

void json_set_bool(json_t *object, const char *key, bool value)
{
    json_object_set_new(object, key, json_boolean(value));
}

json_t *json_from_text_list(const struct text_list *list)
{
    json_t *array = json_array();
    for (size_t i = 0; i < list->count; i++)
        json_array_append_new(array, json_text(list->items[i]));
    return array;
}

void json_to_text_list(struct text_list *list, const json_t *array)
{
    for (size_t i = 0; i < json_array_size(array); i++)
        if (json_is_string(json_array_get(array, i)))
            text_list_add(list, json_string_value(json_array_get(array, i)));
}

char *json_compact(const json_t *value)
{
    char *text = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);
    return text ? text : xasprintf("null");
}

MUST_CHECK static int store(const char *path, json_t *object, int format, bool durable, struct error *err)
{
    json_set_int(object, "format", format);
    char *text = json_compact(object);
    int rc = durable ? file_replace(path, text, strlen(text), err) : file_swap(path, text, strlen(text), err);
    free(text);
    return rc;
}

int json_save_versioned(const char *path, json_t *object, int format, struct error *err)
{
    return store(path, object, format, true, err);
}

int json_swap_versioned(const char *path, json_t *object, int format, struct error *err)
{
    return store(path, object, format, false, err);
}

int json_load_versioned(json_t **out, const char *path, int newest, struct error *err)
{
    struct buffer bytes = {0};
    if (file_read(&bytes, path, STORED_FILE_LIMIT, err) < 0)
        return -1;
    json_error_t why;
    json_t *root = json_loadb(buffer_text(&bytes), bytes.length, 0, &why);
    buffer_free(&bytes);
    if (!root)
        return error_set(err, ERROR_MALFORMED, "%s is damaged: line %d: %s", path, why.line, why.text);
    long long format = json_int_at(root, "format", 0);
    if (format >= 1 && format <= newest) {
        *out = root;
        return 0;
    }
    json_decref(root);
    if (format < 1)
        return error_set(err, ERROR_MALFORMED, "%s is damaged: it names no format version", path);
    return error_too_new(err, path, format, newest);
}

/* Where tables are kept. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

#include "core/base/encoding.h"
#include "core/local/stored.h"
#include "core/local/table.h"
#include "core/model/unicode.h"

#define TABLE_FORMAT 1
#define STEM_LIMIT 180 /* leaves room in a file name for a hash, the suffix and a temporary ending */

static char *tables_folder(const struct settings *settings)
{
    return xasprintf("%s/tables", settings->data_dir);
}

static char *stem_of(const char *name)
{
    char *lower = unicode_lower(name);
    char *stem = url_escape(lower);
    free(lower);
    if (strlen(stem) <= STEM_LIMIT)
        return stem;
    char *shortened =
        xasprintf("%.*s+%016llx", STEM_LIMIT, stem, (unsigned long long)XXH64(stem, strlen(stem), 0));
    free(stem);
    return shortened;
}

static char *path_of(const struct settings *settings, const char *stem)
{
    char *folder = tables_folder(settings);
    char *path = xasprintf("%s/%s" STORED_SUFFIX, folder, stem);
    free(folder);
    return path;
}

MUST_CHECK static int not_found(const char *name, struct error *err)
{
    return error_set(err, ERROR_NOT_FOUND, "there is no local table %s", name);
}

int table_add(const struct settings *settings, const json_t *table, struct error *err)
{
    const char *name = text_or(json_text_at(table, "name"), "");
    char *folder = tables_folder(settings), *stem = stem_of(name), *path = path_of(settings, stem);
    int rc = stored_create(folder, path, table, TABLE_FORMAT, err);
    if (rc < 0 && err && err->kind == ERROR_CONFLICT)
        error_format(err, ERROR_CONFLICT, "the local table %s already exists", name);
    free(path);
    free(stem);
    free(folder);
    return rc;
}

static bool is_sound(const json_t *table, const char *stem)
{
    const char *key = NULL;
    const json_t *value = NULL, *location = json_object_get(table, "location");
    json_t *options = json_object_get(table, "options");
    json_object_foreach(options, key, value) if (!json_is_string(value)) return false;
    struct flintop_type *columns = NULL;
    size_t count = 0;
    if (table_columns(&columns, &count, table, NULL) < 0)
        return false;
    table_columns_free(columns, count);
    char *own_stem = stem_of(text_or(json_text_at(table, "name"), ""));
    bool in_place = text_equal(own_stem, stem);
    free(own_stem);
    int64_t partition_count = json_int_at(table, "partition_count", -1);
    return in_place && json_text_at(table, "using") && json_is_object(options) &&
           (json_is_string(location) || json_is_null(location)) && partition_count >= 0 &&
           partition_count < (int64_t)count;
}

MUST_CHECK static int read_table(json_t **out, const struct settings *settings, const char *stem,
                                 struct error *err)
{
    char *path = path_of(settings, stem);
    json_t *table = NULL;
    int rc = json_load_versioned(&table, path, TABLE_FORMAT, err);
    if (rc == 0 && !is_sound(table, stem))
        rc = error_set(err, ERROR_MALFORMED, "%s is damaged: it does not describe this table", path);
    free(path);
    if (rc < 0) {
        json_decref(table);
        return -1;
    }
    json_object_del(table, "format");
    *out = table;
    return 0;
}

int table_load(json_t **out, const struct settings *settings, const char *name, struct error *err)
{
    char *stem = stem_of(name);
    int rc = read_table(out, settings, stem, err);
    free(stem);
    if (rc == 0 || !err)
        return rc;
    return err->kind == ERROR_NOT_FOUND ? not_found(name, err)
                                        : error_prefix(err, "cannot read the local table %s", name);
}

int table_remove(const struct settings *settings, const char *name, struct error *err)
{
    char *stem = stem_of(name), *path = path_of(settings, stem);
    int rc = 0;
    if (unlink(path) < 0)
        rc = errno == ENOENT ? not_found(name, err) : error_errno(err, "cannot remove %s", path);
    free(path);
    free(stem);
    return rc;
}

/* All that is left of a damaged table's name is its file's. */
static json_t *damaged_table(const char *stem, const char *why)
{
    struct buffer name = {0};
    while (*stem) {
        bool escaped = *stem == '%' && strspn(stem + 1, "0123456789ABCDEFabcdef") >= 2;
        if (escaped)
            buffer_add_char(&name, (char)strtol((const char[]){stem[1], stem[2], '\0'}, NULL, 16));
        else
            buffer_add_char(&name, *stem);
        stem += escaped ? 3 : 1;
    }
    json_t *table = json_object();
    json_set_text(table, "name", buffer_text(&name));
    json_set_text(table, "damaged", why);
    buffer_free(&name);
    return table;
}

int table_list(json_t **out, const struct settings *settings, struct error *err)
{
    char *folder = tables_folder(settings);
    struct text_list stems = {0};
    int rc = stored_list(&stems, folder, err);
    text_list_sort(&stems);
    if (rc == 0)
        *out = json_array();
    for (size_t i = 0; rc == 0 && i < stems.count; i++) {
        json_t *table = NULL;
        struct error why;
        if (read_table(&table, settings, stems.items[i], &why) == 0)
            json_array_append_new(*out, table);
        else if (why.kind != ERROR_NOT_FOUND)
            json_array_append_new(*out, damaged_table(stems.items[i], why.message));
    }
    text_list_free(&stems);
    free(folder);
    return rc;
}

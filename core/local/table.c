#include "core/local/table.h"

#include <stdlib.h>
#include <string.h>

#include "core/config/path.h"

#define SCHEME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+.-"

/* A plugin is given a pointer for every column of every row, also for those that the INSERT leaves out. */
#define MOST_INSERTED_VALUES ((size_t)16 << 20)

static const char *column_name(const json_t *columns, size_t position)
{
    return json_text_at(json_array_get(columns, position), "columnName");
}

/* The number of columns, if none has the name. */
static size_t position_of(const json_t *columns, const char *name)
{
    size_t position = 0;
    while (position < json_array_size(columns) && !name_same(column_name(columns, position), name))
        position++;
    return position;
}

static bool has_column(const json_t *columns, const char *name)
{
    return position_of(columns, name) < json_array_size(columns);
}

MUST_CHECK static int move_to_partitions(json_t *partitions, json_t *columns, const char *name,
                                         struct error *err)
{
    if (has_column(partitions, name))
        return error_set(err, ERROR_USAGE, "PARTITIONED BY names %s twice", name);
    size_t position = position_of(columns, name);
    json_t *column = json_array_get(columns, position);
    if (!column)
        return error_set(err, ERROR_USAGE,
                         "PARTITIONED BY names %s, which is not a column: declare it, or give its type there",
                         name);
    const char *type = json_text_at(column, "columnType");
    if (strchr(type, '<'))
        return error_set(err, ERROR_USAGE, "the partition column %s cannot be of type %s", name, type);
    json_array_append(partitions, column);
    return json_array_remove(columns, position);
}

/* Checks the columns, and moves those of the partitions to the end, as Spark does. */
MUST_CHECK static int arrange_columns(json_t *columns, const struct text_list *partition_names,
                                      struct error *err)
{
    for (size_t i = 0; i < json_array_size(columns); i++)
        if (position_of(columns, column_name(columns, i)) != i)
            return error_set(err, ERROR_USAGE, "the column %s is declared twice", column_name(columns, i));
    json_t *partitions = json_array();
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < partition_names->count; i++)
        rc = move_to_partitions(partitions, columns, partition_names->items[i], err);
    if (rc == 0 && json_array_size(columns) == 0 && partition_names->count)
        rc = error_set(err, ERROR_USAGE, "a table needs a column that is not a partition column");
    json_array_extend(columns, partitions);
    json_decref(partitions);
    return rc;
}

static bool is_uri(const char *location)
{
    size_t scheme = strspn(location, SCHEME_CHARACTERS);
    return scheme > 0 && location[scheme] == ':';
}

/* Leaves out empty steps and ".". A ".." stays, since it may follow a link. */
static void add_steps(struct buffer *out, const char *path)
{
    while (*path) {
        size_t length = strcspn(path, "/");
        if (length > 1 || (length == 1 && *path != '.')) {
            buffer_add_char(out, '/');
            buffer_append(out, path, length);
        }
        path += length + (path[length] == '/');
    }
}

MUST_CHECK static int set_location(json_t *table, const char *location, struct error *err)
{
    if (location && !*location)
        return error_set(err, ERROR_USAGE, "LOCATION cannot be empty");
    if (!location || is_uri(location))
        return json_object_set_new(table, "location", json_text(location));
    char *absolute = path_absolute(location, NULL);
    struct buffer path = {0};
    add_steps(&path, absolute);
    int rc = 0;
    if (*absolute != '/')
        rc = error_set(err, ERROR_FAILED, "cannot find the folder that LOCATION is relative to");
    else if (json_object_set_new(table, "location", json_string(text_or(path.data, "/"))) < 0)
        rc = error_set(err, ERROR_USAGE, "the path %s is not UTF-8", absolute);
    free(absolute);
    buffer_free(&path);
    return rc;
}

/* Of the properties, only this one of Hive's bears on reading, so it is made an option too. */
#define SKIPPED_LINES "skip.header.line.count"

MUST_CHECK static int set_properties(json_t *table, const json_t *properties, struct error *err)
{
    if (!properties)
        return 0;
    if (!text_equal(text_or(json_string_value(json_object_get(properties, "skip.footer.line.count")), "0"),
                    "0"))
        return error_set(err, ERROR_USAGE,
                         "a local table cannot skip footer lines; set the option comment to "
                         "their first character, or mode 'DROPMALFORMED'");
    json_t *options = json_object_get(table, "options"), *lines = json_object_get(properties, SKIPPED_LINES);
    if (lines && text_equal(json_text_at(table, "using"), "csv") && !json_object_get(options, SKIPPED_LINES))
        json_object_set(options, SKIPPED_LINES, lines);
    return json_object_set_new(table, "properties", json_deep_copy(properties));
}

int table_from_statement(json_t **out, const struct statement *statement, struct error *err)
{
    char *name = statement_subject(statement), *format = xstrdup(statement->format);
    text_lower(format);
    json_t *table = json_object(), *columns = json_deep_copy(statement->columns);
    json_set_text(table, "name", name);
    json_set_text(table, "using", format);
    json_object_set_new(table, "options", json_deep_copy(statement->options));
    json_object_set_new(table, "columns", columns);
    json_set_int(table, "partition_count", (int64_t)statement->partition_columns.count);
    free(format);
    free(name);
    if (arrange_columns(columns, &statement->partition_columns, err) < 0 ||
        set_location(table, statement->location, err) < 0 ||
        set_properties(table, statement->properties, err) < 0) {
        json_decref(table);
        return -1;
    }
    *out = table;
    return 0;
}

int table_columns(struct flintop_type **out, size_t *count, const json_t *table, struct error *err)
{
    const json_t *columns = json_object_get(table, "columns");
    size_t size = json_array_size(columns);
    struct flintop_type *types = xcalloc(size + 1, sizeof *types);
    for (size_t i = 0; i < size; i++) {
        const char *name = column_name(columns, i),
                   *type = json_text_at(json_array_get(columns, i), "columnType");
        if (text_is_empty(name) || type_parse(&types[i], name, type, NULL) < 0) {
            table_columns_free(types, i);
            return error_set(err, ERROR_MALFORMED, "column %zu of the table has no name, or no known type",
                             i + 1);
        }
    }
    *out = types;
    *count = size;
    return 0;
}

void table_columns_free(struct flintop_type *columns, size_t count)
{
    for (size_t i = 0; i < count; i++)
        type_clear(&columns[i]);
    free(columns);
}

/* Where each column of the table takes its value from: a string from PARTITION, the position of a value in
 * the row, or null. */
MUST_CHECK static int set_source(json_t *sources, const json_t *table, const char *name, json_t *source,
                                 struct error *err)
{
    size_t position = position_of(json_object_get(table, "columns"), name);
    const json_t *present = json_array_get(sources, position);
    size_t first_partition = json_array_size(sources) - (size_t)json_int_at(table, "partition_count", 0);
    const char *wrong = !present                                               ? "is not a column"
                        : !json_is_null(present)                               ? "is given twice"
                        : json_is_string(source) && position < first_partition ? "is not a partition column"
                                                                               : NULL;
    if (!wrong)
        return json_array_set_new(sources, position, source);
    json_decref(source);
    return error_set(err, ERROR_USAGE, "%s %s", name, wrong);
}

MUST_CHECK static int set_sources_in_order(json_t *sources, const json_t *table, size_t width,
                                           struct error *err)
{
    struct text_list names = {0};
    for (size_t i = 0; i < json_array_size(sources); i++) {
        if (!json_is_null(json_array_get(sources, i)))
            continue;
        json_array_set_new(sources, i, json_integer((json_int_t)names.count));
        text_list_add(&names, column_name(json_object_get(table, "columns"), i));
    }
    int rc = 0;
    if (names.count != width) {
        char *list = text_list_join(&names, ", ");
        rc = error_set(err, ERROR_USAGE, "a row has %zu value%s and needs %zu: %s", width,
                       width == 1 ? "" : "s", names.count, list);
        free(list);
    }
    text_list_free(&names);
    return rc;
}

MUST_CHECK static int find_sources(json_t *sources, const json_t *table, const struct statement *insert,
                                   struct error *err)
{
    size_t width = json_array_size(json_object_get(table, "columns"));
    if (insert->row_count * width > MOST_INSERTED_VALUES)
        return error_set(err, ERROR_USAGE,
                         "%zu rows of %zu columns are more than %zu values: split the INSERT",
                         insert->row_count, width, MOST_INSERTED_VALUES);
    for (size_t i = 0; i < width; i++)
        json_array_append_new(sources, json_null());
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(insert->options, name,
                        value) if (set_source(sources, table, name, json_incref(value), err) < 0) return -1;
    if (!insert->columns)
        return set_sources_in_order(sources, table, insert->row_width, err);
    for (size_t i = 0; i < json_array_size(insert->columns); i++)
        if (set_source(sources, table, column_name(insert->columns, i), json_integer((json_int_t)i), err) < 0)
            return -1;
    return 0;
}

int table_check_insert(const json_t *table, const struct statement *insert, struct error *err)
{
    json_t *sources = json_array();
    int rc = find_sources(sources, table, insert, err);
    json_decref(sources);
    return rc;
}

/* Each value ends with NUL. SQL's NULL is a byte that UTF-8 never has. */
#define PACKED_NULL "\xff"

static void pack_value(const char *value, void *packed)
{
    const char *text = value ? value : PACKED_NULL;
    buffer_append(packed, text, strlen(text) + 1);
}

static void arrange_rows(struct table_rows *rows, const json_t *sources, size_t given_width)
{
    size_t width = json_array_size(sources);
    const char **given = xcalloc(given_width, sizeof *given);
    const char *next = rows->text;
    for (size_t row = 0; row < rows->count; row++) {
        for (size_t i = 0; i < given_width; i++, next += strlen(next) + 1)
            given[i] = text_equal(next, PACKED_NULL) ? NULL : next;
        for (size_t i = 0; i < width; i++) {
            const json_t *source = json_array_get(sources, i);
            rows->values[row * width + i] =
                json_is_integer(source) ? given[json_integer_value(source)] : json_string_value(source);
        }
    }
    free(given);
}

int table_rows(struct table_rows *out, const json_t *table, const struct statement *insert, struct error *err)
{
    json_t *sources = json_array();
    struct buffer packed = {0};
    int rc = find_sources(sources, table, insert, err) < 0
                 ? -1
                 : statement_visit_values(insert, pack_value, &packed, err);
    if (rc == 0) {
        *out = (struct table_rows){
            .values = xcalloc(insert->row_count * json_array_size(sources), sizeof *out->values),
            .count = insert->row_count,
            .text = buffer_take(&packed),
        };
        arrange_rows(out, sources, insert->row_width);
    }
    buffer_free(&packed);
    json_decref(sources);
    return rc;
}

void table_rows_free(struct table_rows *rows)
{
    free(rows->values);
    free(rows->text);
    *rows = (struct table_rows){0};
}

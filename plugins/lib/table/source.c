#include "lib/table/source.h"

#include "lib/base/heap.h"
#include "lib/table/table_options.h"

#include <stdlib.h>
#include <strings.h>
#include <unistd.h>
#include <xxhash.h>

static const char *const spark_formats[] = {"parquet", "orc",  "avro", "iceberg",
                                            "delta",   "hudi", "hive", "text"};

/* Drops empty, "." and ".." parts, so that a file has one path and so one id. */
static char *normal_path(const char *path)
{
    struct bytes out = {0};
    while (*path) {
        struct slice part = {path, strcspn(path, "/")};
        path += part.length + (path[part.length] == '/');
        if (slice_is(part, "..")) {
            while (out.length && out.data[--out.length] != '/')
                continue;
        } else if (part.length && !slice_is(part, ".")) {
            bytes_add_char(&out, '/');
            bytes_add(&out, part.data, part.length);
        }
    }
    return bytes_text(&out);
}

/* NULL for a location on another host, or of another scheme. */
static const char *local_path(const char *location)
{
    static const char *const hosts[] = {"file://localhost/", "file:///"};
    for (size_t i = 0; i < LENGTH_OF(hosts); i++)
        if (strncasecmp(location, hosts[i], strlen(hosts[i])) == 0)
            return location + strlen(hosts[i]);
    if (strncasecmp(location, "file:/", strlen("file:/")) == 0)
        return location[strlen("file:/")] == '/' ? NULL : location + strlen("file:");
    return location[0] == '/' ? location : NULL;
}

static int read_location(struct source *source, const char *location, struct problem *problem)
{
    if (!location)
        return problem_set(problem, "a local %s table needs LOCATION '/its/folder'", source->table->format);
    const char *path = local_path(location);
    if (!path)
        return problem_set(
            problem,
            "the location '%s' is not a folder on this machine, so it needs Spark. " SOURCE_LEAVE_TO_SPARK,
            location);
    source->root = normal_path(path);
    if (!source->root[0])
        return problem_set(problem, "a table's location cannot be the root folder");
    if (strpbrk(source->root, "*?{") && access(source->root, F_OK) != 0)
        return problem_set(problem,
                           "the location '%s' is a pattern; name the folder, and choose files with the "
                           "option pathGlobFilter",
                           location);
    return 0;
}

static bool has_odd_map(const struct flintop_type *type)
{
    bool odd = type->id == FLINTOP_MAP && type->members[0].id != FLINTOP_STRING;
    for (size_t i = 0; i < type->member_count && !odd; i++)
        odd = has_odd_map(&type->members[i]);
    return odd;
}

static int check_columns(const struct source *source, struct problem *problem)
{
    if (!source->stored_count)
        return problem_set(
            problem, "a local table needs its columns listed, at least one of them not a partition column");
    for (size_t i = 0; i < source->table->column_count; i++) {
        const struct flintop_type *column = &source->table->columns[i];
        if (!datum_is_scalar(column) && i >= source->stored_count)
            return problem_set(problem, "the partition column %s cannot be of type %s", column->name,
                               column->text);
        if (!datum_is_scalar(column) && source->is_csv)
            return problem_set(problem,
                               "CSV cannot hold the column %s of type %s; JSON Lines can (USING json)",
                               column->name, column->text);
        if (has_odd_map(column))
            return problem_set(problem,
                               "the column %s has a map whose keys are not strings, which JSON cannot hold",
                               column->name);
    }
    return 0;
}

static uint64_t mix(uint64_t seed, const char *text)
{
    return XXH3_64bits_withSeed(text, strlen(text), seed);
}

static uint64_t fingerprint(const struct source *source)
{
    const struct flintop_table *table = source->table;
    uint64_t hash = mix(mix(table->partition_count, table->format), source->root), options = 0;
    for (size_t i = 0; i < table->column_count; i++)
        hash = mix(mix(hash, table->columns[i].name), table->columns[i].text);
    for (size_t i = 0; i < table->options.count; i++)
        options += mix(mix(0, table->options.items[i].key), table->options.items[i].value);
    return hash + options;
}

static bool is_readable(const char *format)
{
    return strcmp(format, "csv") == 0 || strcmp(format, "json") == 0;
}

bool source_claims(const struct flintop_table *table)
{
    bool claimed = is_readable(table->format);
    for (size_t i = 0; i < LENGTH_OF(spark_formats); i++)
        claimed |= strcmp(table->format, spark_formats[i]) == 0;
    return claimed;
}

int source_open(struct source *source, const struct flintop_table *table, struct problem *problem)
{
    *source = (struct source){
        .table = table,
        .stored_count = table->column_count - table->partition_count,
        .wanted = heap_zeroed(table->column_count, sizeof(bool)),
        .is_csv = strcmp(table->format, "csv") == 0,
        .dialect = {.separator = {",", 1}, .quote = '"', .escape = '\\', .comment = CSV_NONE},
    };
    for (size_t i = 0; i < table->column_count; i++)
        source->wanted[i] = true;
    if (!is_readable(table->format))
        return problem_set(problem,
                           "a local table is USING csv or json; %s needs Spark. " SOURCE_LEAVE_TO_SPARK,
                           table->format);
    const char *location = table->location;
    if (table_options_read(source, &location, problem) < 0 || read_location(source, location, problem) < 0 ||
        check_columns(source, problem) < 0)
        return -1;
    source->fingerprint = fingerprint(source);
    return 0;
}

void source_close(struct source *source)
{
    free(source->root);
    free(source->wanted);
}

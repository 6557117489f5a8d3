#include <iconv.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "core/base/map.h"
#include "core/storage/storage.h"
#include "lib/job.h"
#include "lib/table/findings.h"
#include "lib/table/source.h"
#include "lib/values/calendar.h"

const char *source_set_flag(void *field, const char *text)
{
    *(bool *)field = strcasecmp(text, "true") == 0;
    return *(bool *)field || strcasecmp(text, "false") == 0 ? NULL : "'true' or 'false'";
}

const char *source_set_text(void *field, const char *text)
{
    *(const char **)field = text;
    return NULL;
}

static const char *set_mode(void *field, const char *text)
{
    struct source *source = field;
    source->drop_malformed = strcasecmp(text, "DROPMALFORMED") == 0;
    source->permissive = strcasecmp(text, "PERMISSIVE") == 0;
    bool known = source->drop_malformed || source->permissive || strcasecmp(text, "FAILFAST") == 0;
    return known ? NULL : "'FAILFAST', 'DROPMALFORMED' or 'PERMISSIVE'";
}

static const char *set_compression(void *field, const char *text)
{
    *(bool *)field = strcasecmp(text, "gzip") == 0;
    return *(bool *)field || strcasecmp(text, "none") == 0 ? NULL : "'gzip' or 'none'";
}

static const char *set_encoding(void *field, const char *text)
{
    if (strcasecmp(text, "UTF-8") == 0 || strcasecmp(text, "UTF8") == 0)
        return NULL;
    *(const char **)field = strcasecmp(text, "latin-1") == 0 ? "ISO-8859-1" : text;
    iconv_t converter = iconv_open("UTF-8", *(const char **)field);
    bool known = (intptr_t)converter != -1;
    if (known)
        iconv_close(converter);
    return known && text[0] && !strchr(text, '/') ? NULL : "a name from `iconv -l`, such as 'windows-1252'";
}

static const char *set_pattern(void *field, const char *text)
{
    *(const char **)field = text;
    if (text[0] && !calendar_check_pattern(text).length)
        return NULL;
    return "a pattern of yyyy, yy, M to MMMM (the month), d with M, E, H, h with a, m (the minute), s, S, X, "
           "Z, 'text' and [optional parts]";
}

/* fnmatch takes braces for plain text, and so would match no file. */
static const char *set_glob(void *field, const char *text)
{
    *(const char **)field = text;
    return text[0] && !strpbrk(text, "{/") ? NULL
                                           : "a file's name with *, ? and [abc], but no {a,b} or folder";
}

static const char *set_zone(void *field, const char *text)
{
    return calendar_parse_offset(field, slice_of(text)) ? NULL : "'UTC' or a fixed offset such as '+02:00'";
}

#define AT(field) offsetof(struct source, field)

static const struct table_option shared_options[] = {
    {"nullValue", NULL, source_set_text, AT(null_text), true},
    {"dateFormat", NULL, set_pattern, AT(time.date), true},
    {"timestampFormat", NULL, set_pattern, AT(time.timestamp), true},
    {"timestampNTZFormat", NULL, set_pattern, AT(time.timestamp_ntz), true},
    {"timeZone", NULL, set_zone, AT(time.offset_seconds), false},
    {"encoding", "charset", set_encoding, AT(encoding), true},
    {"mode", NULL, set_mode, 0 /* the source itself */, false},
    {"compression", NULL, set_compression, AT(compress), true},
    {"recursiveFileLookup", NULL, source_set_flag, AT(recursive), false},
    {"pathGlobFilter", NULL, set_glob, AT(name_filter), false},
    {0},
};

/* The options that one table may have, each with the field that it sets. */
struct option_list {
    struct known_option {
        const struct table_option *option;
        void *field;
        const char *given; /* NULL until it is read */
    } * items;
    size_t count;
};

static void add_options(struct option_list *list, const struct table_option *option, void *fields,
                        bool is_text)
{
    for (; option && option->name; option++)
        if (is_text || !option->text_only)
            *ARRAY_PUSH(list->items, list->count) =
                (struct known_option){option, (char *)fields + option->offset, NULL};
}

MUST_CHECK static int read_option(struct option_list *list, const char *format,
                                  const struct flintop_pair *pair, struct error *err)
{
    for (size_t i = 0; i < list->count; i++) {
        struct known_option *known = &list->items[i];
        const struct table_option *option = known->option;
        if (strcasecmp(pair->key, option->name) != 0 &&
            (!option->alias || strcasecmp(pair->key, option->alias) != 0))
            continue;
        if (known->given && strcmp(known->given, pair->value) != 0)
            return error_set(err, ERROR_USAGE, "the table option %s is given twice, with different values",
                             option->name);
        known->given = pair->value;
        const char *takes = option->set(known->field, pair->value);
        return takes ? error_set(err, ERROR_USAGE, "the table option %s cannot be '%s'; it takes %s",
                                 pair->key, pair->value, takes)
                     : 0;
    }
    struct buffer names = {0};
    for (size_t i = 0; i < list->count; i++)
        buffer_printf(&names, "%s%s", i ? ", " : "", list->items[i].option->name);
    error_set(err, ERROR_USAGE, "a local %s table has no option '%s'; it takes %s. " SOURCE_LEAVE_TO_SPARK,
              format, pair->key, buffer_text(&names));
    buffer_free(&names);
    return -1;
}

/* The option `path` sets `location`, unless that is set. */
MUST_CHECK static int read_options(struct source *source, const char **location, struct error *err)
{
    const struct format *format = source->format;
    struct option_list list = {0};
    add_options(&list, format->options, source->settings, format->is_text);
    add_options(&list, shared_options, source, format->is_text);
    int result = 0;
    for (size_t i = 0; i < source->table->options.count && result == 0; i++) {
        const struct flintop_pair *pair = &source->table->options.items[i];
        if (strcasecmp(pair->key, "path") == 0)
            *location = *location ? *location : pair->value;
        else
            result = read_option(&list, format->name, pair, err);
    }
    free(list.items);
    return result == 0 && format->prepare ? format->prepare(source, err) : result;
}

/* Drops empty, "." and ".." parts, so that a file has one path and so one id. */
static char *normal_path(const char *path)
{
    struct buffer out = {0};
    while (*path) {
        struct slice part = {path, strcspn(path, "/")};
        path += part.length + (path[part.length] == '/');
        if (slice_is(part, "..")) {
            const char *slash = strrchr(buffer_text(&out), '/');
            buffer_set_length(&out, slash ? (size_t)(slash - out.data) : 0);
        } else if (part.length && !slice_is(part, ".")) {
            buffer_add_char(&out, '/');
            buffer_append(&out, part.data, part.length);
        }
    }
    return buffer_take(&out);
}

/* NULL for a location on another host, or of another scheme. */
static const char *local_path(const char *location)
{
    static const char *const hosts[] = {"file://localhost/", "file:///"};
    for (size_t i = 0; i < COUNT_OF(hosts); i++)
        if (strncasecmp(location, hosts[i], strlen(hosts[i])) == 0)
            return location + strlen(hosts[i]);
    if (strncasecmp(location, "file:/", strlen("file:/")) == 0)
        return location[strlen("file:/")] == '/' ? NULL : location + strlen("file:");
    return location[0] == '/' ? location : NULL;
}

/* The scheme stays as it was given, since Spark puts it in a skipping index's file_path. */
MUST_CHECK static int read_remote_location(struct source *source, const char *location, struct error *err)
{
    const char *bucket = strstr(location, "://");
    if (!bucket || storage_check_uri(location, NULL) < 0)
        return error_set(
            err, ERROR_USAGE,
            "the location '%s' is neither a folder on this machine nor like s3://bucket/folder, so "
            "it needs Spark. " SOURCE_LEAVE_TO_SPARK,
            location);
    bucket += strlen("://");
    const char *key = strchrnul(bucket, '/');
    char *path = normal_path(key);
    source->root = xasprintf("%.*s%s", (int)(key - location), location, path);
    source->is_remote = true;
    free(path);
    return 0;
}

MUST_CHECK static int read_location(struct source *source, const char *location, struct error *err)
{
    if (!location)
        return error_set(err, ERROR_USAGE, "a local %s table needs LOCATION '/its/folder'",
                         source->table->format);
    const char *path = local_path(location);
    if (path)
        source->root = normal_path(path);
    else if (read_remote_location(source, location, err) < 0)
        return -1;
    if (!source->root[0])
        return error_set(err, ERROR_USAGE, "a table's location cannot be the root folder");
    if (strpbrk(source->root, "*?{") && (source->is_remote || access(source->root, F_OK) != 0))
        return error_set(err, ERROR_USAGE,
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

MUST_CHECK static int check_columns(const struct source *source, struct error *err)
{
    if (!source->stored_count && (source->table->column_count || !source->format->infer))
        return error_set(
            err, ERROR_USAGE,
            "a local table needs its columns listed, at least one of them not a partition column");
    for (size_t i = 0; i < source->table->column_count; i++) {
        const struct flintop_type *column = &source->table->columns[i];
        if (!value_is_scalar(column) && i >= source->stored_count)
            return error_set(err, ERROR_USAGE, "the partition column %s cannot be of type %s", column->name,
                             column->text);
        if (!value_is_scalar(column) && source->format->is_flat)
            return error_set(err, ERROR_USAGE,
                             "%s cannot hold the column %s of type %s; JSON Lines can (USING json)",
                             source->format->title, column->name, column->text);
        if (has_odd_map(column))
            return error_set(err, ERROR_USAGE,
                             "the column %s has a map whose keys are not strings, which JSON cannot hold",
                             column->name);
    }
    return 0;
}

static uint64_t fingerprint(const struct source *source)
{
    const struct flintop_table *table = source->table;
    uint64_t hash = hash_text(hash_text(table->partition_count, table->format), source->root), options = 0;
    for (size_t i = 0; i < table->column_count; i++)
        hash = hash_text(hash_text(hash, table->columns[i].name), table->columns[i].text);
    for (size_t i = 0; i < table->options.count; i++)
        options += hash_text(hash_text(0, table->options.items[i].key), table->options.items[i].value);
    return hash + options;
}

int source_open(struct source *source, const struct flintop_table *table, const struct format *format,
                struct error *err)
{
    *source = (struct source){
        .table = table,
        .stored_count = table->column_count - table->partition_count,
        .wanted = xcalloc(table->column_count, sizeof(bool)),
        .format = format,
        .settings = xmalloc(format->settings_size),
    };
    for (size_t i = 0; i < table->column_count; i++)
        source->wanted[i] = true;
    if (format->defaults)
        memcpy(source->settings, format->defaults, format->settings_size);
    const char *location = table->location;
    if (read_options(source, &location, err) < 0 || read_location(source, location, err) < 0 ||
        check_columns(source, err) < 0)
        return -1;
    source->fingerprint = fingerprint(source);
    return 0;
}

void source_connect(struct source *source, struct flintop_job *job)
{
    if (!source->is_remote)
        return;
    const struct aws_options options = job_aws_options(job);
    source->storage = storage_new(&options);
    source->job = job;
}

int source_check_stop(const struct source *source, struct error *err)
{
    return source->job->host->stopping(source->job) ? error_set(err, ERROR_CANCELLED, "it was stopped") : 0;
}

bool source_has_option(const struct source *source, const char *name)
{
    for (size_t i = 0; i < source->table->options.count; i++)
        if (strcasecmp(source->table->options.items[i].key, name) == 0)
            return true;
    return false;
}

void source_close(struct source *source)
{
    storage_free(source->storage);
    free(source->bounds);
    findings_unwatch(source);
    free(source->root);
    free(source->wanted);
    free(source->settings);
}

#include "core/freshness/table_listing.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <strings.h>

#include "core/base/map.h"
#include "core/model/location.h"

const char *table_option(const json_t *options, const char *name)
{
    json_t *object = (json_t *)options;
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        if (strcasecmp(json_object_iter_key(at), name) == 0)
            return json_string_value(json_object_iter_value(at));
    return NULL;
}

void table_rules_read(struct table_rules *rules, const json_t *options)
{
    const char *recursive = table_option(options, "recursiveFileLookup");
    const char *filter = table_option(options, "pathGlobFilter");
    if (recursive)
        rules->recursive = strcasecmp(recursive, "true") == 0;
    if (filter) {
        free(rules->name_filter);
        rules->name_filter = xstrdup(filter);
    }
}

const char *table_name_within(const char *folder_key, const char *uri)
{
    const char *comparable = location_comparable(uri);
    size_t length = strlen(folder_key) - 1; /* without its slash */
    if (strncmp(comparable, folder_key, length) != 0 || (comparable[length] && comparable[length] != '/'))
        return NULL;
    return comparable + length + (comparable[length] == '/');
}

/* What the folders in a file's name say. */
struct name_shape {
    bool hidden, nested;
    size_t partitions;
    const char *leaf;
};

static struct name_shape shape_of(const char *name)
{
    struct name_shape shape = {0};
    for (;;) {
        size_t length = strcspn(name, "/");
        bool has_equals = memchr(name, '=', length) != NULL;
        shape.hidden |= *name == '.' || (*name == '_' && !has_equals);
        if (!name[length])
            break;
        shape.partitions += has_equals;
        shape.nested |= !has_equals;
        name += length + 1;
    }
    shape.leaf = name;
    /* A local index may keep its checkpoint in its table's folder. */
    shape.hidden |= text_has_suffix(name, "._COPYING_") ||
                    (text_has_prefix(name, "flintop-") && strstr(name, ".checkpoint"));
    return shape;
}

bool table_name_is_nested(const char *name)
{
    return shape_of(name).nested;
}

struct collecting {
    struct table_listing *listing;
    const struct table_rules *rules;
    int64_t seen, most;
};

MUST_CHECK static int collect(void *context, const struct storage_entry *entry, struct error *err)
{
    struct collecting *collecting = context;
    const struct table_rules *rules = collecting->rules;
    if (++collecting->seen > collecting->most)
        return error_set(err, ERROR_REFUSED, "the table has more files than lag.max_files (%lld)",
                         (long long)collecting->most);
    struct name_shape shape = shape_of(entry->name);
    /* An empty file has no rows to be late, and on S3 it is often the mark of a folder. */
    if (shape.hidden || !entry->info.size || shape.partitions < rules->partition_count ||
        (rules->name_filter && *shape.leaf && fnmatch(rules->name_filter, shape.leaf, 0) != 0))
        return 0;
    *ARRAY_PUSH(collecting->listing->files, collecting->listing->count) = (struct listed_file){
        .hash = hash_text(0, entry->name), .modified_ms = entry->info.modified_ms, .nested = shape.nested};
    return 0;
}

static int compare_hashes(const void *first, const void *second)
{
    const struct listed_file *a = first, *b = second;
    return (a->hash > b->hash) - (a->hash < b->hash);
}

int table_listing_read(struct table_listing *out, struct meter *meter, const char *folder,
                       const struct table_rules *rules, struct error *err)
{
    *out = (struct table_listing){.key = location_key(folder), .recursive = rules->recursive};
    struct collecting collecting = {out, rules, 0, meter->settings->lag.max_files};
    if (rules->name_filter && strchr(rules->name_filter, '{'))
        return error_set(err, ERROR_REFUSED, "flintop cannot apply the table's pathGlobFilter, %s",
                         rules->name_filter);
    int rc = meter_list(
        meter, &(struct storage_listing){.folder = folder, .visit = collect, .context = &collecting}, err);
    /* The location may be one file. */
    struct storage_entry only = {.name = ""};
    if (!collecting.seen && (rc == 0 || storage_local_path(folder)) &&
        storage_stat(&only.info, meter->storage, folder, NULL) == 0)
        return collect(&collecting, &only, err);
    if (rc < 0)
        return -1;
    if (out->count)
        qsort(out->files, out->count, sizeof *out->files, compare_hashes);
    return 0;
}

void table_listing_free(struct table_listing *listing)
{
    free(listing->key);
    free(listing->files);
    *listing = (struct table_listing){0};
}

struct listed_file *table_listing_find(struct table_listing *listing, const char *uri)
{
    const char *name = table_name_within(listing->key, uri);
    listing->named++;
    listing->named_within += name != NULL;
    if (!name || !listing->count)
        return NULL;
    /* The job has read such a folder, whatever is known of the table's options. */
    listing->recursive |= table_name_is_nested(name);
    return bsearch(&(struct listed_file){.hash = hash_text(0, name)}, listing->files, listing->count,
                   sizeof *listing->files, compare_hashes);
}

void table_listing_count(struct pending_files *out, const struct table_listing *listing, int64_t cutoff_ms)
{
    out->count = out->too_old = out->oldest_ms = 0;
    for (size_t i = 0; i < listing->count; i++) {
        const struct listed_file *file = &listing->files[i];
        if (file->taken || (file->nested && !listing->recursive))
            continue;
        if (file->modified_ms < cutoff_ms)
            out->too_old++;
        else if (out->count++ == 0 || file->modified_ms < out->oldest_ms)
            out->oldest_ms = file->modified_ms;
    }
}

#include <stdlib.h>

#include "core/aws/glue.h"
#include "core/freshness/pending.h"
#include "core/freshness/spark_checkpoint.h"
#include "core/freshness/table_listing.h"
#include "core/local/table.h"
#include "core/model/location.h"

/* Spark's default maxFileAge. */
#define MAX_FILE_AGE_MS (7 * DAY_MS)

/* One index's table, as far as it is known. */
struct source_table {
    const char *name; /* qualified, or NULL */
    json_t *extra;    /* the index's extra_options for it, or NULL */
    char *folder;
    const char *folder_from;
    struct table_rules rules;
};

static const char *source_name(const struct definition *definition)
{
    const json_t *tables = json_at(definition->meta, "properties.sourceTables");
    if (definition->kind != KIND_MV)
        return definition->source;
    return json_array_size(tables) == 1 ? json_string_value(json_array_get(tables, 0)) : NULL;
}

static json_t *extra_options(const struct definition *definition, const char *table)
{
    json_t *all = json_loads(text_or(definition_option(definition, "extra_options"), ""), 0, NULL);
    json_t *own = json_incref(json_object_get(all, text_or(table, "")));
    json_decref(all);
    return own;
}

static void find_in_registry(struct source_table *table, const struct settings *settings)
{
    json_t *registered = NULL;
    struct error absent;
    if (table_load(&registered, settings, table->name, &absent) < 0)
        return;
    table->folder = xstrdup(json_text_at(registered, "location"));
    table->folder_from = "its local definition";
    table_rules_read(&table->rules, json_at(registered, "options"));
    json_decref(registered);
}

/* The table may be in another metastore, or this user may not ask; the checkpoint's paths then have to do. */
static void find_in_glue(struct source_table *table, struct meter *meter)
{
    struct text_list parts = {0};
    struct glue_table found = {0};
    struct error unanswered;
    name_split(&parts, table->name);
    meter->requests++;
    if (parts.count == 3 &&
        glue_get_table(&found, meter->aws, parts.items[1], parts.items[2], &unanswered) == 0) {
        table->folder = xstrdup(found.location);
        table->folder_from = "Glue";
        table_rules_read(&table->rules, found.serde_parameters);
        glue_table_clear(&found);
    }
    text_list_free(&parts);
}

/* The deepest folder that holds every file seen so far. */
struct common_folder {
    struct buffer path; /* with its slash */
    bool begun, several;
};

static void narrow_folder(void *context, const struct source_file *file)
{
    struct common_folder *common = context;
    const char *slash = strrchr(file->uri, '/');
    size_t length = slash ? (size_t)(slash - file->uri) + 1 : 0, same = 0;
    if (!common->begun)
        buffer_append(&common->path, file->uri, length);
    common->begun = true;
    while (same < length && same < common->path.length && file->uri[same] == common->path.data[same])
        same++;
    while (same && file->uri[same - 1] != '/')
        same--;
    common->several |=
        table_name_is_nested(file->uri + same) || table_name_is_nested(common->path.data + same);
    buffer_set_length(&common->path, same);
}

/* Tomorrow's files go beside day=01, not into it; and beside 2031/01, if the job reads such folders. */
static void leave_partitions(struct common_folder *common)
{
    while (common->path.length) {
        buffer_set_length(&common->path, common->path.length - 1);
        const char *slash = strrchr(common->path.data, '/'), *last = slash ? slash + 1 : common->path.data;
        bool is_date = common->several && *last && !last[strspn(last, "0123456789-")];
        if (!is_date && !strchr(last, '='))
            return;
        buffer_set_length(&common->path, (size_t)(last - common->path.data));
    }
}

MUST_CHECK static int find_in_checkpoint(struct source_table *table,
                                         const struct spark_checkpoint *checkpoint, struct error *err)
{
    struct common_folder common = {0};
    int rc = spark_checkpoint_each_file(checkpoint, narrow_folder, &common, err);
    leave_partitions(&common);
    free(table->folder);
    free(table->rules.name_filter);
    table->rules = (struct table_rules){0};
    table->folder = buffer_take(&common.path);
    table->folder_from = "the paths in its checkpoint";
    if (rc == 0 && storage_check_uri(table->folder, NULL) < 0)
        return error_set(err, ERROR_REFUSED, "its table's folder is not known: %s",
                         common.begun ? "the files in its checkpoint share none that flintop can read"
                                      : "its checkpoint names no file yet");
    return rc;
}

struct ticking {
    struct table_listing listing;
    int64_t newest_ms; /* of the files that Spark has seen */
    int64_t oldest_unfinished_ms;
};

static void tick_off(void *context, const struct source_file *file)
{
    struct ticking *ticking = context;
    struct listed_file *listed = table_listing_find(&ticking->listing, file->uri);
    if (listed && file->committed)
        listed->taken = true;
    else if (listed && listed->modified_ms < ticking->oldest_unfinished_ms)
        ticking->oldest_unfinished_ms = listed->modified_ms;
    if (file->modified_ms > ticking->newest_ms)
        ticking->newest_ms = file->modified_ms;
}

/* Spark takes no file from before this. A first batch takes all, and an unfinished one is taken again. */
static int64_t cutoff_ms(const struct source_table *table, const struct ticking *ticking)
{
    const char *given = table_option(table->extra, "maxFileAge");
    int64_t age_ms = MAX_FILE_AGE_MS;
    if (!ticking->newest_ms || (given && duration_parse(&age_ms, given, NULL) < 0))
        return INT64_MIN;
    int64_t cutoff = ticking->newest_ms - age_ms;
    return cutoff < ticking->oldest_unfinished_ms ? cutoff : ticking->oldest_unfinished_ms;
}

/* ERROR_CONFLICT if the folder holds none of the checkpoint's files, and so is another table's. */
MUST_CHECK static int count_in_folder(struct freshness *out, struct source_table *table,
                                      struct spark_checkpoint *checkpoint, struct error *err)
{
    struct meter *meter = checkpoint->meter;
    struct ticking ticking = {.oldest_unfinished_ms = INT64_MAX};
    free(out->pending.folder);
    out->pending.folder = xstrdup(table->folder);
    out->pending.folder_from = table->folder_from;
    table_rules_read(&table->rules, table->extra);
    int rc = meter_check_listed(meter, "its table's folder", table->folder, err);
    if (rc == 0)
        rc = table_listing_read(&ticking.listing, meter, table->folder, &table->rules, err);
    if (rc == 0)
        rc = spark_checkpoint_each_file(checkpoint, tick_off, &ticking, err);
    if (rc == 0 && ticking.listing.named && !ticking.listing.named_within)
        rc = error_set(err, ERROR_CONFLICT, "the files in its checkpoint are not in %s", table->folder);
    if (rc == 0)
        table_listing_count(&out->pending, &ticking.listing, cutoff_ms(table, &ticking));
    table_listing_free(&ticking.listing);
    return rc;
}

MUST_CHECK static int count(struct freshness *out, struct source_table *table,
                            struct spark_checkpoint *checkpoint, struct error *err)
{
    if (table->name)
        find_in_registry(table, checkpoint->meter->settings);
    if (table->name && !table->folder && !storage_local_path(checkpoint->location))
        find_in_glue(table, checkpoint->meter);
    if (table->folder && count_in_folder(out, table, checkpoint, err) == 0)
        return 0;
    if (table->folder && err->kind != ERROR_CONFLICT)
        return -1;
    return find_in_checkpoint(table, checkpoint, err) < 0 ? -1 : count_in_folder(out, table, checkpoint, err);
}

int pending_on_spark(struct freshness *out, struct meter *meter, const struct index_row *row,
                     struct error *err)
{
    const char *location = definition_option(row->definition, "checkpoint_location");
    struct spark_checkpoint checkpoint;
    if (spark_checkpoint_open(&checkpoint, meter, location, err) < 0) {
        out->batch.status = err->kind == ERROR_NOT_FOUND ? BATCH_NO_CHECKPOINT : BATCH_UNKNOWN;
        return -1;
    }
    if (spark_checkpoint_last_batch(&out->batch, &checkpoint, err) < 0)
        return -1;
    struct source_table table = {.name = source_name(row->definition)};
    table.extra = extra_options(row->definition, table.name);
    int rc = count(out, &table, &checkpoint, err);
    json_decref(table.extra);
    free(table.folder);
    free(table.rules.name_filter);
    return rc;
}

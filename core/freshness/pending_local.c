#include <stdlib.h>

#include "core/base/slice.h"
#include "core/freshness/pending.h"
#include "core/freshness/table_listing.h"
#include "core/local/checkpoint.h"
#include "core/local/registry.h"
#include "core/local/table.h"
#include "core/model/location.h"

/* How the built-in plugins record a file: this and its URI; then a version, a space and a letter for its
 * state, of which D means that all of it was taken. docs/local-refresh.md has the whole. */
#define FILE_KEY "files:"
/* Between this machine's clock and S3's. */
#define CLOCK_SLACK_MS MINUTE_MS

struct ticking {
    struct table_listing listing;
    struct buffer uri;
    bool too_new;
};

static void tick_off(const char *key, const char *value, void *context)
{
    struct ticking *ticking = context;
    if (!text_has_prefix(key, FILE_KEY))
        return;
    struct slice escaped = slice_of(key + strlen(FILE_KEY));
    char *uri = buffer_reserve(&ticking->uri, escaped.length);
    uri[slice_unescape(uri, escaped)] = '\0';
    struct listed_file *file = table_listing_find(&ticking->listing, uri);
    bool known = value && (text_has_prefix(value, "1 ") || text_has_prefix(value, "2 "));
    ticking->too_new |= value && !known;
    if (file)
        file->taken = known && value[2] == 'D';
}

/* A file that was written to since the last commit has rows to give. A running job would have taken any but
 * the latest; without one, they may have waited ever since that commit. */
static void untick_changed(struct table_listing *listing, int64_t committed_ms, bool running, int64_t now_ms)
{
    for (size_t i = 0; i < listing->count; i++) {
        struct listed_file *file = &listing->files[i];
        if (!file->taken || file->modified_ms <= committed_ms || file->modified_ms > now_ms)
            continue;
        file->taken = false;
        if (!running)
            file->modified_ms = committed_ms;
    }
}

MUST_CHECK static int compare(struct pending_files *out, struct ticking *ticking, struct storage *storage,
                              const char *folder, const struct index_row *row, struct error *err)
{
    int64_t committed_ms = 0;
    if (checkpoint_replay(&committed_ms, storage, folder, row->data.uuid, tick_off, ticking, err) < 0) {
        if (err->kind != ERROR_NOT_FOUND)
            return -1;
        if (row->data.docs > 0)
            return error_set(err, ERROR_NOT_FOUND, "there is no checkpoint of it in %s", folder);
    }
    if (ticking->too_new)
        return error_set(err, ERROR_MALFORMED, "a newer flintop wrote its checkpoint");
    if (ticking->listing.named && !ticking->listing.named_within)
        return error_set(err, ERROR_REFUSED, "the files in its checkpoint are not in %s", out->folder);
    bool running =
        row_mode(row) == MODE_AUTO && row->entry->state == STATE_REFRESHING && row->liveness != LIVENESS_DEAD;
    if (checkpoint_is_remote(folder) != checkpoint_is_remote(out->folder))
        committed_ms += CLOCK_SLACK_MS;
    untick_changed(&ticking->listing, committed_ms, running, clock_now_ms());
    table_listing_count(out, &ticking->listing, INT64_MIN);
    return 0;
}

MUST_CHECK static int count(struct pending_files *out, struct meter *meter, const struct index_row *row,
                            const json_t *table, const char *checkpoint, struct error *err)
{
    const json_t *options = json_at(table, "options");
    const char *location = text_or(json_text_at(table, "location"), table_option(options, "path"));
    if (!location)
        return error_set(err, ERROR_REFUSED, "its table is not a folder of files");
    out->folder = location_normalise(location);
    out->folder_from = "its local definition";
    struct table_rules rules = {.partition_count = (size_t)json_int_at(table, "partition_count", 0)};
    struct ticking ticking = {0};
    table_rules_read(&rules, options);
    int rc = table_listing_read(&ticking.listing, meter, out->folder, &rules, err);
    if (rc == 0)
        rc = compare(out, &ticking, meter->storage, checkpoint, row, err);
    table_listing_free(&ticking.listing);
    buffer_free(&ticking.uri);
    free(rules.name_filter);
    return rc;
}

static bool keeps_file_records(const char *plugin)
{
    return !plugin || text_equal(plugin, "auto") || text_equal(plugin, "incremental") ||
           text_equal(plugin, "full");
}

int pending_locally(struct freshness *out, struct meter *meter, const struct index_row *row,
                    struct error *err)
{
    const struct home *home = &row->definition->home;
    char installation[RANDOM_ID_SIZE] = "";
    if (installation_id(installation, meter->settings, false, err) < 0)
        return -1;
    if (!text_equal(installation, home->installation))
        return error_set(err, ERROR_REFUSED, "its checkpoint belongs to the flintop on %s",
                         text_or(home->host, "another machine"));
    if (!keeps_file_records(row->entry->job.plugin))
        return error_set(err, ERROR_REFUSED, "the plugin %s keeps a checkpoint of its own kind",
                         row->entry->job.plugin);
    struct local_index index = {0};
    json_t *table = NULL;
    int rc = local_index_load(&index, meter->settings, home->key, err);
    if (rc == 0)
        rc = table_load(&table, meter->settings, index.table, err);
    if (rc == 0)
        rc = count(&out->pending, meter, row, table, index.checkpoint, err);
    json_decref(table);
    local_index_clear(&index);
    return rc;
}

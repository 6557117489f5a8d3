#include "core/events/lease.h"

#include <stdlib.h>

#include "core/base/map.h"
#include "core/base/struct_json.h"
#include "core/model/note.h"

#define LEASE_NAME "lease"

#define OF(name) MEMBER(struct lease, name)
static const struct member members[] = {
    OF(holder), OF(by), OF(silent), OF(duration_ms), OF(watched_ms), OF(good_until_ms), OF(quiet), {0}};

int lease_read(struct lease *out, struct http_client *http, const char *datasource, struct error *err)
{
    struct stored_document stored;
    *out = (struct lease){0};
    if (history_index_get(&stored, http, LEASE_NAME, datasource, true, err) < 0)
        return -1;
    json_t *source = stored.source.type == TOKEN_OBJECT
                         ? http_reply_part_json(stored.source.at, stored.source.length)
                         : NULL;
    struct_from_json(out, members, source);
    out->version = stored.version;
    json_decref(source);
    buffer_free(&stored.reply);
    return 0;
}

int lease_read_nearest(struct lease *out, const char **datasource, struct http_client *http,
                       struct error *err)
{
    *datasource = text_or(http_settings(http)->cluster.datasource, NULL);
    if (lease_read(out, http, *datasource, err) < 0)
        return -1;
    if (!*datasource)
        return 0;
    struct lease whole;
    if (lease_read(&whole, http, NULL, err) < 0) {
        lease_clear(out);
        return -1;
    }
    if (whole.watched_ms <= out->watched_ms) {
        lease_clear(&whole);
        return 0;
    }
    lease_clear(out);
    *out = whole;
    *datasource = NULL;
    return 0;
}

int lease_write(struct lease *lease, struct http_client *http, struct error *err)
{
    json_t *json = struct_to_json(lease, members);
    json_set_int(json, "format", HISTORY_FORMAT);
    char *source = json_compact(json);
    int rc = history_index_put(&lease->version, http, LEASE_NAME, source, err);
    free(source);
    json_decref(json);
    return rc;
}

void lease_clear(struct lease *lease)
{
    struct_clear(lease, members);
    *lease = (struct lease){0};
}

static bool is_streaming(const struct snapshot_row *row)
{
    return row->verdict.condition == CONDITION_OK && row->index.entry &&
           row->index.entry->state == STATE_REFRESHING;
}

void lease_add_notes(struct snapshot *snapshot, struct http_client *http)
{
    bool any = false;
    for (size_t i = 0; i < snapshot->row_count && !any; i++)
        any = is_streaming(&snapshot->rows[i]);
    struct lease lease;
    struct error unanswered;
    const char *datasource = NULL;
    if (!any || lease_read_nearest(&lease, &datasource, http, &unanswered) < 0)
        return;
    struct map quiet = {0};
    for (size_t i = 0;
         snapshot->taken_ms + snapshot->clock_offset_ms <= lease.good_until_ms && i < lease.quiet.count; i++)
        map_put(&quiet, lease.quiet.items[i], &lease);
    for (struct snapshot_row *row = snapshot->rows; row < snapshot->rows + snapshot->row_count; row++)
        if (is_streaming(row) && map_get(&quiet, row->index.name))
            row->notes |= 1U << NOTE_NO_GROWTH;
    map_free(&quiet);
    lease_clear(&lease);
}

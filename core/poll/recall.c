/* One reading cannot judge a job whose host's clock is wrong: behind, it looks stale, and ahead, it looks
 * well long after it has died. Such heartbeats are kept from one run to the next, and timed by this machine.
 */
#include "core/poll/fleet_parts.h"

#include <stdlib.h>

#include "core/events/event_store.h"

#define BEATS_FORMAT 1
#define KEPT_FOR_MS HOUR_MS

/* `lag` is the least age that the job's heartbeat has been seen to have, and so at least its clock's error.
 */
static json_t *recall_beat(struct slot *slot, const json_t *known, int64_t stale_after_ms, int64_t now_ms)
{
    const struct entry *entry = slot->entry;
    int64_t lag_ms = now_ms - entry->last_update_ms;
    int64_t known_update_ms = json_int_at(known, "update", INT64_MAX);
    bool beating = false;
    if (json_int_at(known, "job_start", -1) == entry->job_start_ms &&
        known_update_ms <= entry->last_update_ms) {
        int64_t known_lag_ms = json_int_at(known, "lag", 0);
        bool moved = known_update_ms < entry->last_update_ms;
        beating = (moved || json_true_at(known, "beating")) && known_lag_ms >= lag_ms - stale_after_ms;
        if (known_lag_ms < lag_ms && (beating || !moved))
            lag_ms = known_lag_ms;
    }
    if (beating)
        slot->changing_ms = entry->last_update_ms + lag_ms;
    return json_pack("{s:I, s:I, s:I, s:I, s:b}", "at", (json_int_t)now_ms, "job_start",
                     (json_int_t)entry->job_start_ms, "update", (json_int_t)entry->last_update_ms, "lag",
                     (json_int_t)lag_ms, "beating", beating);
}

/* A time in the future is as old as its first sighting. NULL if the entry has no such time. */
static json_t *recall_early_write(struct slot *slot, const struct index_row *row, const json_t *known,
                                  int64_t now_ms)
{
    int64_t update_ms = slot->entry->last_update_ms;
    int64_t first_ms = json_int_at(known, "update", -1) == update_ms ? json_int_at(known, "first", 0) : 0;
    if (first_ms <= 0 && !row_is_ahead_of_clocks(row, now_ms))
        return NULL;
    slot->changing_ms = first_ms > 0 && first_ms < now_ms ? first_ms : now_ms;
    return json_pack("{s:I, s:I, s:I}", "at", (json_int_t)now_ms, "update", (json_int_t)update_ms, "first",
                     (json_int_t)slot->changing_ms);
}

static bool is_timed(const struct index_row *row)
{
    return row->entry && row->liveness == LIVENESS_UNKNOWN &&
           (row->entry->state == STATE_REFRESHING || state_is_transient(row->entry->state));
}

/* Of the logs that this run does not watch. */
static void keep_others(json_t *beats, json_t *known, const struct fleet *fleet, int64_t now_ms)
{
    for (void *at = json_object_iter(known); at; at = json_object_iter_next(known, at)) {
        const char *key = json_object_iter_key(at);
        char *log = xstrndup(key, strcspn(key, " "));
        if (!map_get(&fleet->ledgers, log) &&
            json_int_at(json_object_iter_value(at), "at", 0) > now_ms - KEPT_FOR_MS)
            json_object_set(beats, key, json_object_iter_value(at));
        free(log);
    }
}

bool fleet_recall_beats(struct fleet *fleet, int64_t now_ms)
{
    char *folder = events_folder(fleet->settings), *path = xasprintf("%s/beats.json", folder);
    json_t *stored = NULL, *beats = json_object();
    /* It is only a help: without it, such a job shows as stale. */
    struct error ignored;
    json_load_versioned(&stored, path, BEATS_FORMAT, &ignored);
    json_t *known = json_object_get(stored, "beats");
    keep_others(beats, known, fleet, now_ms);
    bool retimed = false;
    for (size_t i = 0; i < fleet->row_count; i++) {
        const struct snapshot_row *row = &fleet->rows[i];
        if (!is_timed(&row->index))
            continue;
        struct slot *slot = fleet->origins[i].slot;
        char *key = xasprintf("%s %s", fleet->origins[i].ledger->name, slot->id);
        const json_t *beat = json_object_get(known, key);
        json_t *kept = recall_early_write(slot, &row->index, beat, now_ms);
        if (json_int_at(beat, "at", 0) <= now_ms - KEPT_FOR_MS)
            beat = NULL;
        if (!kept && row->verdict.condition == CONDITION_STALE)
            kept = recall_beat(slot, beat, fleet->limits.stale_after_ms, now_ms);
        if (kept)
            json_object_set_new(beats, key, kept);
        retimed |= slot->changing_ms != 0;
        free(key);
    }
    json_t *file = json_pack("{s:o}", "beats", beats);
    if (json_object_size(beats) || json_object_size(known))
        json_swap_versioned(path, file, BEATS_FORMAT, &ignored);
    json_decref(file);
    json_decref(stored);
    free(path);
    free(folder);
    return retimed;
}

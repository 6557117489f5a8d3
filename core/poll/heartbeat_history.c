#include "core/poll/heartbeat_history.h"

#include <stdlib.h>

#define BEATS_FORMAT 1
#define KEPT_FOR_MS HOUR_MS

/* For a heartbeat that looks stale. `lag` is the least age that it has ever been seen to have, which is about
 * how far its host's clock is behind. The job is alive if the heartbeat has advanced and its age has not
 * grown by more than `stale_after_ms` since. */
static json_t *time_late_beat(struct cached_entry *cached, const json_t *known, int64_t stale_after_ms,
                              int64_t now_ms)
{
    const struct entry *entry = cached->entry;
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
        cached->changing_ms = entry->last_update_ms + lag_ms;
    return json_pack("{s:I, s:I, s:I, s:I, s:b}", "at", (json_int_t)now_ms, "job_start",
                     (json_int_t)entry->job_start_ms, "update", (json_int_t)entry->last_update_ms, "lag",
                     (json_int_t)lag_ms, "beating", beating);
}

/* A time in the future is counted from when it was first seen. NULL if the entry has no such time. */
static json_t *time_early_write(struct cached_entry *cached, const struct index_row *row, const json_t *known,
                                int64_t now_ms)
{
    int64_t update_ms = cached->entry->last_update_ms;
    int64_t first_ms = json_int_at(known, "update", -1) == update_ms ? json_int_at(known, "first", 0) : 0;
    if (first_ms <= 0 && !row_is_ahead_of_clocks(row, now_ms))
        return NULL;
    cached->changing_ms = first_ms > 0 && first_ms < now_ms ? first_ms : now_ms;
    return json_pack("{s:I, s:I, s:I}", "at", (json_int_t)now_ms, "update", (json_int_t)update_ms, "first",
                     (json_int_t)cached->changing_ms);
}

static bool is_timed(const struct index_row *row)
{
    return row->entry && row->liveness == LIVENESS_UNKNOWN &&
           (row->entry->state == STATE_REFRESHING || state_is_transient(row->entry->state));
}

/* Keeps what was saved of the state logs that this run does not watch. */
static void keep_others(json_t *beats, json_t *known, const struct log_reader *logs, int64_t now_ms)
{
    for (void *at = json_object_iter(known); at; at = json_object_iter_next(known, at)) {
        const char *key = json_object_iter_key(at);
        char *log = xstrndup(key, strcspn(key, " "));
        if (!map_get(&logs->caches, log) &&
            json_int_at(json_object_iter_value(at), "at", 0) > now_ms - KEPT_FOR_MS)
            json_object_set(beats, key, json_object_iter_value(at));
        free(log);
    }
}

bool heartbeat_history_update(const struct join *join, const struct log_reader *logs)
{
    const struct settings *settings = http_settings(logs->client.http);
    int64_t now_ms = clock_now_ms();
    char *folder = settings_cluster_dir(settings, "events"), *path = xasprintf("%s/beats.json", folder);
    json_t *stored = NULL, *beats = json_object();
    /* If the file cannot be read, each job is judged by this one reading. */
    struct error ignored;
    IGNORE_FAILURE(json_load_versioned(&stored, path, BEATS_FORMAT, &ignored));
    json_t *known = json_object_get(stored, "beats");
    keep_others(beats, known, logs, now_ms);
    bool retimed = false;
    for (size_t i = 0; i < join->count; i++) {
        const struct snapshot_row *row = &join->rows[i];
        if (!is_timed(&row->index))
            continue;
        struct cached_entry *cached = join->origins[i].entry;
        char *key = xasprintf("%s %s", join->origins[i].log->name, cached->id);
        const json_t *beat = json_object_get(known, key);
        json_t *kept = time_early_write(cached, &row->index, beat, now_ms);
        if (json_int_at(beat, "at", 0) <= now_ms - KEPT_FOR_MS)
            beat = NULL;
        if (!kept && row->verdict.condition == CONDITION_STALE)
            kept = time_late_beat(cached, beat, settings->watch.stale_after, now_ms);
        if (kept)
            json_object_set_new(beats, key, kept);
        retimed |= cached->changing_ms != 0;
        free(key);
    }
    json_t *file = json_pack("{s:o}", "beats", beats);
    if (json_object_size(beats) || json_object_size(known))
        IGNORE_FAILURE(
            json_swap_versioned(path, file, BEATS_FORMAT, &ignored)); /* looking works without a disk */
    json_decref(file);
    json_decref(stored);
    free(path);
    free(folder);
    return retimed;
}

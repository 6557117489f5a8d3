#include "core/poll/cached_entry.h"

#include <stdlib.h>

#include "core/base/encoding.h"

struct cached_entry *cached_entry_new(struct entry *entry)
{
    char *decoded = base64_decode_text(entry->id);
    bool plain = name_is_exact(decoded) && text_is_ascii(decoded);
    char *sanitised = plain ? NULL : name_from_entry_id(entry->id);
    const char *name = plain ? decoded : text_or(sanitised, entry->id);
    size_t id_size = strlen(entry->id) + 1, name_size = strlen(name) + 1;
    struct cached_entry *cached = xmalloc(sizeof *cached + id_size + name_size);
    *cached = (struct cached_entry){
        .entry = entry,
        .old_id = !plain && !text_equal(decoded, sanitised),
        .nameless = !plain && !name_is_exact(sanitised),
        .confirmed = CONDITION_COUNT,
        .seen_seq_no = -1,
    };
    memcpy(cached->id, entry->id, id_size);
    cached->name = memcpy(cached->id + id_size, name, name_size);
    free(sanitised);
    free(decoded);
    return cached;
}

void cached_entry_free(struct cached_entry *cached)
{
    if (cached)
        entry_unref(cached->entry);
    free(cached);
}

bool cached_entry_replace(struct cached_entry *cached, struct entry *entry)
{
    const struct entry *old = cached->entry;
    bool same_job = old->state == entry->state && old->job_start_ms == entry->job_start_ms;
    bool same_write =
        same_job && old->seq_no == entry->seq_no && old->last_update_ms == entry->last_update_ms;
    if (!same_write) {
        cached->proof = PROOF_NONE;
        cached->confirmed = CONDITION_COUNT;
    }
    entry_unref(cached->entry);
    cached->entry = entry;
    cached->cause = NULL;
    return !same_write && !(same_job && entry->state == STATE_REFRESHING);
}

/* Heartbeats that come faster than the polls are counted once for each poll. */
static int64_t beat_unit_ms(const struct index_row *row, int64_t poll_ms)
{
    return row_beat_ms(row) > poll_ms ? row_beat_ms(row) : poll_ms;
}

static void add_beats(uint16_t *beats, uint8_t *count, int64_t how_many, unsigned seen)
{
    for (int64_t i = 0; i < how_many && i < TREND_LENGTH; i++) {
        *beats = (uint16_t)(*beats << 1 | seen);
        *count += *count < TREND_LENGTH;
    }
}

/* How many heartbeats were missed in a silence. One may be half an interval late. */
static int64_t beats_due(int64_t silence_ms, int64_t unit_ms)
{
    return (silence_ms - unit_ms / 2) / unit_ms;
}

static void record_beat(struct cached_entry *cached, const struct index_row *row, int64_t poll_ms,
                        int64_t unwatched_ms)
{
    int64_t unit_ms = beat_unit_ms(row, poll_ms);
    if (cached->entry->job_start_ms != cached->seen_job_start_ms || unwatched_ms > 2 * unit_ms)
        cached->beat_count = 0;
    else
        add_beats(&cached->beats, &cached->beat_count,
                  beats_due(cached->entry->last_update_ms - cached->seen_update_ms - poll_ms, unit_ms), 0);
    add_beats(&cached->beats, &cached->beat_count, 1, 1);
}

void cached_entry_observe(struct cached_entry *cached, const struct index_row *row, int64_t poll_ms,
                          int64_t previous_ms, int64_t now_ms)
{
    const struct entry *entry = cached->entry;
    bool first = cached->seen_seq_no < 0;
    if (first || entry->seq_no != cached->seen_seq_no || entry->state != cached->seen_state)
        cached->still_ms = now_ms;
    if (!first && entry->last_update_ms > cached->seen_update_ms) {
        /* Its writer's clock may be wrong, but the write certainly came after the previous poll. */
        int64_t said_ms = now_ms - row_age_ms(row, entry->last_update_ms, now_ms);
        cached->changing_ms = said_ms > previous_ms - SEARCH_LAG_MS ? said_ms : previous_ms - SEARCH_LAG_MS;
        if (entry->state == STATE_REFRESHING)
            record_beat(cached, row, poll_ms, now_ms - previous_ms);
    } else if (entry->last_update_ms < cached->seen_update_ms) {
        cached->changing_ms = 0;
    }
    cached->seen_seq_no = entry->seq_no;
    cached->seen_state = entry->state;
    cached->seen_update_ms = entry->last_update_ms;
    cached->seen_job_start_ms = entry->job_start_ms;
}

void cached_entry_beats(int8_t beats[TREND_LENGTH], const struct cached_entry *cached,
                        const struct index_row *row, int64_t poll_ms, int64_t now_ms)
{
    uint16_t seen = cached->beats;
    uint8_t count = 0;
    int64_t age_ms = row_heartbeat_age_ms(row, now_ms);
    if (age_ms >= 0) {
        count = cached->beat_count;
        /* The entry itself shows its last beat. */
        add_beats(&seen, &count, count == 0, 1);
        add_beats(&seen, &count, beats_due(age_ms - poll_ms - SEARCH_LAG_MS, beat_unit_ms(row, poll_ms)), 0);
    }
    for (int back = 0; back < TREND_LENGTH; back++)
        beats[TREND_LENGTH - 1 - back] = (int8_t)(back < count ? seen >> back & 1 : -1);
}

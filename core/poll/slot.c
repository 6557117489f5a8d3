#include "core/poll/slot.h"

#include <stdlib.h>

#include "core/base/encoding.h"

struct slot *slot_new(struct entry *entry)
{
    char *decoded = base64_decode_text(entry->id);
    bool plain = name_is_exact(decoded) && text_is_ascii(decoded);
    char *sanitised = plain ? NULL : name_from_entry_id(entry->id);
    const char *name = plain ? decoded : text_or(sanitised, entry->id);
    size_t id_size = strlen(entry->id) + 1, name_size = strlen(name) + 1;
    struct slot *slot = xmalloc(sizeof *slot + id_size + name_size);
    *slot = (struct slot){
        .entry = entry,
        .old_id = !plain && !text_equal(decoded, sanitised),
        .nameless = !plain && !name_is_exact(sanitised),
        .confirmed = CONDITION_COUNT,
        .seen_seq_no = -1,
    };
    memcpy(slot->id, entry->id, id_size);
    slot->name = memcpy(slot->id + id_size, name, name_size);
    free(sanitised);
    free(decoded);
    return slot;
}

void slot_free(struct slot *slot)
{
    if (slot)
        entry_unref(slot->entry);
    free(slot);
}

bool slot_replace(struct slot *slot, struct entry *entry)
{
    const struct entry *old = slot->entry;
    bool same_job = old->state == entry->state && old->job_start_ms == entry->job_start_ms;
    bool same_write =
        same_job && old->seq_no == entry->seq_no && old->last_update_ms == entry->last_update_ms;
    if (!same_write) {
        slot->proof = PROOF_NONE;
        slot->confirmed = CONDITION_COUNT;
    }
    entry_unref(slot->entry);
    slot->entry = entry;
    slot->cause = NULL;
    return !same_write && !(same_job && entry->state == STATE_REFRESHING);
}

/* A poll cannot tell apart beats that come faster than itself. */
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

/* Those that were due in `silence_ms`, half a beat's lateness allowed. */
static int64_t beats_due(int64_t silence_ms, int64_t unit_ms)
{
    return (silence_ms - unit_ms / 2) / unit_ms;
}

static void record_beat(struct slot *slot, const struct index_row *row, int64_t poll_ms, int64_t unwatched_ms)
{
    int64_t unit_ms = beat_unit_ms(row, poll_ms);
    if (slot->entry->job_start_ms != slot->seen_job_start_ms || unwatched_ms > 2 * unit_ms)
        slot->beat_count = 0;
    else
        add_beats(&slot->beats, &slot->beat_count,
                  beats_due(slot->entry->last_update_ms - slot->seen_update_ms - poll_ms, unit_ms), 0);
    add_beats(&slot->beats, &slot->beat_count, 1, 1);
}

void slot_observe(struct slot *slot, const struct index_row *row, int64_t poll_ms, int64_t previous_ms,
                  int64_t now_ms)
{
    const struct entry *entry = slot->entry;
    bool first = slot->seen_seq_no < 0;
    if (first || entry->seq_no != slot->seen_seq_no || entry->state != slot->seen_state)
        slot->still_ms = now_ms;
    if (!first && entry->last_update_ms > slot->seen_update_ms) {
        /* Whatever its writer's clock says, it moved between the two polls. */
        int64_t said_ms = now_ms - row_age_ms(row, entry->last_update_ms, now_ms);
        slot->changing_ms = said_ms > previous_ms - SEARCH_LAG_MS ? said_ms : previous_ms - SEARCH_LAG_MS;
        if (entry->state == STATE_REFRESHING)
            record_beat(slot, row, poll_ms, now_ms - previous_ms);
    } else if (entry->last_update_ms < slot->seen_update_ms) {
        slot->changing_ms = 0;
    }
    slot->seen_seq_no = entry->seq_no;
    slot->seen_state = entry->state;
    slot->seen_update_ms = entry->last_update_ms;
    slot->seen_job_start_ms = entry->job_start_ms;
}

void slot_draw_beats(int8_t beats[TREND_LENGTH], const struct slot *slot, const struct index_row *row,
                     int64_t poll_ms, int64_t now_ms)
{
    uint16_t seen = slot->beats;
    uint8_t count = 0;
    int64_t age_ms = row_heartbeat_age_ms(row, now_ms);
    if (age_ms >= 0) {
        count = slot->beat_count;
        /* The entry itself shows its last beat. */
        add_beats(&seen, &count, count == 0, 1);
        add_beats(&seen, &count, beats_due(age_ms - poll_ms - SEARCH_LAG_MS, beat_unit_ms(row, poll_ms)), 0);
    }
    for (int back = 0; back < TREND_LENGTH; back++)
        beats[TREND_LENGTH - 1 - back] = (int8_t)(back < count ? seen >> back & 1 : -1);
}

#include "core/poll/notes.h"

#include "core/backend/backend.h"
#include "core/model/interval.h"
#include "core/model/note.h"

#define RELAPSE_WITHIN_MS HOUR_MS
#define NEARLY_FULL_SHARD (INT32_MAX / 10 * 9)
#define QUIET_INTERVALS 3

static bool was_recovered(const struct entry *entry)
{
    return text_equal(entry->last.operation, "recover");
}

static bool has_relapsed(const struct snapshot_row *row)
{
    const struct entry *entry = row->index.entry;
    if (row->verdict.condition != CONDITION_FAILED && row->verdict.condition != CONDITION_STALE)
        return false;
    if (was_recovered(entry))
        return entry->last_update_ms - entry->last.at_ms < RELAPSE_WITHIN_MS &&
               entry->job_start_ms > entry->last.at_ms - RELAPSE_WITHIN_MS;
    return entry->previous_error && entry->last_update_ms - entry->job_start_ms < RELAPSE_WITHIN_MS;
}

static int64_t quiet_limit_ms(const struct definition *definition, const struct limits *limits)
{
    const char *text = definition_option(definition, "refresh_interval");
    int64_t interval_ms = 0;
    if (!text || interval_parse(&interval_ms, text, NULL) < 0 ||
        interval_ms < limits->stuck_after_ms / QUIET_INTERVALS)
        return limits->stuck_after_ms;
    return interval_ms < INT64_MAX / QUIET_INTERVALS ? interval_ms * QUIET_INTERVALS : INT64_MAX;
}

/* A job can have a heartbeat and still write nothing. */
static unsigned note_on_growth(const struct index_row *row, const struct cached_index *cached,
                               const struct limits *limits, int64_t now_ms)
{
    const struct entry *entry = row->entry;
    const struct trend *trend = &cached->trend;
    if (row->data.docs < 0)
        return 0;
    if (was_recovered(entry) && row->data.docs == entry->last.docs && trend->grew_ms < entry->last.at_ms)
        return 1U << NOTE_NO_ROWS_YET;
    int64_t running_ms = row_age_ms(row, entry->job_start_ms, now_ms);
    if (row->data.docs == 0 && cached->writes <= 0)
        return running_ms > limits->stale_after_ms ? 1U << NOTE_BEATING_EMPTY : 0;
    int64_t quiet_ms = now_ms - (trend->grew_ms ? trend->grew_ms : trend->since_ms);
    if (running_ms < quiet_ms)
        quiet_ms = running_ms;
    return quiet_ms > limits->stuck_after_ms && quiet_ms > quiet_limit_ms(row->definition, limits)
               ? 1U << NOTE_NO_GROWTH
               : 0;
}

/* Flint sets scheduler_mode only for auto refresh, and leaves it when that is turned off. */
static bool was_auto(const struct index_row *row)
{
    return row->entry->state == STATE_ACTIVE && !row->entry->paused && !row->entry->restart_begun &&
           mode_is_manual(row_mode(row)) && backend_of(row->definition, NULL)->has_schedules &&
           definition_option(row->definition, "scheduler_mode");
}

unsigned notes_of(const struct snapshot_row *row, const struct cached_index *cached,
                  const struct limits *limits, int64_t retention_ms, int64_t now_ms)
{
    const struct index_row *index = &row->index;
    const struct entry *entry = index->entry;
    unsigned notes = 0;
    if (cached && cached->shares_checkpoint)
        notes |= 1U << NOTE_SHARED_CHECKPOINT;
    if (index->data.shards > 0 &&
        (index->data.docs + (cached ? cached->deleted_docs : 0)) / index->data.shards > NEARLY_FULL_SHARD)
        notes |= 1U << NOTE_SHARD_NEARLY_FULL;
    if (!entry || entry->malformed)
        return notes;
    if (entry->lacks_fields)
        notes |= 1U << NOTE_OLD_ENTRY;
    if (was_auto(index))
        notes |= 1U << NOTE_WAS_AUTO;
    if (has_relapsed(row))
        notes |= 1U << NOTE_RELAPSED;
    if (!cached)
        return notes;
    if (entry->last_update_ms && row_age_ms(index, entry->last_update_ms, now_ms) > retention_ms / 6 * 5)
        notes |= 1U << NOTE_NEAR_RETENTION;
    if (condition_is_healthy(row->verdict.condition) && entry->state == STATE_REFRESHING)
        notes |= note_on_growth(index, cached, limits, now_ms);
    return notes;
}

#include "core/model/row.h"

#include "core/base/clock.h"

/* Flint's default; it does not record its own. */
#define SPARK_BEAT_MS MINUTE_MS
/* A time further ahead of a clock than this was not read from that clock. */
#define CLOCK_TOLERANCE_MS (5 * SECOND_MS)

bool row_exists(const struct index_row *row)
{
    return row->entry_presence != PRESENCE_ABSENT || row->data.presence != PRESENCE_ABSENT || row->rebuild;
}

const char *block_setting(enum block block)
{
    return block == BLOCK_WRITE       ? "index.blocks.write"
           : block == BLOCK_READ_ONLY ? "index.blocks.read_only"
                                      : "index.blocks.read_only_allow_delete";
}

enum mode row_mode(const struct index_row *row)
{
    return row->definition ? row->definition->mode : MODE_UNKNOWN;
}

int64_t row_cluster_ms(const struct index_row *row, int64_t now_ms)
{
    return now_ms + row->clock_offset_ms;
}

int64_t row_claim_left_ms(const struct index_row *row, int64_t now_ms)
{
    int64_t cluster_ms = row_cluster_ms(row, now_ms);
    return entry_is_claimed(row->entry, cluster_ms) ? row->entry->claim.until_ms - cluster_ms : 0;
}

bool row_is_ahead_of_clocks(const struct index_row *row, int64_t now_ms)
{
    int64_t later_ms = row->clock_offset_ms > 0 ? row_cluster_ms(row, now_ms) : now_ms;
    return row->entry && row->entry->last_update_ms > later_ms + NOTABLE_SKEW_MS;
}

int64_t row_age_ms(const struct index_row *row, int64_t at_ms, int64_t now_ms)
{
    /* The writer's clock may agree with ours or with the cluster's: believe the one that raises no alarm. */
    int64_t ours = now_ms - at_ms;
    int64_t theirs = ours + row->clock_offset_ms;
    int64_t less = ours < theirs ? ours : theirs, more = ours < theirs ? theirs : ours;
    int64_t age = less < -CLOCK_TOLERANCE_MS ? more : less;
    return age > 0 ? age : 0;
}

int64_t row_silence_ms(const struct index_row *row, int64_t now_ms)
{
    if (row->seen_changing_ms)
        return now_ms > row->seen_changing_ms ? now_ms - row->seen_changing_ms : 0;
    const struct entry *entry = row->entry;
    int64_t said =
        row_age_ms(row, entry->last_update_ms ? entry->last_update_ms : entry->job_start_ms, now_ms);
    int64_t seen = row->seen_still_ms ? now_ms - row->seen_still_ms : 0;
    return said > seen ? said : seen;
}

bool row_job_beats(const struct index_row *row)
{
    return row->entry && (row_mode(row) == MODE_AUTO || entry_has_local_job(row->entry));
}

int64_t row_beat_ms(const struct index_row *row)
{
    return entry_has_local_job(row->entry) && row->entry->job.beat_ms ? row->entry->job.beat_ms
                                                                      : SPARK_BEAT_MS;
}

const struct job_report *row_job_report(const struct index_row *row)
{
    return row->jobs && row->jobs->current.ref.id ? &row->jobs->current : NULL;
}

const struct job_report *row_launch_report(const struct index_row *row)
{
    return row->jobs && row->jobs->launch.ref.id ? &row->jobs->launch : NULL;
}

bool row_job_has_ended(const struct index_row *row)
{
    const struct job_report *report = row_job_report(row);
    return job_report_is_final(report) && row->entry->last_update_ms - NOTABLE_SKEW_MS <= report->ended_ms;
}

const char *row_block_text(const struct index_row *row)
{
    if (row->data.closed)
        return "closed";
    if (row->data.health == HEALTH_RED)
        return "red: a primary shard is not assigned";
    if (row->data.blocks & BLOCK_DISK_FULL)
        return "blocked for a full disk (index.blocks.read_only_allow_delete)";
    if (row->data.blocks & BLOCK_READ_ONLY)
        return "read-only (index.blocks.read_only)";
    return row->data.blocks & BLOCK_WRITE ? "write-blocked (index.blocks.write)" : NULL;
}

static const char *const health_names[] = {
    [HEALTH_GREEN] = "green", [HEALTH_YELLOW] = "yellow", [HEALTH_RED] = "red"};

const char *health_name(enum health health)
{
    return health_names[health];
}

enum health health_parse(const char *text)
{
    for (size_t health = HEALTH_GREEN; health < COUNT_OF(health_names); health++)
        if (text_equal(text, health_names[health]))
            return (enum health)health;
    return HEALTH_UNKNOWN;
}

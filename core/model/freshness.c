#include "core/model/freshness.h"

#include <stdlib.h>
#include <strings.h>

struct freshness *freshness_new(int64_t now_ms)
{
    struct freshness *freshness = xmalloc(sizeof *freshness);
    *freshness = (struct freshness){.measured_ms = now_ms, .pending.count = -1, .references = 1};
    return freshness;
}

struct freshness *freshness_ref(struct freshness *freshness)
{
    if (freshness)
        freshness->references++;
    return freshness;
}

void freshness_unref(struct freshness *freshness)
{
    if (!freshness || --freshness->references > 0)
        return;
    free(freshness->pending.folder);
    free(freshness->pending.unknown);
    free(freshness->newest_row_unknown);
    free(freshness);
}

/* Lower is better: any timestamp before any date, and within each, the names that usually date an event. */
static size_t time_column_rank(struct time_column column)
{
    static const char *const usual[] = {"@timestamp", "timestamp",  "time",       "ts",
                                        "event_time", "eventtime",  "time_dt",    "start_time",
                                        "starttime",  "updated_at", "created_at", "date"};
    size_t rank = 0;
    while (rank < COUNT_OF(usual) && strcasecmp(column.name, usual[rank]) != 0)
        rank++;
    return column.is_date ? rank + COUNT_OF(usual) + 1 : rank;
}

struct time_column definition_time_column(const struct definition *definition)
{
    struct time_column best = {0};
    for (size_t i = 0; definition && i < json_array_size(definition->columns); i++) {
        const json_t *item = json_array_get(definition->columns, i);
        const char *type = json_text_at(item, "columnType"), *kind = json_text_at(item, "kind");
        struct time_column column = {json_text_at(item, "columnName"), text_equal(kind, "MIN_MAX"),
                                     text_equal(type, "date")};
        if ((!column.is_date && !text_equal(type, "timestamp")) || text_equal(kind, "BLOOM_FILTER"))
            continue;
        /* Flint stores the columns in no particular order, so a tie goes by name. */
        if (!best.name || time_column_rank(column) < time_column_rank(best) ||
            (time_column_rank(column) == time_column_rank(best) && strcmp(column.name, best.name) < 0))
            best = column;
    }
    return best;
}

char *time_column_field(struct time_column column)
{
    return column.is_bound ? xasprintf("MinMax_%s_1", column.name) : xstrdup(column.name);
}

bool row_has_freshness(const struct index_row *row)
{
    return row->entry && row->entry->state != STATE_DELETED && row->definition &&
           !row->definition->malformed && row->data.presence == PRESENCE_PRESENT;
}

bool row_follows_checkpoint(const struct index_row *row)
{
    if (row->definition->local)
        return true;
    if (text_is_empty(definition_option(row->definition, "checkpoint_location")))
        return false;
    /* A full refresh on Spark passes the checkpoint by, which a paused stream may have left. */
    return row_mode(row) != MODE_FULL || row->entry->job_start_ms > row->entry->refresh_start_ms;
}

static bool needs_measurement(const struct index_row *row)
{
    return !row->freshness && (row_follows_checkpoint(row) || definition_time_column(row->definition).name);
}

bool row_awaits_measurement(const struct index_row *row)
{
    return row->lag_limit_ms > 0 && row_has_freshness(row) && needs_measurement(row);
}

int64_t row_pending_files(const struct index_row *row)
{
    return row->freshness ? row->freshness->pending.count : -1;
}

int64_t row_newest_row_ms(const struct index_row *row)
{
    return row->freshness && row->freshness->newest_row_ms > 0 ? row->freshness->newest_row_ms : -1;
}

struct lag row_lag(const struct index_row *row, int64_t now_ms)
{
    const struct freshness *freshness = row->freshness;
    /* Weaker evidence must not raise an alarm that a measurement would take back. */
    if (!row_has_freshness(row) || needs_measurement(row))
        return (struct lag){LAG_UNKNOWN, -1};
    if (row_pending_files(row) >= 0) {
        int64_t waited_ms = freshness->measured_ms - freshness->pending.oldest_ms;
        return (struct lag){LAG_PENDING_FILES, freshness->pending.count && waited_ms > 0 ? waited_ms : 0};
    }
    if (row_newest_row_ms(row) > 0) {
        int64_t day_ms = definition_time_column(row->definition).is_date ? DAY_MS : 0;
        int64_t age_ms = freshness->measured_ms - freshness->newest_row_ms - day_ms;
        return (struct lag){LAG_NEWEST_ROW, age_ms > 0 ? age_ms : 0};
    }
    if (row_mode(row) != MODE_AUTO && row->entry->refresh_complete_ms > 0)
        return (struct lag){LAG_LAST_REFRESH, row_age_ms(row, row->entry->refresh_complete_ms, now_ms)};
    return (struct lag){LAG_UNKNOWN, -1};
}

const char *lag_evidence_name(enum lag_evidence evidence)
{
    static const char *const names[] = {[LAG_PENDING_FILES] = "pending_files",
                                        [LAG_NEWEST_ROW] = "newest_row",
                                        [LAG_LAST_REFRESH] = "last_refresh"};
    return names[evidence];
}

char *row_explain_lag(const struct index_row *row, int64_t now_ms)
{
    struct lag lag = row_lag(row, now_ms);
    struct time_text age = duration_text(lag.ms > 0 ? lag.ms : 0);
    long long files = row_pending_files(row);
    switch (lag.evidence) {
    case LAG_PENDING_FILES:
        if (files == 0)
            return xstrdup("no file is pending");
        return files == 1 ? xasprintf("1 file has been pending for %s", age.text)
                          : xasprintf("%lld files are pending, the oldest for %s", files, age.text);
    case LAG_NEWEST_ROW:
        return xasprintf("its newest row, by %s, is %s old", definition_time_column(row->definition).name,
                         age.text);
    case LAG_LAST_REFRESH:
        return xasprintf("its last refresh ended %s ago", age.text);
    case LAG_UNKNOWN:
        break;
    }
    if (row->freshness && row->freshness->pending.unknown)
        return xstrdup(row->freshness->pending.unknown);
    return xstrdup(row_has_freshness(row) && needs_measurement(row)
                       ? "it has not been measured yet"
                       : "it has no checkpoint, time column or completed refresh to tell by");
}

char *last_batch_text(const struct last_batch *batch)
{
    if (batch->files == 0)
        return xasprintf("batch %lld, of no new file", (long long)batch->number);
    if (batch->files == 1)
        return xasprintf("batch %lld, of the file %s", (long long)batch->number, batch->first_file);
    return xasprintf("batch %lld, of %lld files (the first is %s)", (long long)batch->number,
                     (long long)batch->files, batch->first_file);
}

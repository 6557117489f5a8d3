#include "tui/dashboard/state/lag_history.h"

#include <stdlib.h>
#include <string.h>

#include "core/model/freshness.h"

struct samples {
    char *index;
    int64_t measured_ms; /* of the last */
    float seconds[TREND_LENGTH];
};

static struct samples *samples_new(const char *index)
{
    struct samples *samples = xcalloc(1, sizeof *samples);
    samples->index = xstrdup(index);
    for (size_t i = 0; i < TREND_LENGTH; i++)
        samples->seconds[i] = -1;
    return samples;
}

void lag_history_update(struct lag_history *history, const struct snapshot *snapshot)
{
    struct map kept = {0};
    for (size_t i = 0; i < snapshot->row_count; i++) {
        const struct index_row *row = &snapshot->rows[i].index;
        /* Of two rows with one name, the worse comes first and counts. */
        if (!row->freshness || map_get(&kept, row->name))
            continue;
        struct samples *samples = map_get(&history->by_name, row->name);
        map_remove(&history->by_name, row->name);
        samples = samples ? samples : samples_new(row->name);
        map_put(&kept, samples->index, samples);
        if (samples->measured_ms == row->freshness->measured_ms)
            continue;
        samples->measured_ms = row->freshness->measured_ms;
        int64_t lag_ms = row_lag(row, samples->measured_ms).ms;
        memmove(samples->seconds, samples->seconds + 1, (TREND_LENGTH - 1) * sizeof *samples->seconds);
        samples->seconds[TREND_LENGTH - 1] = lag_ms < 0 ? -1 : (float)lag_ms / SECOND_MS;
    }
    lag_history_clear(history);
    history->by_name = kept;
}

const float *lag_history_of(const struct lag_history *history, const char *index)
{
    const struct samples *samples = map_get(&history->by_name, index);
    return samples ? samples->seconds : NULL;
}

void lag_history_clear(struct lag_history *history)
{
    for (size_t i = 0; i < history->by_name.count; i++) {
        struct samples *samples = history->by_name.items[i].value;
        free(samples->index);
        free(samples);
    }
    map_free(&history->by_name);
    *history = (struct lag_history){0};
}

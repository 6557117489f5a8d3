/* The recent measurements of each index's lag, for a sparkline. */
#ifndef FLINTOP_TUI_DASHBOARD_STATE_LAG_HISTORY_H
#define FLINTOP_TUI_DASHBOARD_STATE_LAG_HISTORY_H

#include "core/base/map.h"
#include "core/poll/snapshot.h"

/* Start from {0}. */
struct lag_history {
    struct map by_name;
};

/* Adds the measurements that are new in this snapshot, and forgets the indices that it lacks. */
void lag_history_update(struct lag_history *history, const struct snapshot *snapshot);
/* Lends TREND_LENGTH samples in seconds, oldest first and -1 for none; or NULL. */
const float *lag_history_of(const struct lag_history *history, const char *index);
void lag_history_clear(struct lag_history *history);

#endif

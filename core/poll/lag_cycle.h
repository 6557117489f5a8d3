/* Measures freshness beside a watching poller, on a thread of its own, so that no poll waits for S3. Each
 * lag.interval it spends lag.budget requests, on the indices whose measurements are oldest. */
#ifndef FLINTOP_POLL_LAG_CYCLE_H
#define FLINTOP_POLL_LAG_CYCLE_H

#include "core/poll/snapshot.h"

struct lag_cycle;

/* `settings` must outlive it. */
MUST_CHECK int lag_cycle_start(struct lag_cycle **out, const struct settings *settings, struct error *err);
void lag_cycle_free(struct lag_cycle *cycle);

/* These are for the poller's thread, and none of them waits for a measurement. */

/* Takes in what has been measured. It may free what lag_cycle_find lent. */
void lag_cycle_collect(struct lag_cycle *cycle);
/* Lends the last measurement, or NULL. */
struct freshness *lag_cycle_find(const struct lag_cycle *cycle, const struct index_row *row);
/* Hands over the rows that are due, unless the thread is busy or the budget spent. With `all`, every row is
 * due. Measurements of indices that are not among the rows are forgotten. */
void lag_cycle_offer(struct lag_cycle *cycle, const struct snapshot_row *rows, size_t count, bool all);

#endif

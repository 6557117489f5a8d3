/* Measures freshness for a command that reads the cluster once, and waits for the result. */
#ifndef FLINTOP_POLL_LAG_ONCE_H
#define FLINTOP_POLL_LAG_ONCE_H

#include "core/poll/snapshot.h"

typedef bool row_chooser(const struct snapshot_row *row, const void *context);

/* Measures the wanted rows of a snapshot that is not yet shared, several at a time, then judges and sorts
 * them again. No budget applies: a check that left an index out would call it ok. */
void snapshot_measure(struct snapshot *snapshot, struct http_client *http, row_chooser *wanted,
                      const void *context);

#endif

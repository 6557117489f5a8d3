/* A job's rows on their way to its data index: batched, sent on two background connections, in bounded
 * memory. They go only through the job's alias, with require_alias, so that nothing is written and no index
 * is created once the alias is gone. Every item's result is checked: 429 is tried again, 413 splits the
 * batch, an unreachable cluster is waited for. The first other failure fails every later call, with its
 * cause.
 *
 * A request that was given up on may still arrive, and must then change nothing. So each request carries a
 * higher version than the one before, which OpenSearch checks row by row. But OpenSearch soon forgets the
 * version of a deleted row. So if a write went unanswered, the alias is exchanged before the next deletion.
 */
#ifndef FLINTOP_STORE_BULK_H
#define FLINTOP_STORE_BULK_H

#include "core/store/bulk_connection.h"

struct bulk;

/* `job` is the id of the job, and so the name of its first alias on `index`. */
MUST_CHECK int bulk_new(struct bulk **out, const struct settings *settings, const char *index,
                        const char *job, struct bulk_hooks hooks, struct error *err);
/* Drops what is not yet sent. */
void bulk_free(struct bulk *bulk);

/* A missing alias is ERROR_NOT_FOUND. */
MUST_CHECK int bulk_write(struct bulk *bulk, const char *id, const char *json, size_t length,
                          struct error *err);
MUST_CHECK int bulk_delete(struct bulk *bulk, const char *id, struct error *err);
/* Returns once everything is acknowledged. */
MUST_CHECK int bulk_flush(struct bulk *bulk, struct error *err);
/* Flushes, and refreshes the index if anything was sent since the last time. */
MUST_CHECK int bulk_publish(struct bulk *bulk, struct error *err);
/* Both see everything written so far, by this job or an earlier one. */
MUST_CHECK int bulk_count(uint64_t *count, struct bulk *bulk, struct error *err);
MUST_CHECK int bulk_sweep(struct bulk *bulk, bool (*keep)(const char *id, void *context), void *context,
                          struct error *err);
/* Acknowledged so far. */
uint64_t bulk_rows_written(const struct bulk *bulk);
uint64_t bulk_rows_deleted(const struct bulk *bulk);

#endif

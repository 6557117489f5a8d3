/* The body of one _bulk request, and getting each of its items acknowledged. */
#ifndef FLINTOP_STORE_BULK_BATCH_H
#define FLINTOP_STORE_BULK_BATCH_H

#include "core/store/bulk_connection.h"

/* Start from {0}. */
struct bulk_batch {
    struct buffer body;
    size_t items;
};

/* A NULL `row` deletes. With `fence_each`, the item itself also demands an alias. */
MUST_CHECK int bulk_batch_add(struct bulk_batch *batch, const char *id, const char *row, size_t length,
                              bool fence_each, struct error *err);
/* The size of the request that it will make. */
size_t bulk_batch_bytes(const struct bulk_batch *batch);
/* 0 once every item is acknowledged, or rejected with the consent of the hook. Leaves the batch empty either
 * way. */
MUST_CHECK int bulk_batch_send(struct bulk_batch *batch, const struct bulk_connection *connection,
                               struct error *err);

#endif

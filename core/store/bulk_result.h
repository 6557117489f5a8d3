/* What the reply to a _bulk request says of each item. */
#ifndef FLINTOP_STORE_BULK_RESULT_H
#define FLINTOP_STORE_BULK_RESULT_H

#include "core/http/client.h"

struct bulk_results {
    json_t *reply;
    const json_t *items;
    json_t *failures; /* by id */
};

struct bulk_failure {
    int status;
    struct error why;
    bool row_at_fault; /* other rows may well be taken */
    int64_t version;   /* of the stored row, after a conflict; else 0 */
};

/* Whether the text says, in the usual way, that all these items were applied. Nearly every reply does, and a
 * JSON tree for each row would cost more than reading the source. */
bool bulk_results_are_plain(const char *reply, size_t items);

/* Close them either way. */
int bulk_results_open(struct bulk_results *results, const struct http_reply *reply, size_t items,
                      struct error *err);
void bulk_results_close(struct bulk_results *results);
/* The item's status if it succeeded, which is 404 for deleting a row that is not there; else 0. */
int bulk_results_success(const struct bulk_results *results, size_t position, bool is_write);
struct bulk_failure bulk_results_failure(const struct bulk_results *results, size_t position, const char *id);

#endif

/* The plans that one confirmation covers. */
#ifndef FLINTOP_RUN_BATCH_H
#define FLINTOP_RUN_BATCH_H

#include "core/operation/operation.h"
#include "core/operation/plan_make.h"

struct batch {
    struct plan **plans;
    size_t count;
    int64_t longest_wait_ms; /* of any plan that is ready: see backend_longest_wait_ms */
    int64_t concurrency;
    json_t *requests; /* what each plan was made from, so that a run can be retried */
};

/* Marks the requests as in bulk when there are several or they were selected, and plans a few at a time. It
 * blocks. `progress` may be NULL, and is called on the caller's thread. */
void batch_make(struct batch *out, struct http_client *http, struct request *requests, size_t count,
                void (*progress)(void *context, size_t done), void *context);
void batch_free(struct batch *batch);

/* Fills `out` from an element of `requests`. Forcing is not kept: it is decided anew each time. */
MUST_CHECK int batch_request_from_json(struct request *out, const json_t *json, struct error *err);

size_t batch_ready_count(const struct batch *batch);
/* The caller frees these. */
/* "71 recover, 6 remove entry, 3 skipped" */
char *batch_summary(const struct batch *batch);
/* One plan whole; or the summary, the plugins, waits and warnings, then targets by action and the skipped by
 * reason. Not yet safe for a
 * terminal. */
char *batch_print(const struct batch *batch);
/* What must be typed to confirm, the name or the count; NULL when `y` is enough. */
char *batch_phrase(const struct batch *batch);

#endif

/* Carrying out a confirmed plan. */
#ifndef FLINTOP_OPERATION_EXECUTE_H
#define FLINTOP_OPERATION_EXECUTE_H

#include "core/http/client.h"
#include "core/job/follow.h"
#include "core/plan/plan.h"

enum result {
    RESULT_DONE,
    RESULT_REFUSED, /* nothing was changed */
    RESULT_FAILED,
    RESULT_UNKNOWN, /* it was asked for, and no evidence came in time */
};

struct outcome {
    enum result result;
    char message[ERROR_MESSAGE_SIZE];
};

/* Returns when the outcome is known: a one-shot's rows are searchable, a stream has beaten. A stop gives up a
 * wait, and ends a one-shot job that the plan started. Several may run at once, on threads with a client
 * each. */
void plan_execute(struct outcome *out, struct http_client *http, const struct plan *plan,
                  const struct observer *observer);
/* "done", "refused", "failed", "unknown" */
const char *result_name(enum result result);

#endif

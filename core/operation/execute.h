/* Carrying out a confirmed plan. */
#ifndef FLINTOP_OPERATION_EXECUTE_H
#define FLINTOP_OPERATION_EXECUTE_H

#include "core/job/job.h"
#include "core/operation/plan.h"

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

enum stop {
    STOP_NONE,
    STOP_SIGNALLED, /* as at shutdown */
    STOP_ASKED,     /* by an operator */
};

/* Any hook may be NULL. */
struct observer {
    void (*step)(void *context, size_t number, const struct step *step);
    void (*progress)(void *context, const char *job_id, const struct job_progress *progress);
    void (*note)(void *context, const char *text);
    /* A stop gives up a wait, and stops a one-shot job that the plan started. */
    enum stop (*stopping)(void *context);
    void *context;
};

/* `observer` may be NULL. */
enum stop observer_stop(const struct observer *observer);

/* Returns when the outcome is known: a one-shot's rows are searchable, a stream has beaten. Several may run
 * at once, on threads with a client each. */
void plan_execute(struct outcome *out, struct http_client *http, const struct plan *plan,
                  const struct observer *observer);
/* "done", "refused", "failed", "unknown" */
const char *result_name(enum result result);

#endif

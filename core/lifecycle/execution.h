/* What the steps of a running plan share: the optimistic transaction on its entry. */
#ifndef FLINTOP_LIFECYCLE_EXECUTION_H
#define FLINTOP_LIFECYCLE_EXECUTION_H

#include "core/lifecycle/execute.h"
#include "core/store/log.h"

struct execution {
    struct http_client *http;
    const struct settings *settings;
    const struct plan *plan;
    const struct observer *observer;
    char *operator_name;

    struct record record; /* the entry as last read or written */
    char uuid[32];        /* the data index's, or "" */
    int64_t docs;         /* its count when the plan began, or -1 */
    bool changed;         /* something was written: a failure is no longer a refusal */
    bool unknown;         /* set by a failing step whose outcome is not known */
    json_t *undo;         /* fields that put the entry back if a step fails; NULL: leave it */
    bool undo_removes;    /* or the entry is ours and new, and goes */
    struct job_ticket ticket;
    json_t *scratch; /* an object, for steps to pass things on */
};

/* A step. When one fails the plan ends, and the error is the outcome's message. */
typedef int step_function(struct execution *execution, const json_t *arguments, struct error *err);

/* Reads the entry again into `record`. */
int execution_reload(struct execution *execution, struct error *err);
/* Merges `fields`, which it takes, and stamps the operation, operator and time; NULL removes the entry. If
 * only a heartbeat or an ack came since `record`, it tries again; if the state, job or claim changed it is
 * ERROR_CONFLICT, and says who did what. */
int execution_write(struct execution *execution, json_t *fields, struct error *err);
void execution_note(struct execution *execution, const char *format, ...) PRINTF_LIKE(2, 3);
bool execution_is_stopping(const struct execution *execution);

#endif

/* What the steps of a running plan share: the optimistic transaction on its entry. */
#ifndef FLINTOP_OPERATION_EXECUTION_H
#define FLINTOP_OPERATION_EXECUTION_H

#include "core/operation/execute.h"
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
    char *detail; /* to add to the message of success, or NULL */

    /* What the open transaction wrote, by which a rollback knows that the entry is still its own. */
    enum state open_state; /* STATE_UNKNOWN before the first */
    char *open_job;
    json_t *earlier_job; /* the fields of the job that the ticket replaced, or NULL */
    bool added_alias, stopped_job;

    char claim[RANDOM_ID_SIZE]; /* on a Spark index's entry, or "" */
    int64_t stream_start_ms;    /* of the one Spark job known to be outside a transaction, or -1 */
};

/* A step. When one fails the plan ends, and the error is the outcome's message. */
typedef int step_function(struct execution *execution, const json_t *arguments, struct error *err);

/* Reads the entry and the data index, and fails unless the plan's guard holds. */
int execution_check_guard(struct execution *execution, struct error *err);
/* Reads the entry again, and fails if more than a heartbeat or an ack has changed it. */
int execution_check_entry(struct execution *execution, struct error *err);
/* From here on a failure leaves the entry as it is, for repair to finish. */
void execution_keep(struct execution *execution);
/* Puts the entry back, if a transaction is open. Returns whether it was. */
bool execution_roll_back(struct execution *execution, struct error *err);
/* By the cluster's clock, for the times that an entry holds. */
int64_t execution_now_ms(const struct execution *execution);
/* Reads the entry again into `record`. */
int execution_reload(struct execution *execution, struct error *err);
/* Merges `fields`, which it takes, and stamps the operation, operator and time; NULL removes the entry. If
 * only a heartbeat or an ack came since `record`, it tries again; if the state, job or claim changed it is
 * ERROR_CONFLICT, and says who did what. */
int execution_write(struct execution *execution, json_t *fields, struct error *err);
void execution_note(struct execution *execution, const char *format, ...) PRINTF_LIKE(2, 3);
bool execution_is_stopping(const struct execution *execution);

#endif

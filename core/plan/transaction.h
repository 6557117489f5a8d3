/* What the steps of a running plan share: the optimistic transaction on its entry. */
#ifndef FLINTOP_PLAN_TRANSACTION_H
#define FLINTOP_PLAN_TRANSACTION_H

#include "core/job/follow.h"
#include "core/plan/plan.h"
#include "core/store/log.h"

struct transaction {
    struct http_client *http;
    const struct settings *settings;
    const struct plan *plan;
    const struct observer *observer;
    char *operator_name;

    struct record record;    /* the entry as last read or written */
    char uuid[32];           /* the data index's, or "" */
    bool changed;            /* something was written: a failure is no longer a refusal */
    bool unknown;            /* set by a failing step whose outcome is not known */
    struct entry_patch undo; /* puts the entry back if a step fails; empty: leave it */
    bool undo_removes;       /* or the entry is ours and new, and goes */
    char *detail;            /* to add to the message of success, or NULL */
    /* Set by a step that leaves something to undo if the plan fails. */
    void (*on_failure)(struct transaction *transaction);

    /* What the open transaction wrote, by which a rollback knows that the entry is still its own. */
    enum state open_state; /* STATE_UNKNOWN before the first */
    char *open_job;

    struct job_ticket ticket;
    struct entry_patch earlier_job; /* the fields of the job that the ticket replaced */
    bool stopped_job;

    char claim[RANDOM_ID_SIZE]; /* or "" */
    int64_t stream_start_ms;    /* of the one delegated job known to be outside a transaction, or -1 */
};

/* When a step fails the plan ends, and the error is the outcome's message. */
typedef int step_function(struct transaction *transaction, const struct step *step, struct error *err);

/* Reads the entry and the data index, and fails unless the plan's guard holds. */
MUST_CHECK int transaction_check_guard(struct transaction *transaction, struct error *err);
/* Reads the entry again, and fails if more than a heartbeat or an ack has changed it. */
MUST_CHECK int transaction_check_entry(struct transaction *transaction, struct error *err);
/* Reads the entry again into `record`. */
MUST_CHECK int transaction_reload(struct transaction *transaction, struct error *err);
/* Writes the patch, with the operation, operator and time, and clears it. NULL removes the entry. If only a
 * heartbeat or an ack came since `record`, it tries again. If the state, job or claim changed, it is
 * ERROR_CONFLICT and says who did what. */
MUST_CHECK int transaction_write(struct transaction *transaction, struct entry_patch *patch,
                                 struct error *err);
/* From here on a failure leaves the entry as it is, for repair to finish. */
void transaction_keep(struct transaction *transaction);
/* Puts the entry back, if a transaction is open. Returns whether it did. */
bool transaction_roll_back(struct transaction *transaction);
void transaction_clear(struct transaction *transaction);

/* By the cluster's clock, for the times that an entry holds. */
int64_t transaction_now_ms(const struct transaction *transaction);
void transaction_note(struct transaction *transaction, const char *format, ...) PRINTF_LIKE(2, 3);
bool transaction_is_stopping(const struct transaction *transaction);

#endif

/* What an operation will do to one index. A plan is a value: the dialog, --dry-run and the audit log print
 * the same one that is run. Making it never writes. */
#ifndef FLINTOP_OPERATION_PLAN_H
#define FLINTOP_OPERATION_PLAN_H

#include "core/http/client.h"
#include "core/operation/operation.h"

enum plan_verdict {
    PLAN_READY,
    PLAN_NOTHING, /* there is nothing to do, which is a success */
    PLAN_REFUSED,
};

struct step {
    char *action;      /* what runs it: a name in the table of steps */
    char *text;        /* what the operator reads */
    json_t *arguments; /* an object */
};

/* What must still be so when the plan starts. A heartbeat in between changes none of it. */
struct guard {
    char *state; /* as stored; NULL: there must be no entry */
    char *job_id, *claim_id;
    int64_t job_start_ms;
    int64_t ack_until_ms; /* of the ack that the plan knew of, or 0 */
    int64_t operation_ms; /* of the last operation then; only to tell who came since */
    int64_t seq_no;       /* -1, unless even a heartbeat must stop the plan */
    char *uuid;           /* NULL: there must be no data index */
};

/* Owns everything. */
struct plan {
    enum operation operation;
    char *index; /* or the table */
    char *datasource, *log, *entry_id;
    char *found; /* "failed (state failed, mode auto)" */

    enum plan_verdict verdict;
    char *reason;     /* unless ready: why, and what can be done from here */
    bool force_helps; /* --force would lift the refusal */
    int64_t ready_ms; /* when the refusal will lapse by itself, for a countdown; or 0 */
    char *statement;  /* what to run on Spark, or what will be; or NULL */

    char *action;  /* what it comes to, for counting: "recover", "remove entry" */
    char *success; /* what to say when it is done */
    char *plugin;
    bool forced;
    bool needs_typing; /* drop, vacuum, adopting, forcing: the name is typed to confirm */
    bool removes;      /* an entry or an index: in bulk, the count is typed */
    int64_t docs;      /* in the data index when the plan was made, or -1 */
    struct guard guard;
    struct step *steps;
    size_t step_count;
    struct text_list warnings;
    struct text_list hazards; /* the hazard_name of each that a warning, or the refusal, is about */
    char *shared_checkpoint;  /* the location_key of its job's checkpoint, if another index has the same */
};

/* Always gives a plan: what cannot be read or done is a refusal. It blocks, at worst for some seconds. */
struct plan *plan_make(struct http_client *http, const struct request *request);
void plan_free(struct plan *plan);
void plan_drop_steps(struct plan *plan);

/* Several lines, not yet safe for a terminal. The caller frees them. */
char *plan_print(const struct plan *plan);
json_t *plan_to_json(const struct plan *plan);
int plan_from_json(struct plan **out, const json_t *json, struct error *err);

#endif

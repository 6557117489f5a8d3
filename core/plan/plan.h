/* What an operation will do to one index. A plan is a value: the dialog, --dry-run and the audit log print
 * the same one that is run. */
#ifndef FLINTOP_PLAN_PLAN_H
#define FLINTOP_PLAN_PLAN_H

#include "core/job/job.h"
#include "core/model/job_report.h"
#include "core/plan/request.h"

/* core/operation/execute.c has the function of each. */
enum step_kind {
    STEP_BEGIN,   /* opens a transaction on the entry */
    STEP_ADVANCE, /* moves on to `refreshing` inside it */
    STEP_COMMIT,
    STEP_TOUCH, /* writes the entry as it is, which completes its fields and lifts a claim */
    STEP_ACK,
    STEP_CONFIRM_STILL,
    STEP_REMOVE_ENTRY,
    STEP_CREATE_INDEX,
    STEP_DEFINE_INDEX,
    STEP_DELETE_INDEX,
    STEP_WRITE_SCHEDULE,
    STEP_DISABLE_SCHEDULE,
    STEP_REMOVE_SCHEDULE,
    STEP_UNBLOCK,
    STEP_SAVE_REBUILD,
    STEP_REBUILD, /* makes and runs plans until its phase is over */
    STEP_END_REBUILD,

    /* For jobs that flintop runs itself. */
    STEP_STOP_JOB,
    STEP_FENCE_JOB,
    STEP_RUN_JOB,
    STEP_REGISTER_INDEX,
    STEP_MOVE_CHECKPOINT,
    STEP_FORGET_INDEX,
    STEP_ADD_TABLE,
    STEP_REMOVE_TABLE,
    STEP_INSERT,

    /* For statements that a plugin delegates. */
    STEP_AWAIT_SILENCE,
    STEP_CLAIM,
    STEP_MARK_RESTART,
    STEP_WRITE_STATE,
    STEP_AWAIT_STATE,
    STEP_DELEGATE,
    STEP_STOP_DRIVER,
    STEP_STOP_ALL_DRIVERS,
    STEP_CANCEL_JOB,    /* before the plan goes on */
    STEP_CANCEL_STREAM, /* after Flint has paused or dropped its index */
    STEP_STUB_SCHEDULE,
    STEP_KINDS,
};

/* What a delegated statement should lead to. */
enum goal {
    GOAL_NONE,   /* it leaves no trace */
    GOAL_STREAM, /* or a schedule, which the engine's own settings may choose instead */
    GOAL_SCHEDULED,
    GOAL_REFRESHED,
    GOAL_MANUAL,
    GOAL_DROPPED,
    GOAL_GONE,
};

struct delegated_statement {
    enum goal goal;
    /* The plan's last statement lets go of the claim, and notes the rest in the entry. */
    bool is_last, is_refresh, pauses;
    const char *retired_error;
};

extern const struct member delegated_statement_members[];

enum rebuild_phase {
    REBUILD_DROP,
    REBUILD_VACUUM,
    REBUILD_CREATE,
    REBUILD_START,
    REBUILD_DONE,
};

/* A step uses the group of arguments that is named after it. */
struct step {
    enum step_kind kind;
    const char *text; /* what the operator reads */

    enum state state;    /* to write, or to wait for */
    struct job_task job; /* to run or delegate; for a claim, what to ask the plugin again */
    struct {
        bool takes_job, one_shot;
    } begin;
    struct {
        bool paused, retires_error, refresh_died;
        const char *job_id, *application_id; /* of an index that is adopted, or NULL */
    } commit;
    struct ack ack;
    struct {
        int64_t wait_ms;
    } confirm;
    struct {
        json_t *body; /* to create it with, or its new _meta */
    } index;
    struct {
        const char *statement;
        int64_t interval_ms;
    } schedule;
    struct {
        const char *key, *table, *checkpoint;
    } record; /* of a local index */
    struct {
        json_t *definition;
        struct statement insert;
    } table;
    struct {
        int64_t watched_ms, planned_ms, blocks_version;
    } silence;
    struct {
        bool old_job_ended; /* which the entry cannot tell, once it names a new launch */
    } claim;
    struct job_ref remote; /* to cancel */
    struct delegated_statement delegated;
    struct {
        const char *index;
        enum block block;
    } unblock;
    struct {
        enum rebuild_phase phase;
        const char *statement, *old_uuid, *backend, *plugin;
        bool forced, paused;
        int64_t wait_ms; /* the longest that the plans of its phase may wait */
    } rebuild;
};

/* What must still be so when the plan starts. A heartbeat in between changes none of it. */
struct guard {
    const char *state; /* as stored; NULL: there must be no entry */
    const char *job_id, *claim_id;
    int64_t job_start_ms;
    int64_t ack_until_ms; /* of the ack that the plan knew of, or 0 */
    int64_t operation_ms; /* of the last operation then; only to tell who came since */
    int64_t seq_no;       /* -1, unless even a heartbeat must stop the plan */
    const char *uuid;     /* NULL: there must be no data index */
};

/* What a refusal that lapses by itself is waiting for. */
enum lapse {
    LAPSE_SILENCE, /* only if the job does not beat again */
    LAPSE_CLAIM,
    LAPSE_OLD_JOB,
};

enum plan_verdict {
    PLAN_READY,
    PLAN_NOTHING, /* there is nothing to do, which is a success */
    PLAN_REFUSED,
};

/* Owns everything. */
struct plan {
    const struct operation *operation;
    char *index; /* or the table */
    char *datasource, *log, *entry_id;
    char *found; /* "failed (state failed, mode auto)" */

    enum plan_verdict verdict;
    char *reason;     /* unless ready: why, and what can be done from here */
    bool force_helps; /* --force would lift the refusal */
    bool skipped_for_ack;
    int64_t ready_ms; /* when the refusal will lapse by itself, for a countdown; or 0 */
    enum lapse lapse;
    json_t *options; /* of a delegated index, once the plan is done; or NULL */
    char *statement; /* what to run on Spark, or what will be; or NULL */

    char *action;  /* what it comes to, for counting: "recover", "remove entry" */
    char *success; /* what to say when it is done */
    char *plugin;
    bool forced;
    bool needs_typing;   /* drop, vacuum, adopting, forcing: the name is typed to confirm */
    bool removes;        /* an entry or an index: in bulk, the count is typed */
    bool futile;         /* it warns of a cause that a new job does not mend; not stored */
    bool within_rebuild; /* not stored */
    int64_t docs;        /* in the data index when the plan was made, or -1 */
    struct guard guard;
    struct step *steps;
    size_t step_count;
    struct text_list warnings;
    struct text_list hazards; /* the hazard_name of each that a warning, or the refusal, is about */
    char *shared_checkpoint;  /* the location_key of its job's checkpoint, if another index has the same */
};

void plan_free(struct plan *plan);
/* Copies the step. */
void plan_append_step(struct plan *plan, const struct step *step);
/* Takes `reason`, and drops the steps. The first conclusion stands. */
void plan_conclude(struct plan *plan, enum plan_verdict verdict, char *reason);

/* Several lines, not yet safe for a terminal. The caller frees them. */
char *plan_print(const struct plan *plan);
/* For the process that runs it. The JSON names the plan's operation under "operation". */
json_t *plan_to_json(const struct plan *plan);
struct plan *plan_from_json(const json_t *json, const struct operation *operation);

#endif

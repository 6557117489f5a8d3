/* What planners work with. A planner turns facts into a plan: it has no client, and never asks the cluster.
 */
#ifndef FLINTOP_PLAN_PLANNER_H
#define FLINTOP_PLAN_PLANNER_H

#include "core/model/condition.h"
#include "core/model/freshness.h"
#include "core/plan/plan.h"
#include "core/plugin/plugins.h"

/* Another index whose checkpoint is the same, or lies inside or around this one's. */
struct sharer {
    char *name, *location;
    bool same_folder;
    bool at_work; /* its job may be using the checkpoint now */
};

/* A local index that was built from a table. */
struct dependent {
    char *name;
    char *other_cluster; /* NULL if it is on this one */
    char *unread;        /* why it could not be looked at, or NULL */
    bool streams;
};

/* One of the plans that a rebuild would make, if all went as foreseen. */
struct rehearsed_plan {
    enum rebuild_phase phase;
    struct plan *plan;
    bool awaited; /* it stands for the end of somebody else's operation, and would not be run */
};

/* What was read before planning. core/operation/plan_make.c gathers and frees it. */
struct facts {
    char *suggestion;            /* for an index that does not exist: see snapshot_suggest; or NULL */
    const struct index_row *row; /* NULL for an operation on a table */
    const char *log, *entry_id;  /* where its entry is, or would be */
    unsigned notes;              /* a bit for each enum note */
    int64_t now_ms;
    plugin_consulter *consult;

    /* From the `gather` of the index's backend. */
    int64_t docs;            /* counted afresh, or -1 */
    struct last_batch batch; /* in the checkpoint that its next job would use */
    bool cluster_blocked;
    int64_t log_blocks_version;
    bool job_known_dead;          /* flintop saw its driver end */
    char own_driver[JOB_ID_SIZE]; /* the job that runs its driver on this machine, or "" */

    /* From the operation's. */
    struct sharer *sharers;
    struct dependent *dependents;
    size_t sharer_count, dependent_count;
    char *real_log; /* of an empty entry: the other log that has the index's real one */
    char *full_disk;
    json_t *glue_table; /* of CREATE TABLE ... USING glue; or else: */
    char *glue_failure;
    struct {
        struct statement create;
        bool starts_over; /* from the saved definition, since the new index cannot be finished */
        enum rebuild_phase first_phase;
        struct rehearsed_plan *plans;
        size_t plan_count;
    } rebuild;
    char *unread; /* why one of these could not be read */
    struct text_list damaged_records;
};

struct planning {
    const struct settings *settings;
    const struct request *request;
    const struct facts *facts;
    const struct backend *backend;

    /* Short for the request's and the facts' own. */
    const struct statement *statement;
    const struct index_row *row;
    int64_t now_ms;
    struct verdict verdict;

    struct plugin_answer answer; /* of the plugin that plan_consult chose */
    struct plan *plan;
};

#define STEP(step_kind, ...) (&(const struct step){.kind = (step_kind), __VA_ARGS__})
void plan_add_step(struct planning *planning, const struct step *step, const char *format, ...)
    PRINTF_LIKE(3, 4);
/* Adds a STEP_BEGIN or STEP_COMMIT, with the usual text. */
void plan_set_state(struct planning *planning, const struct step *step);
void plan_warn(struct planning *planning, const char *format, ...) PRINTF_LIKE(2, 3);
void plan_set_success_message(struct planning *planning, const char *format, ...) PRINTF_LIKE(2, 3);
/* What the plan comes to, where that is not its operation. */
void plan_set_label(struct planning *planning, const char *action);

/* After either of these, a planner may go on: it adds no further step, and the first reason stands. */
void plan_refuse(struct planning *planning, const char *format, ...) PRINTF_LIKE(2, 3);
void plan_nothing(struct planning *planning, const char *format, ...) PRINTF_LIKE(2, 3);
/* With --force, warns of the risk and returns true. Without, refuses for it and returns false. */
bool plan_require_force(struct planning *planning, const char *format, ...) PRINTF_LIKE(2, 3);
/* For a plan that plan_require_force has just refused. */
void plan_lapses(struct planning *planning, enum lapse lapse, int64_t left_ms);
bool plan_is_ready(const struct planning *planning);

/* Unless the state is in `states`, refuses, naming the state and what can be done from it. */
#define IN_STATE(name) (1U << STATE_##name)
#define IN_USE (IN_STATE(ACTIVE) | IN_STATE(REFRESHING) | IN_STATE(FAILED))
bool plan_expect_state(struct planning *planning, unsigned states);
/* What can be done with the index as it is, as a clause. */
const char *plan_next_moves(const struct planning *planning);

/* --plugin, else the one that a rule of the config file names; or NULL. */
const char *plan_named_plugin(const struct settings *settings, const struct request *request,
                              const char *index);
/* The plan's operation and index, for a plugin. It lends its members. */
struct job_spec plan_job_spec(const struct planning *planning, json_t *meta);
/* Chooses a plugin, lends its name and path to the question's spec, and takes its warnings. Refuses and
 * returns false if there is none, or if it objects. */
bool plan_consult(struct planning *planning, struct plugin_question *question);

/* For a plan that starts a job, or creates an index, with these options: warns of each hazard, or refuses. */
void plan_weigh_hazards(struct planning *planning, const json_t *options, bool local);

#endif

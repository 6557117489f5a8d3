/* What differs between an index that flintop refreshes itself and one that Spark does. An operation asks the
 * index's backend, and never tests which one it has. */
#ifndef FLINTOP_BACKEND_BACKEND_H
#define FLINTOP_BACKEND_BACKEND_H

#include "core/plan/planner.h"
#include "core/plan/transaction.h"

#define FIRST_BEAT_TIMEOUT_MS (2 * MINUTE_MS)

struct backend {
    const char *name;  /* in filters */
    const char *place; /* in plans: "on Spark" */
    bool has_schedules;
    bool delegates;                 /* its work needs a delegating plugin */
    const char *default_checkpoint; /* where that is without a checkpoint_location, as a phrase */
    /* Who runs its jobs. The caller frees it. */
    char *(*describe_home)(const struct definition *definition);

    /* Reads the facts that its planners need. May be NULL. */
    void (*gather)(struct facts *facts, struct http_client *http, const struct request *request);

    /* Each plans the rest of an operation that has checked the index's state. */
    void (*create)(struct planning *planning);
    void (*refresh)(struct planning *planning);
    void (*recover)(struct planning *planning);
    void (*alter)(struct planning *planning, enum auto_refresh change);
    /* Plans a drop or a vacuum whole and returns true, or only weighs its risks. May be NULL. */
    bool (*delegate_removal)(struct planning *planning);

    /* Parts of the plans that flintop carries out itself. */
    void (*begin)(struct planning *planning, enum state state);
    /* NULL where a job cannot be stopped from here. */
    void (*stop_job)(struct planning *planning);
    /* Refuses while the last job may bring a deleted data index back. May be NULL. */
    void (*expect_job_ended)(struct planning *planning);
    /* Refuses while the job of a one-shot refresh may be at work. */
    void (*expect_refresh_ended)(struct planning *planning);
    /* What becomes of the checkpoint once the data index is deleted, or was found gone. */
    void (*drop_checkpoint)(struct planning *planning);
    void (*leave_checkpoint)(struct planning *planning);

    /* The first process of one of its jobs. Returns the exit status. */
    int (*monitor)(const struct settings *settings, const json_t *task);
};

/* By the definition, or else by the entry's job. Either may be NULL. */
const struct backend *backend_of(const struct definition *definition, const struct entry *entry);
/* Of the index that a CREATE would make. */
const struct backend *backend_for_create(const struct settings *settings, const struct forecast *forecast,
                                         const struct statement *create);
/* Whether a write to the entry could break a transaction of its job's, and leave it stuck for good. */
bool backend_may_be_in_transaction(const struct planning *planning);

#define WAIT_UNLIMITED INT64_MAX
/* The longest that the plan's steps may wait for its job; WAIT_UNLIMITED for a refresh that runs to its end
 * here. */
int64_t backend_longest_wait_ms(const struct plan *plan, const struct settings *settings);

/* For a plan that writes to the entry itself: refuses while a job is known to be inside a transaction on it.
 */
void backend_expect_no_transaction(struct planning *planning);

/* The plugin that is asked about the index's jobs on Spark, or NULL. */
const char *backend_job_plugin(const struct settings *settings, const char *index);
int64_t backend_beat_is_late_after(const struct settings *settings);
/* Whether the row looks wrong in a way that its job's manager could explain. It makes no request. */
bool backend_job_is_in_doubt(const struct settings *settings, const struct index_row *row, int64_t now_ms);
/* Gives `out` a reference for each row, of which only the name, entry and definition are read. It blocks for
 * about spark.ask_timeout at most, and never fails: see the reports' `problem`. */
void backend_ask_jobs(struct job_reports **out, const struct settings *settings, const struct index_row *rows,
                      size_t count, bool with_link);
/* Adds what the job plugin finds missing. `sample` is an index to try it on, or NULL. */
MUST_CHECK int backend_diagnose_manager(struct text_list *problems, const struct settings *settings,
                                        const struct index_row *sample, bool may_change, struct error *err);

/* The end of a job's log. Owns its text, which is not yet safe for a terminal. */
struct job_log {
    char *text;
    char *source;    /* a path, or a phrase */
    bool is_remote;  /* reading it again costs requests */
    char *cause;     /* the line that best says why the job failed, or NULL */
    size_t cause_at; /* where in `text` that line starts */
};

/* Of the index's newest job, wherever that runs; or of this machine's `own_job`, unless that is NULL.
 * ERROR_NOT_FOUND if there is none. */
MUST_CHECK int backend_read_job_log(struct job_log *out, const struct settings *settings,
                                    const struct index_row *row, const char *own_job, struct error *err);
void job_log_clear(struct job_log *log);

/* If --plugin names a delegating plugin, plans to hand a CREATE TABLE or INSERT to it, and returns true. */
bool backend_delegate_table(struct planning *planning);

/* The main function of MONITOR_ROLE. */
int backend_monitor_main(const struct settings *settings, const json_t *task);
/* Stops a job of this machine, with any driver that has outlived it. False if one could not be stopped. */
bool backend_stop_job(const struct settings *settings, const char *job_id);

/* Proves through the profile's plugin that Flint runs, and reaches the state log that `*log` is set to, which
 * the caller frees. That stays NULL for a plugin that brings its own proof. ERROR_NOT_FOUND when the profile
 * names no plugin; ERROR_READ_ONLY in read-only mode. */
MUST_CHECK int backend_probe(char **log, const struct settings *settings, struct error *err);
/* Only has the plugin validate a statement, which makes it check its own settings. */
MUST_CHECK int backend_check_plugin(const struct settings *settings, const char *plugin, struct error *err);

/* In local/steps.c. */
step_function step_stop_job, step_fence_job, step_run_job;
step_function step_register_index, step_move_checkpoint, step_forget_index;
step_function step_add_table, step_remove_table, step_insert;
/* In spark/steps.c and spark/old_job_steps.c. */
step_function step_claim, step_mark_restart, step_write_state, step_await_state, step_delegate,
    step_stub_schedule;
step_function step_await_silence, step_stop_driver, step_stop_all_drivers;
/* In spark/cancel_step.c. */
step_function step_cancel_job, step_cancel_stream;

#endif

/* A confirmed batch, carried out by a detached process that journals its steps, so that it outlives the
 * terminal and any flintop on this machine can follow it. One index goes first, then a few at a time; some
 * failures in a row halt it. Every change goes to the audit log. */
#ifndef FLINTOP_LIFECYCLE_RUN_H
#define FLINTOP_LIFECYCLE_RUN_H

#include "core/lifecycle/batch.h"
#include "core/lifecycle/execute.h"

#define RUN_ROLE "run"

enum run_item_phase {
    RUN_WAITING,
    RUN_RUNNING,
    RUN_ENDED,   /* `result` counts */
    RUN_SKIPPED, /* its plan was not ready, or the run halted or was stopped first */
};

/* Owns everything. */
struct run_item {
    enum operation operation;
    char *index, *datasource, *action;
    enum run_item_phase phase;
    enum result result;
    char *message; /* the step under way, the outcome, or why it was skipped */
    char *job_id;  /* of the job that it waits for, or NULL */
    struct job_progress progress;
    struct text_list notes;
};

struct run_status {
    char id[RANDOM_ID_SIZE];
    char *cluster, *by, *summary;
    int64_t started_ms, ended_ms;
    bool alive;
    char *ending; /* once it is not alive: "finished", "halted", "stopped" or "interrupted" */
    struct run_item *items;
    size_t count;
};

struct run_list {
    struct run_status *items;
    size_t count;
};

/* Returns as soon as the process has started. */
int run_start(char id[RANDOM_ID_SIZE], const struct settings *settings, const struct batch *batch,
              struct error *err);
int run_read(struct run_status *out, const struct settings *settings, const char *id, struct error *err);
void run_status_clear(struct run_status *status);
/* This cluster's newest, newest first. */
int run_list_read(struct run_list *out, const struct settings *settings, size_t limit, struct error *err);
void run_list_free(struct run_list *list);
/* No further index is begun; no transaction is cut short. */
int run_stop(const struct settings *settings, const char *id, struct error *err);
/* Requests for what the run did not get done, to plan afresh. The caller clears each and frees the array. */
int run_retry_requests(struct request **out, size_t *count, const struct settings *settings, const char *id,
                       struct error *err);

/* The main function of that role; returns the exit status. */
int run_main(const struct settings *settings, const json_t *task);

#endif

/* A confirmed batch, carried out by a detached process that journals its steps, so that it outlives the
 * terminal and any flintop on this machine can follow it. One index goes first, then a few at a time; some
 * failures in a row halt it. Every change goes to the audit log. */
#ifndef FLINTOP_RUN_RUN_H
#define FLINTOP_RUN_RUN_H

#include "core/run/journal.h"

#define RUN_ROLE "run"
/* In a run's folder: its presence asks the run to stop. */
#define RUN_STOP_FILE "stop"

struct run_list {
    struct run_status *items;
    size_t count;
};

/* ERROR_READ_ONLY if these settings allow no run. A plan may also change this machine's tables or hand work
 * to Spark, which the gate on requests would not see. */
MUST_CHECK int run_permitted(const struct settings *settings, struct error *err);
/* Returns as soon as the process has started. */
MUST_CHECK int run_start(char id[RANDOM_ID_SIZE], const struct settings *settings, const struct batch *batch,
                         struct error *err);
MUST_CHECK int run_read(struct run_status *out, const struct settings *settings, const char *id,
                        struct error *err);
/* Whether it has ended, or was skipped, with nothing left to do. */
bool run_item_is_done(const struct run_item *item);
/* "waiting", "running", "skipped", or the name of its result. */
const char *run_item_word(const struct run_item *item);
/* "77 done, 1 failed, 2 skipped". The caller frees it. */
char *run_tally(const struct run_status *status);
/* This cluster's newest, newest first. */
MUST_CHECK int run_list_read(struct run_list *out, const struct settings *settings, size_t limit,
                             struct error *err);
void run_list_free(struct run_list *list);
/* No further index is begun; no transaction is cut short. */
MUST_CHECK int run_stop(const struct settings *settings, const char *id, struct error *err);
/* Requests for what the run did not get done, to plan afresh. The caller clears each and frees the array. */
MUST_CHECK int run_retry_requests(struct request **out, size_t *count, const struct settings *settings,
                                  const char *id, struct error *err);

/* Removes the folders of old runs that have ended. */
void run_prune(const struct settings *settings);

/* The main function of that role; returns the exit status. */
int run_main(const struct settings *settings, const json_t *task);

#endif

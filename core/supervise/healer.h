/* Carries out what policies find due, by the same plan and run as a key. A plan may wait long for a plugin or
 * a job's manager, so it is made on a thread of its own, one at a time, while the lease is renewed and
 * notices go out. */
#ifndef FLINTOP_SUPERVISE_HEALER_H
#define FLINTOP_SUPERVISE_HEALER_H

#include "core/supervise/counters.h"
#include "core/supervise/keeper.h"

/* Lends all but the draft and the runs. */
struct healer {
    struct http_client *http;
    struct keeper *keeper;
    const struct policies *policies;
    struct counters *counters;
    const struct serve_log *log;
    bool dry_run;
    struct draft *draft; /* the plan that is being made, or NULL */
    struct policy_run {
        char id[RANDOM_ID_SIZE];
        const struct policy *policy;
    } * runs; /* under way */
    size_t run_count;
};

/* After each review of the policies. If a plan is ready and its index is still due,
 * starts the run once the attempt is on record in the cluster. Then begins to plan the next. `now_ms` is by
 * the cluster's clock. */
void healer_take_turn(struct healer *healer, int64_t now_ms);
/* In place of that: the plan that is being made will not be run, and the log says `why`. */
void healer_give_up(struct healer *healer, const char *why);
/* Logs and counts the runs that have ended. */
void healer_follow(struct healer *healer);
/* Waits for the plan that is being made, and drops it. The runs go on. */
void healer_finish(struct healer *healer);

#endif

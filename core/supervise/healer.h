/* Carries out what policies find due, by the same plan and run as a key. */
#ifndef FLINTOP_SUPERVISE_HEALER_H
#define FLINTOP_SUPERVISE_HEALER_H

#include "core/supervise/counters.h"
#include "core/supervise/keeper.h"

/* Lends all but the runs. */
struct healer {
    struct http_client *http;
    struct keeper *keeper;
    const struct policies *policies;
    struct counters *counters;
    const struct serve_log *log;
    bool dry_run;
    struct policy_run {
        char id[RANDOM_ID_SIZE];
        const struct policy *policy;
    } * runs; /* under way */
    size_t run_count;
};

/* Plans, and starts the run once the attempt is on record in the cluster. `now_ms` is by the cluster's clock.
 */
void healer_take_turn(struct healer *healer, struct policy_turn turn, int64_t now_ms);
/* Logs and counts the runs that have ended. */
void healer_follow(struct healer *healer);

#endif

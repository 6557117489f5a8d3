/* What is wrong on a cluster, as one receiver should hear it. Pure, with the time passed in. */
#ifndef FLINTOP_SUPERVISE_PROBLEMS_H
#define FLINTOP_SUPERVISE_PROBLEMS_H

#include "core/supervise/notice.h"
#include "core/supervise/policy.h"

/* Start from {0}, and free `items`. */
struct problems {
    struct problem *items;
    size_t count;
};

struct situation {
    const struct snapshot *snapshot;
    const struct outages *outages;
    const struct text_list *quiet;
    const struct policies *policies;
    const struct budgets *budgets;
    int64_t incomplete_since_ms; /* of the snapshots */
    int64_t settle_ms, now_ms;
};

/* Lists the indices that have stopped growing, and says whether that changed. It takes a watcher long to see
 * this, so one that has just started keeps an index on the list until it sees it grow. */
bool quiet_update(struct text_list *quiet, const struct snapshot *snapshot);
/* The filter picks indices. What is about no one index goes to every receiver. */
void problems_find(struct problems *out, const struct situation *situation, const struct filter *filter);
/* `policy` may be NULL. */
struct problem problem_of_cluster(enum problem_kind kind, const char *policy, enum severity severity,
                                  int64_t since_ms, const char *detail);

#endif

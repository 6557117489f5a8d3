/* Whether an index's last job on Spark may still be running, and what a plan does about it. Such a job cannot
 * be fenced, so it counts as alive until its driver was seen to end, or it has been silent for six beats. */
#ifndef FLINTOP_BACKEND_SPARK_OLD_JOB_H
#define FLINTOP_BACKEND_SPARK_OLD_JOB_H

#include "core/plan/planner.h"

/* Sees to it that no new stream joins an old one, and says what becomes of the old one. Returns whether the
 * entry can be written when the plan's other steps begin. */
bool spark_check_old_job(struct planning *planning, enum goal goal);
/* If the entry's stream has its driver on this machine, adds a step that ends it, and returns true. */
bool spark_stop_own_driver(struct planning *planning);
/* For a removal that does not go through Spark. */
void spark_weigh_uncancelled_job(struct planning *planning);

/* As their namesakes in backend.h. */
bool spark_may_be_in_transaction(const struct planning *planning);
void spark_expect_job_ended(struct planning *planning);
void spark_expect_refresh_ended(struct planning *planning);

#endif

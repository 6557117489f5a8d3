/* Whether an index's last job on Spark may still be running, and what a plan does about it. Such a job cannot
 * be fenced, so it counts as alive until its manager says otherwise, its driver was seen to end, or it has
 * been silent for six beats. */
#ifndef FLINTOP_BACKEND_SPARK_OLD_JOB_H
#define FLINTOP_BACKEND_SPARK_OLD_JOB_H

#include "core/plan/planner.h"
#include "core/plan/transaction.h"

/* Whether the manager's word shows that the job has ended which could still write to the index. */
bool spark_manager_saw_end(const struct index_row *row);
/* The same, once the steps planned so far are done. */
bool spark_manager_will_have_seen_end(const struct planning *planning);
/* For a plan that pauses or drops: if the manager can cancel the stream, adds a step for that. */
void spark_cancel_stream(struct planning *planning);
/* For a live job that a plugin has found on the index: needs --force, and adds a step that cancels it. */
void spark_cancel_rival(struct planning *planning, const struct job_ref *job);
/* For a step that has ended a job: reads the entry, which may have become `failed` but not changed otherwise.
 */
MUST_CHECK int spark_reload_after_end(struct transaction *transaction, struct error *err);

/* Sees to it that no new stream joins an old one, and says what becomes of the old one. Returns whether the
 * entry can be written when the plan's other steps begin. */
bool spark_check_old_job(struct planning *planning, enum goal goal);
/* If the entry's stream has its driver on this machine, adds a step that ends it, and returns true. */
bool spark_stop_own_driver(struct planning *planning);
/* For a removal that does not go through Spark. */
void spark_weigh_uncancelled_job(struct planning *planning);

/* As their namesakes in backend.h. */
bool spark_may_be_in_transaction(const struct planning *planning);
void spark_expect_no_transaction(struct planning *planning);
void spark_expect_job_ended(struct planning *planning);
void spark_expect_refresh_ended(struct planning *planning);

#endif

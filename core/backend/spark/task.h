/* One statement, handed to a job whose plugin delegates it to Spark. */
#ifndef FLINTOP_BACKEND_SPARK_TASK_H
#define FLINTOP_BACKEND_SPARK_TASK_H

#include "core/backend/spark/evidence.h"
#include "core/job/follow.h"

struct spark_task {
    struct job_task job;
    struct delegated_statement statement;
    struct before before;
    const char *claim;            /* the plan's, or NULL */
    const char *earlier_error;    /* the entry's, before this job */
    int64_t wait_after_plugin_ms; /* for Flint to show itself; 0: as long as for any statement */
};

extern const struct member spark_task_members[];

/* Launches the job, and follows it until its outcome is known. That is JOB_DONE, which for a stream means
 * that it is under way; or JOB_FAILED or JOB_UNKNOWN, and `err` says why. */
enum job_result spark_task_run(const struct spark_task *task, const struct settings *settings,
                               const struct observer *observer, struct error *err);
/* Between statements a claim is short, so that a plan that is killed there holds nobody up. */
int64_t spark_short_claim_ms(const struct settings *settings);

#endif

/* What the files behind spark.h share. */
#ifndef FLINTOP_OPERATION_SPARK_PARTS_H
#define FLINTOP_OPERATION_SPARK_PARTS_H

#include "core/job/spark_evidence.h"
#include "core/operation/spark.h"

#define SPARK_STEP_SILENCE "spark.silence"
#define SPARK_STEP_CLAIM "spark.claim"
#define SPARK_STEP_MARK_RESTART "spark.mark_restart"
#define SPARK_STEP_WRITE_STATE "spark.write_state"
#define SPARK_STEP_AWAIT_STATE "spark.await_state"
#define SPARK_STEP_STATEMENT "spark.statement"
#define SPARK_STEP_STOP_DRIVERS "spark.stop_drivers"
#define SPARK_STEP_STOP_OWN_DRIVER "spark.stop_own_driver"
#define SPARK_STEP_STUB_SCHEDULE "spark.stub_schedule"

/* What Spark is to be asked. Owns everything. */
struct spark_order {
    char *statement;
    enum goal goal;
    json_t *options; /* the index's, once it is carried out */
};

int spark_order_make(struct spark_order *out, const struct planning *planning, struct error *err);
void spark_order_clear(struct spark_order *order);
/* What a statement that a plugin put in the plan should lead to; GOAL_NONE if that cannot be told. */
enum goal spark_goal_of(const char *statement, const struct spark_order *order);

/* Sees to it that no new stream joins an old one, and says what becomes of the old one. Returns whether the
 * entry can be written when the plan's other steps begin. */
bool spark_check_old_job(struct planning *planning, const struct spark_order *order);

/* Refuses unless the plan holds the claim on the entry as last read, and Flint cannot be inside a transaction
 * on it. A claim does not keep Flint, or its scheduler, from beginning one. */
int spark_check_writable(const struct execution *execution, struct error *err);

/* It cannot be renewed once Spark has the statement, so it must last until Flint has begun. */
int spark_claim_extend(struct execution *execution, struct error *err);
/* The fields, with a duration for a time, that keep the claim until the next statement; or NULL. */
json_t *spark_claim_kept(const struct execution *execution);
/* Notes the one job under which `refreshing` is no transaction: the plan has seen it beat, or fall silent. */
void spark_note_stream(struct execution *execution);

/* Launches a delegating job with `task`, to which it adds the job's id, and follows it until its outcome is
 * known. `observer` may be NULL. The message of a job that is done may be empty. */
void spark_job_run(struct outcome *out, const struct settings *settings, json_t *task,
                   const struct observer *observer);

step_function spark_step_silence, spark_step_claim, spark_step_statement;
step_function spark_step_stop_drivers, spark_step_stop_own_driver;

#endif

/* Operations that Flint carries out on Spark, asked for through a delegating plugin and watched from here. */
#ifndef FLINTOP_OPERATION_SPARK_H
#define FLINTOP_OPERATION_SPARK_H

#include "core/operation/execution.h"
#include "core/operation/planning.h"

/* Plans create, refresh, recover (of a stream), pause, resume, alter, drop or vacuum of a Spark index. With
 * no plugin it refuses, and gives the statement; drop and vacuum then never get here. */
void spark_plan(struct planning *planning);

/* Whether flintop saw the driver of the entry's job end. The row must have an entry. */
bool spark_job_is_known_dead(const struct planning *planning);
/* Whether the entry's stream has its driver on this machine. */
bool spark_has_own_driver(const struct planning *planning);
/* If so, adds a step that ends it or fails, and returns true. */
bool spark_plan_stop_own_driver(struct planning *planning);

/* The steps that it adds, by action; NULL if `action` is not one. */
step_function *spark_step(const char *action);
/* Called when any plan has ended, well or not, to let go of a claim if that is safe. */
void spark_finish(struct execution *execution, bool failed);

#endif

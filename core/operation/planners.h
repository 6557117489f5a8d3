/* The planner of each operation, and the runs of steps that several of them share. */
#ifndef FLINTOP_OPERATION_PLANNERS_H
#define FLINTOP_OPERATION_PLANNERS_H

#include "core/operation/planning.h"

typedef void planner(struct planning *planning);

planner plan_create, plan_refresh, plan_recover, plan_alter, plan_repair, plan_drop, plan_vacuum, plan_ack;
planner plan_create_table, plan_drop_table, plan_insert;

planner *operation_planner(enum operation operation);

/* Skips an acked index in a selection, and otherwise shows the ack. Returns whether the operation goes on. */
bool plan_heed_ack(struct planning *planning);

/* Whether flintop runs this index's jobs, as far as its definition, or else its entry, shows. */
bool plan_is_local(const struct planning *planning);
/* Opens a transaction, which is rolled back if a later step fails. On a local index it takes a job id and a
 * lock of its own: that fences the job before it, and shows at once if this process dies. */
void plan_begin(struct planning *planning, enum state state);
/* Ends any local job, wherever it runs. */
void plan_stop_job(struct planning *planning);
/* Adds nothing unless it has one. */
void plan_remove_schedule(struct planning *planning);
/* Removes an entry that has no data index, with what it leaves behind. */
void plan_remove_entry(struct planning *planning);
/* Deletes the data index, then what belongs to it, then the entry if there is one. */
void plan_purge(struct planning *planning);
/* Flint's statement for this index, for the caller to free; or NULL after refusing. */
char *plan_flint_statement(struct planning *planning, enum verb verb);
/* Refuses unless the Spark job of this index cannot be writing any more, or --force is given. */
bool plan_expect_spark_silence(struct planning *planning);

/* For a plan that starts a job, or creates an index, with these options: warns of each hazard, or refuses. */
void plan_weigh_hazards(struct planning *planning, const json_t *options, bool local);

/* Takes a plugin's warnings, or its refusal. The caller clears the answer. */
bool plan_consult(struct planning *planning, struct plugin_answer *answer,
                  const struct plugin_question *question);

/* What a job on a local index needs. Each function returns NULL after refusing. */

/* The absolute folder that a checkpoint_location from the operator means. The caller frees it. */
char *plan_checkpoint_folder(struct planning *planning, const char *location);
/* Chooses the plugin, and gives the arguments of the step that runs the job. */
json_t *plan_new_job(struct planning *planning, json_t *meta, json_t *table, const char *checkpoint);
/* The same for an existing index, which must have its home here. `checkpoint` may be NULL, to keep its own.
 */
json_t *plan_own_job(struct planning *planning, json_t *meta, const char *checkpoint);
/* Takes `job`. A transaction is open, in the state `open`. */
void plan_run_job(struct planning *planning, json_t *job, enum state open);

#endif

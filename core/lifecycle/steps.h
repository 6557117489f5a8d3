/* The steps that flintop carries out itself. */
#ifndef FLINTOP_LIFECYCLE_STEPS_H
#define FLINTOP_LIFECYCLE_STEPS_H

#include "core/lifecycle/execution.h"

/* On the entry. Begin opens a transaction, advance moves on inside it, and commit ends it. */
step_function step_entry_begin, step_entry_advance, step_entry_commit;
step_function step_entry_note, step_entry_confirm, step_entry_remove;

step_function step_job_stop, step_job_fence, step_job_run;

step_function step_index_create, step_index_define, step_index_delete;
step_function step_schedule_write, step_schedule_disable, step_schedule_remove;

step_function step_local_register, step_local_move_checkpoint, step_local_forget;
step_function step_table_add, step_table_remove, step_table_insert;

/* Reads the entry and the data index, and fails unless the plan's guard holds. */
int execution_check_guard(struct execution *execution, struct error *err);
/* Reads the entry again, and fails if more than a heartbeat or an ack has changed it. */
int execution_check_entry(struct execution *execution, struct error *err);
/* From here on a failure leaves the entry as it is, for repair to finish. */
void execution_keep(struct execution *execution);
/* Puts the entry back, if a transaction is open. Returns whether it was. */
bool execution_roll_back(struct execution *execution, struct error *err);

#endif

/* The steps that flintop carries out itself. */
#ifndef FLINTOP_OPERATION_STEPS_H
#define FLINTOP_OPERATION_STEPS_H

#include "core/operation/execution.h"

/* On the entry. Begin opens a transaction, advance moves on inside it, and commit ends it. */
step_function step_entry_begin, step_entry_advance, step_entry_commit;
step_function step_entry_note, step_entry_confirm, step_entry_remove;

step_function step_job_stop, step_job_fence, step_job_run;

step_function step_index_create, step_index_define, step_index_delete;
step_function step_schedule_write, step_schedule_disable, step_schedule_remove;

step_function step_local_register, step_local_move_checkpoint, step_local_forget;
step_function step_table_add, step_table_remove, step_table_insert;

#endif

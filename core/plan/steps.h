/* The steps on an entry, a data index and a schedule, which are the same for every backend. */
#ifndef FLINTOP_PLAN_STEPS_H
#define FLINTOP_PLAN_STEPS_H

#include "core/plan/transaction.h"

step_function step_begin, step_advance, step_commit, step_touch, step_ack, step_confirm_still,
    step_remove_entry;
step_function step_create_index, step_define_index, step_delete_index;
step_function step_write_schedule, step_disable_schedule, step_remove_schedule, step_unblock;

#endif

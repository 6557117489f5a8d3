#include "core/operation/operation.h"
#include "core/operation/removal.h"

static void plan_drop(struct planning *planning)
{
    const struct backend *backend = planning->backend;
    planning->plan->needs_typing = planning->plan->removes = true;
    if (!plan_expect_state(planning, IN_USE) ||
        (backend->delegate_removal && backend->delegate_removal(planning)))
        return;
    backend->begin(planning, STATE_DELETING);
    plan_stop_job(planning);
    if (planning->row->schedule.presence == PRESENCE_PRESENT || row_mode(planning->row) == MODE_SCHEDULED)
        plan_add_step(planning, STEP(STEP_DISABLE_SCHEDULE), "disable its schedule");
    plan_set_state(planning, STEP(STEP_COMMIT, .state = STATE_DELETED));
    plan_set_success_message(planning, "dropped; vacuum deletes its data");
}

const struct operation operation_drop = {
    .name = "drop",
    .summary = "Stop an index for good; its data stays until vacuum",
    .done = "dropped",
    .is_command = true,
    .key = 'D',
    .in_sql = true,
    .verb = VERB_DROP,
    .destroys = true,
    .plan = plan_drop,
};

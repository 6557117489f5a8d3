#include "core/operation/removal.h"

void plan_stop_job(struct planning *planning)
{
    if (planning->backend->stop_job)
        planning->backend->stop_job(planning);
}

void plan_remove_schedule(struct planning *planning)
{
    if (planning->row->schedule.presence == PRESENCE_PRESENT)
        plan_add_step(planning, STEP(STEP_REMOVE_SCHEDULE), "remove its schedule");
    else if (planning->row->schedule.presence == PRESENCE_UNKNOWN && planning->backend->has_schedules)
        plan_warn(planning, "schedules cannot be read, so if it has one, that stays");
}

void plan_remove_entry(struct planning *planning)
{
    planning->plan->removes = true;
    /* The schedule first: once the entry is gone, nothing shows that one is left. */
    plan_remove_schedule(planning);
    plan_add_step(planning, STEP(STEP_REMOVE_ENTRY), "remove the entry, since its data index is gone");
    if (planning->row->liveness == LIVENESS_ALIVE)
        plan_stop_job(planning);
    planning->backend->leave_checkpoint(planning);
}

void plan_purge(struct planning *planning)
{
    const struct index_row *row = planning->row;
    planning->plan->removes = planning->plan->needs_typing = true;
    plan_stop_job(planning);
    plan_remove_schedule(planning);
    if (row->data.docs >= 0)
        plan_add_step(planning, STEP(STEP_DELETE_INDEX), "delete the data index and its %lld documents",
                      (long long)row->data.docs);
    else if (row->data.presence == PRESENCE_PRESENT)
        plan_add_step(planning, STEP(STEP_DELETE_INDEX), "delete the data index");
    planning->backend->drop_checkpoint(planning);
    if (row->entry)
        plan_add_step(planning, STEP(STEP_REMOVE_ENTRY), "remove the entry");
}

#include "core/backend/backend.h"
#include "core/operation/operation.h"
#include "core/operation/sharers.h"

static void plan_recover(struct planning *planning)
{
    const struct index_row *row = planning->row;
    enum condition condition = planning->verdict.condition;
    /* A recover of this machine's that died half-way, as at a reboot, is simply done again. */
    unsigned abandoned =
        row->liveness == LIVENESS_DEAD && condition == CONDITION_STUCK ? IN_STATE(RECOVERING) : 0;
    if (!plan_expect_state(planning, IN_USE | abandoned))
        return;
    if (mode_is_manual(row_mode(row)) && !row->entry->restart_begun)
        plan_nothing(planning, "it is a manual index (state %s), so there is no job to recover: %s",
                     state_name(row->entry->state), plan_next_moves(planning));
    else if (planning->request->in_bulk && condition_is_healthy(condition) &&
             !row_is_ahead_of_clocks(row, planning->now_ms) && !planning->request->force)
        plan_nothing(planning, "it is healthy; recover it by its full name, or with --force, to restart it");
    else
        planning->backend->recover(planning);
}

const struct operation operation_recover = {
    .name = "recover",
    .summary = "Start an auto index's job again",
    .done = "recovered",
    .is_command = true,
    .key = 'r',
    .in_sql = true,
    .verb = VERB_RECOVER,
    .needs_definition = true,
    .starts_job = true,
    .restarts = true,
    .gather = sharers_gather_worst,
    .plan = plan_recover,
};

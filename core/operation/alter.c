/* Pause, resume, and any other ALTER. */
#include "core/backend/backend.h"
#include "core/operation/operation.h"
#include "core/operation/sharers.h"

static void plan_alter(struct planning *planning)
{
    if (!plan_expect_state(planning, IN_USE))
        return;
    const struct index_row *row = planning->row;
    enum auto_refresh change = planning->plan->operation->auto_refresh;
    bool resuming = change == AUTO_REFRESH_ON;
    bool already = resuming != mode_is_manual(row_mode(row)) && !row->entry->restart_begun &&
                   (resuming || !row_is_half_paused(row));
    if (already && !planning->statement)
        plan_nothing(planning, "auto refresh is already %s (state %s): %s", resuming ? "on" : "off",
                     state_name(row->entry->state), plan_next_moves(planning));
    else
        planning->backend->alter(planning, change);
}

#define ALTERS                                                                                    \
    .in_sql = true, .verb = VERB_ALTER, .needs_definition = true, .gather = sharers_gather_worst, \
    .plan = plan_alter

const struct operation operation_pause = {
    .name = "pause",
    .summary = "Turn auto refresh off",
    .done = "paused",
    .is_command = true,
    .key = 'p',
    .auto_refresh = AUTO_REFRESH_OFF,
    ALTERS,
};

const struct operation operation_resume = {
    .name = "resume",
    .summary = "Turn auto refresh on",
    .done = "resumed",
    .is_command = true,
    .key = 'p',
    .auto_refresh = AUTO_REFRESH_ON,
    .starts_job = true,
    ALTERS,
};

const struct operation operation_alter = {
    .name = "alter",
    .summary = "Change an index's options",
    .done = "altered",
    .needs_statement = true,
    ALTERS,
};

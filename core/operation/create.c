#include "core/operation/operation.h"
#include "core/operation/removal.h"
#include "core/operation/sharers.h"

static bool name_is_free(struct planning *planning)
{
    const struct index_row *row = planning->row;
    enum state state = row->entry ? row->entry->state : STATE_EMPTY;
    if (row->data.presence == PRESENCE_ABSENT)
        return state == STATE_CREATING || state == STATE_VACUUMING ? plan_expect_state(planning, 0) : true;
    const char *creator = row->entry && text_equal(row->entry->last.operation, operation_create.name)
                              ? row->entry->last.by
                              : NULL;
    if (planning->statement->conditional && state != STATE_DELETED && row->definition)
        plan_nothing(planning, "it already exists");
    else
        plan_refuse(planning, "it already exists (%s%s, %s%s): %s", row->entry ? "state " : "",
                    row->entry ? text_or(row->entry->state_text, "missing") : "no entry",
                    creator ? "created by " : "",
                    text_or(creator, condition_name(planning->verdict.condition)), plan_next_moves(planning));
    return false;
}

static void plan_create(struct planning *planning)
{
    if (!name_is_free(planning))
        return;
    /* Flint's own cleanup leaves the schedule behind, and a new scheduled index would fail on it. */
    if (!planning->plan->step_count && planning->row->schedule.presence == PRESENCE_PRESENT)
        plan_remove_schedule(planning);
    planning->backend =
        backend_for_create(planning->settings, planning->request->forecast, planning->statement);
    planning->backend->create(planning);
}

const struct operation operation_create = {
    .name = "create",
    .summary = "Create an index",
    .done = "created",
    .in_sql = true,
    .verb = VERB_CREATE,
    .needs_statement = true,
    .creates = true,
    .gather = sharers_gather_worst,
    .plan = plan_create,
};

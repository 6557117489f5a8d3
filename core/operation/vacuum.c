#include "core/operation/operation.h"
#include "core/operation/removal.h"
#include "core/operation/sharers.h"

static void plan_vacuum(struct planning *planning)
{
    const struct backend *backend = planning->backend;
    const struct facts *facts = planning->facts;
    planning->plan->needs_typing = planning->plan->removes = true;
    if (!plan_expect_state(planning, IN_STATE(DELETED)))
        return;
    if (backend->expect_job_ended)
        backend->expect_job_ended(planning);
    if (facts->unread)
        plan_require_force(planning, "whether another index shares its checkpoint cannot be told: %s",
                           facts->unread);
    for (size_t i = 0; i < facts->sharer_count; i++)
        plan_require_force(
            planning,
            "it is in state deleted, but %s shares its checkpoint (%s): drop that first, or keep this one",
            facts->sharers[i].name, facts->sharers[i].location);
    if (!plan_is_ready(planning) || (backend->delegate_removal && backend->delegate_removal(planning)))
        return;
    backend->begin(planning, STATE_VACUUMING);
    plan_purge(planning);
    plan_set_success_message(planning, "vacuumed: its data index and entry are gone");
}

const struct operation operation_vacuum = {
    .name = "vacuum",
    .summary = "Delete a dropped index and its data",
    .done = "vacuumed",
    .is_command = true,
    .key = 'V',
    .in_sql = true,
    .verb = VERB_VACUUM,
    .destroys = true,
    .gather = sharers_gather_live,
    .plan = plan_vacuum,
};

#include "core/backend/backend.h"
#include "core/operation/operation.h"
#include "core/operation/sharers.h"

static void plan_refresh(struct planning *planning)
{
    if (plan_expect_state(planning, IN_STATE(ACTIVE)))
        planning->backend->refresh(planning);
}

const struct operation operation_refresh = {
    .name = "refresh",
    .summary = "Bring an index up to date with its source",
    .done = "refreshed",
    .is_command = true,
    .key = 'f',
    .in_sql = true,
    .verb = VERB_REFRESH,
    .needs_definition = true,
    .starts_job = true,
    .gather = sharers_gather_worst,
    .plan = plan_refresh,
};

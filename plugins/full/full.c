#include "lib/refresh/hooks.h"
#include "lib/refresh/refresh.h"

static int run(struct flintop_job *job)
{
    return refresh_once(job, REFRESHER_FULL);
}

const struct flintop_plugin flintop_plugin = {
    FLINTOP_PLUGIN_HEAD, .role = FLINTOP_ONE_SHOT,
    .name = "full",      .summary = "Reads every file of a local table, and leaves the index equal to it",
    .run = run,          HOOKS_FOR_FILES,
};

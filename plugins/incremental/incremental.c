#include "lib/refresh/hooks.h"
#include "lib/refresh/refresh.h"

static int run(struct flintop_job *job)
{
    return refresh_once(job, REFRESHER_INCREMENTAL);
}

const struct flintop_plugin flintop_plugin = {
    FLINTOP_PLUGIN_HEAD,
    .role = FLINTOP_ONE_SHOT,
    .name = "incremental",
    .summary = "Takes what changed in a local table's files since the last refresh",
    .run = run,
    HOOKS_FOR_FILES,
};

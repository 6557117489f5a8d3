/* What the bundled plugins share in their dealings with the host. */
#ifndef FLINTOP_PLUGINS_JOB_H
#define FLINTOP_PLUGINS_JOB_H

#include "core/base/error.h"
#include "core/base/text.h"
#include "flintop/plugin.h"

/* Gives `err` to the host as the cause, and returns -1. Retrying cannot mend a bad definition or a bad file.
 */
static inline int job_fail(struct flintop_job *job, const struct error *err)
{
    bool futile = err->kind == ERROR_USAGE || err->kind == ERROR_MALFORMED;
    return (job->host->fail)(job, futile ? FLINTOP_RETRY_FUTILE : FLINTOP_RETRY_HELPS, "%s", err->message);
}

/* The `serves` hook of a delegating plugin. */
static inline bool job_is_for_spark(struct flintop_job *job)
{
    return job->statement && !job->table;
}

#endif

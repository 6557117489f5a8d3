/* What the bundled plugins share in their dealings with the host. */
#ifndef FLINTOP_PLUGINS_JOB_H
#define FLINTOP_PLUGINS_JOB_H

#include "core/aws/options.h"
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

/* For aws_client_new and storage_new. It lends from the job. */
static inline struct aws_options job_aws_options(const struct flintop_job *job)
{
    const char *(*lookup)(const struct flintop_pairs *pairs, const char *key) = job->host->lookup;
    return (struct aws_options){.profile = lookup(&job->aws, "profile"),
                                .credential_process = lookup(&job->aws, "credential_process"),
                                .process_output = lookup(&job->aws, "process_output"),
                                .region = lookup(&job->aws, "region"),
                                .cluster_url = lookup(&job->aws, "cluster_url"),
                                .read_only = lookup(&job->aws, "read_only") != NULL};
}

/* The `serves` hook of a delegating plugin. */
static inline bool job_is_for_spark(struct flintop_job *job)
{
    return job->statement && !job->table;
}

#endif

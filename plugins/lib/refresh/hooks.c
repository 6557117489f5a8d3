#include "lib/refresh/hooks.h"
#include "lib/documents/index_spec.h"
#include "lib/formats/formats.h"
#include "lib/job.h"
#include "lib/table/insertion.h"

bool hooks_serves(struct flintop_job *job)
{
    return job->table && formats_claim(job->table);
}

int hooks_validate(struct flintop_job *job)
{
    struct index_spec spec;
    struct error err;
    int result = index_spec_open(&spec, job->table, job->index, &err);
    index_spec_close(&spec);
    if (result < 0)
        return job_fail(job, &err);
    const struct flintop_index *index = job->index;
    if (index && index->refresh_interval_ms && strcmp(index->mode, "auto") != 0 &&
        strcmp(job->operation, "create") == 0)
        job->host->warn(job, "refresh_interval has no effect until auto_refresh = true");
    return 0;
}

int hooks_insert(struct flintop_job *job, const struct flintop_rows *rows)
{
    struct source source;
    struct error err;
    int result = formats_open_source(&source, job->table, &err);
    if (result == 0) {
        source_connect(&source, job);
        result = insertion_write(job, &source, rows, &err);
    }
    source_close(&source);
    if (result == 0)
        return 0;
    error_set(&err, err.kind, "%s; no row was added", err.message);
    return job_fail(job, &err);
}

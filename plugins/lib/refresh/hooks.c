#include "lib/refresh/hooks.h"

#include "lib/refresh/refresher.h"
#include "lib/table/insertion.h"

bool hooks_serves(struct flintop_job *job)
{
    return job->table && source_claims(job->table);
}

int hooks_validate(struct flintop_job *job)
{
    struct recipe recipe;
    struct problem problem;
    int result = recipe_open(&recipe, job->table, job->index, &problem);
    recipe_close(&recipe);
    if (result < 0)
        return problem_fail_job(job, &problem);
    const struct flintop_index *index = job->index;
    if (index && index->refresh_interval_ms && strcmp(index->mode, "auto") != 0 &&
        strcmp(job->operation, "create") == 0)
        job->host->warn(job, "refresh_interval has no effect until auto_refresh = true");
    return 0;
}

int hooks_insert(struct flintop_job *job, const struct flintop_rows *rows)
{
    struct source source;
    struct problem problem;
    int result = source_open(&source, job->table, &problem);
    if (result == 0)
        result = insertion_write(job, &source, rows, &problem);
    source_close(&source);
    if (result == 0)
        return 0;
    return job->host->fail(job, problem.passing ? FLINTOP_RETRY_HELPS : FLINTOP_RETRY_FUTILE,
                           "%s; no row was added", problem.text);
}

#include "lib/spark/flint_sql.h"

#include "core/base/text.h"

int flint_sql_plan(struct flintop_job *job)
{
    const struct flintop_index *index = job->index;

    if (!index || !index->state)
        return 0;
    if (text_equal(job->operation, "pause") && !text_equal(index->state, "refreshing"))
        return job->host->fail(
            job, FLINTOP_RETRY_FUTILE,
            "Flint turns auto refresh off only while a stream runs, and this index is %s%s; "
            "the async-query plugin can pause it",
            index->state, text_equal(index->mode, "scheduled") ? " and scheduled" : "");
    if (text_equal(job->operation, "pause") && !text_equal(index->mode, "auto"))
        return job->host->fail(
            job, FLINTOP_RETRY_FUTILE,
            "to Flint, auto refresh is off already; the async-query plugin can finish the pause, "
            "and so can repair --force");
    if (text_equal(job->operation, "recover") && !text_equal(index->mode, "auto") &&
        !text_equal(index->state, "active")) {
        job->host->add_step(job, FLINTOP_STEP_WRITE_STATE, "active");
        job->host->add_step(job, FLINTOP_STEP_STATEMENT, job->statement);
    }
    return 0;
}

#include "tui/common/job_text.h"

#include <inttypes.h>

#include "core/base/buffer.h"
#include "core/base/clock.h"

const char *job_word(const struct job_status *job)
{
    if (job->stalled)
        return "stalled";
    return job->alive ? "running" : text_or(job_result_name(job->result), "dead");
}

double job_progress_fraction(const struct job_progress *progress)
{
    if (progress->total == 0)
        return -1;
    return progress->done >= progress->total ? 1 : (double)progress->done / (double)progress->total;
}

char *job_progress_text(const struct job_progress *progress)
{
    struct buffer text = {0};
    double fraction = job_progress_fraction(progress);
    /* Spark tells flintop nothing of its rows. */
    if (fraction < 0 && progress->rows == 0 && progress->done == 0)
        return xstrdup("-");
    if (fraction >= 0)
        buffer_printf(&text, "%d%%, ", (int)(fraction * 100));
    buffer_printf(&text, "%" PRIu64 " rows", progress->rows);
    if (fraction >= 0 && fraction < 1 && progress->eta_ms >= 0)
        buffer_printf(&text, ", ETA %s", duration_text(progress->eta_ms).text);
    return buffer_take(&text);
}

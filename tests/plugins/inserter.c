/* Serves CSV tables for INSERT alone. It adds a line to the file plugin.inserter.tally for each call, and
 * then ends as plugin.inserter.do says. */
#include <flintop/plugin.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static bool serves(struct flintop_job *job)
{
    return strcmp(job->operation, "insert") == 0;
}

static int run(struct flintop_job *job)
{
    return job->host->fail(job, FLINTOP_RETRY_FUTILE, "it only inserts");
}

static int insert(struct flintop_job *job, const struct flintop_rows *rows)
{
    const char *ending = job->host->lookup(&job->settings, "do");
    FILE *tally = fopen(job->host->lookup(&job->settings, "tally"), "a");
    if (!tally)
        return -1;
    bool written = fprintf(tally, "%zu rows\n", rows->row_count) > 0;
    if (fclose(tally) != 0 || !written)
        return -1;
    if (strcmp(ending, "crash") == 0)
        raise(SIGKILL);
    while (strcmp(ending, "hang") == 0)
        pause();
    if (strcmp(ending, "wait") == 0 && !job->host->wait(job, -1, -1))
        return job->host->fail(job, FLINTOP_RETRY_HELPS, "told to stop");
    if (strcmp(ending, "slow") == 0) {
        job->host->wait(job, -1, 3500);
        job->host->warn(job, "that took a while");
    }
    return 0;
}

const struct flintop_plugin flintop_plugin = {
    FLINTOP_PLUGIN_HEAD, .role = FLINTOP_ONE_SHOT,
    .name = "inserter",  .summary = "Inserts badly on request",
    .serves = serves,    .run = run,
    .insert = insert,
};

/* A refresh that waits to be let through. In the table's folder it leaves INDEX.waiting, then waits for
 * INDEX.pass, INDEX.fail, all.pass or all.fail. */
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <flintop/plugin.h>

static bool is_told(const struct flintop_job *job, const char *who, const char *what)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s.%s", job->table->location, who, what);
    return access(path, F_OK) == 0;
}

static bool serves(struct flintop_job *job)
{
    return job->table && strcmp(job->table->format, "turnstile") == 0;
}

static int run(struct flintop_job *job)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s.waiting", job->table->location, job->index->name);
    FILE *mark = fopen(path, "w");
    if (!mark)
        return job->host->fail(job, FLINTOP_RETRY_FUTILE, "cannot write %s", path);
    fclose(mark);
    const char *const audiences[] = {job->index->name, "all"};
    do {
        job->host->progress(job, 1, 4);
        for (size_t i = 0; i < 2; i++) {
            if (is_told(job, audiences[i], "pass"))
                return job->host->write_row(job, "1", "{\"id\":1}", strlen("{\"id\":1}"));
            if (is_told(job, audiences[i], "fail"))
                return job->host->fail(job, FLINTOP_RETRY_HELPS, "the turnstile is jammed");
        }
    } while (job->host->wait(job, -1, 10));
    return 0;
}

const struct flintop_plugin flintop_plugin = {
    FLINTOP_PLUGIN_HEAD, .role = FLINTOP_ONE_SHOT,
    .name = "turnstile", .summary = "Waits to be let through",
    .serves = serves,    .run = run,
};

/* The hooks about remote jobs, and the host functions through which they answer. */
#include "core/plugin/host.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/base/clock.h"

#define LAUNCH_NOTE_WAIT_MS MINUTE_MS
#define LAUNCH_CHECK_MS 5

_Static_assert((int)FLINTOP_JOB_CANCELLED == (int)JOB_STATE_CANCELLED, "the two lists of states agree");

static int report_launch(struct flintop_job *job, const char *id, const char *application)
{
    struct shared_status *shared = host_of(job)->shared;
    int64_t deadline_ms = clock_steady_ms() + LAUNCH_NOTE_WAIT_MS;
    if (!job->token || shared->launch.reported || text_is_empty(id) ||
        strlen(id) >= sizeof shared->launch.id ||
        strlen(text_or(application, "")) >= sizeof shared->launch.application)
        return job->host->fail(job, FLINTOP_RETRY_FUTILE,
                               "a launch is reported once, in `run`, with ids of 1 to %zu bytes",
                               sizeof shared->launch.id - 1);
    text_copy(shared->launch.id, sizeof shared->launch.id, id);
    text_copy(shared->launch.application, sizeof shared->launch.application, text_or(application, ""));
    shared->launch.reported = true;
    kill(getppid(), READY_SIGNAL);
    while (!shared->launch.noted && clock_steady_ms() < deadline_ms &&
           job->host->wait(job, -1, LAUNCH_CHECK_MS))
        continue;
    return 0;
}

static void report_job(struct flintop_job *job, const struct flintop_job_report *said)
{
    struct job_report *report = host_of(job)->report;
    if (!report)
        return;
    job_report_clear(report);
    *report = (struct job_report){
        .state = said->state <= FLINTOP_JOB_CANCELLED ? (enum job_state)said->state : JOB_STATE_UNKNOWN,
        .reason = xstrdup(text_or(said->reason, NULL)),
        .link = xstrdup(text_or(said->link, NULL)),
        .ended_ms = said->ended_ms,
        .cancellable = said->cancellable,
    };
    report->state_text = xstrdup(text_or(said->state_text, job_state_name(report->state)));
}

static void trim_log(struct buffer *log)
{
    if (log->length <= JOB_LOG_LIMIT)
        return;
    const char *end = log->data + log->length, *start = end - JOB_LOG_LIMIT;
    const char *newline = memchr(start, '\n', JOB_LOG_LIMIT - 1);
    start = newline ? newline + 1 : start;
    memmove(log->data, start, (size_t)(end - start));
    buffer_set_length(log, (size_t)(end - start));
}

static void add_log(struct flintop_job *job, const char *bytes, size_t length)
{
    struct buffer *log = &host_of(job)->job_log;
    buffer_append(log, bytes, length);
    for (size_t i = log->length - length; i < log->length; i++)
        if (log->data[i] == '\0')
            log->data[i] = '?';
    if (log->length > 2 * JOB_LOG_LIMIT)
        trim_log(log);
}

void host_jobs_fill_table(struct flintop_host *table)
{
    table->report_launch = report_launch;
    table->report_job = report_job;
    table->add_log = add_log;
}

typedef int job_hook(struct flintop_job *job, const struct flintop_remote_job *remote);

static job_hook *hook_for(const struct flintop_plugin *plugin, enum job_query_kind kind)
{
    switch (kind) {
    case QUERY_INSPECT:
    case QUERY_INSPECT_WITH_LINK:
        return plugin->inspect_job;
    case QUERY_CANCEL:
        return plugin->cancel_job;
    case QUERY_READ_LOG:
        return plugin->read_job_log;
    case QUERY_DIAGNOSE:
        return plugin->diagnose;
    case QUERY_NONE:
        break;
    }
    return NULL;
}

void host_answer_jobs(struct plugin_answer *answer, struct host *host, const struct flintop_plugin *plugin,
                      const struct job_query *query)
{
    const struct settings *settings = host->settings;
    struct shared_status *shared = host->shared;
    job_hook *hook = hook_for(plugin, query->kind);
    bool inspects = query->kind == QUERY_INSPECT || query->kind == QUERY_INSPECT_WITH_LINK;
    int64_t last_start_ms = clock_steady_ms() + settings->spark.ask_timeout;
    bool away = false;

    for (size_t i = 0; i < query->count && (i == 0 || away || clock_steady_ms() < last_start_ms); i++) {
        const struct job_ref *ref = &query->refs[i];
        const struct flintop_remote_job remote = {sizeof remote,    ref->id,
                                                  ref->application, ref->index,
                                                  ref->streams,     query->kind == QUERY_INSPECT_WITH_LINK};
        host->report = ARRAY_PUSH(answer->reports, answer->report_count);
        host->deadline_ms =
            clock_steady_ms() + (inspects ? settings->spark.ask_timeout : settings->cluster.timeout);
        if (!away)
            shared->cause = (struct error){0};
        /* A manager that is away for one job is not waited for again. */
        if (away || (hook && hook(&host->opened.job, &remote) != 0)) {
            job_report_clear(host->report);
            host->report->problem = xstrdup(text_or(shared->cause.message, "the plugin gave no reason"));
            away = shared->cause.kind != ERROR_NONE && shared->retry == FLINTOP_RETRY_HELPS;
        }
        host->report->cancellable &= plugin->cancel_job != NULL;
    }
    trim_log(&host->job_log);
    answer->log = host->job_log.data;
}

/* Handing one statement to a job, and following that job. */
#include <stdio.h>
#include <stdlib.h>

#include "core/base/clock.h"
#include "core/operation/spark_parts.h"

#define FOLLOW_INTERVAL_MS 50

static void conclude(struct outcome *out, enum result result, const char *message)
{
    out->result = result;
    text_copy(out->message, sizeof out->message, text_or(message, ""));
}

/* False while the job has no outcome. */
static bool read_outcome(struct outcome *out, const struct job_status *job)
{
    if (job->under_way)
        conclude(out, RESULT_DONE, "");
    else if (text_equal(job->result, "done"))
        conclude(out, RESULT_DONE, job->message);
    else if (job->result)
        conclude(out, text_equal(job->result, "failed") ? RESULT_FAILED : RESULT_UNKNOWN, job->message);
    else if (!job->alive)
        conclude(out, RESULT_UNKNOWN, "the job's monitor ended before the outcome was known");
    else
        return false;

    if (out->result != RESULT_DONE) {
        char *message = xasprintf("%s (log: %s)", out->message, job->log_path);
        conclude(out, out->result, message);
        free(message);
    }
    return true;
}

static void follow(struct outcome *out, const struct settings *settings, const char *id, bool one_shot,
                   const struct observer *observer)
{
    size_t told = 0;

    for (bool known = false; !known;) {
        struct job_status job = {0};
        struct error err;

        if (observer_stop(observer) != STOP_NONE) {
            if (!one_shot) {
                conclude(out, RESULT_UNKNOWN, "no longer waiting; the statement was handed over");
                return;
            }
            job_stop(settings, id);
        }
        if (job_read(&job, settings, id, &err) < 0) {
            conclude(out, RESULT_UNKNOWN, err.message);
            return;
        }
        for (; told < job.warnings.count; told++)
            if (observer && observer->note)
                observer->note(observer->context, job.warnings.items[told]);
        known = read_outcome(out, &job);
        job_status_clear(&job);
        if (!known)
            clock_sleep_ms(FOLLOW_INTERVAL_MS);
    }
}

void spark_job_run(struct outcome *out, const struct settings *settings, json_t *task,
                   const struct observer *observer)
{
    struct job_ticket ticket = {0};
    struct error err;
    char id[JOB_ID_SIZE];

    int result = job_reserve(&ticket, settings, text_or(json_text_at(task, "index"), ""),
                             json_text_at(task, "plugin"), json_text_at(task, "operation"), &err);
    if (result == 0) {
        text_copy(id, sizeof id, ticket.id);
        json_set_bool(task, "delegating", true);
        json_set_text(task, "job", id);
        result = job_launch(&ticket, settings, task, &err);
    }
    job_release(&ticket, settings);
    if (result < 0)
        conclude(out, RESULT_FAILED, err.message);
    else
        follow(out, settings, id, json_int_at(task, "evidence.goal", GOAL_NONE) == GOAL_REFRESHED, observer);
}

/* Handing one statement to a job, and following that job. */
#include <stdio.h>
#include <stdlib.h>

#include "core/base/clock.h"
#include "core/lifecycle/spark_parts.h"
#include "core/lifecycle/spark_probe.h"

#define FOLLOW_INTERVAL_MS 50
#define PROBE_STATEMENT "SELECT 1"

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

        if (observer && observer->stopping && observer->stopping(observer->context)) {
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

int spark_probe(struct http_client *http, struct error *err)
{
    const struct settings *settings = http_settings(http);
    struct plugin_question question = {.name = settings_text(settings, "cluster.spark_plugin"),
                                       .roles = 1U << FLINTOP_DELEGATING};
    struct plugin_answer answer = {0};
    struct outcome outcome;

    if (text_is_empty(question.name))
        return error_set(err, ERROR_NOT_FOUND, "cluster.spark_plugin is not set");
    if (settings_flag(settings, "cluster.read_only"))
        return error_set(err, ERROR_READ_ONLY, "read-only mode starts no job");
    question.brief = plugin_brief_new("probe", NULL, NULL, NULL, NULL, NULL);
    json_set_text(question.brief, "statement", PROBE_STATEMENT);
    if (plugin_consult(&answer, settings, &question, err) < 0) {
        json_decref(question.brief);
        return -1;
    }

    json_t *task =
        json_pack("{s:s, s:o, s:o, s:o}", "operation", "probe", "plugin", json_text(answer.plugin.name),
                  "plugin_path", json_text(answer.plugin.path), "brief", question.brief);
    spark_job_run(&outcome, settings, task, NULL);
    json_decref(task);
    plugin_answer_clear(&answer);
    return outcome.result == RESULT_DONE ? 0 : error_set(err, ERROR_FAILED, "%s", outcome.message);
}

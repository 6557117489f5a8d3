#include "core/backend/spark/task.h"

#include "core/base/clock.h"

#define SHORT_CLAIM_MS (30 * SECOND_MS)

/* clang-format off */
#define OF(name) MEMBER(struct spark_task, name)
const struct member spark_task_members[] = {
    STRUCT_MEMBER(struct spark_task, job, job_task_members),
    STRUCT_MEMBER(struct spark_task, statement, delegated_statement_members),
    OF(before.state), OF(before.mode), OF(before.job_start_ms), OF(before.last_update_ms),
    OF(before.refresh_start_ms), OF(before.refresh_complete_ms),
    OF(claim), OF(earlier_error), OF(wait_after_plugin_ms), {0}};
/* clang-format on */

int64_t spark_short_claim_ms(const struct settings *settings)
{
    return settings->spark.start_timeout < SHORT_CLAIM_MS ? settings->spark.start_timeout : SHORT_CLAIM_MS;
}

static enum job_result conclude(const struct job_status *job, const struct observer *observer,
                                struct error *err)
{
    if (job->under_way || job->result == JOB_DONE) {
        if (!job->under_way && !text_is_empty(job->message))
            observer_note(observer, job->message);
        return JOB_DONE;
    }
    if (job->alive && !job->result)
        error_set(err, ERROR_FAILED, "no longer waiting; the statement was handed over");
    else
        error_set(err, ERROR_FAILED, "%s (job output: %s)",
                  job->result ? text_or(job->message, "")
                              : "the job's monitor ended before the outcome was known",
                  text_or(job->log_path, "gone"));
    return job->result == JOB_FAILED ? JOB_FAILED : JOB_UNKNOWN;
}

enum job_result spark_task_run(const struct spark_task *task, const struct settings *settings,
                               const struct observer *observer, struct error *err)
{
    const struct job_spec *spec = &task->job.spec;
    struct job_ticket ticket;
    if (job_reserve(&ticket, settings, text_or(spec->index, ""), spec->plugin, spec->operation, err) < 0)
        return JOB_FAILED;

    const struct job_ticket launched = ticket;
    struct spark_task named = *task;
    named.job.id = launched.id;
    json_t *json = struct_to_json(&named, spark_task_members);
    json_set_bool(json, "delegating", true);
    int rc = job_launch(&ticket, settings, json, err);
    job_release(&ticket, settings);
    if (rc < 0)
        return JOB_FAILED;

    const struct job_wait wait = {.stops_job = task->statement.goal == GOAL_REFRESHED};
    struct job_status status = job_follow(settings, launched.id, wait, observer);
    enum job_result result = conclude(&status, observer, err);
    job_status_clear(&status);
    return result;
}

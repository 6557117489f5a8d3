/* What a plan can know and do about a driver that this machine started. */
#include "core/job/driver.h"
#include "core/operation/spark_parts.h"

static struct driver find_driver(char job_id[JOB_ID_SIZE], const struct planning *planning)
{
    const struct entry *entry = planning->row->entry;

    return entry ? driver_of_stream(job_id, planning->settings, planning->plan->index, entry)
                 : (struct driver){0};
}

bool spark_job_is_known_dead(const struct planning *planning)
{
    const struct entry *entry = planning->row->entry;
    char job_id[JOB_ID_SIZE];

    /* In `refreshing`, a write since then is the beat of some other job. */
    if (entry->job_ended)
        return entry->state != STATE_REFRESHING || entry->writer_ended;
    struct driver driver = find_driver(job_id, planning);
    return driver.streamed && !driver.alive;
}

bool spark_has_own_driver(const struct planning *planning)
{
    char job_id[JOB_ID_SIZE];

    return find_driver(job_id, planning).pid > 0;
}

bool spark_plan_stop_own_driver(struct planning *planning)
{
    char job_id[JOB_ID_SIZE];

    if (find_driver(job_id, planning).pid <= 0)
        return false;
    plan_add_step(planning, SPARK_STEP_STOP_OWN_DRIVER, json_pack("{s:s}", "job", job_id),
                  "stop its driver, which runs on this machine as job %s", job_id);
    return true;
}

/* The driver's monitor writes to the entry as it ends. That is the one change that the plan goes on from. */
static int accept_ending(struct execution *execution, struct error *err)
{
    struct entry *before = entry_ref(execution->record.entry);
    int result = execution_reload(execution, err);
    const struct entry *now = execution->record.entry;

    if (result == 0 &&
        (!now || now->job_start_ms != before->job_start_ms || !text_equal(now->claim.id, before->claim.id) ||
         (now->state != before->state && now->state != STATE_FAILED)))
        result =
            error_set(err, ERROR_CONFLICT, "its driver was stopped, but the entry has changed meanwhile");
    entry_unref(before);
    return result;
}

int spark_step_stop_own_driver(struct execution *execution, const json_t *arguments, struct error *err)
{
    const char *job_id = json_text_at(arguments, "job");

    if (!job_id_valid(job_id) || !execution->record.entry)
        return error_set(err, ERROR_MALFORMED, "the plan names no driver to stop");
    execution->changed = true;
    job_stop(execution->settings, job_id);
    struct driver driver = driver_stop(execution->settings, job_id);
    if (driver.alive || driver.phase == DRIVER_UNSEEN)
        return error_set(err, ERROR_FAILED, "the driver of job %s could not be stopped", job_id);
    return accept_ending(execution, err);
}

static bool may_be_driver(const struct job_status *job)
{
    enum operation operation;

    return operation_parse(&operation, job->operation) && operation != OPERATION_DROP &&
           operation != OPERATION_PAUSE && !text_equal(job->result, "done");
}

/* Also the commands that never announced a driver; stopping those proves nothing. */
int spark_step_stop_drivers(struct execution *execution, const json_t *arguments, struct error *err)
{
    struct job_list jobs = {0};
    const struct job_choice all = {settings_cluster(execution->settings), execution->plan->index, SIZE_MAX};

    (void)arguments;
    if (job_list_read(&jobs, execution->settings, all, err) < 0)
        return -1;
    for (size_t i = 0; i < jobs.count; i++) {
        if (!may_be_driver(&jobs.items[i]))
            continue;
        job_stop(execution->settings, jobs.items[i].id);
        driver_stop(execution->settings, jobs.items[i].id); /* it may have outlived its monitor */
    }
    job_list_free(&jobs);
    return 0;
}

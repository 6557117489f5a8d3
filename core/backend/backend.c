#include "core/backend/backend.h"

#include <stdlib.h>

#include "core/backend/local/planner.h"
#include "core/backend/spark/driver.h"
#include "core/backend/spark/evidence.h"
#include "core/backend/spark/old_job.h"
#include "core/backend/spark/planner.h"
#include "core/plan/forecast.h"

const struct backend *backend_of(const struct definition *definition, const struct entry *entry)
{
    return (definition ? definition->local : entry_has_local_job(entry)) ? &local_backend : &spark_backend;
}

const struct backend *backend_for_create(const struct settings *settings, const struct forecast *forecast,
                                         const struct statement *create)
{
    /* A view has no table of its own, and always needs Spark. */
    if (create->kind == KIND_MV)
        return &spark_backend;
    char *name = statement_subject(create);
    json_t *table = NULL;
    struct error err;
    bool local = forecast_table(&table, forecast, settings, name, &err) == 0 || err.kind != ERROR_NOT_FOUND;
    json_decref(table);
    free(name);
    return local ? &local_backend : &spark_backend;
}

bool backend_may_be_in_transaction(const struct planning *planning)
{
    return spark_may_be_in_transaction(planning);
}

int64_t backend_longest_wait_ms(const struct plan *plan, const struct settings *settings)
{
    int64_t wait_ms = 0;
    for (const struct step *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        if ((step->kind == STEP_RUN_JOB && !step->job.streaming) ||
            (step->kind == STEP_REBUILD && step->rebuild.wait_ms == WAIT_UNLIMITED))
            return WAIT_UNLIMITED;
        if (step->kind == STEP_REBUILD)
            wait_ms += step->rebuild.wait_ms;
        if (step->kind == STEP_RUN_JOB)
            wait_ms += FIRST_BEAT_TIMEOUT_MS;
        if (step->kind == STEP_CONFIRM_STILL)
            wait_ms += step->confirm.wait_ms;
        if (step->kind == STEP_AWAIT_SILENCE)
            wait_ms += SPARK_BEATS_TO_DEATH * settings->spark.beat_interval + settings->spark.start_timeout;
        if (step->kind == STEP_AWAIT_STATE || step->kind == STEP_DELEGATE || step->kind == STEP_CANCEL_JOB ||
            step->kind == STEP_CANCEL_STREAM)
            wait_ms += settings->spark.start_timeout;
        if (step->kind == STEP_DELEGATE && step->delegated.goal == GOAL_REFRESHED)
            wait_ms += settings->spark.refresh_timeout;
    }
    return wait_ms;
}

void backend_expect_no_transaction(struct planning *planning)
{
    spark_expect_no_transaction(planning);
}

int backend_monitor_main(const struct settings *settings, const json_t *task)
{
    /* A plugin's command inherits the environment, and what it prints is kept. */
    settings_hide_passwords(settings);
    return (json_true_at(task, "delegating") ? &spark_backend : &local_backend)->monitor(settings, task);
}

bool backend_stop_job(const struct settings *settings, const char *job_id)
{
    job_stop(settings, job_id);
    return !driver_stop(settings, job_id).alive;
}

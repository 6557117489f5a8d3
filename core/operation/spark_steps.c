/* The table of steps for Spark indices, and the small ones. */
#include "core/base/clock.h"
#include "core/operation/spark_parts.h"
#include "core/store/schedule.h"

/* Of a schedule that never fires. */
#define STUB_INTERVAL_MS DAY_MS
#define STUB_STATEMENT "SELECT 1"

/* A plugin may put a write after a statement, whose job can be inside a transaction by then. */
static int write_for_plugin(struct execution *execution, json_t *fields, struct error *err)
{
    if (spark_check_writable(execution, err) == 0)
        return execution_write(execution, fields, err);
    json_decref(fields);
    return -1;
}

static int mark_restart(struct execution *execution, const json_t *arguments, struct error *err)
{
    json_int_t job_start_ms = execution->record.entry ? execution->record.entry->job_start_ms : 0;

    (void)arguments;
    return write_for_plugin(execution, json_pack("{s:I}", "flintopRestartOf", job_start_ms), err);
}

/* lastUpdateTime stays: it tells when a job last showed life. */
static int write_state(struct execution *execution, const json_t *arguments, struct error *err)
{
    return write_for_plugin(execution, json_deep_copy(arguments), err);
}

static int await_state(struct execution *execution, const json_t *arguments, struct error *err)
{
    enum state wanted = state_parse(json_text_at(arguments, "state"));
    int64_t limit_ms = execution->settings->spark.start_timeout;
    int64_t deadline_ms = clock_steady_ms() + limit_ms;

    while (execution_reload(execution, err) < 0 || !execution->record.entry ||
           execution->record.entry->state != wanted) {
        if (clock_steady_ms() > deadline_ms || execution_is_stopping(execution)) {
            execution->unknown = true;
            return error_set(err, ERROR_FAILED, "the state was not seen to become %s", state_name(wanted));
        }
        clock_sleep_ms(execution->settings->spark.poll_interval);
    }
    return 0;
}

static int stub_schedule(struct execution *execution, const json_t *arguments, struct error *err)
{
    const struct plan *plan = execution->plan;

    (void)arguments;
    execution->changed = true;
    if (schedule_write(execution->http, plan->index, plan->datasource, STUB_STATEMENT, STUB_INTERVAL_MS,
                       err) < 0)
        return -1;
    return schedule_disable(execution->http, plan->index, err);
}

step_function *spark_step(const char *action)
{
    static const struct {
        const char *action;
        step_function *run;
    } steps[] = {
        {SPARK_STEP_SILENCE, spark_step_silence},
        {SPARK_STEP_CLAIM, spark_step_claim},
        {SPARK_STEP_MARK_RESTART, mark_restart},
        {SPARK_STEP_WRITE_STATE, write_state},
        {SPARK_STEP_AWAIT_STATE, await_state},
        {SPARK_STEP_STATEMENT, spark_step_statement},
        {SPARK_STEP_STOP_DRIVERS, spark_step_stop_drivers},
        {SPARK_STEP_STOP_OWN_DRIVER, spark_step_stop_own_driver},
        {SPARK_STEP_STUB_SCHEDULE, stub_schedule},
    };

    for (size_t i = 0; i < COUNT_OF(steps); i++)
        if (text_equal(action, steps[i].action))
            return steps[i].run;
    return NULL;
}

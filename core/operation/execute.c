#include "core/operation/execute.h"

#include <stdlib.h>

#include "core/base/machine.h"
#include "core/operation/spark.h"
#include "core/operation/steps.h"
#include "core/store/fence.h"

static const struct {
    const char *action;
    step_function *run;
} steps[] = {
    {"entry.begin", step_entry_begin},
    {"entry.advance", step_entry_advance},
    {"entry.commit", step_entry_commit},
    {"entry.note", step_entry_note},
    {"entry.confirm", step_entry_confirm},
    {"entry.remove", step_entry_remove},
    {"job.stop", step_job_stop},
    {"job.fence", step_job_fence},
    {"job.run", step_job_run},
    {"index.create", step_index_create},
    {"index.define", step_index_define},
    {"index.delete", step_index_delete},
    {"schedule.write", step_schedule_write},
    {"schedule.disable", step_schedule_disable},
    {"schedule.remove", step_schedule_remove},
    {"local.register", step_local_register},
    {"local.move_checkpoint", step_local_move_checkpoint},
    {"local.forget", step_local_forget},
    {"table.add", step_table_add},
    {"table.remove", step_table_remove},
    {"table.insert", step_table_insert},
};

const char *result_name(enum result result)
{
    static const char *const names[] = {[RESULT_DONE] = "done",
                                        [RESULT_REFUSED] = "refused",
                                        [RESULT_FAILED] = "failed",
                                        [RESULT_UNKNOWN] = "unknown"};
    return names[result];
}

static step_function *find_step(const char *action)
{
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        if (text_equal(steps[i].action, action))
            return steps[i].run;
    return spark_step(action);
}

static int run_steps(struct execution *execution, struct error *err)
{
    const struct plan *plan = execution->plan;
    const struct observer *observer = execution->observer;
    if (!operation_is_on_table(plan->operation) && execution_check_guard(execution, err) < 0)
        return -1;
    for (size_t i = 0; i < plan->step_count; i++) {
        step_function *run = find_step(plan->steps[i].action);
        if (!run)
            return error_set(err, ERROR_MALFORMED, "the plan has a step that is not known: %s",
                             plan->steps[i].action);
        if (observer && observer->step)
            observer->step(observer->context, i, &plan->steps[i]);
        if (run(execution, plan->steps[i].arguments, err) < 0)
            return -1;
    }
    return 0;
}

static void conclude_failure(struct outcome *out, struct execution *execution, const struct error *cause)
{
    struct error told = *cause;
    struct error unused;
    bool unknown = execution->unknown;
    bool rolled_back = !unknown && execution_roll_back(execution, &unused);
    if (execution->ticket.id[0] && execution->added_alias)
        fence_remove(execution->http, execution->plan->index, execution->ticket.id, &unused);
    const struct entry *entry = execution->record.entry;
    if (unknown && execution->open_state != STATE_UNKNOWN)
        error_set(&told, cause->kind, "%s; look at it again, and repair it if it is stuck", cause->message);
    else if (rolled_back && entry && entry->state == STATE_ACTIVE && execution->stopped_job)
        error_set(&told, cause->kind, "%s; its job was stopped on the way, and it is now active",
                  cause->message);
    else if (rolled_back)
        error_set(&told, cause->kind, "%s; its entry is back as it was", cause->message);
    else if (execution->changed && cause->kind != ERROR_CONFLICT && entry && state_is_transient(entry->state))
        error_set(&told, cause->kind, "%s; it is left in state %s, for repair", cause->message,
                  state_name(entry->state));
    out->result = unknown ? RESULT_UNKNOWN : execution->changed ? RESULT_FAILED : RESULT_REFUSED;
    text_copy(out->message, sizeof out->message, told.message);
}

void plan_execute(struct outcome *out, struct http_client *http, const struct plan *plan,
                  const struct observer *observer)
{
    if (plan->verdict != PLAN_READY) {
        out->result = plan->verdict == PLAN_NOTHING ? RESULT_DONE : RESULT_REFUSED;
        text_copy(out->message, sizeof out->message, text_or(plan->reason, ""));
        return;
    }
    struct execution execution = {
        .http = http,
        .settings = http_settings(http),
        .plan = plan,
        .observer = observer,
        .operator_name = machine_operator(),
        .docs = plan->docs,
        .stream_start_ms = -1,
    };
    struct error err;
    bool failed = run_steps(&execution, &err) < 0;
    if (failed) {
        conclude_failure(out, &execution, &err);
    } else {
        struct error said;
        error_set(&said, ERROR_NONE, "%s%s", text_or(plan->success, "done"), text_or(execution.detail, ""));
        out->result = RESULT_DONE;
        text_copy(out->message, sizeof out->message, said.message);
    }
    spark_finish(&execution, failed);
    job_release(&execution.ticket, execution.settings);
    execution_keep(&execution);
    record_clear(&execution.record);
    json_decref(execution.earlier_job);
    free(execution.open_job);
    free(execution.detail);
    free(execution.operator_name);
}

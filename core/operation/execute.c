#include "core/operation/execute.h"

#include "core/backend/backend.h"
#include "core/config/identity.h"
#include "core/operation/rebuild.h"
#include "core/plan/steps.h"

static const struct {
    step_function *run;
    bool unconditional; /* it cannot be made conditional, so the entry is checked just before it */
} steps[STEP_KINDS] = {
    [STEP_BEGIN] = {step_begin, false},
    [STEP_ADVANCE] = {step_advance, false},
    [STEP_COMMIT] = {step_commit, false},
    [STEP_TOUCH] = {step_touch, false},
    [STEP_ACK] = {step_ack, false},
    [STEP_CONFIRM_STILL] = {step_confirm_still, false},
    [STEP_REMOVE_ENTRY] = {step_remove_entry, false},
    [STEP_CREATE_INDEX] = {step_create_index, true},
    [STEP_DEFINE_INDEX] = {step_define_index, true},
    [STEP_DELETE_INDEX] = {step_delete_index, true},
    [STEP_WRITE_SCHEDULE] = {step_write_schedule, true},
    [STEP_DISABLE_SCHEDULE] = {step_disable_schedule, true},
    [STEP_REMOVE_SCHEDULE] = {step_remove_schedule, true},
    [STEP_UNBLOCK] = {step_unblock, false},
    [STEP_SAVE_REBUILD] = {step_save_rebuild, false},
    [STEP_REBUILD] = {step_rebuild, false},
    [STEP_END_REBUILD] = {step_end_rebuild, false},
    [STEP_STOP_JOB] = {step_stop_job, false},
    [STEP_FENCE_JOB] = {step_fence_job, false},
    [STEP_RUN_JOB] = {step_run_job, false},
    [STEP_REGISTER_INDEX] = {step_register_index, false},
    [STEP_MOVE_CHECKPOINT] = {step_move_checkpoint, false},
    [STEP_FORGET_INDEX] = {step_forget_index, false},
    [STEP_ADD_TABLE] = {step_add_table, false},
    [STEP_REMOVE_TABLE] = {step_remove_table, false},
    [STEP_INSERT] = {step_insert, false},
    [STEP_AWAIT_SILENCE] = {step_await_silence, false},
    [STEP_CLAIM] = {step_claim, false},
    [STEP_MARK_RESTART] = {step_mark_restart, false},
    [STEP_WRITE_STATE] = {step_write_state, false},
    [STEP_AWAIT_STATE] = {step_await_state, false},
    [STEP_DELEGATE] = {step_delegate, false},
    [STEP_STOP_DRIVER] = {step_stop_driver, false},
    [STEP_STOP_ALL_DRIVERS] = {step_stop_all_drivers, false},
    [STEP_CANCEL_JOB] = {step_cancel_job, false},
    [STEP_CANCEL_STREAM] = {step_cancel_stream, false},
    [STEP_STUB_SCHEDULE] = {step_stub_schedule, false},
};

const char *result_name(enum result result)
{
    static const char *const names[] = {[RESULT_DONE] = "done",
                                        [RESULT_REFUSED] = "refused",
                                        [RESULT_FAILED] = "failed",
                                        [RESULT_UNKNOWN] = "unknown"};
    return names[result];
}

MUST_CHECK static int run_steps(struct transaction *transaction, struct error *err)
{
    const struct plan *plan = transaction->plan;
    const struct observer *observer = transaction->observer;
    if (!plan->operation->on_table && transaction_check_guard(transaction, err) < 0)
        return -1;
    for (size_t i = 0; i < plan->step_count; i++) {
        const struct step *step = &plan->steps[i];
        if (observer && observer->step)
            observer->step(observer->context, step->text);
        if ((steps[step->kind].unconditional && transaction_check_entry(transaction, err) < 0) ||
            steps[step->kind].run(transaction, step, err) < 0)
            return -1;
    }
    return 0;
}

/* Undoes what can be undone, and adds to `err` how the index is left. */
static enum result conclude_failure(struct transaction *transaction, struct error *err)
{
    bool unknown = transaction->unknown;
    bool rolled_back = !unknown && transaction_roll_back(transaction);
    const struct entry *entry = transaction->record.entry;
    if (unknown && transaction->open_state != STATE_UNKNOWN && !transaction->plan->within_rebuild)
        error_set(err, err->kind, "%s; look at it again, and repair it if it is stuck", err->message);
    else if (rolled_back && entry && entry->state == STATE_ACTIVE && transaction->stopped_job)
        error_set(err, err->kind, "%s; its job was stopped on the way, and it is now active", err->message);
    else if (rolled_back)
        error_set(err, err->kind, "%s; its entry is back as it was", err->message);
    else if (transaction->changed && err->kind != ERROR_CONFLICT && entry && state_is_transient(entry->state))
        error_set(err, err->kind, "%s; it is left in state %s%s", err->message, state_name(entry->state),
                  transaction->plan->within_rebuild ? "" : ", for repair");
    if (transaction->on_failure)
        transaction->on_failure(transaction);
    return unknown ? RESULT_UNKNOWN : transaction->changed ? RESULT_FAILED : RESULT_REFUSED;
}

void plan_execute(struct outcome *out, struct http_client *http, const struct plan *plan,
                  const struct observer *observer)
{
    if (plan->verdict != PLAN_READY) {
        out->result = plan->verdict == PLAN_NOTHING ? RESULT_DONE : RESULT_REFUSED;
        text_copy(out->message, sizeof out->message, text_or(plan->reason, ""));
        return;
    }
    struct transaction transaction = {
        .http = http,
        .settings = http_settings(http),
        .plan = plan,
        .observer = observer,
        .operator_name = settings_operator(http_settings(http)),
        .stream_start_ms = -1,
    };
    struct error said;
    out->result = run_steps(&transaction, &said) < 0 ? conclude_failure(&transaction, &said) : RESULT_DONE;
    if (out->result == RESULT_DONE)
        error_set(&said, ERROR_NONE, "%s%s", text_or(plan->success, "done"), text_or(transaction.detail, ""));
    text_copy(out->message, sizeof out->message, said.message);
    transaction_clear(&transaction);
}

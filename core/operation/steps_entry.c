/* The optimistic transaction: transient state, final state, and what a rollback needs. */
#include <stdlib.h>

#include "core/base/clock.h"
#include "core/base/machine.h"
#include "core/job/ending.h"
#include "core/local/registry.h"
#include "core/operation/steps.h"

static json_t *earlier_value(const json_t *source, const char *key, const json_t *like)
{
    json_t *value = json_object_get(source, key);
    if (json_is_string(like))
        return json_string(text_or(json_string_value(value), text_equal(key, "jobId") ? "unknown" : ""));
    if (json_is_boolean(like))
        return json_boolean(json_is_true(value));
    int64_t number = json_is_integer(value) ? json_integer_value(value) : 0;
    text_to_int64(&number, json_string_value(value));
    return json_integer(number);
}

/* Notes what `fields` are about to replace, unless an earlier write already has. */
static void remember(json_t *undo, const json_t *source, json_t *fields)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(fields, key, value)
    {
        if (!json_object_get(undo, key))
            json_object_set_new(undo, key, earlier_value(source, key, value));
    }
}

static json_t *state_fields(const struct execution *execution, const json_t *arguments, int64_t now_ms)
{
    const struct entry *entry = execution->record.entry;
    const char *state = json_text_at(arguments, "state");
    json_t *given = json_at(arguments, "fields");
    json_t *fields = json_is_object(given) ? json_deep_copy(given) : json_object();
    json_set_text(fields, "state", state);
    json_set_text(fields, "flintopToState", state);
    json_set_int(fields, "lastUpdateTime", now_ms);
    /* A transaction's later writes keep the state that it set out from. */
    if (!entry || !state_is_transient(entry->state) || entry->from_state == STATE_UNKNOWN)
        json_set_text(fields, "flintopFromState", state_name(entry ? entry->state : STATE_EMPTY));
    return fields;
}

/* Takes `fields`. */
static int write_undoably(struct execution *execution, json_t *fields, struct error *err)
{
    if (execution->undo)
        remember(execution->undo, execution->record.source, fields);
    execution->open_state = state_parse(json_text_at(fields, "state"));
    if (execution_write(execution, fields, err) < 0)
        return -1;
    free(execution->open_job);
    execution->open_job = xstrdup(execution->record.entry->job_id);
    return 0;
}

static int add_own_job(json_t *fields, struct execution *execution, int64_t now_ms, struct error *err)
{
    const struct plan *plan = execution->plan;
    char installation[RANDOM_ID_SIZE];
    if (installation_id(installation, execution->settings, true, err) < 0 ||
        job_reserve(&execution->ticket, execution->settings, plan->index, plan->plugin,
                    operation_info(plan->operation)->name, err) < 0)
        return -1;
    char *host = machine_host();
    json_t *job = json_object();
    json_set_text(job, "jobId", execution->ticket.id);
    json_set_int(job, "jobStartTime", now_ms);
    json_set_text(job, "flintopJob", execution->ticket.id);
    json_set_int(job, "flintopJobStart", now_ms);
    json_set_text(job, "flintopJobHome", installation);
    json_set_text(job, "flintopJobHost", host);
    json_set_text(job, "flintopJobPlugin", text_or(plan->plugin, ""));
    json_set_int(job, "flintopJobBeatMs", execution->settings->monitor.interval);
    free(host);

    json_decref(execution->earlier_job);
    execution->earlier_job = json_object();
    remember(execution->earlier_job, execution->record.source, job);
    json_object_update_new(fields, job);
    return 0;
}

int step_entry_begin(struct execution *execution, const json_t *arguments, struct error *err)
{
    int64_t now_ms = execution_now_ms(execution);
    json_t *fields = state_fields(execution, arguments, now_ms);
    if (json_true_at(arguments, "own") && add_own_job(fields, execution, now_ms, err) < 0) {
        json_decref(fields);
        return -1;
    }
    if (json_true_at(arguments, "one_shot"))
        json_set_int(fields, "lastRefreshStartTime", now_ms);
    execution_keep(execution);
    execution->undo = json_object();
    execution->undo_removes = !execution->record.entry;
    if (write_undoably(execution, fields, err) == 0)
        return 0;
    execution_keep(execution);
    return -1;
}

int step_entry_advance(struct execution *execution, const json_t *arguments, struct error *err)
{
    json_t *fields = state_fields(execution, arguments, execution_now_ms(execution));
    ending_retire_error(fields, execution->record.entry);
    json_set_bool(fields, "flintopPaused", false);
    json_set_int(fields, "flintopRefreshFailedAt", 0);
    return write_undoably(execution, fields, err);
}

int step_entry_commit(struct execution *execution, const json_t *arguments, struct error *err)
{
    json_t *fields = state_fields(execution, arguments, execution_now_ms(execution));
    /* No job ran under this transaction's id, so the entry goes back to naming the last one that did. */
    if (execution->ticket.id[0])
        json_object_update(fields, execution->earlier_job);
    if (execution->plan->operation == OPERATION_RECOVER && execution->undo)
        ending_retire_error(fields, execution->record.entry);
    /* The work is done, so going back would be a lie. */
    execution_keep(execution);
    if (execution_write(execution, fields, err) < 0)
        return -1;
    job_release(&execution->ticket, execution->settings);
    return 0;
}

int step_entry_note(struct execution *execution, const json_t *arguments, struct error *err)
{
    const json_t *fields = json_at(arguments, "fields");
    return execution_write(execution, fields ? json_deep_copy(fields) : json_object(), err);
}

int step_entry_confirm(struct execution *execution, const json_t *arguments, struct error *err)
{
    int64_t deadline_ms = clock_steady_ms() + json_int_at(arguments, "wait_ms", 0);
    for (int left_ms = 1; left_ms > 0; left_ms = clock_ms_until(deadline_ms)) {
        if (execution_is_stopping(execution))
            return error_set(err, ERROR_CANCELLED, "stopped before anything was changed");
        clock_sleep_ms(left_ms < 100 ? left_ms : 100);
    }
    return execution_check_entry(execution, err);
}

int step_entry_remove(struct execution *execution, const json_t *arguments, struct error *err)
{
    (void)arguments;
    execution_keep(execution);
    return execution_write(execution, NULL, err);
}

#include "core/operation/execution.h"

#include <stdlib.h>

#include "core/base/clock.h"
#include "core/job/ending.h"
#include "core/store/catalog.h"
#include "core/store/cluster_clock.h"

#define CONFLICT_ATTEMPTS 8

int64_t execution_now_ms(const struct execution *execution)
{
    return cluster_now_ms(execution->http, execution->plan->log);
}

int execution_reload(struct execution *execution, struct error *err)
{
    struct record record = {0};
    const struct plan *plan = execution->plan;
    if (plan->log && log_read(&record, execution->http, plan->log, plan->entry_id, err) < 0)
        return -1;
    record_clear(&execution->record);
    execution->record = record;
    return 0;
}

static int tell_who_won(const struct execution *execution, const struct guard *guard, struct error *err)
{
    const struct entry *now = execution->record.entry;
    if (!now)
        return error_set(err, ERROR_CONFLICT, "somebody else removed its entry first");
    const char *state = text_or(now->state_text, "unknown");
    if (entry_is_claimed(now, execution_now_ms(execution)))
        return error_set(err, ERROR_CONFLICT, "%s claimed it first, for %s; its state is %s",
                         text_or(now->claim.by, "somebody"), text_or(now->claim.operation, "an operation"),
                         state);
    if (now->last.by && now->last.at_ms != guard->operation_ms)
        return error_set(err, ERROR_CONFLICT, "%s got there first, with %s; its state is now %s",
                         now->last.by, text_or(now->last.operation, "another operation"), state);
    return error_set(err, ERROR_CONFLICT, "its entry changed meanwhile: its state is now %s, and its job %s",
                     state, text_or(now->job_id, "unknown"));
}

static bool guard_holds(const struct guard *guard, const struct entry *entry)
{
    if (!entry || !guard->state)
        return !entry && !guard->state;
    return text_equal(text_or(entry->state_text, ""), guard->state) &&
           text_equal(entry->job_id, guard->job_id) && entry->job_start_ms == guard->job_start_ms &&
           (guard->seq_no < 0 || entry->seq_no == guard->seq_no);
}

int execution_check_guard(struct execution *execution, struct error *err)
{
    const struct plan *plan = execution->plan;
    struct data_index data;
    /* In this order: a data index counts as absent only if it is so after the entry was read. */
    if (execution_reload(execution, err) < 0 ||
        catalog_read(&data, NULL, execution->http, plan->index, err) < 0)
        return -1;
    const struct entry *entry = execution->record.entry;
    bool newly_claimed = entry && entry_is_claimed(entry, execution_now_ms(execution)) &&
                         !text_equal(entry->claim.id, plan->guard.claim_id);
    if (!guard_holds(&plan->guard, entry) || newly_claimed)
        return tell_who_won(execution, &plan->guard, err);
    /* An index may wait long for its turn in a run. */
    if (entry && entry->ack.until_ms && entry->ack.until_ms != plan->guard.ack_until_ms)
        return error_set(err, ERROR_CONFLICT, "%s acked it after the plan was made%s%s",
                         text_or(entry->ack.by, "somebody"), entry->ack.note ? ": " : "",
                         text_or(entry->ack.note, ""));
    if (!text_equal(data.uuid, text_or(plan->guard.uuid, "")))
        return error_set(err, ERROR_CONFLICT, "its data index was %s since the plan was made",
                         !data.uuid[0]      ? "deleted"
                         : plan->guard.uuid ? "replaced"
                                            : "created");
    text_copy(execution->uuid, sizeof execution->uuid, data.uuid);
    return 0;
}

/* An index that was removed and created again has an entry just like the old one: only the uuid tells. */
static int check_same_index(struct execution *execution, struct error *err)
{
    struct data_index data;
    if (catalog_read(&data, NULL, execution->http, execution->plan->index, err) < 0)
        return -1;
    bool same = data.presence == PRESENCE_ABSENT || text_equal(data.uuid, execution->uuid);
    return same ? 0
                : error_set(err, ERROR_CONFLICT, "%s has created it anew meanwhile",
                            text_or(execution->record.entry->last.by, "somebody else"));
}

int execution_check_entry(struct execution *execution, struct error *err)
{
    struct entry *was = execution->record.entry ? entry_ref(execution->record.entry) : NULL;
    struct guard guard = {.seq_no = execution->changed ? -1 : execution->plan->guard.seq_no};
    char missing[] = "";
    if (was) {
        guard.state = was->state_text ? was->state_text : missing;
        guard.job_id = was->job_id;
        guard.operation_ms = was->last.at_ms;
        guard.job_start_ms = was->job_start_ms;
    }
    int rc = execution_reload(execution, err);
    const struct entry *now = execution->record.entry;
    if (rc == 0 && (!guard_holds(&guard, now) || (was && now && !text_equal(was->claim.id, now->claim.id))))
        rc = tell_who_won(execution, &guard, err);
    else if (rc == 0 && was && now && (now->seq_no != was->seq_no || !text_equal(now->txn, was->txn)))
        rc = check_same_index(execution, err);
    entry_unref(was);
    return rc;
}

static int write_once(struct execution *execution, const json_t *fields, struct error *err)
{
    const struct plan *plan = execution->plan;
    if (execution->record.entry)
        return fields ? log_update(&execution->record, execution->http, fields, err)
                      : log_remove(&execution->record, execution->http, err);
    if (!plan->log)
        return error_set(err, ERROR_REFUSED, "its data source cannot be told: name it with --datasource");
    if (!fields)
        return 0;
    if (log_ensure(execution->http, plan->log, err) < 0) {
        /* The entry was not tried, so nothing about it is in doubt. */
        err->kind = ERROR_FAILED;
        return -1;
    }
    return log_create(&execution->record, execution->http, plan->log, plan->entry_id, fields, err);
}

int execution_write(struct execution *execution, json_t *fields, struct error *err)
{
    /* An ack has fields of its own, and must not hide who last worked on the index. */
    if (fields && execution->plan->operation != OPERATION_ACK) {
        json_set_text(fields, "flintopOperation", operation_info(execution->plan->operation)->name);
        json_set_text(fields, "flintopOperator", execution->operator_name);
        json_set_int(fields, "flintopOperationTime", execution_now_ms(execution));
        json_set_int(fields, "flintopOperationDocs", execution->docs);
        /* A claim that the plan found has lapsed, or was overridden by force. */
        if (execution->plan->guard.claim_id && !*execution->claim &&
            !json_object_get(fields, "flintopClaimId"))
            ending_release_claim(fields);
    }
    int rc = -1;
    for (int attempt = 0; attempt < CONFLICT_ATTEMPTS && execution_check_entry(execution, err) == 0;
         attempt++) {
        rc = write_once(execution, fields, err);
        execution->unknown = execution->unknown || (rc < 0 && err->kind == ERROR_UNREACHABLE);
        if (rc == 0 || err->kind != ERROR_CONFLICT)
            break;
    }
    execution->changed = execution->changed || rc == 0;
    json_decref(fields);
    return rc;
}

void execution_keep(struct execution *execution)
{
    json_decref(execution->undo);
    execution->undo = NULL;
    execution->undo_removes = false;
}

bool execution_roll_back(struct execution *execution, struct error *err)
{
    const struct entry *entry = execution->record.entry;
    bool still_ours =
        entry && entry->state == execution->open_state && text_equal(entry->job_id, execution->open_job);
    if (!execution->undo || !still_ours)
        return false;
    /* `refreshing` would name a job that this plan has ended. */
    if (execution->stopped_job && state_parse(json_text_at(execution->undo, "state")) == STATE_REFRESHING)
        json_set_text(execution->undo, "state", state_name(STATE_ACTIVE));
    return execution_write(execution, execution->undo_removes ? NULL : json_copy(execution->undo), err) == 0;
}

void execution_note(struct execution *execution, const char *format, ...)
{
    const struct observer *observer = execution->observer;
    char *text = NULL;
    FORMAT_ARGUMENTS(text, format);
    if (observer && observer->note)
        observer->note(observer->context, text);
    free(text);
}

enum stop observer_stop(const struct observer *observer)
{
    return observer && observer->stopping ? observer->stopping(observer->context) : STOP_NONE;
}

bool execution_is_stopping(const struct execution *execution)
{
    return observer_stop(execution->observer) != STOP_NONE;
}

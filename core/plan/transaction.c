#include "core/plan/transaction.h"

#include <stdlib.h>

#include "core/base/clock.h"
#include "core/store/catalog.h"
#include "core/store/cluster_clock.h"

#define CONFLICT_ATTEMPTS 8

int64_t transaction_now_ms(const struct transaction *transaction)
{
    return cluster_now_ms(transaction->http, transaction->plan->log);
}

int transaction_reload(struct transaction *transaction, struct error *err)
{
    struct record record = {0};
    const struct plan *plan = transaction->plan;
    if (plan->log && log_read(&record, transaction->http, plan->log, plan->entry_id, err) < 0)
        return -1;
    record_clear(&transaction->record);
    transaction->record = record;
    return 0;
}

MUST_CHECK static int tell_who_won(const struct transaction *transaction, const struct guard *guard,
                                   struct error *err)
{
    const struct entry *now = transaction->record.entry;
    if (!now)
        return error_set(err, ERROR_CONFLICT, "somebody else removed its entry first");
    const char *state = text_or(now->state_text, "unknown");
    if (entry_is_claimed(now, transaction_now_ms(transaction)))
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

int transaction_check_guard(struct transaction *transaction, struct error *err)
{
    const struct plan *plan = transaction->plan;
    struct data_index data;
    /* In this order: a data index counts as absent only if it is so after the entry was read. */
    if (transaction_reload(transaction, err) < 0 ||
        catalog_read(&data, NULL, transaction->http, plan->index, err) < 0)
        return -1;
    /* Whoever has changed the data index wrote the entry first, but perhaps after it was read here. */
    bool same_index = text_equal(data.uuid, text_or(plan->guard.uuid, ""));
    if (!same_index && transaction_reload(transaction, err) < 0)
        return -1;
    const struct entry *entry = transaction->record.entry;
    bool newly_claimed = entry && entry_is_claimed(entry, transaction_now_ms(transaction)) &&
                         !text_equal(entry->claim.id, plan->guard.claim_id);
    if (!guard_holds(&plan->guard, entry) || newly_claimed)
        return tell_who_won(transaction, &plan->guard, err);
    /* An index may wait long for its turn in a run. */
    if (entry && entry->ack.until_ms && entry->ack.until_ms != plan->guard.ack_until_ms)
        return error_set(err, ERROR_CONFLICT, "%s acked it after the plan was made%s%s",
                         text_or(entry->ack.by, "somebody"), entry->ack.note ? ": " : "",
                         text_or(entry->ack.note, ""));
    if (!same_index)
        return error_set(err, ERROR_CONFLICT, "its data index was %s since the plan was made",
                         !data.uuid[0]      ? "deleted"
                         : plan->guard.uuid ? "replaced"
                                            : "created");
    text_copy(transaction->uuid, sizeof transaction->uuid, data.uuid);
    return 0;
}

/* An index that was removed and created again has an entry just like the old one: only the uuid tells. */
MUST_CHECK static int check_same_index(struct transaction *transaction, struct error *err)
{
    struct data_index data;
    if (catalog_read(&data, NULL, transaction->http, transaction->plan->index, err) < 0)
        return -1;
    bool same = data.presence == PRESENCE_ABSENT || text_equal(data.uuid, transaction->uuid);
    return same ? 0
                : error_set(err, ERROR_CONFLICT, "%s has created it anew meanwhile",
                            text_or(transaction->record.entry->last.by, "somebody else"));
}

int transaction_check_entry(struct transaction *transaction, struct error *err)
{
    struct entry *was = transaction->record.entry ? entry_ref(transaction->record.entry) : NULL;
    struct guard guard = {.seq_no = transaction->changed ? -1 : transaction->plan->guard.seq_no};
    if (was) {
        guard.state = text_or(was->state_text, "");
        guard.job_id = was->job_id;
        guard.operation_ms = was->last.at_ms;
        guard.job_start_ms = was->job_start_ms;
    }
    int rc = transaction_reload(transaction, err);
    const struct entry *now = transaction->record.entry;
    if (rc == 0 && (!guard_holds(&guard, now) || (was && now && !text_equal(was->claim.id, now->claim.id))))
        rc = tell_who_won(transaction, &guard, err);
    else if (rc == 0 && was && now && (now->seq_no != was->seq_no || !text_equal(now->txn, was->txn)))
        rc = check_same_index(transaction, err);
    entry_unref(was);
    return rc;
}

MUST_CHECK static int write_once(struct transaction *transaction, const struct entry_patch *patch,
                                 struct error *err)
{
    const struct plan *plan = transaction->plan;
    if (transaction->record.entry)
        return patch ? log_update(&transaction->record, transaction->http, patch, err)
                     : log_remove(&transaction->record, transaction->http, err);
    if (!plan->log)
        return error_set(err, ERROR_REFUSED, "its data source cannot be told: name it with --datasource");
    if (!patch)
        return 0;
    if (log_ensure(transaction->http, plan->log, err) < 0) {
        /* The entry was not tried, so nothing about it is in doubt. */
        err->kind = ERROR_FAILED;
        return -1;
    }
    return log_create(&transaction->record, transaction->http, plan->log, plan->entry_id, patch, err);
}

int transaction_write(struct transaction *transaction, struct entry_patch *patch, struct error *err)
{
    const struct plan *plan = transaction->plan;
    /* An ack has fields of its own, and must not hide who last worked on the index. */
    if (patch && !plan->operation->is_note) {
        patch_operation(patch, (struct last_operation){plan->operation->name, transaction->operator_name,
                                                       transaction_now_ms(transaction), plan->docs});
        /* A claim that the plan found has lapsed, or was overridden by force. */
        if (plan->guard.claim_id && !*transaction->claim)
            patch_claim(patch, (struct claim){0});
    }
    int rc = -1;
    for (int attempt = 0; attempt < CONFLICT_ATTEMPTS && transaction_check_entry(transaction, err) == 0;
         attempt++) {
        rc = write_once(transaction, patch, err);
        transaction->unknown = transaction->unknown || (rc < 0 && err->kind == ERROR_UNREACHABLE);
        if (rc == 0 || err->kind != ERROR_CONFLICT)
            break;
    }
    transaction->changed = transaction->changed || rc == 0;
    if (patch)
        patch_clear(patch);
    return rc;
}

void transaction_keep(struct transaction *transaction)
{
    patch_clear(&transaction->undo);
    transaction->undo_removes = false;
}

bool transaction_roll_back(struct transaction *transaction)
{
    const struct entry *entry = transaction->record.entry;
    struct error err;
    if (patch_is_empty(&transaction->undo) || !entry || entry->state != transaction->open_state ||
        !text_equal(entry->job_id, transaction->open_job))
        return false;
    /* `refreshing` would name a job that this plan has ended. */
    if (transaction->stopped_job && patch_new_state(&transaction->undo) == STATE_REFRESHING)
        patch_state(&transaction->undo, STATE_ACTIVE);
    return transaction_write(transaction, transaction->undo_removes ? NULL : &transaction->undo, &err) == 0;
}

void transaction_clear(struct transaction *transaction)
{
    job_release(&transaction->ticket, transaction->settings);
    record_clear(&transaction->record);
    patch_clear(&transaction->undo);
    patch_clear(&transaction->earlier_job);
    free(transaction->open_job);
    free(transaction->detail);
    free(transaction->operator_name);
}

void transaction_note(struct transaction *transaction, const char *format, ...)
{
    char *text = NULL;
    FORMAT_ARGUMENTS(text, format);
    observer_note(transaction->observer, text);
    free(text);
}

bool transaction_is_stopping(const struct transaction *transaction)
{
    return observer_stop(transaction->observer) != STOP_NONE;
}

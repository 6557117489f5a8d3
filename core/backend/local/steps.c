/* The steps on what this machine runs and keeps: jobs, the records and checkpoints of indices, and tables. */
#include <stdlib.h>

#include "core/backend/backend.h"
#include "core/base/clock.h"
#include "core/job/ending.h"
#include "core/local/checkpoint.h"
#include "core/local/registry.h"
#include "core/local/table.h"
#include "core/plugin/insert.h"
#include "core/store/fence.h"

/* An alias change cannot be conditional. So it names only aliases that were there while the entry was still
 * ours: however late it arrives, it cannot remove that of a newer job. */
MUST_CHECK static int swap_aliases(struct transaction *transaction, const char *added, struct error *err)
{
    struct text_list old = {0};
    int rc = fence_list(&old, transaction->http, transaction->plan->index, err);
    if (rc == 0 && old.count)
        rc = transaction_check_entry(transaction, err);
    if (rc == 0)
        rc = fence_swap(transaction->http, transaction->plan->index, &old, added, err);
    if (old.count && (rc == 0 || err->kind == ERROR_UNREACHABLE))
        transaction->stopped_job = true;
    text_list_free(&old);
    return rc;
}

int step_stop_job(struct transaction *transaction, const struct step *step, struct error *err)
{
    (void)step;
    const struct entry *entry = transaction->record.entry;
    /* Outside a transaction a new job may have started, so only the old job's own alias may go. */
    bool in_transaction = entry && state_is_transient(entry->state);
    const char *old = transaction->plan->guard.job_id;
    int rc = 0;
    if (transaction->uuid[0] && in_transaction)
        rc = swap_aliases(transaction, NULL, err);
    else if (transaction->uuid[0] && job_id_valid(old))
        rc = fence_remove(transaction->http, transaction->plan->index, old, err);
    /* A block that keeps the alias keeps rows out too, and the job still ends at its next beat. */
    if (rc < 0 && err->kind != ERROR_BLOCKED)
        return -1;
    job_stop(transaction->settings, old);
    return 0;
}

static void remove_alias(struct transaction *transaction, const char *job_id)
{
    struct error err;
    if (*job_id && fence_remove(transaction->http, transaction->plan->index, job_id, &err) < 0)
        transaction_note(transaction, "an unused alias stays until the next job: %s", err.message);
}

static void remove_new_alias(struct transaction *transaction)
{
    remove_alias(transaction, transaction->ticket.id);
}

int step_fence_job(struct transaction *transaction, const struct step *step, struct error *err)
{
    (void)step;
    transaction->on_failure = remove_new_alias;
    if (swap_aliases(transaction, transaction->ticket.id, err) < 0)
        return -1;
    job_stop(transaction->settings, transaction->plan->guard.job_id);
    /* Whoever took the entry over meanwhile may not have seen our alias, so we must not use it. */
    return transaction_check_entry(transaction, err);
}

/* The monitor is gone without a word, as after SIGKILL or on a full disk: the entry tells the rest. */
MUST_CHECK static int conclude_silent_job(struct transaction *transaction, const struct job_task *job,
                                          struct error *err)
{
    static const char cause[] = "the job's monitor was killed";
    if (transaction_reload(transaction, err) < 0) {
        transaction->unknown = true;
        return error_prefix(err, "the job ended without a word");
    }
    const struct entry *entry = transaction->record.entry;
    if (ending_is_up_to(entry, job->id)) {
        struct entry_patch patch =
            ending_patch(entry, job->streaming, cause, FLINTOP_RETRY_HELPS, transaction_now_ms(transaction));
        if (transaction_write(transaction, &patch, err) == 0)
            remove_alias(transaction, job->id);
        transaction->unknown = false;
        return error_set(err, ERROR_FAILED, "%s", cause);
    }
    bool ours = entry && text_equal(entry->job_id, job->id);
    if (ours && !job->streaming && entry->state == STATE_ACTIVE &&
        entry->refresh_complete_ms >= entry->job_start_ms)
        return 0;
    return error_set(err, ERROR_FAILED, "%s",
                     text_or(ours ? entry->error : NULL, "the job ended without a word"));
}

MUST_CHECK static int conclude_job(struct transaction *transaction, const struct job_task *job,
                                   const struct job_status *status, struct error *err)
{
    unsigned long long rows = status->progress.rows;
    switch (status->result) {
    case JOB_DONE:
        transaction->detail = xasprintf(": %llu row%s written, %llu deleted", rows, rows == 1 ? "" : "s",
                                        (unsigned long long)status->progress.deleted);
        return 0;
    case JOB_STOPPED:
        return error_set(err, ERROR_CONFLICT, "its job was stopped: %s",
                         text_or(status->message, "no reason given"));
    case JOB_FAILED:
    case JOB_UNKNOWN:
        return error_set(err, ERROR_FAILED, "%s", text_or(status->message, "its job failed"));
    case JOB_NO_RESULT:
        break;
    }
    if (!status->alive)
        return conclude_silent_job(transaction, job, err);
    if (status->under_way)
        return 0;
    transaction->unknown = true;
    return error_set(err, ERROR_FAILED, "job %s is running, but has not written a heartbeat yet", job->id);
}

int step_run_job(struct transaction *transaction, const struct step *step, struct error *err)
{
    const struct job_ticket launched = transaction->ticket;
    const struct observer *observer = transaction->observer;
    struct job_task job = step->job;
    job.id = launched.id;
    job.uuid = transaction->uuid;
    job.log = transaction->plan->log;
    job.entry_id = transaction->plan->entry_id;
    if (job_launch(&launched, transaction->settings, struct_to_json(&job, job_task_members), err) < 0)
        return -1;
    /* From here the monitor answers for the entry. */
    transaction_keep(transaction);
    job_release(&transaction->ticket, transaction->settings);
    if (observer && observer->job)
        observer->job(observer->context, job.id);

    /* A one-shot is followed until its lock is free, so that whatever comes next finds it gone. */
    struct job_wait wait = {.stops_job = true, .until_gone = true};
    if (job.streaming)
        wait = (struct job_wait){.limit_ms = FIRST_BEAT_TIMEOUT_MS};
    struct job_status status = job_follow(transaction->settings, job.id, wait, observer);
    int rc = conclude_job(transaction, &job, &status, err);
    job_status_clear(&status);
    return rc;
}

int step_register_index(struct transaction *transaction, const struct step *step, struct error *err)
{
    struct local_index index = {
        .key = xstrdup(step->record.key),
        .cluster = xstrdup(transaction->settings->cluster.url),
        .name = xstrdup(transaction->plan->index),
        .table = xstrdup(step->record.table),
        .checkpoint = xstrdup(step->record.checkpoint),
    };
    int rc = local_index_save(transaction->settings, &index, err);
    local_index_clear(&index);
    return rc;
}

static void copy_value(const char *key, const char *value, void *to)
{
    checkpoint_put(to, key, value);
}

/* One that cannot be read is left behind: starting afresh only repeats work. */
MUST_CHECK static int copy_checkpoint(const struct settings *settings, const char *from, const char *to,
                                      const char *uuid, struct error *err)
{
    struct checkpoint *old = NULL;
    struct checkpoint *new = NULL;
    int rc = 0;
    if (checkpoint_open(&old, settings, from, uuid, err) == 0 &&
        (rc = checkpoint_open(&new, settings, to, uuid, err)) == 0) {
        checkpoint_each(old, copy_value, new);
        rc = checkpoint_commit(new, err);
    }
    checkpoint_free(new);
    checkpoint_free(old);
    return rc;
}

int step_move_checkpoint(struct transaction *transaction, const struct step *step, struct error *err)
{
    struct local_index index = {0};
    if (local_index_load(&index, transaction->settings, step->record.key, err) < 0)
        return -1;
    char *old = index.checkpoint;
    index.checkpoint = xstrdup(step->record.checkpoint);
    int rc = 0;
    if (!text_equal(old, index.checkpoint)) {
        rc = copy_checkpoint(transaction->settings, old, index.checkpoint, transaction->uuid, err);
        if (rc == 0)
            rc = local_index_save(transaction->settings, &index, err);
        if (rc == 0 && checkpoint_remove(transaction->settings, old, transaction->uuid, err) < 0)
            transaction_note(transaction, "the old checkpoint stays: %s", err->message);
    }
    free(old);
    local_index_clear(&index);
    return rc;
}

/* Never fails: the data is already gone, and the entry must follow it. */
int step_forget_index(struct transaction *transaction, const struct step *step, struct error *err)
{
    const char *key = step->record.key;
    struct local_index index = {0};
    if (!key || local_index_load(&index, transaction->settings, key, err) < 0)
        return 0;
    /* A snapshot restored on another cluster carries the original's key. */
    bool is_original = text_equal(index.cluster, transaction->settings->cluster.url);
    if (text_equal(index.name, transaction->plan->index) &&
        (checkpoint_remove(transaction->settings, index.checkpoint, transaction->uuid, err) < 0 ||
         (is_original && local_index_remove(transaction->settings, key, err) < 0)))
        transaction_note(transaction, "its checkpoint stays: %s", err->message);
    local_index_clear(&index);
    return 0;
}

int step_add_table(struct transaction *transaction, const struct step *step, struct error *err)
{
    return table_add(transaction->settings, step->table.definition, err);
}

int step_remove_table(struct transaction *transaction, const struct step *step, struct error *err)
{
    (void)step;
    return table_remove(transaction->settings, transaction->plan->index, err);
}

static bool is_stopping(const void *transaction)
{
    return transaction_is_stopping(transaction);
}

int step_insert(struct transaction *transaction, const struct step *step, struct error *err)
{
    struct text_list warnings = {0};
    const struct insert_task task = {step->job.spec, step->table.insert};
    enum insert_ending ending =
        insert_run(&warnings, transaction->settings, &task, is_stopping, transaction, err);
    for (size_t i = 0; i < warnings.count; i++)
        observer_note(transaction->observer, warnings.items[i]);
    text_list_free(&warnings);
    transaction->changed = ending != INSERT_NOT_BEGUN;
    transaction->unknown = ending == INSERT_CUT_SHORT;
    if (transaction->unknown)
        return error_set(err, ERROR_FAILED, "%s; look at the table before you insert these rows again",
                         err->message);
    return ending == INSERT_DONE ? 0 : -1;
}

/* Stopping, fencing and running local jobs. */
#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/process.h"
#include "core/job/ending.h"
#include "core/operation/steps.h"
#include "core/store/fence.h"

#define FIRST_BEAT_TIMEOUT_MS (2 * MINUTE_MS)
#define PROGRESS_MS 200

/* An alias change cannot be conditional. So it names only aliases that were there while the entry was still
 * ours: however late it arrives, it cannot remove that of a newer job. */
static int swap_aliases(struct execution *execution, const char *added, struct error *err)
{
    struct text_list old = {0};
    int rc = fence_list(&old, execution->http, execution->plan->index, err);
    if (rc == 0 && old.count)
        rc = execution_check_entry(execution, err);
    if (rc == 0)
        rc = fence_swap(execution->http, execution->plan->index, &old, added, err);
    if (old.count && (rc == 0 || err->kind == ERROR_UNREACHABLE))
        execution->stopped_job = true;
    text_list_free(&old);
    return rc;
}

int step_job_stop(struct execution *execution, const json_t *arguments, struct error *err)
{
    (void)arguments;
    const struct entry *entry = execution->record.entry;
    /* Outside a transaction a new job may have started, so only the old job's own alias may go. */
    bool in_transaction = entry && state_is_transient(entry->state);
    const char *old = execution->plan->guard.job_id;
    int rc = 0;
    if (execution->uuid[0] && in_transaction)
        rc = swap_aliases(execution, NULL, err);
    else if (execution->uuid[0] && job_id_valid(old))
        rc = fence_remove(execution->http, execution->plan->index, old, err);
    /* A block that keeps the alias keeps rows out too, and the job still ends at its next beat. */
    if (rc < 0 && err->kind != ERROR_BLOCKED)
        return -1;
    job_stop(execution->settings, old);
    return 0;
}

int step_job_fence(struct execution *execution, const json_t *arguments, struct error *err)
{
    (void)arguments;
    execution->added_alias = true;
    if (swap_aliases(execution, execution->ticket.id, err) < 0)
        return -1;
    job_stop(execution->settings, execution->plan->guard.job_id);
    /* Whoever took the entry over meanwhile may not have seen our alias, so we must not use it. */
    return execution_check_entry(execution, err);
}

/* The monitor is gone without a word, as after SIGKILL or on a full disk: the entry tells the rest. */
static int conclude_silent_job(struct execution *execution, const char *id, bool streaming, struct error *err)
{
    static const char cause[] = "the job's monitor was killed";
    if (execution_reload(execution, err) < 0) {
        execution->unknown = true;
        return error_prefix(err, "the job ended without a word");
    }
    const struct entry *entry = execution->record.entry;
    if (ending_is_up_to(entry, id)) {
        json_t *fields =
            ending_fields(entry, streaming, cause, FLINTOP_RETRY_HELPS, execution_now_ms(execution));
        if (execution_write(execution, fields, err) == 0)
            fence_remove(execution->http, execution->plan->index, id, err);
        execution->unknown = false;
        return error_set(err, ERROR_FAILED, "%s", cause);
    }
    bool ours = entry && text_equal(entry->job_id, id);
    if (ours && !streaming && entry->state == STATE_ACTIVE &&
        entry->refresh_complete_ms >= entry->job_start_ms)
        return 0;
    return error_set(err, ERROR_FAILED, "%s",
                     text_or(ours ? entry->error : NULL, "the job ended without a word"));
}

static int conclude_job(struct execution *execution, const struct job_status *status, struct error *err)
{
    for (size_t i = 0; i < status->warnings.count; i++)
        execution_note(execution, "%s", status->warnings.items[i]);
    if (!status->result)
        return 0;
    if (text_equal(status->result, "stopped"))
        return error_set(err, ERROR_CONFLICT, "its job was stopped: %s",
                         text_or(status->message, "no reason given"));
    if (!text_equal(status->result, "done"))
        return error_set(err, ERROR_FAILED, "%s", text_or(status->message, "its job failed"));
    unsigned long long rows = status->progress.rows;
    execution->detail = xasprintf(": %llu row%s written, %llu deleted", rows, rows == 1 ? "" : "s",
                                  (unsigned long long)status->progress.deleted);
    return 0;
}

static int follow_job(struct execution *execution, const char *id, bool streaming, struct error *err)
{
    const struct observer *observer = execution->observer;
    char *folder = job_folder(execution->settings, id);
    int64_t started_ms = clock_steady_ms();
    int64_t reported_ms = 0;
    struct job_status status = {0};
    bool alive = true;
    /* A one-shot is followed until its lock is free, so that whatever comes next finds it gone. */
    while (alive && !(streaming && (status.under_way || status.result))) {
        int64_t waited_ms = clock_steady_ms() - started_ms;
        if (streaming && (waited_ms > FIRST_BEAT_TIMEOUT_MS || execution_is_stopping(execution)))
            break;
        enum stop stop = streaming ? STOP_NONE : observer_stop(observer);
        if (stop == STOP_ASKED)
            job_cancel(execution->settings, id);
        else if (stop == STOP_SIGNALLED)
            job_stop(execution->settings, id);
        clock_sleep_ms(waited_ms < SECOND_MS ? 2 : 25);
        alive = process_is_alive(folder);
        job_status_clear(&status);
        if (job_read(&status, execution->settings, id, err) == 0 && observer && observer->progress &&
            clock_steady_ms() - reported_ms >= PROGRESS_MS) {
            observer->progress(observer->context, id, &status.progress);
            reported_ms = clock_steady_ms();
        }
    }
    int rc = 0;
    if (status.result || (alive && status.under_way)) {
        rc = conclude_job(execution, &status, err);
    } else if (!alive) {
        rc = conclude_silent_job(execution, id, streaming, err);
    } else {
        execution->unknown = true;
        rc = error_set(err, ERROR_FAILED, "job %s is running, but has not written a heartbeat yet", id);
    }
    job_status_clear(&status);
    free(folder);
    return rc;
}

int step_job_run(struct execution *execution, const json_t *arguments, struct error *err)
{
    struct job_ticket launched = execution->ticket;
    json_t *task = json_deep_copy(arguments);
    json_set_text(task, "job", launched.id);
    json_set_text(task, "uuid", execution->uuid);
    json_set_text(task, "log", execution->plan->log);
    json_set_text(task, "entry_id", execution->plan->entry_id);
    int rc = job_launch(&execution->ticket, execution->settings, task, err);
    json_decref(task);
    if (rc < 0)
        return -1;
    /* From here the monitor answers for the entry. */
    execution_keep(execution);
    job_release(&execution->ticket, execution->settings);
    return follow_job(execution, launched.id, json_true_at(arguments, "streaming"), err);
}

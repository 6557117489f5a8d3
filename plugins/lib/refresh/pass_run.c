#include "lib/refresh/pass_run.h"

#include "lib/base/monotonic.h"
#include "lib/documents/document_id.h"

#include <inttypes.h>
#include <stdlib.h>

/* A commit waits for all rows in flight, so it is not made often. */
enum {
    COMMIT_EVERY_MS = 15000
};

bool running_check(struct running *running, int result)
{
    running->failed |= result < 0;
    return result >= 0;
}

bool running_commit(struct running *running)
{
    struct flintop_job *job = running->job;
    if (!running_collect_rejections(running))
        return false;
    bool needed = running->uncommitted;
    running->uncommitted = false;
    running->files_in_batch = 0;
    running->committed_at = monotonic_ms();
    if (needed && !running_check(running, job->host->commit(job)))
        return false;
    running->pass->refresher->deletions.unconfirmed = false;
    return !running->refusal ||
           running_check(running, job->host->fail(job, FLINTOP_RETRY_FUTILE, "%s", running->refusal));
}

bool running_commit_is_due(const struct running *running)
{
    size_t batch = running->recipe->files_per_batch;
    return (batch && running->files_in_batch >= batch) ||
           monotonic_ms() - running->committed_at >= COMMIT_EVERY_MS;
}

void running_record(struct running *running, const char *uri, const struct ledger_entry *entry)
{
    ledger_enter(running->job, uri, entry);
    running->uncommitted = true;
}

bool running_disown(struct running *running)
{
    if (running->disowned)
        return true;
    running->disowned = true;
    bool needed = false;
    for (size_t i = running->next; i < running->pass->task_count; i++) {
        struct ledger_entry entry = running->pass->tasks[i].before;
        if (!entry.documents || entry.state == LEDGER_SUSPECT)
            continue;
        entry.state = LEDGER_SUSPECT;
        running_record(running, running->pass->tasks[i].uri, &entry);
        needed = true;
    }
    return !needed || running_commit(running);
}

bool running_report(struct running *running, uint64_t unfinished_bytes)
{
    uint64_t done = running->finished_bytes + unfinished_bytes, total = running->total_bytes;
    /* The last step is the commit: rows that were only read are not in the index. */
    running->job->host->progress(running->job, done < total || !total ? done : total - 1, total);
    return !running->job->host->stopping(running->job);
}

/* Deletes the documents that the file no longer has, and enters it in the ledger. */
static bool conclude(struct running *running, const struct file_task *task)
{
    if (task->after.documents < task->before.documents) {
        struct document_id id = document_id_of(task->uri, running->recipe->covering != NULL);
        if (!running_disown(running))
            return false;
        uint64_t rows = task->before.documents - task->after.documents, stored = ledger_stored(&task->before);
        deletions_add(&running->pass->refresher->deletions, running->job,
                      task->path ? DELETION_FILE_SHORTER : DELETION_FILE_GONE, task->uri,
                      rows < stored ? rows : stored);
        for (uint64_t number = task->after.documents; number < task->before.documents; number++)
            if (!running_check(running,
                               running->job->host->delete_row(running->job, document_id_at(&id, number))))
                return false;
    }
    running_record(running, task->uri, &task->after);
    return true;
}

static void pass_on_findings(const struct running *running, struct file_task *task)
{
    struct refresher *refresher = running->pass->refresher;
    if (task->unsettled)
        path_list_add(&refresher->unsettled, task->path);
    /* A stream meets half-written records all the time, and mentions only those that last. */
    if (task->unfinished && (running->pass->whole || refresher->mode != REFRESHER_STREAMING))
        refresher_notice(refresher, "left a last record that looks half-written until the file grows: %s",
                         task->unfinished);
    if (task->oddity.what)
        refresher_notice(refresher, "%s, line %" PRIu64 ": %s", task->path, task->oddity.line,
                         task->oddity.what);
    if (task->unsettled && running->recipe->skipping)
        return; /* the whole file is read, and its bad rows counted, again */
    refresher->dropped += task->dropped;
    if (!refresher->first_drop) {
        refresher->first_drop = task->first_drop;
        task->first_drop = NULL;
    }
}

bool running_finish_task(struct running *running, struct file_task *task)
{
    if (task->outcome == FILE_INTERRUPTED)
        return false;
    if (task->outcome == FILE_FAILED)
        return running_commit(running) &&
               running_check(running, problem_fail_job(running->job, task->problem));
    if (task->outcome == FILE_VANISHED)
        running->pass->partial = running->pass->refresher->must_list = true;
    else if (!conclude(running, task))
        return false;
    pass_on_findings(running, task);
    running->next++;
    running->files_in_batch++;
    running->finished_bytes += task->size;
    return running_poll_rejections(running) && running_report(running, 0) &&
           (!running_commit_is_due(running) || running_commit(running));
}

int pass_run(struct pass *pass)
{
    struct running running = {
        .pass = pass,
        .job = pass->refresher->job,
        .recipe = &pass->refresher->recipe,
        .patient = pass->refresher->mode != REFRESHER_FULL,
        .uncommitted = pass->uncommitted,
        .committed_at = monotonic_ms(),
    };
    running_expect_rejections(&running);
    for (size_t i = 0; i < pass->read_count; i++)
        running.total_bytes += pass->tasks[i].size;
    bool going = running.recipe->covering ? pass_read_covering(&running) : pass_read_skipping(&running);
    /* Removals come last, so that the index is not empty while its files are replaced by others. */
    if (going && running.next < pass->task_count)
        going = running_collect_rejections(&running) && (!running.refusal || running_commit(&running));
    for (; going && running.next < pass->task_count; running.next++)
        going = conclude(&running, &pass->tasks[running.next]) && running_report(&running, 0);
    if (going && running_commit(&running) && pass->task_count)
        running.job->host->progress(running.job, running.total_bytes, running.total_bytes);
    free(running.stretches);
    free(running.refusal);
    return running.failed ? -1 : 0;
}

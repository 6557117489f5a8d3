/* The step that has a job's manager cancel it, and waits for its final state. */
#include <stdlib.h>

#include "core/backend/backend.h"
#include "core/backend/spark/manager.h"
#include "core/backend/spark/old_job.h"

#define TELL_EVERY_MS (30 * SECOND_MS)
#define FIRST_PAUSE_MS 100
#define MOST_REFUSALS 3

/* A refusal may only mean that the job has just ended, so the manager's next word decides. */
MUST_CHECK static int await_end(struct transaction *transaction, const struct job_ref *job, struct error *err)
{
    const struct settings *settings = transaction->settings;
    int64_t began_ms = clock_steady_ms(), told_ms = began_ms, pause_ms = FIRST_PAUSE_MS;
    bool accepted = false;

    for (int refusals = 0;; pause_ms *= 2) {
        struct job_report report = manager_inspect_one(settings, job);
        bool ended = job_report_is_final(&report),
             overdue = clock_steady_ms() - began_ms > settings->spark.start_timeout;
        char *word = report.ref.id ? job_report_text(&report) : xstrdup("its manager says nothing");

        if (ended || clock_steady_ms() - told_ms >= TELL_EVERY_MS) {
            told_ms = clock_steady_ms();
            transaction_note(transaction, "%s", word);
        }
        if (overdue)
            error_set(err, ERROR_FAILED, "job %s had not ended after %s: %s", job->id,
                      duration_text(settings->spark.start_timeout).text, word);
        job_report_clear(&report);
        free(word);
        if (ended || overdue)
            return ended ? 0 : -1;
        if (refusals == MOST_REFUSALS)
            return error_prefix(err, "job %s could not be cancelled", job->id);
        if (transaction_is_stopping(transaction))
            return error_set(err, ERROR_CANCELLED, "the wait for the end of job %s was given up", job->id);
        accepted = accepted || manager_cancel(settings, job, err) == 0;
        refusals += !accepted;
        transaction->changed = transaction->changed || accepted;
        pause_ms = pause_ms < manager_interval_ms(settings) ? pause_ms : manager_interval_ms(settings);
        clock_sleep_ms(pause_ms);
    }
}

int step_cancel_job(struct transaction *transaction, const struct step *step, struct error *err)
{
    if (await_end(transaction, &step->remote, err) < 0)
        return error_set(err, err->kind, "%s; the plan went no further", err->message);
    return spark_reload_after_end(transaction, err);
}

/* Flint has done the statement, and its stream would stop by itself, so a failure is only worth a note. */
int step_cancel_stream(struct transaction *transaction, const struct step *step, struct error *err)
{
    struct entry *before = entry_ref(transaction->record.entry);
    struct entry_patch patch = {0};

    if (await_end(transaction, &step->remote, err) < 0) {
        transaction_note(transaction, "its stream may write for five more beats: %s", err->message);
    } else if (before && transaction_reload(transaction, err) == 0 && transaction->record.entry &&
               transaction->record.entry->job_start_ms == before->job_start_ms &&
               (transaction->record.entry->state == STATE_ACTIVE ||
                transaction->record.entry->state == STATE_DELETED) &&
               !entry_is_claimed(transaction->record.entry, transaction_now_ms(transaction))) {
        patch_job_ended(&patch, before);
        if (log_update(&transaction->record, transaction->http, &patch, err) < 0)
            transaction_note(transaction, "the next plan may wait for the stream's silence: %s",
                             err->message);
    }
    patch_clear(&patch);
    entry_unref(before);
    return 0;
}

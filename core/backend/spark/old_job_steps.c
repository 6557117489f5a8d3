/* The steps that see to the end of an index's last job on Spark: by watching its silence, or by stopping its
 * driver. */
#include "core/backend/backend.h"
#include "core/backend/spark/driver.h"
#include "core/backend/spark/evidence.h"
#include "core/backend/spark/old_job.h"
#include "core/backend/spark/silence.h"
#include "core/base/clock.h"
#include "core/store/blocks.h"

#define COUNTDOWN_EVERY_MS (30 * SECOND_MS)

MUST_CHECK static int expect_unchanged(const struct transaction *transaction, const struct entry *before,
                                       struct error *err)
{
    const struct entry *entry = transaction->record.entry;

    if (!entry)
        return error_set(err, ERROR_CONFLICT, "the entry was removed meanwhile");
    bool same_job = entry->state == before->state && entry->job_start_ms == before->job_start_ms;
    if (same_job && entry->last_update_ms == before->last_update_ms &&
        text_equal(entry->claim.id, before->claim.id))
        return 0;
    if (entry_is_claimed(entry, transaction_now_ms(transaction)))
        return error_set(err, ERROR_CONFLICT, "%s has begun to %s it meanwhile",
                         text_or(entry->claim.by, "somebody"), text_or(entry->claim.operation, "change"));
    if (!same_job)
        return error_set(err, ERROR_CONFLICT, "another job or operation has made it %s meanwhile",
                         entry->state_text);
    return error_set(err, ERROR_REFUSED, "its job is alive: it has just beaten");
}

MUST_CHECK static int await_silence(struct transaction *transaction, const struct entry *before,
                                    int64_t watched_ms, struct error *err)
{
    const struct settings *settings = transaction->settings;
    int64_t needed_ms = SPARK_BEATS_TO_DEATH * settings->spark.beat_interval;
    int64_t began_ms = clock_steady_ms(), told_ms = began_ms - COUNTDOWN_EVERY_MS;
    struct silence silence = {
        .counting = true, .last_update_ms = before->last_update_ms, .since_ms = began_ms - watched_ms};

    for (;;) {
        bool read = transaction_reload(transaction, err) == 0;
        if (read && expect_unchanged(transaction, before, err) < 0)
            return -1;
        int64_t left_ms =
            needed_ms - silence_observe(&silence, transaction->http, read ? transaction->record.entry : NULL);
        if (left_ms <= 0)
            return 0;
        if (silence.log_blocked)
            return error_set(err, ERROR_REFUSED, "its state log is not writable, so silence proves nothing");
        if (clock_steady_ms() - began_ms > needed_ms + settings->spark.start_timeout)
            return error_set(err, ERROR_UNREACHABLE,
                             "the entry could not be watched for six beats without a break");
        if (transaction_is_stopping(transaction))
            return error_set(err, ERROR_CANCELLED, "the wait was given up");
        if (clock_steady_ms() - told_ms >= COUNTDOWN_EVERY_MS) {
            told_ms = clock_steady_ms();
            transaction_note(transaction, "no heartbeat so far; %s to go", duration_text(left_ms).text);
        }
        clock_sleep_ms(settings->spark.poll_interval);
    }
}

/* The guard shows that the entry has been still since the plan was made, which in a bulk run is long ago.
 * That time counts if the state log's blocks have not changed either. */
static int64_t watched_so_far_ms(const struct transaction *transaction, const struct step *step)
{
    int64_t queued_ms = clock_now_ms() - step->silence.planned_ms;

    if (step->silence.blocks_version < 0 || queued_ms < 0)
        return step->silence.watched_ms;
    if (step->silence.blocks_version != blocks_version(transaction->http, transaction->plan->log))
        return 0;
    return step->silence.watched_ms + queued_ms;
}

int step_await_silence(struct transaction *transaction, const struct step *step, struct error *err)
{
    struct entry *before = entry_ref(transaction->record.entry);
    int rc = await_silence(transaction, before, watched_so_far_ms(transaction, step), err);
    entry_unref(before);
    return rc;
}

int step_stop_driver(struct transaction *transaction, const struct step *step, struct error *err)
{
    transaction->changed = true;
    job_stop(transaction->settings, step->job.id);
    struct driver driver = driver_stop(transaction->settings, step->job.id);
    if (driver.alive || driver.phase == DRIVER_UNSEEN)
        return error_set(err, ERROR_FAILED, "the driver of job %s could not be stopped", step->job.id);
    return spark_reload_after_end(transaction, err);
}

/* A job, or its monitor, writes to the entry as it ends. */
int spark_reload_after_end(struct transaction *transaction, struct error *err)
{
    struct entry *before = entry_ref(transaction->record.entry);
    int rc = transaction_reload(transaction, err);
    const struct entry *now = transaction->record.entry;
    if (!before) /* the index is yet to be created */
        return rc == 0 && now ? error_set(err, ERROR_CONFLICT, "its entry was created meanwhile") : rc;
    /* Any operator who cancelled it too may have got further. */
    if (rc == 0 && now && now->claim.id && !text_equal(now->claim.id, before->claim.id))
        rc = error_set(err, ERROR_CONFLICT, "%s claimed it first, for %s", text_or(now->claim.by, "somebody"),
                       text_or(now->claim.operation, "an operation"));
    else if (rc == 0 && (!now || now->job_start_ms != before->job_start_ms ||
                         (now->state != before->state && now->state != STATE_FAILED)))
        rc = error_set(err, ERROR_CONFLICT, "its job has ended, but the entry has changed meanwhile");
    entry_unref(before);
    return rc;
}

/* Also the commands that never announced a driver; stopping those proves nothing. */
int step_stop_all_drivers(struct transaction *transaction, const struct step *step, struct error *err)
{
    struct job_list jobs = {0};
    const struct job_choice all = {transaction->settings->cluster.url, transaction->plan->index, SIZE_MAX};

    (void)step;
    if (job_list_read(&jobs, transaction->settings, all, err) < 0)
        return -1;
    for (const struct job_status *job = jobs.items; job < jobs.items + jobs.count; job++) {
        bool may_be_driver = job->result != JOB_DONE && !text_equal(job->operation, "drop") &&
                             !text_equal(job->operation, "pause");
        if (may_be_driver && !backend_stop_job(transaction->settings, job->id))
            transaction_note(transaction, "the driver of job %s could not be stopped", job->id);
    }
    job_list_free(&jobs);
    return 0;
}

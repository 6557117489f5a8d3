#include "core/backend/spark/monitor.h"

#include <stdlib.h>

#include "core/backend/spark/handover.h"
#include "core/backend/spark/manager.h"
#include "core/backend/spark/stream.h"
#include "core/base/clock.h"
#include "core/job/ending.h"
#include "core/plugin/job_output.h"

#define NO_TRACE                                                                                             \
    "the command ended well, but Flint did nothing to the entry: see that the command runs Flint, and that " \
    "its spark.flint.datasource.name and host are the right ones"
#define MAY_STILL_RUN "stopped on request; a job that was handed over may still run"

static void watch_plugin_alone(struct spark_watch *watch)
{
    int64_t limit_ms = watch->settings->spark.start_timeout;

    spark_watch_await_worker(watch, limit_ms);
    if (!watch->worker_ended) {
        spark_watch_stop_worker(watch);
        spark_watch_report(watch, JOB_UNKNOWN, "the plugin had not returned after %s",
                           watch->signalled ? "it was asked to stop" : duration_text(limit_ms).text);
    } else if (spark_watch_cause(watch)) {
        spark_watch_report(watch, JOB_FAILED, "%s", spark_watch_cause(watch));
    } else {
        spark_watch_report(watch, JOB_DONE, "the plugin has returned");
    }
}

/* What the entry should say of a statement that failed, where Flint itself has ended its transaction. */
static struct entry_patch failure_patch(const struct spark_watch *watch, const char *cause)
{
    const struct entry *entry = watch->record.entry;
    const struct evidence *evidence = &watch->evidence;

    if (evidence->goal == GOAL_REFRESHED) {
        struct entry_patch patch = ending_error(entry, cause, FLINTOP_RETRY_UNKNOWN);
        int64_t now_ms = spark_watch_now_ms(watch);
        /* It counts only if it is the entry's latest time, whichever clock is ahead. */
        patch_refresh_failed(&patch, now_ms > entry->last_update_ms ? now_ms : entry->last_update_ms);
        return patch;
    }
    /* Flint rolls back without a word, and leaves auto refresh on for a stream that it could not start. */
    bool tried = evidence->goal == GOAL_STREAM && entry->last_update_ms != evidence->before.last_update_ms;
    if (tried && watch->observation.mode == MODE_AUTO &&
        (entry->state == STATE_ACTIVE || entry->state == STATE_FAILED))
        return spark_watch_failed(watch, cause);
    return (struct entry_patch){0};
}

static void end_inside_transaction(struct spark_watch *watch, const char *cause)
{
    const struct entry *entry = watch->record.entry;

    if (!spark_watch_job_has_ended(watch) || watch->driver.streamed) {
        spark_watch_report(watch, JOB_FAILED,
                           "%s; the entry is left %s, and needs a repair once Spark has stopped", cause,
                           entry->state_text);
    } else if (entry->state == STATE_REFRESHING) {
        /* In case the entry cannot be written: without this, repair would need --force. */
        if (watch->driver.phase != DRIVER_UNSEEN)
            IGNORE_FAILURE(
                driver_note_job_start(watch->settings, watch->task.job.id, entry->job_start_ms, NULL));
        spark_watch_conclude(
            watch, ending_patch(entry, false, cause, FLINTOP_RETRY_UNKNOWN, spark_watch_now_ms(watch)),
            JOB_FAILED, cause);
    } else {
        char *message = xasprintf("%s; the entry is left %s, and needs a repair", cause, entry->state_text);
        spark_watch_conclude(watch, (struct entry_patch){0}, JOB_FAILED, message);
        free(message);
    }
}

static bool is_in_transaction(const struct spark_watch *watch)
{
    const struct entry *entry = watch->record.entry;

    return entry && watch->evidence.begun &&
           (state_is_transient(entry->state) || watch->evidence.goal == GOAL_REFRESHED);
}

static void end_outside_transaction(struct spark_watch *watch, const char *cause)
{
    enum state state = watch->record.entry->state;
    struct error err;

    if (spark_watch_settle(watch, failure_patch(watch, cause), &err) < 0) {
        spark_watch_report(watch, JOB_FAILED, "%s; this could not be written to the entry: %s", cause,
                           err.message);
        return;
    }
    /* The write that begins a transaction may arrive after its driver has died, and get in before ours. */
    const struct entry *entry = watch->record.entry;
    if (entry && entry->state != state && watch->task.claim &&
        text_equal(entry->claim.id, watch->task.claim) && spark_watch_job_has_ended(watch) &&
        evidence_weigh(&watch->evidence, &watch->observation) == STAGE_BEGUN && is_in_transaction(watch))
        end_inside_transaction(watch, cause);
    else
        spark_watch_report(watch, JOB_FAILED, "%s", cause);
}

static void end_failed(struct spark_watch *watch, const char *fallback)
{
    const struct entry *entry = watch->record.entry;
    const struct evidence *evidence = &watch->evidence;
    const char *cause = text_or(spark_watch_cause(watch), fallback);
    bool as_claimed = entry && watch->task.claim && entry->state == STATE_REFRESHING &&
                      evidence->before.state == STATE_REFRESHING &&
                      entry->job_start_ms == evidence->before.job_start_ms;
    bool resting = entry && entry->state != STATE_REFRESHING && !state_is_transient(entry->state);

    if (as_claimed || resting)
        end_outside_transaction(watch, cause);
    else if (is_in_transaction(watch))
        end_inside_transaction(watch, cause);
    else
        spark_watch_report(watch, JOB_FAILED, "%s", cause);
}

static void end_reached(struct spark_watch *watch)
{
    int64_t limit_ms = watch->settings->spark.start_timeout;
    struct error err;

    if (evidence_needs_plugin(&watch->evidence)) {
        spark_watch_await_worker(watch, limit_ms);
        if (spark_watch_cause(watch)) {
            end_failed(watch, "");
            return;
        }
    }
    if (spark_watch_settle_done(watch, &err) < 0)
        spark_watch_report(watch, JOB_FAILED,
                           "Flint has run the statement, but flintop could not note that in the entry, whose "
                           "claim stays until it lapses: %s",
                           err.message);
    else
        spark_watch_report(watch, JOB_DONE, "%s",
                           watch->evidence.goal == GOAL_STREAM
                               ? "Spark chose the external scheduler, so there is a schedule and no stream"
                               : "");
    /* It is never asked to stop from here: a late cancel could hit the index's next refresh. */
    spark_watch_await_worker(watch, limit_ms);
}

static void end_badly(struct spark_watch *watch, enum stage stage)
{
    const struct entry *entry = watch->record.entry;
    char *fallback;

    if (stage == STAGE_FAILED) {
        spark_watch_conclude_failed_stream(watch);
        return;
    }
    if (stage == STAGE_ROLLED_BACK) {
        job_output_line("Flint has rolled back; waiting for the plugin to say why");
        spark_watch_await_cause(watch);
        fallback = xstrdup("Flint began the statement and rolled it back; Spark's log has the cause");
    } else if (stage == STAGE_CUT_SHORT) {
        fallback = xstrdup("the refresh was cancelled, or its entry repaired, before it had completed");
    } else {
        spark_watch_stop_worker(watch);
        fallback =
            xasprintf("the entry is %s, which is not what was asked for", entry ? entry->state_text : "gone");
    }
    end_failed(watch, fallback);
    free(fallback);
}

/* Only a one-shot refresh is stopped with its plan. */
static void cancel_remote_refresh(struct spark_watch *watch)
{
    struct error err;

    if (watch->evidence.goal != GOAL_REFRESHED || !spark_watch_is_at_work(watch) ||
        !job_is_cancelled(watch->settings, watch->task.job.id))
        return;
    if (manager_cancel(watch->settings, &watch->remote.ref, &err) < 0) {
        job_output_line("the job is not cancelled: %s", err.message);
        return;
    }
    watch->signalled = false;
    spark_watch_await_worker(watch, watch->settings->monitor.stop_grace);
    watch->signalled = true;
}

static void end_signalled(struct spark_watch *watch)
{
    spark_watch_stop_worker(watch);
    cancel_remote_refresh(watch);
    if (!spark_watch_look(watch)) {
        spark_watch_report(watch, JOB_UNKNOWN, "stopped on request; %s", watch->read_error.message);
        return;
    }

    enum stage stage = evidence_weigh(&watch->evidence, &watch->observation);
    bool may_run_elsewhere = (stage == STAGE_NOTHING_YET || stage == STAGE_BEGUN) &&
                             watch->driver.phase == DRIVER_UNSEEN && !watch->remote_cause;
    if (stage == STAGE_REACHED)
        end_reached(watch);
    else if (stage == STAGE_STARTED && spark_watch_job_has_ended(watch))
        spark_watch_conclude(watch, spark_watch_failed(watch, JOB_CANCELLED), JOB_FAILED, JOB_CANCELLED);
    else if (may_run_elsewhere && is_in_transaction(watch))
        spark_watch_report(watch, JOB_UNKNOWN, MAY_STILL_RUN "; if the entry stays %s, it needs a repair",
                           watch->record.entry->state_text);
    else if (may_run_elsewhere || stage == STAGE_STARTED)
        spark_watch_report(watch, JOB_UNKNOWN, MAY_STILL_RUN);
    else
        end_failed(watch, JOB_CANCELLED);
}

static int64_t patience_ms(const struct spark_watch *watch)
{
    bool refreshing = watch->evidence.begun && watch->evidence.goal == GOAL_REFRESHED;

    return refreshing ? watch->settings->spark.refresh_timeout : watch->settings->spark.start_timeout;
}

static void report_timeout(struct spark_watch *watch)
{
    struct time_text limit = duration_text(patience_ms(watch));

    if (watch->read_error.kind != ERROR_NONE)
        spark_watch_report(watch, JOB_UNKNOWN, "no outcome within %s: %s", limit.text,
                           watch->read_error.message);
    else if (!watch->evidence.begun && watch->launch_noted && job_report_is_active(&watch->remote))
        spark_watch_report(watch, JOB_UNKNOWN,
                           "job %s is still %s after %s; no second one is started while it is",
                           watch->remote.ref.id, job_state_name(watch->remote.state), limit.text);
    else if (watch->evidence.begun)
        spark_watch_report(watch, JOB_UNKNOWN, "Flint has begun, and had not finished after %s", limit.text);
    else
        spark_watch_report(
            watch, JOB_UNKNOWN,
            "the entry did not change within %s, and the plugin %s; see on Spark that no job is "
            "still queued before trying again",
            limit.text, watch->worker_ended ? "reported no error" : "still runs");
}

static bool has_outlasted_plugin(struct spark_watch *watch)
{
    int64_t limit_ms = watch->task.wait_after_plugin_ms;

    if (!watch->worker_ended_ms)
        watch->worker_ended_ms = clock_steady_ms();
    return limit_ms > 0 && clock_steady_ms() - watch->worker_ended_ms > limit_ms;
}

/* The SQL plugin rolls back when EMR is slow to cancel the job, and is then asked again. */
static bool may_be_tried_again(const struct spark_watch *watch)
{
    return !watch->worker_ended && watch->driver.phase == DRIVER_UNSEEN &&
           (watch->evidence.goal == GOAL_MANUAL || watch->evidence.goal == GOAL_DROPPED);
}

/* True when the statement's fate is known, and dealt with. */
static bool conclude(struct spark_watch *watch, enum stage stage)
{
    if (stage == STAGE_STARTED) {
        job_output_line("Flint is starting the stream");
        if (spark_watch_stream(watch))
            return true;
        stage = STAGE_ROLLED_BACK;
    }
    if (stage == STAGE_ROLLED_BACK && may_be_tried_again(watch))
        return false;
    if (stage == STAGE_REACHED)
        end_reached(watch);
    else if (stage != STAGE_NOTHING_YET && stage != STAGE_BEGUN)
        end_badly(watch, stage);
    else if (spark_watch_is_at_work(watch))
        return false;
    else if (spark_watch_cause(watch) || watch->driver.phase == DRIVER_IN_STATEMENT)
        end_failed(watch, DRIVER_DIED);
    else if (watch->remote_cause && watch->evidence.begun)
        end_failed(watch, watch->remote_cause);
    else if (watch->driver.phase != DRIVER_UNSEEN || watch->remote_cause)
        end_failed(watch, NO_TRACE);
    else if (has_outlasted_plugin(watch))
        end_failed(watch, NO_TRACE "; if it hands jobs to a queue, raise spark.probe_timeout");
    else
        return false;
    return true;
}

static void watch_statement(struct spark_watch *watch)
{
    int64_t since_ms = clock_steady_ms();

    /* After a time-out it goes on while the plugin does: killing Spark could cut a transaction short. */
    while (!watch->reported || !watch->worker_ended || watch->driver.alive) {
        bool had_begun = watch->evidence.begun;

        spark_watch_pause(watch, watch->settings->spark.poll_interval);
        if (watch->signalled) {
            end_signalled(watch);
            return;
        }
        if (spark_watch_look(watch) && conclude(watch, evidence_weigh(&watch->evidence, &watch->observation)))
            return;
        if (watch->evidence.begun != had_begun)
            since_ms = clock_steady_ms();
        if (!watch->reported && clock_steady_ms() - since_ms > patience_ms(watch))
            report_timeout(watch);
    }
}

int spark_monitor_main(const struct settings *settings, const json_t *json)
{
    static struct spark_watch watch; /* its task lasts until the process ends */
    struct error err;

    if (handover_is_task(json))
        return handover_main(settings, json);
    watch.settings = settings;
    struct_from_json(&watch.task, spark_task_members, json);
    watch.evidence = (struct evidence){.goal = watch.task.statement.goal, .before = watch.task.before};
    driver_invite(settings, watch.task.job.id);
    if (worker_start(&watch.worker, settings, &watch.task.job, &err) < 0)
        return EXIT_FAILURE;
    if (http_client_new(&watch.http, settings, &err) < 0)
        spark_watch_report(&watch, JOB_UNKNOWN, "the entry cannot be watched: %s", err.message);
    else if (watch.evidence.goal == GOAL_NONE)
        watch_plugin_alone(&watch);
    else
        watch_statement(&watch);
    spark_watch_clear(&watch);
    http_client_free(watch.http);
    worker_free(watch.worker);
    return EXIT_SUCCESS;
}

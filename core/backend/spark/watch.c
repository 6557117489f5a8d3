#include "core/backend/spark/watch.h"

#include <stdlib.h>
#include <string.h>

#include "core/backend/spark/manager.h"
#include "core/base/clock.h"
#include "core/job/ending.h"
#include "core/plugin/job_output.h"
#include "core/store/catalog.h"
#include "core/store/cluster_clock.h"

#define SETTLE_ATTEMPTS 5
/* How long a plugin gets to say why Flint failed; and a wrapper, once its driver is dead. */
#define CAUSE_WAIT_MS (30 * SECOND_MS)
#define WRAPPER_WAIT_MS (3 * SECOND_MS)
#define DRIVER_CHECK_MS 500

/* Flint leaves threads behind that keep a JVM from exiting. */
static void end_lingering_driver(struct spark_watch *watch)
{
    int64_t grace_ms = watch->settings->monitor.stop_grace;

    if (!watch->driver.alive || watch->driver.phase != DRIVER_FINISHED) {
        watch->lingering_since_ms = 0;
    } else if (!watch->lingering_since_ms) {
        watch->lingering_since_ms = clock_steady_ms();
    } else if (clock_steady_ms() - watch->lingering_since_ms > grace_ms) {
        job_output_line("the driver has finished and does not exit, so it is stopped");
        spark_watch_stop_worker(watch);
    }
}

/* Only before Flint's transaction, which the write would break. */
static bool note_launch_in_entry(struct spark_watch *watch)
{
    const struct job_ref *ref = &watch->remote.ref;
    const struct before *before = &watch->evidence.before;
    struct entry_patch patch = {0};
    struct error err = {ERROR_CONFLICT, "Flint may be at work on it"};
    bool noted = false;

    patch_launch(&patch, before->job_start_ms,
                 (struct launch){.id = ref->id, .application = ref->application, .plugin = ref->plugin});
    for (int attempt = 0; attempt < SETTLE_ATTEMPTS && !noted; attempt++) {
        const struct entry *entry = spark_watch_look(watch) ? watch->record.entry : NULL;
        noted = entry && text_equal(entry->claim.id, watch->task.claim) && entry->state == before->state &&
                entry->job_start_ms == before->job_start_ms &&
                log_update(&watch->record, watch->http, &patch, &err) == 0;
        watch->observation.entry = watch->record.entry;
    }
    if (!noted)
        job_output_line("the launch is not noted in the entry: %s",
                        text_or(watch->read_error.kind ? watch->read_error.message : NULL, err.message));
    patch_clear(&patch);
    return noted;
}

static void take_launch(struct spark_watch *watch)
{
    const struct job_spec *spec = &watch->task.job.spec;
    enum goal goal = watch->evidence.goal;
    struct job_ref ref = {.plugin = spec->plugin, .index = spec->index, .launched = true};

    if (!worker_has_launch(watch->worker, &ref.id, &ref.application))
        return;
    ref.application = text_or(ref.application, NULL);
    struct_copy(&watch->remote.ref, job_ref_members, &ref);
    watch->remote.state = JOB_STATE_QUEUED;
    watch->asked_ms = clock_steady_ms();
    job_output_line("its manager knows it as job %s", ref.id);
    /* A statement that starts no job must not hide the job that runs. */
    if (watch->task.claim &&
        (goal == GOAL_STREAM || (goal == GOAL_REFRESHED && watch->evidence.before.state == STATE_ACTIVE)))
        watch->launch_noted = note_launch_in_entry(watch);
    worker_launch_noted(watch->worker);
}

void spark_watch_ask_manager(struct spark_watch *watch)
{
    struct job_report *remote = &watch->remote;

    if (!remote->ref.id || job_report_is_final(remote) || watch->beats ||
        watch->driver.phase != DRIVER_UNSEEN ||
        clock_steady_ms() - watch->asked_ms < manager_interval_ms(watch->settings))
        return;
    struct job_report fresh = manager_inspect_one(watch->settings, &remote->ref);
    char *word = fresh.ref.id ? job_report_text(&fresh) : NULL;
    if (word && (!text_equal(fresh.state_text, remote->state_text) || !fresh.problem != !remote->problem))
        job_output_line("%s", word);
    job_report_clear(remote);
    *remote = fresh;
    watch->asked_ms = clock_steady_ms();
    watch->remote_cause = job_report_is_final(remote) ? xstrdup(word) : NULL;
    free(word);
}

bool spark_watch_is_at_work(const struct spark_watch *watch)
{
    return !watch->worker_ended || watch->driver.alive ||
           (watch->remote.ref.launched && watch->driver.phase == DRIVER_UNSEEN &&
            job_report_is_active(&watch->remote));
}

void spark_watch_pause(struct spark_watch *watch, int64_t duration_ms)
{
    if (watch->worker_ended) {
        watch->signalled = !worker_linger(watch->worker, duration_ms) || watch->signalled;
    } else {
        enum worker_event event = worker_wait(watch->worker, duration_ms);
        watch->worker_ended = event == WORKER_ENDED;
        watch->signalled = watch->signalled || event == WORKER_MONITOR_SIGNALLED;
    }
    watch->driver = driver_look(watch->settings, watch->task.job.id);
    if (watch->driver.alive && watch->driver.phase == DRIVER_IN_STATEMENT)
        driver_note_alive(watch->settings, watch->task.job.id);
    end_lingering_driver(watch);
    take_launch(watch);
    spark_watch_ask_manager(watch);
}

void spark_watch_await_worker(struct spark_watch *watch, int64_t limit_ms)
{
    int64_t deadline_ms = clock_steady_ms() + limit_ms;

    while (watch->worker && spark_watch_is_at_work(watch) && !watch->signalled &&
           clock_steady_ms() < deadline_ms) {
        int left_ms = clock_ms_until(deadline_ms);
        spark_watch_pause(watch, left_ms < DRIVER_CHECK_MS ? left_ms : DRIVER_CHECK_MS);
    }
}

void spark_watch_await_cause(struct spark_watch *watch)
{
    int64_t limit_ms = spark_watch_job_has_ended(watch) ? WRAPPER_WAIT_MS : CAUSE_WAIT_MS;
    int64_t patience_ms = watch->settings->spark.start_timeout;

    spark_watch_await_worker(watch, patience_ms < limit_ms ? patience_ms : limit_ms);
}

static int read_data_index(struct spark_watch *watch)
{
    struct data_index data;
    if (catalog_read_mode(&data, &watch->observation.mode, watch->http, watch->task.job.spec.index,
                          &watch->read_error) < 0)
        return -1;
    watch->observation.has_data = data.presence != PRESENCE_ABSENT;
    return 0;
}

bool spark_watch_look(struct spark_watch *watch)
{
    struct record fresh = {0};
    const struct entry *old = watch->record.entry;

    if (log_read(&fresh, watch->http, watch->task.job.log, watch->task.job.entry_id, &watch->read_error) < 0)
        return false;
    if ((!old || !fresh.entry || fresh.entry->seq_no != old->seq_no) && read_data_index(watch) < 0) {
        record_clear(&fresh);
        return false;
    }
    record_clear(&watch->record);
    watch->record = fresh;
    watch->observation.entry = fresh.entry;
    watch->read_error.kind = ERROR_NONE;
    return true;
}

void spark_watch_stop_worker(struct spark_watch *watch)
{
    if (!watch->worker_ended)
        worker_stop(watch->worker);
    watch->worker_ended = true;
    watch->driver = driver_stop(watch->settings, watch->task.job.id);
}

const char *spark_watch_cause(const struct spark_watch *watch)
{
    if (watch->worker && watch->worker_ended && worker_end(watch->worker)->failed)
        return worker_end(watch->worker)->cause.message;
    /* Flint's job class ends well after a failed statement, but then its manager may know a reason. */
    return watch->remote.state != JOB_STATE_SUCCEEDED || watch->remote.reason ? watch->remote_cause : NULL;
}

bool spark_watch_job_has_ended(const struct spark_watch *watch)
{
    const struct entry *entry = watch->record.entry;
    const struct job_ref *ref = &watch->remote.ref;

    /* Where Flint records the manager's own ids, they show whether another job has written since. */
    if (watch->driver.phase == DRIVER_UNSEEN && job_report_is_final(&watch->remote))
        return entry && entry->last_update_ms - NOTABLE_SKEW_MS <= watch->remote.ended_ms &&
               ((!ref->application && ref->launched) || text_equal(entry->job_id, ref->id));
    return !watch->driver.alive && (watch->driver.streamed || watch->driver.phase == DRIVER_IN_STATEMENT);
}

int64_t spark_watch_now_ms(const struct spark_watch *watch)
{
    return cluster_now_ms(watch->http, watch->task.job.log);
}

bool spark_watch_is_claimed_by_another(const struct spark_watch *watch)
{
    const struct entry *entry = watch->record.entry;

    return entry_is_claimed(entry, spark_watch_now_ms(watch)) &&
           !text_equal(entry->claim.id, watch->task.claim);
}

static void note_own_job(struct entry_patch *patch, const struct spark_watch *watch)
{
    const struct entry *entry = watch->record.entry;
    const struct evidence *evidence = &watch->evidence;
    bool own_job = evidence->stream_writes > 0 ? entry->job_start_ms == evidence->stream_start_ms
                                               : entry->job_start_ms != evidence->before.job_start_ms;

    if (own_job && watch->launch_noted && text_equal(entry->launch.id, watch->remote.ref.id) &&
        !entry->launch.took_over)
        patch_launch_took_over(patch, entry);
    if (!spark_watch_job_has_ended(watch))
        return;
    /* A stream that follows the external scheduler keeps jobStartTime, and would inherit the note. */
    if (own_job && watch->observation.mode != MODE_SCHEDULED &&
        (evidence->goal == GOAL_STREAM || evidence->goal == GOAL_REFRESHED))
        patch_job_ended(patch, entry);
    if (state_is_transient(entry->state) || (own_job && entry->state == STATE_REFRESHING))
        patch_writer_ended(patch, entry);
}

static struct entry_patch settling_patch(const struct spark_watch *watch, const struct entry_patch *given)
{
    struct entry_patch patch = {0};

    /* Whoever has claimed the entry since may have a statement on its way, planned for the state as it is. */
    if (!spark_watch_is_claimed_by_another(watch)) {
        if (watch->record.entry->claim.until_ms > 0 && watch->task.claim)
            patch_claim(&patch, (struct claim){0});
        patch_merge(&patch, given);
    }
    note_own_job(&patch, watch);
    return patch;
}

int spark_watch_settle(struct spark_watch *watch, struct entry_patch given, struct error *err)
{
    struct entry *seen = entry_ref(watch->record.entry);
    int result = 0;

    for (int attempt = 0; seen && attempt < SETTLE_ATTEMPTS; attempt++) {
        if (attempt > 0 && !spark_watch_look(watch))
            continue;
        const struct entry *entry = watch->record.entry;
        result = 0;
        if (!entry || entry->state != seen->state || entry->job_start_ms != seen->job_start_ms)
            break;

        struct entry_patch patch = settling_patch(watch, &given);
        if (!patch_is_empty(&patch))
            result = log_update(&watch->record, watch->http, &patch, err);
        patch_clear(&patch);
        watch->observation.entry = watch->record.entry;
        if (result == 0)
            break;
    }
    entry_unref(seen);
    patch_clear(&given);
    return result;
}

int spark_watch_settle_done(struct spark_watch *watch, struct error *err)
{
    const struct delegated_statement *statement = &watch->task.statement;
    struct entry_patch patch = {0};

    if (statement->is_last) {
        patch_refresh_failed(&patch, 0);
        patch_retire_error(&patch, statement->retired_error);
    } else if (watch->task.claim) {
        patch_claim(&patch, (struct claim){.id = watch->task.claim,
                                           .until_ms = spark_watch_now_ms(watch) +
                                                       spark_short_claim_ms(watch->settings)});
    }
    if (statement->is_last && !statement->is_refresh) {
        patch_paused(&patch, statement->pauses);
        patch_restart_begun(&patch, NULL);
    }
    if (spark_watch_settle(watch, patch, err) < 0)
        return -1;
    watch->error_retired = true;
    return 0;
}

void spark_watch_conclude(struct spark_watch *watch, struct entry_patch patch, enum job_result result,
                          const char *message)
{
    struct error err;

    if (spark_watch_settle(watch, patch, &err) < 0)
        spark_watch_report(watch, result, "%s; this could not be written to the entry: %s", message,
                           err.message);
    else
        spark_watch_report(watch, result, "%s", message);
}

struct entry_patch spark_watch_failed(const struct spark_watch *watch, const char *cause)
{
    struct entry_patch patch = ending_error(watch->record.entry, cause, FLINTOP_RETRY_UNKNOWN);
    patch_state(&patch, STATE_FAILED);
    return patch;
}

/* Flint records only the innermost message, and none for a stream that died before it was awaited. */
static char *true_cause(const struct spark_watch *watch)
{
    const char *recorded = watch->record.entry->error, *printed = spark_watch_cause(watch);

    if (!watch->error_retired && text_equal(recorded, watch->task.earlier_error))
        recorded = NULL;
    if (!printed)
        return xstrdup(text_or(recorded, "Flint recorded no new cause; Spark's own log has it"));
    if (!recorded || strstr(printed, recorded))
        return xstrdup(printed);
    return xasprintf("%s; %s", recorded, printed);
}

void spark_watch_conclude_failed_stream(struct spark_watch *watch)
{
    spark_watch_await_cause(watch);
    spark_watch_stop_worker(watch);

    const struct entry *entry = watch->record.entry;
    char *cause = true_cause(watch), *message = xasprintf("the stream failed: %s", cause);
    struct entry_patch patch = {0};

    /* What Flint has just recorded may be part of the new cause, and is then no earlier error. */
    if (!entry->error || !strstr(cause, entry->error))
        patch = spark_watch_failed(watch, cause);
    else if (!text_equal(cause, entry->error))
        patch_error(&patch, entry, cause, ending_retry_code(cause, FLINTOP_RETRY_UNKNOWN));
    spark_watch_conclude(watch, patch, JOB_FAILED, message);
    free(message);
    free(cause);
}

void spark_watch_report(struct spark_watch *watch, enum job_result result, const char *format, ...)
{
    char *message = NULL;
    FORMAT_ARGUMENTS(message, format);
    if (watch->worker) {
        worker_report_result(watch->worker, result, message);
    } else {
        job_output_line("%s: %s: %s", watch->task.job.spec.index, job_result_name(result), message);
        job_record_result(watch->settings, watch->task.job.id, result, message);
    }
    watch->reported = true;
    free(message);
}

void spark_watch_clear(struct spark_watch *watch)
{
    record_clear(&watch->record);
    job_report_clear(&watch->remote);
    free(watch->remote_cause);
}

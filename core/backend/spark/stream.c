#include "core/backend/spark/stream.h"

#include <stdlib.h>

#include "core/backend/backend.h"
#include "core/backend/spark/handover.h"
#include "core/backend/spark/silence.h"
#include "core/base/clock.h"
#include "core/plugin/job_output.h"

#define LOOKS_PER_BEAT 12
/* A driver says that it has finished within moments of writing `failed`. */
#define OWN_FAILURE_WAIT_MS (5 * SECOND_MS)

struct stream {
    struct spark_watch *watch;
    struct silence silence;
    int64_t started_ms, unread_since_ms;
    int64_t ended_ms; /* when its driver was first seen dead */
    bool beating, noted;
    bool kept;    /* it could not be handed over */
    char *job_id; /* Flint's, from its first write; NULL off EMR */
};

static int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

int64_t stream_relaxed_interval_ms(const struct settings *settings)
{
    int64_t beat_ms = settings->spark.beat_interval, stale_ms = settings->watch.stale_after;

    return larger(settings->spark.poll_interval, (beat_ms < stale_ms ? beat_ms : stale_ms) / LOOKS_PER_BEAT);
}

static int64_t silence_limit_ms(const struct stream *stream)
{
    const struct evidence *evidence = &stream->watch->evidence;
    bool maybe_in_transaction = evidence->before.mode == MODE_UNKNOWN && evidence->stream_writes < 2;

    return larger(stream->watch->settings->watch.stale_after,
                  maybe_in_transaction ? SPARK_BEATS_TO_DEATH * stream->watch->settings->spark.beat_interval
                                       : 0);
}

static bool is_own_job(const struct stream *stream, enum state state)
{
    const struct entry *entry = stream->watch->record.entry;

    return entry && entry->state == state && entry->job_start_ms == stream->watch->evidence.stream_start_ms;
}

/* Conditional on the entry just read, so a beat that comes after all wins. */
static bool write_silent(struct stream *stream, int64_t silent_ms)
{
    struct spark_watch *watch = stream->watch;
    const char *cause = spark_watch_cause(watch);
    char *error = xasprintf("no heartbeat for %s, and the command that started the job has ended%s%s",
                            duration_text(silent_ms).text, cause ? ": " : "", text_or(cause, ""));
    struct entry_patch patch = spark_watch_failed(watch, error);
    struct error err;

    if (text_equal(watch->record.entry->claim.id, watch->task.claim))
        patch_claim(&patch, (struct claim){0});
    patch_silent_since(&patch, spark_watch_now_ms(watch) - silent_ms);
    bool written = log_update(&watch->record, watch->http, &patch, &err) == 0;
    watch->observation.entry = watch->record.entry;
    if (written)
        spark_watch_report(watch, JOB_FAILED, "%s", error);
    else
        job_output_line("the silent job is not marked failed yet: %s", err.message);
    patch_clear(&patch);
    free(error);
    return written;
}

/* False while the entry cannot be written, and it is worth trying again. */
static bool write_dead(struct stream *stream)
{
    struct spark_watch *watch = stream->watch;
    struct error err;

    spark_watch_await_cause(watch);
    spark_watch_stop_worker(watch);

    const char *cause =
        text_or(text_or(spark_watch_cause(watch), watch->remote_cause),
                watch->driver.phase == DRIVER_FINISHED
                    ? "the stream stopped by itself, as Flint does after five missed beats or "
                      "when its data index is deleted"
                    : DRIVER_DIED);
    const char *when = stream->beating ? "" : "the job ended before its first heartbeat: ";
    if (spark_watch_settle(watch, spark_watch_failed(watch, cause), &err) == 0) {
        spark_watch_report(watch, JOB_FAILED, "%s%s", when, cause);
        return true;
    }
    if (!stream->ended_ms) {
        stream->ended_ms = clock_steady_ms();
        spark_watch_report(watch, JOB_FAILED, "%s%s; this could not be written to the entry yet: %s", when,
                           cause, err.message);
    }
    return clock_steady_ms() - stream->ended_ms > stream->watch->settings->monitor.give_up_after;
}

static bool is_still_streaming(const struct stream *stream)
{
    return stream->watch->driver.alive && stream->watch->driver.phase == DRIVER_STREAMING;
}

/* An earlier job that wakes up and dies writes `failed` over the state of the new one. */
static bool is_failure_of_another_job(struct stream *stream)
{
    struct spark_watch *watch = stream->watch;
    const char *writer = entry_job_id(watch->record.entry);
    int64_t beat_ms = stream->watch->settings->spark.beat_interval;

    if (watch->driver.phase == DRIVER_UNSEEN)
        return stream->job_id && writer && !text_equal(stream->job_id, writer);
    if (is_still_streaming(stream))
        spark_watch_await_worker(watch, beat_ms < OWN_FAILURE_WAIT_MS ? beat_ms : OWN_FAILURE_WAIT_MS);
    return is_still_streaming(stream) && !watch->signalled;
}

/* In time for the stream's next beats: it stops itself after five that find another state. */
static void overrule_failure(struct stream *stream)
{
    struct spark_watch *watch = stream->watch;
    struct entry_patch patch = {0};
    struct error err;

    job_output_line("another job has marked the index failed, but this one runs on: %s",
                    text_or(watch->record.entry->error, "no cause given"));
    patch_state(&patch, STATE_REFRESHING);
    patch_retire_error(&patch, watch->record.entry->error);
    /* The claim stays until the first beat, so this is no settling. */
    if (log_update(&watch->record, watch->http, &patch, &err) < 0)
        job_output_line("its state is not put back yet: %s", err.message);
    watch->observation.entry = watch->record.entry;
    patch_clear(&patch);
}

/* The entry is no longer this stream's. Spark would go on writing for five beats, so the driver is stopped.
 */
static void end_with_entry(struct stream *stream)
{
    struct spark_watch *watch = stream->watch;
    const struct entry *entry = watch->record.entry;
    enum job_result result = stream->beating ? JOB_STOPPED : JOB_FAILED;

    if (is_own_job(stream, STATE_FAILED)) {
        spark_watch_conclude_failed_stream(watch);
        return;
    }
    spark_watch_stop_worker(watch);
    if (!entry) {
        spark_watch_report(watch, result, "the entry was removed");
    } else if (entry->state == STATE_REFRESHING) {
        spark_watch_report(watch, result, "another job has taken the index over");
    } else {
        const char *cause = spark_watch_cause(watch);
        char *message =
            xasprintf("the index is now %s%s%s", entry->state_text, cause ? ": " : "", text_or(cause, ""));
        spark_watch_conclude(watch, (struct entry_patch){0}, result, message);
        free(message);
    }
}

static void end_signalled(struct stream *stream)
{
    struct spark_watch *watch = stream->watch;

    spark_watch_stop_worker(watch);
    if (!spark_watch_job_has_ended(watch) || !spark_watch_look(watch) || !watch->record.entry ||
        state_is_transient(watch->record.entry->state) || !is_own_job(stream, watch->record.entry->state))
        spark_watch_report(watch, JOB_STOPPED, "asked to stop");
    else if (watch->record.entry->state == STATE_REFRESHING)
        spark_watch_conclude(watch, spark_watch_failed(watch, JOB_TERMINATED), JOB_STOPPED, "asked to stop");
    else
        spark_watch_conclude(watch, (struct entry_patch){0}, JOB_STOPPED, "asked to stop");
}

/* So that a plan can find this driver, even when its monitor is gone. */
static void note_job_start(struct stream *stream)
{
    struct spark_watch *watch = stream->watch;
    struct error err;

    if (stream->noted || !watch->driver.streamed)
        return;
    stream->noted = true;
    if (driver_note_job_start(watch->settings, watch->task.job.id, watch->evidence.stream_start_ms, &err) < 0)
        job_output_line("plans will wait for this driver's silence: %s", err.message);
}

/* A write that only lost to the next beat is tried again at the next look, until it is `late`. */
static void take_first_beat(struct stream *stream, bool late)
{
    struct spark_watch *watch = stream->watch;
    struct error err;

    stream->beating = watch->beats = spark_watch_settle_done(watch, &err) == 0;
    if (stream->beating)
        worker_report_under_way(watch->worker);
    else if (!watch->reported && (late || err.kind != ERROR_CONFLICT))
        spark_watch_report(watch, JOB_UNKNOWN,
                           "the stream has beaten, but flintop could not note that in the entry, and keeps "
                           "trying: %s",
                           err.message);
}

static void await_first_beat(struct stream *stream)
{
    struct spark_watch *watch = stream->watch;
    int64_t waited_ms = clock_steady_ms() - stream->started_ms;
    int64_t limit_ms = larger(stream->watch->settings->spark.start_timeout,
                              2 * stream->watch->settings->spark.beat_interval);

    if (evidence_weigh(&watch->evidence, &watch->observation) == STAGE_REACHED) {
        take_first_beat(stream, waited_ms > limit_ms);
    } else if (!watch->reported && spark_watch_cause(watch) && !watch->driver.alive) {
        spark_watch_report(watch, JOB_FAILED, "the job ended before its first heartbeat: %s",
                           spark_watch_cause(watch));
    } else if (!watch->reported && waited_ms > limit_ms) {
        spark_watch_report(watch, JOB_UNKNOWN, "Flint started the stream, but no heartbeat came within %s",
                           duration_text(limit_ms).text);
    }
}

/* False once there is nothing left to do. */
static bool tend(struct stream *stream)
{
    struct spark_watch *watch = stream->watch;
    const struct entry *entry = watch->record.entry;

    if (entry && state_is_transient(entry->state)) { /* it may yet be rolled back */
        silence_observe(&stream->silence, watch->http, NULL);
        return spark_watch_is_at_work(watch) || stream->beating;
    }
    if (is_own_job(stream, STATE_FAILED) && !spark_watch_is_claimed_by_another(watch) &&
        is_failure_of_another_job(stream)) {
        overrule_failure(stream);
        return true;
    }
    if (!is_own_job(stream, STATE_REFRESHING)) {
        end_with_entry(stream);
        return false;
    }
    note_job_start(stream);
    if (spark_watch_job_has_ended(watch))
        return !write_dead(stream);
    if (!stream->beating)
        await_first_beat(stream);
    if (!watch->worker_ended || watch->driver.alive || !is_own_job(stream, STATE_REFRESHING))
        return true;

    int64_t silent_ms = silence_observe(&stream->silence, watch->http, watch->record.entry);
    watch->beats = stream->beating && silent_ms <= backend_beat_is_late_after(watch->settings);
    return silent_ms < silence_limit_ms(stream) || !write_silent(stream, silent_ms);
}

/* A driver that is still attached is never given up: it may reach the cluster although flintop does not. */
static bool bear_outage(struct stream *stream)
{
    struct spark_watch *watch = stream->watch;
    int64_t limit_ms = stream->watch->settings->spark.start_timeout;

    silence_observe(&stream->silence, watch->http, NULL);
    if (clock_steady_ms() - stream->unread_since_ms <= limit_ms)
        return true;
    bool attached = !watch->worker_ended || watch->driver.alive;
    if (!attached || (!stream->beating && !watch->reported))
        spark_watch_report(watch, JOB_UNKNOWN, "the entry could not be read for %s: %s",
                           duration_text(limit_ms).text, watch->read_error.message);
    return attached;
}

/* CREATE is in `refreshing` while it starts its stream, and goes back to `active` if it cannot. */
static bool is_rolled_back(const struct stream *stream)
{
    const struct spark_watch *watch = stream->watch;
    const struct entry *entry = watch->record.entry;

    return !stream->beating && entry && entry->state == STATE_ACTIVE &&
           entry->job_start_ms == watch->evidence.before.job_start_ms &&
           entry->job_start_ms != watch->evidence.stream_start_ms;
}

static bool tend_or_bear(struct stream *stream, bool read)
{
    if (!read)
        return bear_outage(stream);
    stream->unread_since_ms = clock_steady_ms();
    return tend(stream);
}

/* Nothing of the stream is left on this machine, so it needs no process of its own. */
static bool hand_over(struct stream *stream)
{
    struct spark_watch *watch = stream->watch;
    struct error err;

    if (!stream->beating || stream->kept || !watch->worker_ended || watch->driver.phase != DRIVER_UNSEEN ||
        spark_watch_cause(watch) || !is_own_job(stream, STATE_REFRESHING))
        return false;
    stream->kept = handover_give(watch, &err) < 0;
    if (stream->kept)
        job_output_line("this job goes on watching its stream: %s", err.message);
    else
        spark_watch_report(watch, JOB_DONE,
                           "the stream runs on Spark, and this machine's watch job looks after it");
    return !stream->kept;
}

static bool follow(struct stream *stream)
{
    struct spark_watch *watch = stream->watch;

    for (bool going_on = tend(stream); going_on && !hand_over(stream);) {
        if (!watch->signalled)
            spark_watch_pause(watch, stream->beating ? stream_relaxed_interval_ms(watch->settings)
                                                     : watch->settings->spark.poll_interval);
        if (watch->signalled) {
            end_signalled(stream);
            return true;
        }
        bool read = spark_watch_look(watch);
        if (read && is_rolled_back(stream))
            return false;
        going_on = tend_or_bear(stream, read);
    }
    return true;
}

static struct stream *stream_new(struct spark_watch *watch, const char *flint_job)
{
    struct stream *stream = xmalloc(sizeof *stream);

    *stream = (struct stream){
        .watch = watch,
        .started_ms = clock_steady_ms(),
        .unread_since_ms = clock_steady_ms(),
        .silence.trust_ms = watch->settings->watch.stale_after / 3,
        .job_id = xstrdup(flint_job),
    };
    return stream;
}

bool spark_watch_stream(struct spark_watch *watch)
{
    const struct entry *entry = watch->record.entry;
    const char *index = watch->task.job.spec.index;
    const struct job_ref named = {backend_job_plugin(watch->settings, index), entry_job_id(entry),
                                  entry_application_id(entry), index, .streams = true};
    struct stream *stream = stream_new(watch, named.id);

    /* One plugin may answer for the jobs that another starts. */
    if (!watch->remote.ref.id && named.plugin && named.id)
        struct_copy(&watch->remote.ref, job_ref_members, &named);
    bool concluded = follow(stream);
    stream_free(stream);
    return concluded;
}

struct stream *stream_resume(struct spark_watch *watch, const char *flint_job)
{
    struct stream *stream = stream_new(watch, flint_job);

    stream->beating = watch->beats = true;
    return stream;
}

bool stream_tend_once(struct stream *stream)
{
    spark_watch_ask_manager(stream->watch);
    return tend_or_bear(stream, spark_watch_look(stream->watch));
}

void stream_free(struct stream *stream)
{
    free(stream->job_id);
    free(stream);
}

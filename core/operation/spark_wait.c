/* The step that watches a Spark job stay silent for long enough to be dead. */

#include "core/base/clock.h"
#include "core/job/spark_silence.h"
#include "core/operation/spark_parts.h"
#include "core/store/blocks.h"

#define COUNTDOWN_EVERY_MS (30 * SECOND_MS)

static int refuse_for_change(const struct execution *execution, const struct entry *before, struct error *err)
{
    const struct entry *entry = execution->record.entry;

    if (!entry)
        return error_set(err, ERROR_CONFLICT, "the entry was removed meanwhile");
    if (entry_is_claimed(entry, execution_now_ms(execution)))
        return error_set(err, ERROR_CONFLICT, "%s has begun to %s it meanwhile",
                         text_or(entry->claim.by, "somebody"), text_or(entry->claim.operation, "change"));
    if (entry->state != before->state || entry->job_start_ms != before->job_start_ms)
        return error_set(err, ERROR_CONFLICT, "another job or operation has made it %s meanwhile",
                         entry->state_text);
    return error_set(err, ERROR_REFUSED, "its job is alive: it has just beaten");
}

static bool has_moved(const struct entry *entry, const struct entry *before)
{
    return !entry || entry->state != before->state || entry->job_start_ms != before->job_start_ms ||
           entry->last_update_ms != before->last_update_ms || !text_equal(entry->claim.id, before->claim.id);
}

static int await_silence(struct execution *execution, const struct entry *before, int64_t watched_ms,
                         struct error *err)
{
    int64_t needed_ms = SPARK_BEATS_TO_DEATH * execution->settings->spark.beat_interval;
    int64_t patience_ms = needed_ms + execution->settings->spark.start_timeout;
    int64_t began_ms = clock_steady_ms(), told_ms = began_ms - COUNTDOWN_EVERY_MS;
    struct silence silence = {
        .counting = true, .last_update_ms = before->last_update_ms, .since_ms = began_ms - watched_ms};

    for (;;) {
        bool read = execution_reload(execution, err) == 0;
        const struct entry *entry = execution->record.entry;

        if (read && has_moved(entry, before))
            return refuse_for_change(execution, before, err);

        int64_t left_ms = needed_ms - silence_observe(&silence, execution->http, read ? entry : NULL);
        if (left_ms <= 0)
            return 0;
        if (silence.log_blocked)
            return error_set(err, ERROR_REFUSED, "its log is not writable, so silence proves nothing");
        if (clock_steady_ms() - began_ms > patience_ms)
            return error_set(err, ERROR_UNREACHABLE,
                             "the entry could not be watched for six beats without a break");
        if (execution_is_stopping(execution))
            return error_set(err, ERROR_CANCELLED, "the wait was given up");
        if (clock_steady_ms() - told_ms >= COUNTDOWN_EVERY_MS) {
            told_ms = clock_steady_ms();
            execution_note(execution, "no heartbeat so far; %s to go", duration_text(left_ms).text);
        }
        clock_sleep_ms(execution->settings->spark.poll_interval);
    }
}

/* The guard shows that the entry has been still since the plan was made, which in a bulk is long ago. That
 * time counts if the log's blocks have not changed either. */
static int64_t watched_so_far_ms(const struct execution *execution, const json_t *arguments)
{
    int64_t version = json_int_at(arguments, "log_version", -1);
    int64_t queued_ms = clock_now_ms() - json_int_at(arguments, "planned", 0);

    if (version < 0 || queued_ms < 0)
        return json_int_at(arguments, "watched", 0);
    if (version != blocks_version(execution->http, execution->plan->log))
        return 0;
    return json_int_at(arguments, "watched", 0) + queued_ms;
}

int spark_step_silence(struct execution *execution, const json_t *arguments, struct error *err)
{
    struct entry *before = entry_ref(execution->record.entry);
    int result = await_silence(execution, before, watched_so_far_ms(execution, arguments), err);

    entry_unref(before);
    return result;
}

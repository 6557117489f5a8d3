/* Whether an index's old job on Spark may still be running, and what a plan does about it. */
#include <stdlib.h>

#include "core/base/clock.h"
#include "core/operation/spark_parts.h"
#include "core/store/blocks.h"

static int64_t beat_ms(const struct planning *planning)
{
    return planning->settings->spark.beat_interval;
}

/* A timestamp can show that a job may be alive, but only watching shows that it is not. */
static bool check_silent_stream(struct planning *planning)
{
    const struct entry *entry = planning->row->entry;
    int64_t needed_ms = SPARK_BEATS_TO_DEATH * beat_ms(planning);
    int64_t stale_ms = planning->settings->watch.stale_after;
    int64_t seen_ms = planning->row->seen_still_ms;
    int64_t watched_ms = seen_ms > 0 && seen_ms < planning->now_ms ? planning->now_ms - seen_ms : 0;
    int64_t age_ms = row_cluster_ms(planning->row, planning->now_ms) - entry->last_update_ms;
    bool stale = planning->verdict.condition == CONDITION_STALE;

    /* The plan stops a driver of this machine before it starts the next. */
    if (watched_ms >= needed_ms || spark_job_is_known_dead(planning) ||
        (stale && spark_has_own_driver(planning))) {
        planning->plan->guard.seq_no = entry->seq_no;
        return true;
    }
    if (planning->request->force) {
        plan_require_force(planning,
                           "the old job has not been seen silent for six beats: if it is alive, two streams "
                           "share one checkpoint and break it");
        return !plan_flint_may_be_busy(planning);
    }
    if (stale_ms > needed_ms)
        stale_ms = needed_ms;
    if (llabs(age_ms) < stale_ms && watched_ms < stale_ms) {
        plan_require_force(
            planning,
            "its job beat %s ago and may be alive: two streams on one checkpoint break it, so recover "
            "waits for six silent beats once it is stale",
            duration_text(age_ms > 0 ? age_ms : 0).text);
        planning->plan->ready_ms = planning->now_ms + stale_ms - age_ms;
        return false;
    }

    json_t *wait = json_object();
    json_set_int(wait, "watched", watched_ms);
    json_set_int(wait, "planned", planning->now_ms);
    json_set_int(wait, "log_version", blocks_version(planning->http, entry->log));
    planning->plan->guard.seq_no = entry->seq_no;
    plan_add_step(planning, SPARK_STEP_SILENCE, wait,
                  "wait %s, until the entry has been still for six beats; a heartbeat ends the plan, and "
                  "--force skips the wait",
                  duration_text(needed_ms - watched_ms).text);
    return true;
}

static void await_old_stream(struct planning *planning, int64_t since_ms)
{
    int64_t doubt_ms = plan_spark_doubt_ms(planning, since_ms);

    if (doubt_ms > 0 && !spark_job_is_known_dead(planning) && !spark_plan_stop_own_driver(planning) &&
        !plan_require_force(
            planning, "the last stream may go on for another %s, and two jobs on one checkpoint break it",
            duration_text(doubt_ms).text))
        planning->plan->ready_ms = planning->now_ms + doubt_ms;
}

/* A job that was only cut off from the cluster is revived by a return to `refreshing`. */
static void check_failed_stream(struct planning *planning)
{
    int64_t since_ms = json_int_at(planning->source, SPARK_SILENT_SINCE, 0);

    if (since_ms > 0)
        await_old_stream(planning, since_ms);
}

/* A stream that was paused from another process runs on, and is revived by a return to `refreshing`. */
static void check_stopped_stream(struct planning *planning)
{
    const struct entry *entry = planning->row->entry;
    int64_t since_ms = entry->last_update_ms;

    if (entry->restart_begun || entry->job_start_ms <= entry->refresh_start_ms ||
        row_mode(planning->row) == MODE_SCHEDULED)
        return;
    /* The SQL plugin does not say when it wrote. */
    if (text_equal(entry->last.operation, operation_info(OPERATION_PAUSE)->name) &&
        entry->last.at_ms > since_ms)
        since_ms = entry->last.at_ms;
    await_old_stream(planning, since_ms);
}

static void name_cancelled_job(struct planning *planning)
{
    const struct entry *entry = planning->row->entry;

    if (spark_job_is_known_dead(planning) || spark_has_own_driver(planning))
        return;
    if (entry_job_id(entry)) {
        char *job = entry_job_text(entry);
        plan_warn(planning, "this cancels %s, the last to write the entry", job);
        free(job);
    }
    if (row_mode(planning->row) == MODE_AUTO || row_is_half_paused(planning->row))
        plan_warn(planning,
                  "unless its cluster manager cancels it, the stream may write for five more beats (%s)",
                  duration_text((SPARK_BEATS_TO_DEATH - 1) * beat_ms(planning)).text);
    else
        plan_warn(planning, "unless EMR cancels it, the refresh under way goes on writing until it ends");
}

bool spark_check_old_job(struct planning *planning, const struct spark_order *order)
{
    const struct entry *entry = planning->row->entry;

    if (!entry || planning->request->operation == OPERATION_CREATE)
        return true;
    if (entry->state != STATE_REFRESHING) {
        bool starts_job = order->goal == GOAL_STREAM || order->goal == GOAL_SCHEDULED ||
                          (order->goal == GOAL_REFRESHED && row_mode(planning->row) == MODE_INCREMENTAL);
        if (starts_job && entry->state == STATE_ACTIVE)
            check_stopped_stream(planning);
        if (starts_job && entry->state == STATE_FAILED)
            check_failed_stream(planning);
        /* The SQL plugin cancels the recorded job whatever the state, and that may be a shared session. */
        if ((order->goal == GOAL_DROPPED || order->goal == GOAL_MANUAL) && entry_job_id(entry))
            plan_warn(planning, "job %s, the last to write the entry, may be cancelled if it still runs",
                      entry->job_id);
        return true;
    }
    if (order->goal == GOAL_STREAM)
        return check_silent_stream(planning);
    name_cancelled_job(planning);
    return !plan_flint_may_be_busy(planning);
}

#include "core/backend/spark/old_job.h"

#include <stdlib.h>

#include "core/backend/spark/evidence.h"
#include "core/base/clock.h"

static int64_t beat_ms(const struct planning *planning)
{
    return planning->settings->spark.beat_interval;
}

/* Flint's last write and its first beat look alike, so only a write a whole beat after the start counts. */
static bool has_beaten(const struct planning *planning)
{
    const struct entry *entry = planning->row->entry;
    return entry->last_update_ms - entry->job_start_ms >= beat_ms(planning);
}

/* Once a stream is over, the entry's ids name whichever job paused or dropped it. */
static const struct job_report *report_on_old_job(const struct index_row *row)
{
    const struct job_report *report = row_job_report(row);
    return report && (report->ref.launched || row->entry->state == STATE_REFRESHING ||
                      row->entry->state == STATE_FAILED)
               ? report
               : NULL;
}

bool spark_manager_saw_end(const struct index_row *row)
{
    return report_on_old_job(row) && row_job_has_ended(row);
}

static bool plan_cancels(const struct plan *plan, const char *id)
{
    for (size_t i = 0; i < plan->step_count; i++)
        if (plan->steps[i].kind == STEP_CANCEL_JOB && text_equal(plan->steps[i].remote.id, id))
            return true;
    return false;
}

bool spark_manager_will_have_seen_end(const struct planning *planning)
{
    const struct job_report *report = planning->row->entry ? report_on_old_job(planning->row) : NULL;

    return report && (plan_cancels(planning->plan, report->ref.id) || row_job_has_ended(planning->row));
}

static bool can_cancel(const struct job_report *report)
{
    return job_report_is_active(report) && report->cancellable;
}

static void add_cancel_step(struct planning *planning, enum step_kind kind, const struct job_ref *job)
{
    plan_add_step(planning, STEP(kind, .remote = *job), "have %s cancel job %s, and wait until it has ended",
                  job->plugin, job->id);
}

/* What the manager says of a live job may be a reason to spare it. */
static void add_cancel(struct planning *planning, enum step_kind kind, const struct job_report *report)
{
    char *word = job_report_text(report);
    if (report->reason)
        plan_warn(planning, "%s", word);
    add_cancel_step(planning, kind, &report->ref);
    free(word);
}

void spark_cancel_rival(struct planning *planning, const struct job_ref *job)
{
    if (!plan_cancels(planning->plan, job->id) &&
        plan_require_force(planning,
                           "%s has job %s for this index, which is cancelled to make way for the new one",
                           job->plugin, job->id))
        add_cancel_step(planning, STEP_CANCEL_JOB, job);
}

/* Returns whether the job has ended once the step that this may add is done. */
static bool cancel_old_job(struct planning *planning)
{
    const struct job_report *report = report_on_old_job(planning->row);
    if (can_cancel(report)) {
        add_cancel(planning, STEP_CANCEL_JOB, report);
    } else if (job_report_is_active(report) && report->ref.plugin) {
        char *word = job_report_text(report);
        plan_warn(planning,
                  "%s, and cannot cancel it: end it there first, or it may go on writing to the index", word);
        free(word);
    }
    return can_cancel(report);
}

void spark_cancel_stream(struct planning *planning)
{
    const struct job_report *report = report_on_old_job(planning->row);
    if (can_cancel(report) && planning->row->entry->state == STATE_REFRESHING)
        add_cancel(planning, STEP_CANCEL_STREAM, report);
}

/* Only --force ends a job that is known to be at work, and not even that goes past one. */
static void expect_end_of(struct planning *planning, const struct job_report *report, const char *risk)
{
    if (!job_report_is_active(report))
        return;
    char *word = job_report_text(report);
    if (report->pid)
        plan_refuse(planning, "%s, and %s: wait for it, or end process %d", word, risk, report->pid);
    else if (!report->cancellable)
        plan_refuse(planning, "%s, and %s: wait for it, or cancel it there", word, risk);
    else if (plan_require_force(planning, "%s, and %s unless it is cancelled first", word, risk))
        add_cancel(planning, STEP_CANCEL_JOB, report);
    free(word);
}

void spark_expect_no_transaction(struct planning *planning)
{
    static const char risk[] = "a write to the entry would break its transaction";
    const struct index_row *row = planning->row;

    /* A hollow index does not show that its job is a stream; spark_expect_job_ended sees to that job. */
    if (planning->verdict.condition == CONDITION_HOLLOW && row->entry->state == STATE_REFRESHING)
        return;
    if (!spark_may_be_in_transaction(planning) ||
        (row_mode(row) == MODE_AUTO && row->entry->state == STATE_REFRESHING && !row->entry->lacks_fields &&
         !entry_is_claimed(row->entry, planning->now_ms)))
        return;
    expect_end_of(planning, row_job_report(row), risk);
    if (!row_job_report(row))
        expect_end_of(planning, row_launch_report(row), risk);
}

static void explain_silent_manager(struct planning *planning)
{
    const struct job_report *report = row_job_report(planning->row);
    char *word = report && report->ref.plugin ? job_report_text(report) : NULL;
    if (word)
        plan_warn(planning, "only silence can show that the old job is dead, since %s%s", word,
                  job_report_is_active(report) ? ", and cannot cancel it" : "");
    free(word);
}

static bool is_dead_or_stoppable(const struct planning *planning)
{
    return planning->facts->job_known_dead || *planning->facts->own_driver;
}

bool spark_stop_own_driver(struct planning *planning)
{
    const char *job_id = planning->facts->own_driver;
    if (*job_id)
        plan_add_step(planning, STEP(STEP_STOP_DRIVER, .job.id = job_id),
                      "stop its driver, which runs on this machine as job %s", job_id);
    return *job_id;
}

/* For how much longer a job that last showed life at `since_ms` may write. That is 0 if it is dead, or once
 * the step that this then adds has stopped it. */
static int64_t outlast_job(struct planning *planning, int64_t since_ms)
{
    if (!planning->facts->job_known_dead && cancel_old_job(planning))
        return 0;
    int64_t left_ms =
        SPARK_BEATS_TO_DEATH * beat_ms(planning) - row_age_ms(planning->row, since_ms, planning->now_ms);
    return left_ms <= 0 || planning->facts->job_known_dead || spark_stop_own_driver(planning) ? 0 : left_ms;
}

bool spark_may_be_in_transaction(const struct planning *planning)
{
    const struct entry *entry = planning->row->entry;
    if (!entry || entry_has_local_job(entry) || entry->writer_ended || row_job_has_ended(planning->row))
        return false;
    if (entry->state != STATE_REFRESHING)
        return entry->state == STATE_EMPTY || state_is_transient(entry->state);
    if (row_mode(planning->row) != MODE_AUTO && !row_is_half_paused(planning->row))
        return true;
    return !has_beaten(planning) &&
           row_silence_ms(planning->row, planning->now_ms) < planning->settings->watch.stuck_after;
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

    if (!planning->facts->job_known_dead && can_cancel(report_on_old_job(planning->row)) &&
        (stale || planning->request->force)) {
        if (!stale)
            plan_require_force(planning, "its job is alive, and is cancelled in the middle of its work");
        planning->plan->guard.seq_no = stale ? entry->seq_no : -1;
        return cancel_old_job(planning);
    }
    if (stale && !planning->facts->job_known_dead)
        explain_silent_manager(planning);
    /* The plan stops a driver of this machine before it starts the next. */
    if (watched_ms >= needed_ms || planning->facts->job_known_dead ||
        (stale && *planning->facts->own_driver)) {
        planning->plan->guard.seq_no = entry->seq_no;
        return true;
    }
    if (planning->request->force) {
        plan_require_force(planning,
                           "the old job has not been seen silent for six beats: if it is alive, two streams "
                           "share one checkpoint and break it");
        return !spark_may_be_in_transaction(planning);
    }
    if (stale_ms > needed_ms)
        stale_ms = needed_ms;
    if (llabs(age_ms) < stale_ms && watched_ms < stale_ms) {
        plan_require_force(
            planning,
            "its job beat %s ago and may be alive: two streams on one checkpoint break it, so recover "
            "waits for six silent beats once it is stale",
            duration_text(age_ms > 0 ? age_ms : 0).text);
        plan_lapses(planning, LAPSE_SILENCE, stale_ms - age_ms);
        return false;
    }
    planning->plan->guard.seq_no = entry->seq_no;
    plan_add_step(planning,
                  STEP(STEP_AWAIT_SILENCE,
                       .silence = {watched_ms, planning->now_ms, planning->facts->log_blocks_version}),
                  "wait %s, until the job has missed six beats in a row; a heartbeat ends the plan, and "
                  "--force skips the wait",
                  duration_text(needed_ms - watched_ms).text);
    return true;
}

/* When the stream of an index that is not `refreshing` last showed life; 0 if it cannot be running. A return
 * to `refreshing` revives one that was paused from another process, or that was only cut off from the
 * cluster. */
static int64_t last_life_ms(const struct index_row *row)
{
    const struct entry *entry = row->entry;
    if (entry->state == STATE_FAILED)
        return entry->silent_since_ms;
    if (entry->state != STATE_ACTIVE || entry->restart_begun ||
        entry->job_start_ms <= entry->refresh_start_ms || row_mode(row) == MODE_SCHEDULED)
        return 0;
    /* The SQL plugin does not say when it wrote. */
    bool paused_later =
        text_equal(entry->last.operation, "pause") && entry->last.at_ms > entry->last_update_ms;
    return paused_later ? entry->last.at_ms : entry->last_update_ms;
}

static void check_resting_index(struct planning *planning, enum goal goal)
{
    const struct entry *entry = planning->row->entry;
    bool starts_job = goal == GOAL_STREAM || goal == GOAL_SCHEDULED ||
                      (goal == GOAL_REFRESHED && row_mode(planning->row) == MODE_INCREMENTAL);
    int64_t since_ms = starts_job ? last_life_ms(planning->row) : 0;
    int64_t left_ms = since_ms ? outlast_job(planning, since_ms) : 0;

    /* An earlier job may have written `failed`, and the return to `refreshing` would revive the later one. */
    if (starts_job && !since_ms && entry->state == STATE_FAILED && row_mode(planning->row) == MODE_AUTO &&
        !planning->facts->job_known_dead)
        cancel_old_job(planning);
    if (left_ms &&
        !plan_require_force(
            planning, "the last stream may go on for another %s, and two jobs on one checkpoint break it",
            duration_text(left_ms).text))
        plan_lapses(planning, LAPSE_OLD_JOB, left_ms);
    /* The SQL plugin cancels the recorded job whatever the state, and that may be a shared session. */
    if ((goal == GOAL_DROPPED || goal == GOAL_MANUAL) && entry_job_id(entry))
        plan_warn(planning, "job %s, the last to write the entry, may be cancelled if it still runs",
                  entry->job_id);
}

static void name_cancelled_job(struct planning *planning)
{
    const struct entry *entry = planning->row->entry;

    if (entry_job_id(entry)) {
        char *job = entry_job_text(entry);
        plan_warn(planning, "this cancels %s, the last to write the entry", job);
        free(job);
    }
    if (can_cancel(report_on_old_job(planning->row)))
        return;
    if (row_mode(planning->row) == MODE_AUTO || row_is_half_paused(planning->row))
        plan_warn(planning,
                  "unless its cluster manager cancels it, the stream may write for five more beats (%s)",
                  duration_text((SPARK_BEATS_TO_DEATH - 1) * beat_ms(planning)).text);
    else
        plan_warn(planning, "unless EMR cancels it, the refresh under way goes on writing until it ends");
}

/* A queued job sends no heartbeats, so no wait could show that it is gone. */
static void expect_word_of_launch(struct planning *planning)
{
    const struct job_report *report = row_launch_report(planning->row),
                            *current = row_job_report(planning->row);
    const struct launch *launch = &planning->row->entry->launch;

    /* Somebody else's plugin or status command may be one that these settings lack. */
    if (!report && !launch->took_over && !text_equal(launch->id, planning->row->entry->job_id) &&
        !(current && text_equal(launch->id, current->ref.id)))
        plan_warn(
            planning,
            "job %s was launched through %s and has not started, and these settings cannot ask about it; "
            "if it is still queued, two jobs will share one checkpoint",
            launch->id, text_or(launch->plugin, "a plugin"));
    if (!report || !report->problem)
        return;
    char *word = job_report_text(report);
    plan_require_force(planning, "%s; if that launch is still queued, two jobs will share one checkpoint",
                       word);
    free(word);
}

bool spark_check_old_job(struct planning *planning, enum goal goal)
{
    const struct entry *entry = planning->row->entry;

    /* For --force past a claim. A launch that is known to be live is seen to below. */
    if ((goal == GOAL_STREAM || goal == GOAL_REFRESHED) && entry &&
        row_claim_left_ms(planning->row, planning->now_ms) &&
        !job_report_is_active(row_launch_report(planning->row)))
        plan_warn(planning, "that claim's job may be queued on Spark: unless it is cancelled, two jobs will "
                            "share one checkpoint");
    if (entry && entry->launch.is_newest && (goal == GOAL_STREAM || goal == GOAL_REFRESHED))
        expect_word_of_launch(planning);
    /* Once some job has started, the launch may be that one, which a pause or a drop is there to end. */
    if (entry && (entry->launch.is_newest || goal == GOAL_STREAM || goal == GOAL_REFRESHED))
        expect_end_of(planning, row_launch_report(planning->row), "it would be a second job on the index");
    if (!entry || planning->plan->operation->creates)
        return true;
    if (entry->state != STATE_REFRESHING) {
        check_resting_index(planning, goal);
        return true;
    }
    if (goal == GOAL_STREAM)
        return check_silent_stream(planning);
    if (!is_dead_or_stoppable(planning))
        name_cancelled_job(planning);
    return !spark_may_be_in_transaction(planning);
}

void spark_weigh_uncancelled_job(struct planning *planning)
{
    const struct entry *entry = planning->row->entry;

    if (entry->state != STATE_REFRESHING || planning->facts->job_known_dead ||
        spark_stop_own_driver(planning) || cancel_old_job(planning))
        return;
    if (spark_may_be_in_transaction(planning))
        plan_require_force(planning,
                           "in state refreshing, Flint may be in the middle of a transaction on it");
    char *job = entry_job_text(entry);
    plan_warn(planning,
              "no plugin is set, so %s on Spark is not cancelled: a stream may write for five more beats",
              job);
    free(job);
}

void spark_expect_job_ended(struct planning *planning)
{
    const struct index_row *row = planning->row;
    const struct entry *entry = row->entry;
    /* Flint writes `failed` for a job that has ended; flintop may have, for one that only fell silent. */
    bool failed = entry->state == STATE_FAILED || entry->from_state == STATE_FAILED;
    /* Whatever the mode is now: a paused stream, too, writes on for five beats. */
    bool finished = entry->state != STATE_REFRESHING && entry->from_state != STATE_REFRESHING &&
                    entry->refresh_complete_ms >= entry->job_start_ms;
    /* The SQL plugin drops without moving lastUpdateTime, which then is still the job's last beat. */
    int64_t written_ms = row_cluster_ms(row, planning->now_ms) - row_silence_ms(row, planning->now_ms);
    int64_t left_ms = finished || (failed && !entry->silent_since_ms)
                          ? 0
                          : outlast_job(planning, failed ? entry->silent_since_ms : written_ms);

    if (left_ms)
        plan_require_force(
            planning,
            "in state %s, its Spark job may be writing for %s more, and would bring the data index back",
            state_name(entry->state), duration_text(left_ms).text);
    if (left_ms && planning->plan->force_helps && entry->state != STATE_REFRESHING)
        plan_lapses(planning, LAPSE_OLD_JOB, left_ms);
    if (entry->state == STATE_REFRESHING && !has_beaten(planning) && !is_dead_or_stoppable(planning))
        plan_require_force(
            planning,
            "in state refreshing, its Spark job may be a one-shot, whose age cannot tell slow from dead");
}

void spark_expect_refresh_ended(struct planning *planning)
{
    if (row_job_has_ended(planning->row) || job_report_is_active(row_job_report(planning->row)))
        return; /* spark_expect_no_transaction has seen to the second */
    char *job = entry_job_text(planning->row->entry);
    plan_require_force(
        planning,
        "a refresh on Spark has been in state refreshing for %s, and age cannot tell slow from dead: "
        "see on Spark that %s has ended",
        duration_text(row_silence_ms(planning->row, planning->now_ms)).text, job);
    free(job);
}

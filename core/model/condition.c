#include "core/model/condition.h"

#include "core/model/freshness.h"

#define BEATS_BEFORE_STALE 3
#define INTERVALS_BEFORE_OVERDUE 3
/* Two readings of the clock for one write. */
#define SAME_WRITE_MS 20

static const struct {
    const char *name;
    enum severity severity;
    const char *fix;
} conditions[CONDITION_COUNT] = {
    [CONDITION_UNKNOWN] = {"unknown", SEVERITY_UNKNOWN, "doctor"},
    [CONDITION_REBUILDING] = {"rebuilding", SEVERITY_WARNING, "rebuild"},
    [CONDITION_LEFTOVER] = {"leftover", SEVERITY_WARNING, "repair"},
    [CONDITION_CORRUPTED] = {"corrupted", SEVERITY_CRITICAL, "repair"},
    [CONDITION_HOLLOW] = {"hollow", SEVERITY_CRITICAL, "repair"},
    [CONDITION_UNTRACKED] = {"untracked", SEVERITY_WARNING, "repair"},
    [CONDITION_FAILED] = {"failed", SEVERITY_CRITICAL, "recover"},
    [CONDITION_STALE] = {"stale", SEVERITY_CRITICAL, "recover"},
    [CONDITION_STUCK] = {"stuck", SEVERITY_CRITICAL, "repair"},
    [CONDITION_DROPPED] = {"dropped", SEVERITY_OK, "vacuum"},
    [CONDITION_BLOCKED] = {"blocked", SEVERITY_CRITICAL, NULL},
    [CONDITION_STALLED] = {"stalled", SEVERITY_WARNING, NULL},
    [CONDITION_BUSY] = {"busy", SEVERITY_OK, NULL},
    [CONDITION_DISABLED] = {"disabled", SEVERITY_WARNING, NULL},
    [CONDITION_STOPPED] = {"stopped", SEVERITY_WARNING, "recover"},
    [CONDITION_PAUSED] = {"paused", SEVERITY_WARNING, "resume"},
    [CONDITION_REFRESH_FAILED] = {"refresh_failed", SEVERITY_WARNING, "refresh"},
    [CONDITION_UNSCHEDULED] = {"unscheduled", SEVERITY_WARNING, "recover"},
    [CONDITION_OVERDUE] = {"overdue", SEVERITY_WARNING, "refresh"},
    [CONDITION_BEHIND] = {"behind", SEVERITY_WARNING, NULL},
    [CONDITION_OK] = {"ok", SEVERITY_OK, NULL},
};

static const struct {
    const char *name;
    int rank;
} severities[] = {
    [SEVERITY_OK] = {"ok", 0},
    [SEVERITY_WARNING] = {"warning", 1},
    [SEVERITY_CRITICAL] = {"critical", 3},
    [SEVERITY_UNKNOWN] = {"unknown", 2},
};

const char *condition_name(enum condition condition)
{
    return conditions[condition].name;
}

enum severity condition_severity(enum condition condition)
{
    return conditions[condition].severity;
}

bool condition_parse(enum condition *out, const char *name)
{
    for (*out = 0; *out < CONDITION_COUNT; ++*out)
        if (text_equal(conditions[*out].name, name))
            return true;
    *out = CONDITION_UNKNOWN;
    return false;
}

bool condition_is_healthy(enum condition condition)
{
    return condition == CONDITION_OK || condition == CONDITION_BEHIND;
}

const char *severity_name(enum severity severity)
{
    return severities[severity].name;
}

int severity_rank(enum severity severity)
{
    return severities[severity].rank;
}

bool row_is_untimed(const struct index_row *row)
{
    const struct entry *entry = row->entry;
    if (!entry || !state_is_transient(entry->state) || entry->from_state != STATE_UNKNOWN)
        return false;
    return entry->state == STATE_CANCELLING || text_equal(entry->version, "1.0");
}

bool row_is_half_paused(const struct index_row *row)
{
    return mode_is_manual(row_mode(row)) && entry_shows_spark_stream(row->entry);
}

int64_t row_state_age_ms(const struct index_row *row, int64_t now_ms)
{
    if (!row_is_untimed(row) || row->confirmed_still)
        return row_silence_ms(row, now_ms);
    return row->seen_still_ms ? now_ms - row->seen_still_ms : 0;
}

int64_t row_heartbeat_age_ms(const struct index_row *row, int64_t now_ms)
{
    if (!row_job_beats(row) || (row->entry->state != STATE_REFRESHING && row->entry->state != STATE_FAILED))
        return -1;
    return row->entry->last_update_ms ? row_silence_ms(row, now_ms) : -1;
}

static bool is_unreadable(const struct index_row *row)
{
    if (row->entry_presence == PRESENCE_UNKNOWN || row->data.presence == PRESENCE_UNKNOWN)
        return true;
    if (row->entry && (row->entry->malformed || row->entry->state == STATE_UNKNOWN))
        return true;
    return row->definition && row->definition->malformed;
}

static bool is_stale(const struct index_row *row, const struct limits *limits, int64_t now_ms)
{
    if (row->entry->state == STATE_REFRESHING && row_job_has_ended(row) && !row_is_half_paused(row))
        return true;
    if (row->entry->state != STATE_REFRESHING || !row_job_beats(row))
        return false;
    if (row->entry->writer_ended)
        return true;
    int64_t own_ms = entry_has_local_job(row->entry) ? BEATS_BEFORE_STALE * row->entry->job.beat_ms : 0;
    int64_t silence_ms = row_silence_ms(row, now_ms);
    return row->liveness == LIVENESS_DEAD || (silence_ms > limits->stale_after_ms && silence_ms > own_ms);
}

/* An earlier job's id stays in the entry through a drop or a pause, and its death says nothing of those. */
static bool holder_is_dead(const struct index_row *row)
{
    const struct entry *entry = row->entry;
    if (!state_is_transient(entry->state) || row_is_untimed(row))
        return false;
    return entry->writer_ended || row_job_has_ended(row) ||
           (row->liveness == LIVENESS_DEAD && entry->last_update_ms - entry->job_start_ms <= SAME_WRITE_MS);
}

static bool is_between_states(const struct entry *entry)
{
    return entry->state == STATE_EMPTY || state_is_transient(entry->state);
}

static bool is_stuck(const struct index_row *row, const struct limits *limits, int64_t now_ms)
{
    if (is_between_states(row->entry))
        return holder_is_dead(row) || row_state_age_ms(row, now_ms) > limits->stuck_after_ms;
    if (row_is_half_paused(row))
        return !entry_is_claimed(row->entry, now_ms);
    return row->entry->state == STATE_REFRESHING && !row_job_beats(row) &&
           row_state_age_ms(row, now_ms) > limits->long_refresh_after_ms;
}

static bool is_busy(const struct index_row *row, int64_t now_ms)
{
    return is_between_states(row->entry) || row_claim_left_ms(row, now_ms) > 0 ||
           (row->entry->state == STATE_REFRESHING && row_mode(row) != MODE_AUTO);
}

int64_t row_unrefreshed_ms(const struct index_row *row, int64_t now_ms)
{
    int64_t complete_ms = row->entry->refresh_complete_ms, enabled_ms = row->schedule.enabled_ms;
    return row_age_ms(row, complete_ms > enabled_ms ? complete_ms : enabled_ms, now_ms);
}

static enum condition judge_schedule(const struct index_row *row, int64_t now_ms)
{
    const struct schedule *schedule = &row->schedule;
    if (schedule->presence == PRESENCE_UNKNOWN)
        return CONDITION_UNKNOWN;
    if (schedule->presence == PRESENCE_ABSENT || !schedule->enabled)
        return CONDITION_UNSCHEDULED;
    bool overdue = schedule->interval_ms > 0 &&
                   row_unrefreshed_ms(row, now_ms) / INTERVALS_BEFORE_OVERDUE >= schedule->interval_ms;
    return overdue ? CONDITION_OVERDUE : CONDITION_OK;
}

/* Whether entry, data index and definition belong together; CONDITION_OK if they do. */
static enum condition judge_parts(const struct index_row *row, const struct limits *limits, int64_t now_ms)
{
    bool has_data = row->data.presence == PRESENCE_PRESENT;
    if (is_unreadable(row) || (!row->entry && !has_data))
        return CONDITION_UNKNOWN;
    if (!row->entry)
        return row->definition ? CONDITION_UNTRACKED : CONDITION_LEFTOVER;
    enum state state = row->entry->state;
    if (has_data)
        return row->definition || state == STATE_CREATING || state == STATE_VACUUMING ? CONDITION_OK
                                                                                      : CONDITION_HOLLOW;
    if ((state == STATE_EMPTY || state == STATE_DELETED) &&
        row_state_age_ms(row, now_ms) > limits->stuck_after_ms)
        return CONDITION_LEFTOVER;
    return state_may_lack_data(state) ? CONDITION_OK : CONDITION_CORRUPTED;
}

static enum condition judge(const struct index_row *row, const struct limits *limits, int64_t now_ms)
{
    if (row->rebuild && !is_unreadable(row))
        return CONDITION_REBUILDING;
    enum condition parts = judge_parts(row, limits, now_ms);
    const struct entry *entry = row->entry;
    if (parts != CONDITION_OK || !entry)
        return parts;
    enum mode mode = row_mode(row);
    if (entry->state == STATE_FAILED)
        return CONDITION_FAILED;
    if (is_stale(row, limits, now_ms))
        return CONDITION_STALE;
    if (is_stuck(row, limits, now_ms))
        return CONDITION_STUCK;
    if (entry->state == STATE_DELETED)
        return CONDITION_DROPPED;
    if (row_block_text(row))
        return CONDITION_BLOCKED;
    if (entry->state == STATE_REFRESHING && entry->stall)
        return CONDITION_STALLED;
    if (is_busy(row, now_ms))
        return CONDITION_BUSY;
    if (row->source_disabled)
        return CONDITION_DISABLED;
    if ((mode == MODE_AUTO && entry->state == STATE_ACTIVE) || entry->restart_begun)
        return CONDITION_STOPPED;
    if (entry->paused && mode_is_manual(mode))
        return CONDITION_PAUSED;
    if (entry->refresh_failed)
        return CONDITION_REFRESH_FAILED;
    return mode == MODE_SCHEDULED ? judge_schedule(row, now_ms) : CONDITION_OK;
}

/* A write since the ack means that the condition ended in between; but a job may beat on under a block. */
static bool is_acked(const struct entry *entry, enum condition condition, int64_t now_ms)
{
    if (!entry || entry->ack.until_ms <= now_ms)
        return false;
    if (!text_equal(entry->ack.condition, condition_name(condition)))
        return text_equal(entry->ack.condition, ACK_ANY);
    bool beating = entry->state == STATE_REFRESHING && condition != CONDITION_STALE;
    return beating || !entry->ack.update_ms || entry->ack.update_ms == entry->last_update_ms;
}

/* It notes that it is alive between its steps, one of which may be a long refresh. */
static bool is_abandoned_rebuild(const struct index_row *row, const struct limits *limits, int64_t now_ms)
{
    bool at_work = row->entry && is_busy(row, now_ms) && !is_stuck(row, limits, now_ms) &&
                   !is_stale(row, limits, now_ms);
    return !at_work && row_age_ms(row, row->rebuild->last_update_ms, now_ms) > limits->stuck_after_ms;
}

struct verdict row_judge(const struct index_row *row, const struct limits *limits, int64_t now_ms)
{
    enum condition condition = judge(row, limits, now_ms);
    if (condition == CONDITION_OK && row->lag_limit_ms && row_lag(row, now_ms).ms > row->lag_limit_ms)
        condition = CONDITION_BEHIND;
    struct verdict verdict = {
        .condition = condition,
        .severity = conditions[condition].severity,
        .fix = conditions[condition].fix,
        .acked = is_acked(row->entry, condition, row_cluster_ms(row, now_ms)),
    };
    if (condition == CONDITION_BEHIND && row_mode(row) != MODE_AUTO)
        verdict.fix = "refresh";
    if (condition == CONDITION_REBUILDING && is_abandoned_rebuild(row, limits, now_ms))
        verdict.severity = SEVERITY_CRITICAL;
    if (condition == CONDITION_BLOCKED && row->data.blocks && !row->data.closed)
        verdict.fix = "unblock";
    if (!mode_is_manual(row_mode(row)))
        return verdict;
    if (condition == CONDITION_FAILED || condition == CONDITION_STALE)
        verdict.fix = "repair";
    if (condition == CONDITION_STUCK && row_is_half_paused(row))
        verdict.fix = row->entry->restart_begun ? "recover" : "pause";
    if (condition == CONDITION_BLOCKED && !row->data.closed && row->data.health != HEALTH_RED)
        verdict.severity = SEVERITY_WARNING;
    return verdict;
}

#include "core/backend/spark/evidence.h"

struct before evidence_before(const struct entry *entry, enum mode mode)
{
    if (!entry)
        return (struct before){.state = STATE_EMPTY, .mode = mode};
    return (struct before){entry->state,
                           mode,
                           entry->job_start_ms,
                           entry->last_update_ms,
                           entry->refresh_start_ms,
                           entry->refresh_complete_ms};
}

static bool is_creating(const struct evidence *evidence)
{
    return evidence->before.mode == MODE_UNKNOWN && evidence->goal != GOAL_GONE;
}

/* A rollback puts jobStartTime back. */
static bool has_new_job(const struct evidence *evidence, const struct entry *entry)
{
    return entry->job_start_ms != evidence->before.job_start_ms;
}

static bool is_scheduled(const struct evidence *evidence, const struct observation *observation)
{
    return observation->entry->state == STATE_ACTIVE && observation->mode == MODE_SCHEDULED &&
           (has_new_job(evidence, observation->entry) || evidence->before.state != STATE_ACTIVE);
}

static bool rests_at_goal(const struct evidence *evidence, const struct observation *observation)
{
    const struct entry *entry = observation->entry;

    switch (evidence->goal) {
    case GOAL_STREAM:
        return evidence->before.mode != MODE_SCHEDULED && is_scheduled(evidence, observation);
    case GOAL_SCHEDULED:
        return is_scheduled(evidence, observation);
    case GOAL_MANUAL:
        return entry->state == STATE_ACTIVE && mode_is_manual(observation->mode);
    case GOAL_DROPPED:
        return entry->state == STATE_DELETED;
    default:
        return false;
    }
}

/* The SQL plugin's cancel leaves `active` and the new jobStartTime too. Flint before 0.6 does not note when a
 * refresh starts or completes, so there the sign is that it wrote once more. */
static enum stage weigh_ended_refresh(const struct evidence *evidence, const struct entry *entry)
{
    bool completed = entry->refresh_start_ms != evidence->before.refresh_start_ms
                         ? entry->refresh_complete_ms != evidence->before.refresh_complete_ms
                         : entry->last_update_ms != evidence->begun_update_ms;

    return completed ? STAGE_REACHED : STAGE_CUT_SHORT;
}

static bool is_new_stream(const struct evidence *evidence, const struct observation *observation)
{
    /* Leaving the external scheduler is the one start that keeps jobStartTime. */
    return evidence->goal == GOAL_STREAM && observation->entry->state == STATE_REFRESHING &&
           observation->mode == MODE_AUTO &&
           (has_new_job(evidence, observation->entry) || evidence->before.mode == MODE_SCHEDULED);
}

static enum stage weigh_stream(struct evidence *evidence, const struct entry *entry)
{
    /* CREATE writes `refreshing` at both ends of its transaction, the others only at the end. */
    int writes_in_transaction = is_creating(evidence) ? 2 : 1;

    if (evidence->stream_writes == 0 || entry->job_start_ms != evidence->stream_start_ms)
        evidence->stream_writes = 1;
    else if (entry->last_update_ms != evidence->stream_update_ms)
        evidence->stream_writes++;
    evidence->stream_start_ms = entry->job_start_ms;
    evidence->stream_update_ms = entry->last_update_ms;
    evidence->begun = true;
    return evidence->stream_writes > writes_in_transaction ? STAGE_REACHED : STAGE_STARTED;
}

static enum stage weigh_absence(const struct evidence *evidence, const struct observation *observation)
{
    if (evidence->goal == GOAL_GONE && !observation->has_data)
        return STAGE_REACHED;
    return is_creating(evidence) && !evidence->begun ? STAGE_NOTHING_YET : STAGE_OVERTAKEN;
}

static enum stage weigh_old_state(const struct evidence *evidence, const struct entry *entry)
{
    bool written = entry->last_update_ms != evidence->before.last_update_ms;

    /* In these states a write may also be an old job's beat, or the start of Flint's CREATE. */
    if (entry->state == STATE_REFRESHING || entry->state == STATE_EMPTY)
        written = false;
    return evidence->begun || written ? STAGE_ROLLED_BACK : STAGE_NOTHING_YET;
}

enum stage evidence_weigh(struct evidence *evidence, const struct observation *observation)
{
    const struct entry *entry = observation->entry;

    if (!entry)
        return weigh_absence(evidence, observation);
    if (rests_at_goal(evidence, observation))
        return STAGE_REACHED;
    if (evidence->goal == GOAL_REFRESHED && entry->state == STATE_ACTIVE && has_new_job(evidence, entry))
        return weigh_ended_refresh(evidence, entry);
    if (is_new_stream(evidence, observation))
        return weigh_stream(evidence, entry);
    if (entry->state == STATE_FAILED && evidence->goal == GOAL_STREAM &&
        (has_new_job(evidence, entry) || evidence->stream_writes > 0))
        return STAGE_FAILED;
    if (entry->state == evidence->before.state && !has_new_job(evidence, entry))
        return weigh_old_state(evidence, entry);
    /* CREATE passes through `active` between its two transactions. */
    bool between = is_creating(evidence) && entry->state == STATE_ACTIVE && evidence->stream_writes == 0;
    if (state_is_transient(entry->state) || between ||
        (entry->state == STATE_REFRESHING && evidence->goal == GOAL_REFRESHED)) {
        evidence->begun = true;
        evidence->begun_update_ms = entry->last_update_ms;
        return STAGE_BEGUN;
    }
    if (is_creating(evidence) && entry->state == STATE_ACTIVE)
        return STAGE_ROLLED_BACK;
    if (entry->state == STATE_DELETED || evidence->stream_writes > 0)
        return STAGE_OVERTAKEN;
    /* The old job has ended, or the scheduler runs a refresh; the statement may still come. */
    return STAGE_NOTHING_YET;
}

bool evidence_needs_plugin(const struct evidence *evidence)
{
    return evidence->goal == GOAL_MANUAL && evidence->before.state == STATE_ACTIVE;
}

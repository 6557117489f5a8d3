/* Each condition in a sentence. */
#include "core/model/condition.h"

#include <stdlib.h>

#include "core/base/clock.h"
#include "core/model/freshness.h"

static char *explain_unknown(const struct index_row *row)
{
    const struct entry *entry = row->entry;
    const char *why = text_or(row->unreadable, "no reason was given");
    if (row->entry_presence == PRESENCE_UNKNOWN)
        return xasprintf("Its entry cannot be read: %s.", why);
    if (entry && entry->malformed)
        return xasprintf("Its entry cannot be understood: %s.", entry->malformed);
    if (entry && entry->state == STATE_UNKNOWN)
        return xasprintf("Its state, \"%s\", is not one that flintop knows.", text_or(entry->state_text, ""));
    if (row->data.presence == PRESENCE_UNKNOWN)
        return xasprintf("Its data index cannot be read: %s.", why);
    if (row->definition && row->definition->malformed)
        return xasprintf("Its definition cannot be understood: %s.", row->definition->malformed);
    if (!entry)
        return xasprintf("It has neither an entry nor a data index.");
    return xasprintf("Its schedule cannot be read: %s.", why);
}

/* `lead` is a sentence's start, up to the manager's word. */
static char *explain_by_manager(const char *lead, const struct job_report *report)
{
    char *word = job_report_text(report);
    char *text = xasprintf("%s %s%s", lead, word, text_has_suffix(word, ".") ? "" : ".");
    free(word);
    return text;
}

static char *explain_stale(const struct index_row *row, int64_t now_ms)
{
    const char *job = mode_is_manual(row_mode(row)) ? "refresh" : "job";
    if (job_report_is_active(row_launch_report(row)))
        return explain_by_manager("A new job is on its way:", row_launch_report(row));
    if (row_job_has_ended(row))
        return explain_by_manager("The entry says refreshing, but", row_job_report(row));
    if (!row->entry->last_update_ms)
        return xasprintf("The entry says refreshing, but its %s has never written a heartbeat.", job);
    struct time_text silence = duration_text(row_silence_ms(row, now_ms));
    if (row->entry->writer_ended)
        return xasprintf("The entry says refreshing, but its driver has ended; it last beat %s ago.",
                         silence.text);
    if (row->liveness == LIVENESS_DEAD)
        return xasprintf(
            "The entry says refreshing, but its %s on this machine is dead; it last beat %s ago.", job,
            silence.text);
    if (job_report_is_active(row_job_report(row)) && row_job_report(row)->ref.plugin)
        return xasprintf("Its job is still running, says %s, but has not beaten for %s.",
                         row_job_report(row)->ref.plugin, silence.text);
    if (row->liveness == LIVENESS_ALIVE)
        return xasprintf("Its %s is still running on this machine, but has not beaten for %s.", job,
                         silence.text);
    return xasprintf("The entry says refreshing, but its %s has not beaten for %s.", job, silence.text);
}

static char *explain_stuck(const struct index_row *row, int64_t now_ms)
{
    struct time_text age = duration_text(row_state_age_ms(row, now_ms));
    if (row_is_half_paused(row))
        return xasprintf(
            "Auto refresh was turned off, but its stream was not seen to end; it last beat %s ago.",
            age.text);
    if (row->entry->state == STATE_REFRESHING)
        return xasprintf("A refresh on Spark began %s ago and has not ended; it may be slow, or dead.",
                         age.text);
    if (row_job_has_ended(row))
        return explain_by_manager("Flint's transaction was left open, and", row_job_report(row));
    if (row->entry->writer_ended)
        return xasprintf("Its driver died %s ago, inside Flint's transaction, and left it %s.", age.text,
                         state_name(row->entry->state));
    return xasprintf("It has been %s for %s: the operation that began this did not finish.",
                     state_name(row->entry->state), age.text);
}

static char *explain_busy(const struct index_row *row, int64_t now_ms)
{
    const struct entry *entry = row->entry;
    if (row_claim_left_ms(row, now_ms) > 0)
        return xasprintf("%s has claimed it for %s, for at most %s more.",
                         text_or(entry->claim.by, "Somebody"),
                         text_or(entry->claim.operation, "an operation"),
                         duration_text(row_claim_left_ms(row, now_ms)).text);
    if (entry->state == STATE_REFRESHING && entry->job_start_ms)
        return xasprintf("A refresh has been running for %s.",
                         duration_text(row_age_ms(row, entry->job_start_ms, now_ms)).text);
    return xasprintf("An operation is under way: it is %s.", state_name(entry->state));
}

static char *explain_ok(const struct index_row *row, int64_t now_ms)
{
    if (row->entry->state == STATE_REFRESHING)
        return xasprintf("Its job is running, and last beat %s ago.",
                         duration_text(row_silence_ms(row, now_ms)).text);
    const char *how = row_mode(row) == MODE_SCHEDULED ? "on a schedule" : "on request";
    if (!row->entry->refresh_complete_ms)
        return xasprintf("It is refreshed %s; no refresh is recorded yet.", how);
    return xasprintf("It is refreshed %s; the last refresh ended %s ago.", how,
                     duration_text(row_age_ms(row, row->entry->refresh_complete_ms, now_ms)).text);
}

static char *explain_behind(const struct index_row *row, int64_t now_ms)
{
    char *evidence = row_explain_lag(row, now_ms);
    char *text = xasprintf("It lags by more than its limit of %s: %s.", duration_text(row->lag_limit_ms).text,
                           evidence);
    free(evidence);
    return text;
}

static char *explain_entry(const struct index_row *row, enum condition condition, int64_t now_ms)
{
    const char *state = state_name(row->entry->state);
    switch (condition) {
    case CONDITION_LEFTOVER:
        return xasprintf("Only its entry is left, in state %s: there is no data index.", state);
    case CONDITION_CORRUPTED:
        return xasprintf("The entry says %s, but the data index is gone.", state);
    case CONDITION_HOLLOW:
        return xasprintf(
            "The data index has no definition: it was deleted, and a late write created it again.");
    case CONDITION_FAILED:
        return xasprintf("Its job failed, and nothing is refreshing it.");
    case CONDITION_STALE:
        return explain_stale(row, now_ms);
    case CONDITION_STUCK:
        return explain_stuck(row, now_ms);
    case CONDITION_DROPPED:
        return xasprintf("It was dropped: queries ignore it, and its data stays until it is vacuumed.");
    case CONDITION_BLOCKED:
        return xasprintf("The data index is %s.", text_or(row_block_text(row), "blocked"));
    case CONDITION_STALLED:
        return xasprintf("Its job is running, but %s.", row->entry->stall);
    case CONDITION_BUSY:
        return explain_busy(row, now_ms);
    case CONDITION_DISABLED:
        return xasprintf(
            "Its data source is disabled, so the SQL plugin %s. Set the data source's status to ACTIVE%s.",
            mode_is_manual(row_mode(row)) ? "refuses to refresh it" : "will turn its auto refresh off",
            mode_is_manual(row_mode(row)) ? "; if auto refresh was on, resume it then" : "");
    case CONDITION_STOPPED:
        return xasprintf("%s", row->entry->restart_begun ? "A restart of its job was begun and not finished."
                                                         : "Auto refresh is on, but no job is running.");
    case CONDITION_PAUSED:
        return xasprintf("Auto refresh was paused, and no new data is being indexed.");
    case CONDITION_REFRESH_FAILED:
        return xasprintf("The last refresh failed.");
    case CONDITION_UNSCHEDULED:
        return xasprintf("It should be refreshed on a schedule, but the schedule is %s.",
                         row->schedule.presence == PRESENCE_ABSENT ? "missing" : "disabled");
    case CONDITION_OVERDUE:
        return xasprintf("It should be refreshed every %s, but no refresh has ended for %s.",
                         duration_text(row->schedule.interval_ms).text,
                         duration_text(row_unrefreshed_ms(row, now_ms)).text);
    case CONDITION_BEHIND:
        return explain_behind(row, now_ms);
    default:
        return explain_ok(row, now_ms);
    }
}

char *row_explain(const struct index_row *row, const struct verdict *verdict, int64_t now_ms)
{
    if (verdict->condition == CONDITION_UNKNOWN)
        return explain_unknown(row);
    if (verdict->condition == CONDITION_REBUILDING)
        return xasprintf(
            "%s began to rebuild it, and was last at work on that %s ago. Its definition is saved.",
            text_or(row->rebuild->last.by, "Somebody"),
            duration_text(row_age_ms(row, row->rebuild->last_update_ms, now_ms)).text);
    if (row->entry)
        return explain_entry(row, verdict->condition, now_ms);
    if (verdict->condition == CONDITION_UNTRACKED)
        return xasprintf(
            "The data index has no entry, so Spark does not use it. It may once have been dropped.");
    return xasprintf("The data index has neither a definition nor an entry.");
}

#include "core/operation/planning.h"

#include <stdlib.h>

#include "core/job/spark_evidence.h"

void plan_add_step(struct planning *planning, const char *action, json_t *step_arguments, const char *format,
                   ...)
{
    struct plan *plan = planning->plan;
    if (!plan_is_ready(planning)) {
        json_decref(step_arguments);
        return;
    }
    struct step step = {.action = xstrdup(action),
                        .arguments = step_arguments ? step_arguments : json_object()};
    FORMAT_ARGUMENTS(step.text, format);
    *ARRAY_PUSH(plan->steps, plan->step_count) = step;
}

void plan_warn(struct planning *planning, const char *format, ...)
{
    char *text = NULL;
    FORMAT_ARGUMENTS(text, format);
    if (!text_list_has(&planning->plan->warnings, text))
        text_list_add(&planning->plan->warnings, text);
    free(text);
}

void plan_set_success_message(struct planning *planning, const char *format, ...)
{
    free(planning->plan->success);
    FORMAT_ARGUMENTS(planning->plan->success, format);
}

void plan_set_label(struct planning *planning, const char *action)
{
    free(planning->plan->action);
    planning->plan->action = xstrdup(action);
}

/* Takes `reason`. */
static void conclude(struct planning *planning, enum plan_verdict verdict, char *reason)
{
    struct plan *plan = planning->plan;
    if (!plan_is_ready(planning)) {
        free(reason);
        return;
    }
    plan->verdict = verdict;
    plan->reason = reason;
    plan_drop_steps(plan);
}

void plan_refuse(struct planning *planning, const char *format, ...)
{
    char *reason = NULL;
    FORMAT_ARGUMENTS(reason, format);
    conclude(planning, PLAN_REFUSED, reason);
}

void plan_nothing(struct planning *planning, const char *format, ...)
{
    char *reason = NULL;
    FORMAT_ARGUMENTS(reason, format);
    conclude(planning, PLAN_NOTHING, reason);
}

bool plan_require_force(struct planning *planning, const char *format, ...)
{
    if (!plan_is_ready(planning))
        return false;
    struct plan *plan = planning->plan;
    char *risk = NULL;
    FORMAT_ARGUMENTS(risk, format);
    if (planning->request->force) {
        plan_warn(planning, "forced: %s", risk);
        plan->forced = plan->needs_typing = true;
    } else {
        plan_refuse(planning, "%s; --force goes ahead anyway", risk);
        plan->force_helps = true;
    }
    free(risk);
    return planning->request->force;
}

bool plan_is_ready(const struct planning *planning)
{
    return planning->plan->verdict == PLAN_READY;
}

const char *plan_ways_on(const struct planning *planning)
{
    const struct index_row *row = planning->row;
    enum mode mode = row_mode(row);
    enum state state = row->entry ? row->entry->state : STATE_EMPTY;
    if (text_equal(planning->verdict.fix, "repair"))
        return "repair is the way out";
    if (state == STATE_UNKNOWN)
        return "flintop does not know that state; repair --force makes it active";
    if (state == STATE_DELETED)
        return "it was dropped: vacuum it, and then it can be created again";
    if (state == STATE_FAILED || planning->verdict.condition == CONDITION_STALE)
        return "it can be recovered or dropped";
    if (state == STATE_REFRESHING && mode == MODE_AUTO)
        return "its job refreshes it; it can be paused, dropped, or recovered to replace the job";
    if (state == STATE_ACTIVE)
        return mode_is_manual(mode) ? "it can be refreshed, resumed or dropped"
               : mode == MODE_AUTO  ? "it can be recovered or dropped"
                                    : "it can be refreshed, recovered or dropped";
    return "wait for that to end, or repair it if it is stuck";
}

bool plan_expect_state(struct planning *planning, unsigned states)
{
    const struct entry *entry = planning->row->entry;
    if (entry && (states & (1U << entry->state)))
        return plan_is_ready(planning);
    if (!entry) {
        plan_refuse(planning, "it has no entry; repair %s it",
                    planning->row->definition ? "adopts" : "removes");
        return false;
    }
    bool in_use = entry->state == STATE_REFRESHING || state_is_transient(entry->state);
    char *holder =
        in_use && entry->from_state != STATE_UNKNOWN && entry->last.by
            ? xasprintf(" (%s ran %s)", entry->last.by, text_or(entry->last.operation, "something"))
            : NULL;
    plan_refuse(planning, "cannot %s an index in state %s%s: %s",
                operation_info(planning->plan->operation)->name, text_or(entry->state_text, "unknown"),
                text_or(holder, ""), plan_ways_on(planning));
    free(holder);
    return false;
}

void plan_write_state(struct planning *planning, enum state state, json_t *fields)
{
    plan_add_step(planning, state_is_transient(state) ? "entry.begin" : "entry.commit",
                  json_pack("{s:s, s:o?}", "state", state_name(state), "fields", fields),
                  "set the state to %s", state_name(state));
}

const char *plan_named_plugin(const struct planning *planning, bool local)
{
    const char *named = planning->request->plugin;
    if (text_is_empty(named))
        named = settings_plugin_rule(planning->settings, planning->plan->index);
    return text_or(named, local ? NULL : text_or(planning->settings->cluster.spark_plugin, NULL));
}

int64_t plan_spark_doubt_ms(const struct planning *planning, int64_t since_ms)
{
    int64_t left_ms = SPARK_BEATS_TO_DEATH * planning->settings->spark.beat_interval -
                      row_age_ms(planning->row, since_ms, planning->now_ms);
    return left_ms > 0 ? left_ms : 0;
}

bool plan_flint_may_be_busy(const struct planning *planning)
{
    const struct entry *entry = planning->row->entry;
    if (!entry || entry_has_local_job(entry) || entry->writer_ended)
        return false;
    if (entry->state != STATE_REFRESHING)
        return entry->state == STATE_EMPTY || state_is_transient(entry->state);
    if (row_mode(planning->row) != MODE_AUTO && !row_is_half_paused(planning->row))
        return true;
    /* Flint's last write and its first beat look alike, so only a write a whole beat after the start counts.
     */
    return entry->last_update_ms - entry->job_start_ms < planning->settings->spark.beat_interval &&
           row_silence_ms(planning->row, planning->now_ms) < planning->settings->watch.stuck_after;
}

/* Runs of steps that several operations share. */
#include "core/base/clock.h"
#include "core/job/spark_evidence.h"
#include "core/operation/planners.h"
#include "core/operation/spark.h"

bool plan_is_local(const struct planning *planning)
{
    const struct index_row *row = planning->row;
    return row->definition ? row->definition->local : row->entry && entry_has_local_job(row->entry);
}

void plan_begin(struct planning *planning, enum state state)
{
    bool own = plan_is_local(planning) || planning->plan->operation == OPERATION_CREATE;
    bool one_shot = state == STATE_REFRESHING && planning->plan->operation == OPERATION_REFRESH &&
                    mode_is_manual(row_mode(planning->row));
    plan_add_step(planning, "entry.begin",
                  json_pack("{s:s, s:b, s:b}", "state", state_name(state), "own", own, "one_shot", one_shot),
                  "set the state to %s", state_name(state));
}

void plan_stop_job(struct planning *planning)
{
    const struct entry *entry = planning->row->entry;
    if (!plan_is_local(planning))
        return;
    if (entry && entry_has_local_job(entry) && entry->state == STATE_REFRESHING &&
        planning->row->liveness != LIVENESS_DEAD)
        plan_add_step(planning, "job.stop", NULL, "stop job %s on %s", entry->job_id,
                      text_or(entry->job.host, "its host"));
    else
        plan_add_step(planning, "job.stop", NULL, "make sure that no earlier job can write");
}

void plan_remove_schedule(struct planning *planning)
{
    if (planning->row->schedule.presence == PRESENCE_PRESENT)
        plan_add_step(planning, "schedule.remove", NULL, "remove its schedule");
    else if (planning->row->schedule.presence == PRESENCE_UNKNOWN && !plan_is_local(planning))
        plan_warn(planning, "schedules cannot be read, so if it has one, that stays");
}

void plan_remove_entry(struct planning *planning)
{
    bool local = plan_is_local(planning);
    planning->plan->removes = true;
    /* The schedule first: once the entry is gone, nothing shows that one is left. */
    plan_remove_schedule(planning);
    plan_add_step(planning, "entry.remove", NULL, "remove the entry, since its data index is gone");
    if (local && planning->row->liveness == LIVENESS_ALIVE)
        plan_stop_job(planning);
    if (local)
        plan_warn(planning, "its old checkpoint stays; a new local index ignores it, and skips no data");
    else
        plan_warn(planning, "if it had a checkpoint, that stays: a new Spark index with the same "
                            "checkpoint_location would skip the data it had seen");
}

void plan_purge(struct planning *planning)
{
    const struct index_row *row = planning->row;
    const char *checkpoint = definition_option(row->definition, "checkpoint_location");
    planning->plan->removes = planning->plan->needs_typing = true;
    plan_stop_job(planning);
    plan_remove_schedule(planning);
    if (row->data.docs >= 0)
        plan_add_step(planning, "index.delete", NULL, "delete the data index and its %lld documents",
                      (long long)row->data.docs);
    else if (row->data.presence == PRESENCE_PRESENT)
        plan_add_step(planning, "index.delete", NULL, "delete the data index");
    if (row->definition && row->definition->local)
        plan_add_step(planning, "local.forget",
                      json_pack("{s:o}", "key", json_text(row->definition->home.key)),
                      "remove its checkpoint, if that is on this machine");
    else if (checkpoint)
        plan_warn(planning,
                  "only Spark can remove its checkpoint: delete %s, or a new index there would skip data",
                  checkpoint);
    if (row->entry)
        plan_add_step(planning, "entry.remove", NULL, "remove the entry");
}

char *plan_flint_statement(struct planning *planning, enum verb verb)
{
    struct statement statement = {0};
    struct error err;
    if (statement_for_index(&statement, verb, planning->plan->index, planning->row->definition, &err) < 0) {
        plan_refuse(planning, "%s", err.message);
        return NULL;
    }
    char *text = statement_print(&statement);
    statement_clear(&statement);
    return text;
}

bool plan_expect_spark_silence(struct planning *planning)
{
    const struct entry *entry = planning->row->entry;
    if (!entry || plan_is_local(planning))
        return plan_is_ready(planning);
    /* Flint writes `failed` for a job that has ended; flintop may have, for one that only fell silent. */
    bool failed = entry->state == STATE_FAILED || entry->from_state == STATE_FAILED;
    int64_t silent_since_ms = json_int_at(planning->source, SPARK_SILENT_SINCE, 0);
    if (failed && !silent_since_ms)
        return plan_is_ready(planning);
    /* Whatever the mode is now: a paused stream, too, writes on for five beats. */
    bool last_job_finished = entry->state != STATE_REFRESHING && entry->from_state != STATE_REFRESHING &&
                             entry->refresh_complete_ms >= entry->job_start_ms;
    if (last_job_finished)
        return plan_is_ready(planning);
    /* The SQL plugin drops without moving lastUpdateTime, which then is the job's last beat: still the right
     * start. */
    int64_t written_ms =
        planning->now_ms + planning->row->clock_offset_ms - row_silence_ms(planning->row, planning->now_ms);
    int64_t doubt_ms = plan_spark_doubt_ms(planning, failed ? silent_since_ms : written_ms);
    if (doubt_ms == 0 || spark_job_is_known_dead(planning) || spark_plan_stop_own_driver(planning))
        return plan_is_ready(planning);
    if (plan_require_force(
            planning,
            "in state %s, its Spark job may be writing for %s more, and would bring the data index back",
            state_name(entry->state), duration_text(doubt_ms).text))
        return true;
    if (planning->plan->force_helps && entry->state != STATE_REFRESHING)
        planning->plan->ready_ms = planning->now_ms + doubt_ms;
    return false;
}

bool plan_consult(struct planning *planning, struct plugin_answer *answer,
                  const struct plugin_question *question)
{
    struct error err;
    if (plugin_consult(answer, planning->settings, question, &err) < 0) {
        plan_refuse(planning, "%s", err.message);
        return false;
    }
    for (size_t i = 0; i < answer->warnings.count; i++)
        plan_warn(planning, "%s", answer->warnings.items[i]);
    planning->plan->plugin = xstrdup(answer->plugin.name);
    return true;
}

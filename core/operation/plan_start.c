/* Refresh and recover: the operations that start a job on an index as it is. */
#include <stdlib.h>

#include "core/base/clock.h"
#include "core/model/interval.h"
#include "core/operation/planners.h"
#include "core/operation/spark.h"

/* Flint's default for spark.flint.job.externalScheduler.interval. */
#define DEFAULT_SCHEDULE_MS (5 * MINUTE_MS)

static void start_local_job(struct planning *planning, enum state first)
{
    json_t *job = plan_own_job(planning, planning->row->definition->meta, NULL);
    if (!job)
        return;
    if (first == STATE_RECOVERING)
        plan_set_success_message(planning, "recovered: its job is running");
    else
        plan_set_success_message(planning,
                                 json_true_at(job, "streaming") ? "its job is running" : "refreshed");
    plan_begin(planning, first);
    plan_run_job(planning, job, first);
}

void plan_refresh(struct planning *planning)
{
    if (!plan_expect_state(planning, IN_STATE(ACTIVE)))
        return;
    if (plan_is_local(planning))
        start_local_job(planning, STATE_REFRESHING);
    else
        spark_plan(planning);
}

static void recover_schedule(struct planning *planning)
{
    const char *interval = definition_option(planning->row->definition, "refresh_interval");
    int64_t interval_ms = DEFAULT_SCHEDULE_MS;
    struct error err;
    if (interval && interval_parse(&interval_ms, interval, &err) < 0)
        plan_refuse(planning, "refresh_interval: %s", err.message);
    if (planning->row->entry->state == STATE_REFRESHING)
        plan_require_force(
            planning,
            "in state refreshing, a refresh may be running on Spark, and age cannot tell slow from dead");
    plan_weigh_hazards(planning, planning->row->definition->options, false);
    char *statement = plan_flint_statement(planning, VERB_REFRESH);
    plan_begin(planning, STATE_RECOVERING);
    plan_add_step(
        planning, "schedule.write",
        json_pack("{s:o, s:I}", "statement", json_text(statement), "interval_ms", (json_int_t)interval_ms),
        "write and enable its schedule, every %s", duration_text(interval_ms).text);
    plan_write_state(planning, STATE_ACTIVE, NULL);
    plan_set_success_message(planning, "recovered: its schedule is enabled");
    free(statement);
}

void plan_recover(struct planning *planning)
{
    /* A recover of this machine's that died half-way, as at a reboot, is simply done again. */
    unsigned abandoned =
        planning->row->liveness == LIVENESS_DEAD && planning->verdict.condition == CONDITION_STUCK
            ? IN_STATE(RECOVERING)
            : 0;
    if (!plan_expect_state(planning, IN_STATE(ACTIVE) | IN_STATE(REFRESHING) | IN_STATE(FAILED) | abandoned))
        return;
    enum mode mode = row_mode(planning->row);
    if (mode_is_manual(mode) && !planning->row->entry->restart_begun)
        plan_nothing(planning, "it is a manual index (state %s), so there is no job to recover: %s",
                     state_name(planning->row->entry->state), plan_ways_on(planning));
    else if (planning->request->in_bulk && planning->verdict.condition == CONDITION_OK &&
             !row_is_ahead_of_clocks(planning->row, planning->now_ms) && !planning->request->force)
        plan_nothing(planning, "it is healthy; recover it by its full name, or with --force, to restart it");
    else if (plan_is_local(planning))
        start_local_job(planning, STATE_RECOVERING);
    else if (mode == MODE_SCHEDULED)
        recover_schedule(planning);
    else
        spark_plan(planning);
}

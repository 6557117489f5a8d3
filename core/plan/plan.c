#include "core/plan/plan.h"

#include <stdlib.h>

#include "core/base/buffer.h"

/* clang-format off */
#define OF(name) MEMBER(struct delegated_statement, name)
const struct member delegated_statement_members[] = {
    OF(goal), OF(is_last), OF(is_refresh), OF(pauses), OF(retired_error), {0}};
#undef OF

#define OF(name) MEMBER(struct step, name)
static const struct member step_members[] = {
    OF(kind), OF(text), OF(state), STRUCT_MEMBER(struct step, job, job_task_members),
    OF(begin.takes_job), OF(begin.one_shot),
    OF(commit.paused), OF(commit.retires_error), OF(commit.refresh_died), OF(commit.job_id),
    OF(commit.application_id),
    OF(ack.condition), OF(ack.by), OF(ack.note), OF(ack.until_ms), OF(ack.update_ms),
    OF(confirm.wait_ms), OF(index.body), OF(schedule.statement), OF(schedule.interval_ms),
    OF(record.key), OF(record.table), OF(record.checkpoint),
    OF(table.definition), STRUCT_MEMBER(struct step, table.insert, statement_members),
    OF(unblock.index), OF(unblock.block),
    OF(rebuild.phase), OF(rebuild.statement), OF(rebuild.old_uuid), OF(rebuild.backend), OF(rebuild.plugin),
    OF(rebuild.forced), OF(rebuild.paused), OF(rebuild.wait_ms),
    OF(silence.watched_ms), OF(silence.planned_ms), OF(silence.blocks_version),
    OF(claim.old_job_ended), STRUCT_MEMBER(struct step, remote, job_ref_members),
    STRUCT_MEMBER(struct step, delegated, delegated_statement_members), {0}};
#undef OF

#define OF(name) MEMBER(struct plan, name)
static const struct member plan_members[] = {
    OF(index), OF(datasource), OF(log), OF(entry_id), OF(found),
    OF(verdict), OF(reason), OF(force_helps), OF(ready_ms), OF(lapse), OF(options), OF(statement),
    OF(action), OF(success), OF(plugin), OF(forced), OF(needs_typing), OF(removes), OF(docs),
    OF(guard.state), OF(guard.job_id), OF(guard.claim_id), OF(guard.job_start_ms), OF(guard.ack_until_ms),
    OF(guard.operation_ms), OF(guard.seq_no), OF(guard.uuid),
    ARRAY_MEMBER(struct plan, steps, step_count, step_members),
    OF(warnings), OF(hazards), OF(shared_checkpoint), {0}};
/* clang-format on */

void plan_free(struct plan *plan)
{
    if (plan)
        struct_clear(plan, plan_members);
    free(plan);
}

void plan_append_step(struct plan *plan, const struct step *step)
{
    struct_copy(ARRAY_PUSH(plan->steps, plan->step_count), step_members, step);
}

void plan_conclude(struct plan *plan, enum plan_verdict verdict, char *reason)
{
    if (plan->verdict != PLAN_READY) {
        free(reason);
        return;
    }
    plan->verdict = verdict;
    plan->reason = reason;
    while (plan->step_count)
        struct_clear(&plan->steps[--plan->step_count], step_members);
}

char *plan_print(const struct plan *plan)
{
    struct buffer out = {0};
    buffer_printf(&out, "%s %s\n", plan->operation->name, text_or(plan->index, ""));
    if (plan->found)
        buffer_printf(&out, "  found: %s\n", plan->found);
    if (plan->verdict != PLAN_READY)
        buffer_printf(&out, "  %s: %s\n", plan->verdict == PLAN_REFUSED ? "refused" : "nothing to do",
                      text_or(plan->reason, ""));
    if (plan->verdict == PLAN_REFUSED && plan->statement)
        buffer_printf(&out, "  on Spark: %s\n", plan->statement);
    for (size_t i = 0; i < plan->step_count; i++)
        buffer_printf(&out, "  %zu. %s\n", i + 1, plan->steps[i].text);
    for (size_t i = 0; i < plan->warnings.count; i++)
        buffer_printf(&out, "  warning: %s\n", plan->warnings.items[i]);
    return buffer_take(&out);
}

json_t *plan_to_json(const struct plan *plan)
{
    json_t *json = struct_to_json(plan, plan_members);
    json_set_text(json, "operation", plan->operation->name);
    return json;
}

struct plan *plan_from_json(const json_t *json, const struct operation *operation)
{
    struct plan *plan = xcalloc(1, sizeof *plan);
    plan->operation = operation;
    struct_from_json(plan, plan_members, json);
    return plan;
}

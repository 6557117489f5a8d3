#include <stdlib.h>

#include "core/job/ending.h"
#include "core/operation/planners.h"
#include "core/operation/spark_parts.h"
#include "core/store/blocks.h"

/* One plan in the making. */
struct delegation {
    struct planning *planning;
    struct spark_order order;
    json_t *brief;
    struct plugin_answer answer;
    bool writable; /* Flint cannot be inside a transaction on the entry */
};

static const char *const evidence_awaited[] = {
    [GOAL_NONE] = "the plugin to return",
    [GOAL_STREAM] = "the new job's first heartbeat",
    [GOAL_SCHEDULED] = "the index to be scheduled",
    [GOAL_REFRESHED] = "the refresh to complete",
    [GOAL_MANUAL] = "the index to be active, with auto refresh off",
    [GOAL_DROPPED] = "the index to be deleted",
    [GOAL_GONE] = "entry and data index to be gone",
};

static const char *const promises[OPERATION_COUNT] = {
    [OPERATION_CREATE] = "created", [OPERATION_REFRESH] = "refreshed", [OPERATION_RECOVER] = "recovered",
    [OPERATION_PAUSE] = "paused",   [OPERATION_RESUME] = "resumed",    [OPERATION_ALTER] = "altered",
    [OPERATION_DROP] = "dropped",   [OPERATION_VACUUM] = "vacuumed",
};

/* Beyond what holds for every index. */
static bool check_state(struct planning *planning)
{
    const struct index_row *row = planning->row;
    enum operation operation = planning->request->operation;
    enum mode mode = row_mode(row);

    if (operation != OPERATION_REFRESH && operation != OPERATION_PAUSE && operation != OPERATION_RESUME &&
        operation != OPERATION_ALTER)
        return true;
    if (operation == OPERATION_PAUSE && row_is_half_paused(row))
        return true;
    if (mode != MODE_AUTO) /* `refreshing` is a refresh under way */
        return plan_expect_state(planning, IN_STATE(ACTIVE));
    if (operation == OPERATION_PAUSE || row->entry->state == STATE_REFRESHING)
        return true;
    plan_refuse(planning, "it is in state %s with auto refresh on; recover starts its stream",
                row->entry->state_text);
    return false;
}

/* Spark alone knows the columns of an index that is yet to be created. */
static json_t *meta_new(const struct delegation *delegation)
{
    const struct planning *planning = delegation->planning;
    const struct statement *create = planning->statement;

    if (planning->request->operation != OPERATION_CREATE)
        return json_incref(planning->row->definition->meta);

    char *subject = statement_subject(create);
    json_t *meta =
        json_pack("{s:O, s:[], s:{}}", "options", delegation->order.options, "indexedColumns", "properties");
    json_set_text(meta, "kind", kind_name(create->kind));
    json_set_text(meta, "name", text_or(create->index, subject));
    json_set_text(meta, "source", text_or(create->query, subject));
    json_set_text(json_at(meta, "properties"), "filterCondition", create->filter);
    free(subject);
    return meta;
}

static bool consult(struct delegation *delegation, const char *plugin)
{
    struct planning *planning = delegation->planning;
    const struct entry *entry = planning->row->entry;
    json_t *meta = meta_new(delegation);

    delegation->brief =
        job_spec_new(operation_info(planning->request->operation)->name, planning->plan->index,
                     planning->plan->datasource, meta, entry ? state_name(entry->state) : NULL, NULL);
    json_decref(meta);
    json_set_text(delegation->brief, "statement", delegation->order.statement);
    json_set_bool(delegation->brief, "force", planning->request->force);

    struct plugin_question question = {
        .name = plugin, .roles = 1U << FLINTOP_DELEGATING, .brief = delegation->brief};
    return plan_consult(planning, &delegation->answer, &question);
}

/* What the entry should say once the operation is done. */
static json_t *fields_when_done(const struct delegation *delegation)
{
    const struct entry *entry = delegation->planning->row->entry;
    enum operation operation = delegation->planning->request->operation;
    json_t *fields = json_object();

    if (operation == OPERATION_PAUSE)
        json_set_bool(fields, "flintopPaused", true);
    else if (operation != OPERATION_REFRESH)
        json_set_bool(fields, "flintopPaused", false);
    if (operation != OPERATION_REFRESH)
        json_set_int(fields, "flintopRestartOf", -1);
    json_set_int(fields, "flintopRefreshFailedAt", 0);
    if (delegation->order.goal == GOAL_STREAM || operation == OPERATION_REFRESH)
        ending_retire_error(fields, entry);
    return fields;
}

static void add_statement(const struct delegation *delegation, const char *statement, bool last)
{
    enum goal goal = spark_goal_of(statement, &delegation->order);
    json_t *arguments = json_object();

    if (last && goal == GOAL_NONE)
        goal = delegation->order.goal;
    json_set_text(arguments, "statement", statement);
    json_set_int(arguments, "goal", goal);
    json_set_text(arguments, "plugin_path", delegation->answer.plugin.path);
    json_object_set(arguments, "brief", delegation->brief);
    if (last)
        json_object_set_new(arguments, "on_done", fields_when_done(delegation));
    plan_add_step(delegation->planning, SPARK_STEP_STATEMENT, arguments, "have %s run %s and wait for %s",
                  delegation->answer.plugin.name, statement, evidence_awaited[goal]);
}

static void add_plugin_step(const struct delegation *delegation, const json_t *step, bool last)
{
    struct planning *planning = delegation->planning;
    int64_t kind = json_int_at(step, "kind", -1);
    const char *text = text_or(json_text_at(step, "text"), "");
    const char *state = state_parse(text) == STATE_UNKNOWN ? NULL : state_name(state_parse(text));

    if (kind == FLINTOP_STEP_STATEMENT)
        add_statement(delegation, text, last);
    else if (kind == FLINTOP_STEP_AWAIT_STATE && state)
        plan_add_step(planning, SPARK_STEP_AWAIT_STATE, json_pack("{s:s}", "state", state),
                      "wait until the state is %s", state);
    else if (!delegation->writable)
        plan_refuse(planning,
                    "%s must write to the entry, which would break the transaction that Flint may "
                    "have open on it; try again after the job's first heartbeat",
                    delegation->answer.plugin.name);
    else if (kind == FLINTOP_STEP_MARK_RESTART)
        plan_add_step(planning, SPARK_STEP_MARK_RESTART, NULL, "note in the entry that a restart has begun");
    else if (kind == FLINTOP_STEP_WRITE_STATE && state)
        plan_add_step(planning, SPARK_STEP_WRITE_STATE, json_pack("{s:s}", "state", state),
                      "write the state %s", state);
    else
        plan_refuse(planning, "%s asked for a step that flintop does not know",
                    delegation->answer.plugin.name);
}

static void add_plugin_steps(const struct delegation *delegation)
{
    const json_t *steps = delegation->answer.steps;
    size_t count = json_array_size(steps), last = count;

    for (size_t i = 0; i < count; i++)
        if (json_int_at(json_array_get(steps, i), "kind", -1) == FLINTOP_STEP_STATEMENT)
            last = i;
    for (size_t i = 0; i < count; i++)
        add_plugin_step(delegation, json_array_get(steps, i), i == last);
    if (last == count)
        add_statement(delegation, delegation->order.statement, true);
}

static void add_claim(const struct delegation *delegation)
{
    struct planning *planning = delegation->planning;
    json_t *arguments = json_object();

    if (json_array_size(delegation->answer.steps) > 0)
        json_object_set(arguments, "brief", delegation->brief);
    plan_add_step(planning, SPARK_STEP_CLAIM, arguments,
                  "claim the entry, so that other operators are refused");
}

static void add_steps(const struct delegation *delegation)
{
    struct planning *planning = delegation->planning;
    const struct index_row *row = planning->row;
    enum goal goal = delegation->order.goal;
    bool ends_schedule = goal != GOAL_SCHEDULED && goal != GOAL_REFRESHED;
    bool had_stream = row_mode(row) == MODE_AUTO || row_is_half_paused(row);

    if (delegation->writable)
        add_claim(delegation);
    else
        plan_warn(planning, "the entry is not claimed, since Flint may be inside a transaction on it");
    if (had_stream && goal == GOAL_STREAM &&
        (row->entry->state != STATE_REFRESHING || !spark_plan_stop_own_driver(planning)))
        plan_add_step(planning, SPARK_STEP_STOP_DRIVERS, NULL,
                      "stop its old driver, if this machine runs one");
    if (ends_schedule && row_mode(row) == MODE_SCHEDULED && row->schedule.presence == PRESENCE_ABSENT)
        plan_add_step(planning, SPARK_STEP_STUB_SCHEDULE, NULL,
                      "write a disabled schedule, since Flint fails on a missing one");
    add_plugin_steps(delegation);
    if (goal == GOAL_DROPPED || (had_stream && goal != GOAL_STREAM && goal != GOAL_GONE))
        plan_add_step(planning, SPARK_STEP_STOP_DRIVERS, NULL, "stop its driver, if this machine runs one");
    if (goal == GOAL_DROPPED && row->schedule.presence == PRESENCE_PRESENT)
        plan_add_step(planning, "schedule.disable", NULL, "see that its schedule is disabled");
    if (goal == GOAL_GONE)
        plan_add_step(planning, "schedule.remove", NULL, "remove any schedule that is left");
}

/* Whether the plan starts a job, or sets up what a later one will use. */
static bool leads_to_job(const struct delegation *delegation)
{
    const struct spark_order *order = &delegation->order;
    const struct definition *definition = delegation->planning->row->definition;

    if (order->goal != GOAL_MANUAL)
        return order->goal == GOAL_STREAM || order->goal == GOAL_SCHEDULED || order->goal == GOAL_REFRESHED;
    return !definition || !text_equal(text_or(json_text_at(order->options, "checkpoint_location"), ""),
                                      text_or(definition_option(definition, "checkpoint_location"), ""));
}

static void delegate(struct delegation *delegation)
{
    struct planning *planning = delegation->planning;
    const char *plugin = plan_named_plugin(planning, false);

    free(planning->plan->statement);
    planning->plan->statement = xstrdup(delegation->order.statement);
    if (!plugin) {
        plan_refuse(planning,
                    "Spark runs this index, and no plugin is set to reach it (cluster.spark_plugin, or "
                    "--plugin)");
        return;
    }
    if (planning->row->log_blocks) {
        plan_refuse(planning, "its log %s is not writable, for Flint or for flintop; lift the block first",
                    planning->plan->log);
        return;
    }
    if (blocks_on_cluster(planning->http)) {
        plan_refuse(planning,
                    "the whole cluster is not writable, for Flint or for flintop; lift the block first");
        return;
    }
    if (!consult(delegation, plugin))
        return;
    delegation->writable = spark_check_old_job(planning, &delegation->order);
    if (leads_to_job(delegation))
        plan_weigh_hazards(planning, delegation->order.options, false);
    if (plan_is_ready(planning))
        add_steps(delegation);
    plan_set_success_message(planning, "%s on Spark", promises[planning->request->operation]);
}

void spark_plan(struct planning *planning)
{
    struct delegation delegation = {.planning = planning};
    struct error err;

    if (!check_state(planning))
        return;
    if (spark_order_make(&delegation.order, planning, &err) < 0)
        plan_refuse(planning, "%s", err.message);
    else
        delegate(&delegation);
    plugin_answer_clear(&delegation.answer);
    json_decref(delegation.brief);
    spark_order_clear(&delegation.order);
}

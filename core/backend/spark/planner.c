#include "core/backend/spark/planner.h"

#include <stdlib.h>

#include "core/backend/spark/driver.h"
#include "core/backend/spark/monitor.h"
#include "core/backend/spark/old_job.h"
#include "core/backend/spark/statement.h"
#include "core/base/clock.h"
#include "core/freshness/measure.h"
#include "core/model/hazard.h"
#include "core/model/interval.h"
#include "core/store/blocks.h"
#include "core/store/catalog.h"

/* Flint's default for spark.flint.job.externalScheduler.interval. */
#define DEFAULT_SCHEDULE_MS (5 * MINUTE_MS)

/* One plan in the making. */
struct delegation {
    struct planning *planning;
    struct spark_statement statement;
    struct job_spec spec;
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

static const char *chosen_plugin(const struct settings *settings, const struct request *request,
                                 const char *index)
{
    return text_or(plan_named_plugin(settings, request, index),
                   text_or(settings->cluster.spark_plugin, NULL));
}

/* NULL for an operation that leads to no job, which need not wait for S3. */
static const char *next_checkpoint(const struct index_row *row, const struct request *request)
{
    const struct operation *operation = request->operation;
    const char *given =
        request->statement ? json_text_at(request->statement->options, "checkpoint_location") : NULL;
    bool goes_on = operation->needs_definition && operation->auto_refresh != AUTO_REFRESH_OFF;
    return text_or(given, goes_on ? definition_option(row->definition, "checkpoint_location") : NULL);
}

static void gather(struct facts *facts, struct http_client *http, const struct request *request)
{
    const struct index_row *row = facts->row;
    const struct settings *settings = http_settings(http);
    if (request->operation->is_note)
        return;
    if (row->entry) {
        char job_id[JOB_ID_SIZE] = "";
        struct driver driver = driver_of_stream(job_id, settings, row->name, row->entry);
        /* In `refreshing`, a write since its end is the beat of some other job. */
        facts->job_known_dead = row->entry->job_ended
                                    ? row->entry->state != STATE_REFRESHING || row->entry->writer_ended
                                    : driver.streamed && !driver.alive;
        facts->job_known_dead = facts->job_known_dead || spark_manager_saw_end(row);
        text_copy(facts->own_driver, sizeof facts->own_driver, driver.pid > 0 ? job_id : "");
    }
    if (request->operation->restarts && row->entry && row->entry->state == STATE_REFRESHING)
        facts->log_blocks_version = blocks_version(http, row->entry->log);
    if (chosen_plugin(settings, request, row->name) && !request->operation->repairs)
        facts->cluster_blocked = blocks_on_cluster(http);
    facts->batch = freshness_last_batch(settings, next_checkpoint(row, request));
    /* The count in an index's statistics can be hours old, and it decides whether rows would be doubled. */
    if (request->operation->needs_definition && row->definition && row->definition->kind != KIND_SKIPPING &&
        text_is_empty(definition_option(row->definition, "id_expression")))
        facts->docs = catalog_count(http, row->name);
}

static void add_statement(const struct delegation *delegation, const char *text, bool last)
{
    struct planning *planning = delegation->planning;
    const struct entry *entry = planning->row->entry;
    enum goal goal = spark_goal_of(text, &delegation->statement), final = delegation->statement.goal;
    struct step step = {
        .kind = STEP_DELEGATE,
        .job.spec = delegation->spec,
        .delegated = {.goal = last && goal == GOAL_NONE ? final : goal,
                      .is_last = last,
                      .is_refresh = final == GOAL_REFRESHED,
                      .pauses = planning->plan->operation->auto_refresh == AUTO_REFRESH_OFF,
                      .retired_error =
                          entry && (final == GOAL_STREAM || final == GOAL_REFRESHED) ? entry->error : NULL},
    };
    step.job.spec.statement = text;
    plan_add_step(planning, &step, "have %s run %s and wait for %s", step.job.spec.plugin, text,
                  evidence_awaited[step.delegated.goal]);
}

static void add_plugin_step(const struct delegation *delegation, const struct plugin_step *step, bool last)
{
    struct planning *planning = delegation->planning;
    enum state state = state_parse(step->text);

    if (step->kind == FLINTOP_STEP_CANCEL_JOB)
        return; /* add_plugin_cancels has put it before the claim */
    if (step->kind == FLINTOP_STEP_STATEMENT)
        add_statement(delegation, text_or(step->text, ""), last);
    else if (step->kind == FLINTOP_STEP_AWAIT_STATE && state != STATE_UNKNOWN)
        plan_add_step(planning, STEP(STEP_AWAIT_STATE, .state = state), "wait until the state is %s",
                      state_name(state));
    else if (!delegation->writable)
        plan_refuse(planning,
                    "%s must write to the entry, which would break the transaction that Flint may "
                    "have open on it; try again after the job's first heartbeat",
                    delegation->spec.plugin);
    else if (step->kind == FLINTOP_STEP_MARK_RESTART)
        plan_add_step(planning, STEP(STEP_MARK_RESTART), "note in the entry that a restart has begun");
    else if (step->kind == FLINTOP_STEP_WRITE_STATE && state != STATE_UNKNOWN)
        plan_add_step(planning, STEP(STEP_WRITE_STATE, .state = state), "write the state %s",
                      state_name(state));
    else
        plan_refuse(planning, "%s asked for a step that flintop does not know", delegation->spec.plugin);
}

static void add_plugin_steps(const struct delegation *delegation)
{
    const struct plugin_answer *answer = &delegation->planning->answer;
    size_t last = answer->step_count;

    for (size_t i = 0; i < answer->step_count; i++)
        if (answer->steps[i].kind == FLINTOP_STEP_STATEMENT)
            last = i;
    for (size_t i = 0; i < answer->step_count; i++)
        add_plugin_step(delegation, &answer->steps[i], i == last);
    if (last == answer->step_count)
        add_statement(delegation, delegation->statement.text, true);
}

static void add_plugin_cancels(const struct delegation *delegation)
{
    const struct plugin_answer *answer = &delegation->planning->answer;

    for (size_t i = 0; i < answer->step_count; i++) {
        if (answer->steps[i].kind != FLINTOP_STEP_CANCEL_JOB)
            continue;
        char *id = xstrdup(text_or(answer->steps[i].text, "")), *application = id;
        strsep(&application, " ");
        spark_cancel_rival(delegation->planning,
                           &(struct job_ref){delegation->spec.plugin, id, application,
                                             delegation->planning->plan->index, .launched = true});
        free(id);
    }
}

static void add_steps(const struct delegation *delegation)
{
    struct planning *planning = delegation->planning;
    const struct index_row *row = planning->row;
    enum goal goal = delegation->statement.goal;
    bool ends_schedule = goal != GOAL_SCHEDULED && goal != GOAL_REFRESHED;
    bool had_stream = row_mode(row) == MODE_AUTO || row_is_half_paused(row);
    struct job_spec asked_again = planning->answer.step_count ? delegation->spec : (struct job_spec){0};

    add_plugin_cancels(delegation);
    if (delegation->writable)
        plan_add_step(planning,
                      STEP(STEP_CLAIM, .job.spec = asked_again,
                           .claim.old_job_ended = had_stream && spark_manager_will_have_seen_end(planning)),
                      "claim the entry, so that other operators are refused");
    else
        plan_warn(planning, "the entry is not claimed, since Flint may be inside a transaction on it");
    if (had_stream && goal == GOAL_STREAM &&
        (row->entry->state != STATE_REFRESHING || !spark_stop_own_driver(planning)))
        plan_add_step(planning, STEP(STEP_STOP_ALL_DRIVERS), "stop its old driver, if this machine runs one");
    if (ends_schedule && row_mode(row) == MODE_SCHEDULED && row->schedule.presence == PRESENCE_ABSENT)
        plan_add_step(planning, STEP(STEP_STUB_SCHEDULE),
                      "write a disabled schedule, since Flint fails on a missing one");
    add_plugin_steps(delegation);
    if (goal == GOAL_DROPPED || (had_stream && goal != GOAL_STREAM && goal != GOAL_GONE)) {
        plan_add_step(planning, STEP(STEP_STOP_ALL_DRIVERS), "stop its driver, if this machine runs one");
        spark_cancel_stream(planning);
    }
    if (goal == GOAL_DROPPED && row->schedule.presence == PRESENCE_PRESENT)
        plan_add_step(planning, STEP(STEP_DISABLE_SCHEDULE), "see that its schedule is disabled");
    if (goal == GOAL_GONE)
        plan_add_step(planning, STEP(STEP_REMOVE_SCHEDULE), "remove any schedule that is left");
}

/* Whether the plan starts a job, or sets up what a later one will use. */
static bool leads_to_job(const struct spark_statement *statement, const struct definition *definition)
{
    if (statement->goal != GOAL_MANUAL)
        return statement->goal != GOAL_DROPPED && statement->goal != GOAL_GONE;
    return !definition || !text_equal(text_or(json_text_at(statement->options, "checkpoint_location"), ""),
                                      text_or(definition_option(definition, "checkpoint_location"), ""));
}

static bool reaches_spark(struct planning *planning, const char *plugin)
{
    if (!plugin)
        plan_refuse(planning,
                    "Spark runs this index, and no plugin is set to reach it (cluster.spark_plugin, or "
                    "--plugin)");
    else if (planning->row->log_blocks)
        plan_refuse(planning,
                    "its state log %s is not writable, for Flint or for flintop; lift the block first",
                    planning->plan->log);
    else if (planning->facts->cluster_blocked)
        plan_refuse(planning,
                    "the whole cluster is not writable, for Flint or for flintop; lift the block first");
    return plan_is_ready(planning);
}

/* Takes `statement`. */
static void delegate(struct planning *planning, struct spark_statement statement, json_t *meta)
{
    struct plugin_question question = {
        .name = chosen_plugin(planning->settings, planning->request, planning->plan->index),
        .roles = 1U << FLINTOP_DELEGATING,
        .spec = plan_job_spec(planning, meta),
    };
    question.spec.statement = statement.text;
    planning->plan->options = json_incref(statement.options);
    if (plan_is_ready(planning))
        planning->plan->statement = xstrdup(statement.text);
    if (reaches_spark(planning, question.name) && plan_consult(planning, &question)) {
        struct delegation delegation = {planning, statement, question.spec,
                                        spark_check_old_job(planning, statement.goal)};
        if (leads_to_job(&statement, planning->row->definition))
            plan_weigh_hazards(planning, statement.options, false);
        if (plan_is_ready(planning))
            add_steps(&delegation);
        plan_set_success_message(planning, "%s on Spark", planning->plan->operation->done);
    }
    spark_statement_clear(&statement);
}

static void create(struct planning *planning)
{
    const struct statement *typed = planning->statement;
    struct spark_statement statement = spark_statement_create(planning);
    char *subject = statement_subject(typed);
    /* Spark alone knows the columns of an index that is yet to be created. */
    json_t *meta =
        json_pack("{s:O?, s:[], s:{}}", "options", statement.options, "indexedColumns", "properties");
    json_set_text(meta, "kind", kind_name(typed->kind));
    json_set_text(meta, "name", text_or(typed->index, subject));
    json_set_text(meta, "source", text_or(typed->query, subject));
    json_set_text(json_at(meta, "properties"), "filterCondition", typed->filter);

    delegate(planning, statement, meta);
    if (typed->kind == KIND_COVERING)
        plan_warn(planning, "flintop cannot see the columns' types: if one is DECIMAL, ARRAY, STRUCT, MAP or "
                            "TIMESTAMP_NTZ, Spark can return wrong rows from this index" MISREAD_WAY_OUT);
    if (typed->kind != KIND_MV &&
        !chosen_plugin(planning->settings, planning->request, planning->plan->index))
        plan_warn(planning, "%s is not a local table; CREATE TABLE registers one, and SHOW TABLES lists them",
                  subject);
    json_decref(meta);
    free(subject);
}

static bool expect_idle_or_streaming(struct planning *planning)
{
    const struct entry *entry = planning->row->entry;
    if (row_mode(planning->row) != MODE_AUTO) /* `refreshing` is a refresh under way */
        return plan_expect_state(planning, IN_STATE(ACTIVE));
    if (entry->state != STATE_REFRESHING)
        plan_refuse(planning, "it is in state %s with auto refresh on; recover starts its stream",
                    entry->state_text);
    return plan_is_ready(planning);
}

static void refresh(struct planning *planning)
{
    if (expect_idle_or_streaming(planning))
        delegate(planning, spark_statement_plain(planning, VERB_REFRESH, GOAL_REFRESHED),
                 planning->row->definition->meta);
}

static void alter(struct planning *planning, enum auto_refresh change)
{
    const struct index_row *row = planning->row;
    const json_t *given = planning->statement ? planning->statement->options : NULL;
    bool stops_stream = change == AUTO_REFRESH_OFF && (row_mode(row) == MODE_AUTO || row_is_half_paused(row));
    json_t *options = NULL;
    struct error err;

    /* A broken checkpoint stops the stream. Whoever then tries another must not be sent to recover first. */
    if (row_mode(row) == MODE_AUTO && json_object_get(given, "checkpoint_location") &&
        options_for_alter(&options, row->definition->options, given, false, &err) < 0)
        plan_refuse(planning, "%s", err.message);
    else if (stops_stream || expect_idle_or_streaming(planning))
        delegate(planning, spark_statement_alter(planning, change), row->definition->meta);
    json_decref(options);
}

static void begin(struct planning *planning, enum state state)
{
    plan_set_state(planning, STEP(STEP_BEGIN, .state = state));
}

static void recover_schedule(struct planning *planning)
{
    const char *interval = definition_option(planning->row->definition, "refresh_interval");
    int64_t interval_ms = DEFAULT_SCHEDULE_MS;
    struct error err;
    if (interval && interval_parse(&interval_ms, interval, &err) < 0)
        plan_refuse(planning, "refresh_interval: %s", err.message);
    spark_expect_no_transaction(planning);
    if (planning->row->entry->state == STATE_REFRESHING && !row_job_has_ended(planning->row))
        plan_require_force(
            planning,
            "in state refreshing, a refresh may be running on Spark, and age cannot tell slow from dead");
    plan_weigh_hazards(planning, planning->row->definition->options, false);
    struct spark_statement scheduled = spark_statement_plain(planning, VERB_REFRESH, GOAL_REFRESHED);
    begin(planning, STATE_RECOVERING);
    plan_add_step(planning, STEP(STEP_WRITE_SCHEDULE, .schedule = {scheduled.text, interval_ms}),
                  "write and enable its schedule, every %s", duration_text(interval_ms).text);
    plan_set_state(planning, STEP(STEP_COMMIT, .state = STATE_ACTIVE, .commit.retires_error = true));
    plan_set_success_message(planning, "recovered: its schedule is enabled");
    spark_statement_clear(&scheduled);
}

static void recover(struct planning *planning)
{
    const struct definition *definition = planning->row->definition;
    if (definition->mode == MODE_SCHEDULED)
        recover_schedule(planning);
    else if (mode_is_manual(definition->mode)) /* half a restart leaves it so, and RECOVER would do nothing */
        delegate(planning, spark_statement_alter(planning, AUTO_REFRESH_ON), definition->meta);
    else
        delegate(planning, spark_statement_plain(planning, VERB_RECOVER, GOAL_STREAM), definition->meta);
}

static bool delegate_removal(struct planning *planning)
{
    const struct definition *definition = planning->row->definition;
    enum verb verb = planning->plan->operation->verb;
    /* Flint cannot name an index whose definition is missing or broken. */
    if (!definition || definition->malformed ||
        !chosen_plugin(planning->settings, planning->request, planning->plan->index)) {
        spark_weigh_uncancelled_job(planning);
        return false;
    }
    delegate(planning, spark_statement_plain(planning, verb, verb == VERB_DROP ? GOAL_DROPPED : GOAL_GONE),
             definition->meta);
    return true;
}

static void drop_checkpoint(struct planning *planning)
{
    const char *checkpoint = definition_option(planning->row->definition, "checkpoint_location");
    if (checkpoint)
        plan_warn(planning,
                  "only Spark can remove its checkpoint: delete %s, or a new index there would skip data",
                  checkpoint);
}

static void leave_checkpoint(struct planning *planning)
{
    plan_warn(planning, "if it had a checkpoint, that stays: a new Spark index with the same "
                        "checkpoint_location would skip the data it had seen");
}

static char *describe_home(const struct definition *definition)
{
    (void)definition;
    return xstrdup("Spark");
}

const struct backend spark_backend = {
    .name = "spark",
    .place = "on Spark",
    .has_schedules = true,
    .delegates = true,
    .default_checkpoint = "none",
    .describe_home = describe_home,
    .gather = gather,
    .create = create,
    .refresh = refresh,
    .recover = recover,
    .alter = alter,
    .delegate_removal = delegate_removal,
    .begin = begin,
    .expect_job_ended = spark_expect_job_ended,
    .expect_refresh_ended = spark_expect_refresh_ended,
    .drop_checkpoint = drop_checkpoint,
    .leave_checkpoint = leave_checkpoint,
    .monitor = spark_monitor_main,
};

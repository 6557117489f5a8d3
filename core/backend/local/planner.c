#include "core/backend/local/planner.h"

#include <stdlib.h>
#include <string.h>

#include "core/backend/local/monitor.h"
#include "core/base/machine.h"
#include "core/config/path.h"
#include "core/local/checkpoint.h"
#include "core/local/index_body.h"
#include "core/local/registry.h"
#include "core/local/table.h"
#include "core/model/hazard.h"
#include "core/model/location.h"
#include "core/model/type.h"
#include "core/plan/forecast.h"

static void begin(struct planning *planning, enum state state)
{
    plan_set_state(planning, STEP(STEP_BEGIN, .state = state, .begin.takes_job = true));
}

static bool may_be_running(const struct index_row *row)
{
    return row->entry && row->entry->state == STATE_REFRESHING && row->liveness != LIVENESS_DEAD;
}

static void stop_job(struct planning *planning)
{
    const struct entry *entry = planning->row->entry;
    if (entry_has_local_job(entry) && may_be_running(planning->row))
        plan_add_step(planning, STEP(STEP_STOP_JOB), "stop job %s on %s", entry->job_id,
                      text_or(entry->job.host, "its host"));
    else
        plan_add_step(planning, STEP(STEP_STOP_JOB), "make sure that no earlier job can write");
}

/* The absolute folder or the URI that the checkpoint_location in `meta` means, for the caller to free; NULL
 * if it refused. A relative one is replaced there, since whoever reads it later works in another directory.
 */
static char *checkpoint_folder(struct planning *planning, json_t *meta)
{
    const char *location = json_text_at(meta, "options.checkpoint_location");
    if (location_is_relative(location)) {
        char *folder = path_absolute(location, NULL);
        json_set_text(json_at(meta, "options"), "checkpoint_location", folder);
        return folder;
    }
    if (checkpoint_is_remote(location))
        return xstrdup(location);
    location = location_path(location);
    if (!strstr(location, "://"))
        return path_absolute(location, NULL);
    plan_refuse(planning,
                "checkpoint_location of a local index must be a folder on this machine or on S3, not %s",
                location);
    return NULL;
}

/* Chooses the plugin, and fills `job` unless it refuses. */
static void prepare_job(struct job_task *job, struct planning *planning, json_t *meta, json_t *table,
                        const char *checkpoint)
{
    struct error err;
    if (checkpoint_check_folder(checkpoint, &err) < 0) {
        plan_refuse(planning, "checkpoint_location: %s", err.message);
        return;
    }
    enum mode mode = options_mode(json_at(meta, "options"));
    struct plugin_question question = {
        .name = plan_named_plugin(planning->settings, planning->request, planning->plan->index),
        .preferred = mode_name(mode),
        .roles = 1U << (mode == MODE_AUTO ? FLINTOP_STREAMING : FLINTOP_ONE_SHOT),
        .spec = plan_job_spec(planning, meta),
    };
    question.spec.table = table;
    if (plan_consult(planning, &question))
        struct_copy(job, job_task_members,
                    &(struct job_task){
                        .spec = question.spec, .checkpoint = checkpoint, .streaming = mode == MODE_AUTO});
    plan_weigh_hazards(planning, json_at(meta, "options"), true);
}

MUST_CHECK static int find_at_home(struct local_index *index, const struct planning *planning,
                                   struct error *err)
{
    const struct home *home = &planning->row->definition->home;
    char installation[RANDOM_ID_SIZE] = "";
    if (installation_id(installation, planning->settings, false, err) < 0)
        return -1;
    if (!text_equal(installation, home->installation))
        return error_set(
            err, ERROR_REFUSED,
            "it is a local index of another flintop installation, on %s: only that one can start "
            "its jobs; from here it can be paused or dropped",
            text_or(home->host, "an unknown host"));
    if (forecast_local_index(index, planning->request->forecast, planning->settings, home->key, err) < 0)
        return error_prefix(err,
                            "this machine's record of it cannot be read; drop, vacuum and create it again");
    if (!text_equal(index->name, planning->plan->index))
        return error_set(err, ERROR_REFUSED, "it is a copy of %s, and has no source of its own", index->name);
    return 0;
}

/* The same for an existing index, which must have its home here. A NULL `checkpoint` keeps its own. */
static void prepare_own_job(struct job_task *job, struct planning *planning, json_t *meta,
                            const char *checkpoint)
{
    struct local_index index = {0};
    json_t *table = NULL;
    struct error err;
    if (!plan_is_ready(planning))
        return;
    if (find_at_home(&index, planning, &err) < 0)
        plan_refuse(planning, "%s", err.message);
    else if (forecast_table(&table, planning->request->forecast, planning->settings, index.table, &err) < 0)
        plan_refuse(planning, "%s; %s", err.message,
                    err.kind == ERROR_NOT_FOUND ? "CREATE TABLE registers it again"
                                                : "DROP TABLE and CREATE TABLE register it afresh");
    else
        prepare_job(job, planning, meta, table, checkpoint ? checkpoint : index.checkpoint);
    json_decref(table);
    local_index_clear(&index);
}

/* A transaction is open, in the state `open`. */
static void run_job(struct planning *planning, const struct job_task *job, enum state open)
{
    if (may_be_running(planning->row) && !planning->plan->operation->creates)
        plan_add_step(planning, STEP(STEP_FENCE_JOB), "stop the running job %s",
                      text_or(planning->row->entry->job_id, ""));
    else
        plan_add_step(planning, STEP(STEP_FENCE_JOB), "let only the new job write rows");
    if (open != STATE_REFRESHING)
        plan_set_state(planning, STEP(STEP_ADVANCE, .state = STATE_REFRESHING));
    plan_add_step(planning, STEP(STEP_RUN_JOB, .job = *job),
                  job->streaming ? "start plugin %s, and wait for its first heartbeat"
                                 : "run plugin %s, then set the state to active",
                  planning->plan->plugin);
}

static void refresh(struct planning *planning)
{
    struct job_task job = {0};
    prepare_own_job(&job, planning, planning->row->definition->meta, NULL);
    plan_set_state(planning,
                   STEP(STEP_BEGIN, .state = STATE_REFRESHING,
                        .begin = {.takes_job = true, .one_shot = mode_is_manual(row_mode(planning->row))}));
    run_job(planning, &job, STATE_REFRESHING);
    plan_set_success_message(planning, job.streaming ? "its job is running" : "refreshed");
    struct_clear(&job, job_task_members);
}

static void recover(struct planning *planning)
{
    struct job_task job = {0};
    prepare_own_job(&job, planning, planning->row->definition->meta, NULL);
    begin(planning, STATE_RECOVERING);
    run_job(planning, &job, STATE_RECOVERING);
    plan_set_success_message(planning, "recovered: its job is running");
    struct_clear(&job, job_task_members);
}

/* Takes `options`. With `only_check`, a stream is vetted and not started. */
static void change_options(struct planning *planning, json_t *options, const json_t *given, bool only_check)
{
    json_t *meta = json_deep_copy(planning->row->definition->meta);
    json_object_set_new(meta, "options", options);
    enum mode mode = options_mode(options);
    char *checkpoint = json_text_at(given, "checkpoint_location") ? checkpoint_folder(planning, meta) : NULL;
    const struct step move = {
        .kind = STEP_MOVE_CHECKPOINT,
        .record = {.key = planning->row->definition->home.key, .checkpoint = checkpoint}};
    struct job_task job = {0};
    if (mode == MODE_AUTO && !only_check)
        plan_expect_state(planning, IN_STATE(ACTIVE));
    /* Any machine may pause it; only its home may say where its files go. */
    if (mode == MODE_AUTO || checkpoint)
        prepare_own_job(&job, planning, meta, checkpoint);

    begin(planning, STATE_UPDATING);
    if (mode == MODE_AUTO && checkpoint)
        plan_add_step(planning, &move, "keep its checkpoint in %s from now on", checkpoint);
    /* Before the job is stopped: if the definition is refused, the job has not been touched. */
    plan_add_step(planning, STEP(STEP_DEFINE_INDEX, .index.body = meta), "change its mode to %s",
                  mode_name(mode));
    if (mode == MODE_AUTO) {
        run_job(planning, &job, STATE_UPDATING);
        plan_set_success_message(planning, "resumed: its job is running");
    } else {
        stop_job(planning);
        if (checkpoint)
            plan_add_step(planning, &move, "keep its checkpoint in %s from now on", checkpoint);
        plan_set_state(planning, STEP(STEP_COMMIT, .state = STATE_ACTIVE, .commit.paused = true));
        plan_set_success_message(planning, "paused: it is now refreshed only on request");
    }
    struct_clear(&job, job_task_members);
    free(checkpoint);
    json_decref(meta);
}

/* A stream's options change by a pause and a resume. If that resume would be refused, says why now, before
 * anybody has paused for it. */
static void foresee_resume(struct planning *planning, const json_t *given)
{
    json_t *off = json_pack("{s:s}", "auto_refresh", "false");
    json_t *on = json_pack("{s:s}", "auto_refresh", "true");
    json_object_update(on, (json_t *)given);
    json_t *paused = NULL;
    json_t *resumed = NULL;
    if (options_for_alter(&paused, planning->row->definition->options, off, true, NULL) == 0 &&
        options_for_alter(&resumed, paused, on, true, NULL) == 0)
        change_options(planning, resumed, given, true);
    json_decref(paused);
    json_decref(on);
    json_decref(off);
}

static void alter(struct planning *planning, enum auto_refresh change)
{
    const struct definition *definition = planning->row->definition;
    json_t *toggle = json_pack("{s:s}", "auto_refresh", change == AUTO_REFRESH_ON ? "true" : "false");
    const json_t *given = planning->statement ? planning->statement->options : toggle;
    json_t *options = NULL;
    struct error err;
    if (options_for_alter(&options, definition->options, given, true, &err) == 0) {
        change_options(planning, options, given, false);
    } else {
        if (definition->mode == MODE_AUTO)
            foresee_resume(planning, given);
        plan_refuse(planning, "%s (state %s, mode %s)", err.message, state_name(planning->row->entry->state),
                    mode_name(definition->mode));
    }
    json_decref(toggle);
}

/* Spark reads a covering index by the types of its mapping, and takes the values for the table's types. */
MUST_CHECK static int warn_of_misread_columns(struct planning *planning, const json_t *columns,
                                              struct error *err)
{
    struct buffer names = {0};
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < json_array_size(columns); i++) {
        const json_t *column = json_array_get(columns, i);
        struct flintop_type type = {0};
        rc = type_parse(&type, NULL, json_text_at(column, "columnType"), err);
        if (rc == 0 && (type.id == FLINTOP_DECIMAL || type.id == FLINTOP_ARRAY || type.id == FLINTOP_STRUCT ||
                        type.id == FLINTOP_MAP || type.id == FLINTOP_TIMESTAMP_NTZ))
            buffer_printf(&names, "%s%s", names.length ? ", " : "", json_text_at(column, "columnName"));
        type_clear(&type);
    }
    if (names.length)
        plan_warn(planning,
                  "Spark can return wrong rows, or fail, when it answers from this index a query that uses "
                  "%s" MISREAD_WAY_OUT,
                  buffer_text(&names));
    buffer_free(&names);
    return rc;
}

static void add_create_steps(struct planning *planning, json_t *body, json_t *table, const char *key)
{
    json_t *meta = json_at(body, "mappings._meta");
    char *checkpoint = json_text_at(meta, "options.checkpoint_location")
                           ? checkpoint_folder(planning, meta)
                           : xasprintf("%s/checkpoints/%s", planning->settings->state_dir, key);
    struct job_task job = {0};
    if (!checkpoint)
        return;
    prepare_job(&job, planning, meta, table, checkpoint);
    begin(planning, STATE_CREATING);
    plan_add_step(planning,
                  STEP(STEP_REGISTER_INDEX, .record = {key, json_text_at(table, "name"), checkpoint}),
                  "record it on this machine, with its checkpoint in %s", checkpoint);
    plan_add_step(planning, STEP(STEP_CREATE_INDEX, .index.body = body, .record.key = key),
                  "create the data index");
    plan_set_state(planning, STEP(STEP_COMMIT, .state = STATE_ACTIVE));
    if (job.streaming) {
        begin(planning, STATE_REFRESHING);
        run_job(planning, &job, STATE_REFRESHING);
    }
    plan_set_success_message(planning, job.streaming ? "created, and its job is running"
                                                     : "created, and empty until it is refreshed");
    struct_clear(&job, job_task_members);
    free(checkpoint);
}

static void create(struct planning *planning)
{
    const struct statement *statement = planning->statement;
    char installation[RANDOM_ID_SIZE], key[RANDOM_ID_SIZE];
    char *name = statement_subject(statement), *host = machine_host();
    json_t *table = NULL, *options = NULL, *body = NULL;
    struct error err;
    random_id(key);
    if (forecast_table(&table, planning->request->forecast, planning->settings, name, &err) < 0 ||
        options_for_create(&options, statement->options, true, &err) < 0 ||
        installation_id(installation, planning->settings, true, &err) < 0 ||
        index_body_new(&body, statement, table, options, &(struct home){installation, host, key}, &err) < 0 ||
        (statement->kind == KIND_COVERING &&
         warn_of_misread_columns(planning, json_at(body, "mappings._meta.indexedColumns"), &err) < 0))
        plan_refuse(planning, "%s", err.message);
    else
        add_create_steps(planning, body, table, key);
    json_decref(body);
    json_decref(options);
    json_decref(table);
    free(host);
    free(name);
}

static void expect_refresh_ended(struct planning *planning)
{
    if (planning->verdict.condition != CONDITION_STALE)
        plan_require_force(planning, "it is in state refreshing, and its job is still at work");
}

static void drop_checkpoint(struct planning *planning)
{
    if (planning->row->definition)
        plan_add_step(planning, STEP(STEP_FORGET_INDEX, .record.key = planning->row->definition->home.key),
                      "remove its checkpoint, if that is on this machine");
}

static void leave_checkpoint(struct planning *planning)
{
    plan_warn(planning, "its old checkpoint stays; a new local index ignores it, and skips no data");
}

static char *describe_home(const struct definition *definition)
{
    return xasprintf("flintop on %s", text_or(definition->home.host, "an unknown host"));
}

const struct backend local_backend = {
    .name = "local",
    .place = "local",
    .default_checkpoint = "in that machine's state folder",
    .describe_home = describe_home,
    .create = create,
    .refresh = refresh,
    .recover = recover,
    .alter = alter,
    .begin = begin,
    .stop_job = stop_job,
    .expect_refresh_ended = expect_refresh_ended,
    .drop_checkpoint = drop_checkpoint,
    .leave_checkpoint = leave_checkpoint,
    .monitor = local_monitor_main,
};

/* Drop, vacuum and create again. The new definition is first saved in a document beside the entry. What comes
 * next is always decided from that and from the index as it is, so any machine can go on from any point. */
#include "core/operation/rebuild.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "core/backend/backend.h"
#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/config/path.h"
#include "core/local/checkpoint.h"
#include "core/local/registry.h"
#include "core/model/cause.h"
#include "core/model/location.h"
#include "core/operation/execute.h"
#include "core/operation/operation.h"
#include "core/operation/plan_make.h"
#include "core/plan/forecast.h"
#include "core/sql/difference.h"
#include "core/sql/export.h"
#include "core/store/catalog.h"

/* A phase needs two at most: a repair, and its own. */
#define MOST_PLANS_IN_PHASE 4
#define TELL_EVERY_MS (30 * SECOND_MS)
#define LOOK_EVERY_MS (2 * SECOND_MS)

/* What a rebuild works towards. It owns nothing. */
struct aim {
    struct request request; /* for each of its plans, but for the operation and the statement */
    struct statement *create;
    const char *old_uuid;
    bool forced, refreshed;
    bool is_own; /* the new index is known to be the one that `create` makes */
};

struct move {
    enum rebuild_phase phase;
    const struct operation *operation; /* NULL: somebody is at work on it, or the rebuild is done */
};

/* For an index that is active. Rows prove nothing, since a refresh that fails leaves some. Flint before 0.6
 * notes neither the start of a refresh nor its end, but takes jobStartTime back if it fails. */
static bool was_refreshed(const struct index_row *row)
{
    const struct entry *entry = row->entry;
    bool by_old_flint = !row->definition->local && mode_is_manual(row_mode(row)) && entry->job_start_ms > 0 &&
                        entry->refresh_start_ms == 0;
    return !entry->refresh_failed && (entry->refresh_complete_ms > 0 || by_old_flint);
}

static struct move start_new_index(const struct index_row *row, enum condition condition, bool refreshed)
{
    enum mode mode = row_mode(row);
    bool running = row->entry->state == STATE_REFRESHING && condition != CONDITION_STALE;
    bool active = row->entry->state == STATE_ACTIVE;
    if ((mode == MODE_AUTO && !running) || (mode == MODE_SCHEDULED && !(active && row->schedule.enabled)))
        return (struct move){REBUILD_START, &operation_recover};
    /* Spark would answer queries from an empty index, and a schedule's first turn may be hours away. */
    if ((mode_is_manual(mode) || mode == MODE_SCHEDULED) && !(active && (refreshed || was_refreshed(row))))
        return (struct move){REBUILD_START, &operation_refresh};
    return (struct move){REBUILD_DONE, NULL};
}

static struct move next_move(const struct index_row *row, struct verdict verdict, const struct aim *aim)
{
    bool gone = row->data.presence == PRESENCE_ABSENT,
         is_old = !gone && text_equal(row->data.uuid, aim->old_uuid);
    enum state state = row->entry ? row->entry->state : STATE_EMPTY;
    bool dropped = state == STATE_DELETED || state == STATE_VACUUMING;
    enum rebuild_phase phase = gone      ? REBUILD_CREATE
                               : !is_old ? REBUILD_START
                               : dropped ? REBUILD_VACUUM
                                         : REBUILD_DROP;
    if (gone && state != STATE_CREATING && state != STATE_VACUUMING)
        return (struct move){phase, &operation_create};
    bool at_work = row->entry && (state == STATE_EMPTY || state_is_transient(state) ||
                                  (!is_old && state == STATE_REFRESHING && row_mode(row) != MODE_AUTO));
    bool broken = text_equal(verdict.fix, operation_repair.name);
    if (at_work)
        return (struct move){phase, broken || aim->forced ? &operation_repair : NULL};
    if (!row->entry || !row->definition || (broken && !is_old))
        return (struct move){phase, &operation_repair};
    if (is_old)
        return (struct move){phase, dropped ? &operation_vacuum : &operation_drop};
    return start_new_index(row, verdict.condition, aim->refreshed);
}

static bool is_made_by(const struct index_row *row, const struct statement *create)
{
    struct statement stored;
    struct error err;
    if (export_index(&stored, row->name, row->definition, &err) < 0)
        return false;
    struct differences found = differences_between(&stored, create, COMPARE_WITH_WANTED);
    bool same = found.count == 0;
    differences_free(&found);
    statement_clear(&stored);
    return same;
}

/* Gives the next move, and its plan if it has an operation. The caller frees that. */
MUST_CHECK static int plan_move(struct plan **out, struct move *move, struct http_client *http,
                                const struct aim *aim, struct error *err)
{
    const struct limits limits = limits_from_settings(http_settings(http));
    struct request request = aim->request;
    struct index_lookup lookup;
    *out = NULL;
    if (plan_look_up(&lookup, http, &request, err) < 0)
        return -1;
    const struct index_row *row = &lookup.row;
    int rc = 0;
    if (row->entry_presence == PRESENCE_UNKNOWN || row->data.presence == PRESENCE_UNKNOWN)
        rc = error_set(err, ERROR_FORBIDDEN, "its state cannot be read (%s)",
                       text_or(row->unreadable, "no reason given"));
    else
        *move = next_move(row, row_judge(row, &limits, forecast_now_ms(request.forecast, row->name)), aim);
    if (rc == 0 && move->phase >= REBUILD_START && row->definition && !aim->is_own &&
        !is_made_by(row, aim->create))
        rc = error_set(err, ERROR_CONFLICT,
                       "somebody else has created it with another definition: rebuild -f FILE replaces that, "
                       "and repair --force keeps it");
    if (rc == 0 && move->operation) {
        request.operation = move->operation;
        request.statement = move->operation->creates ? aim->create : NULL;
        *out = plan_make(http, &request);
        /* Force never shortens a wait. */
        request.force = aim->forced && (*out)->force_helps && !(*out)->ready_ms;
        if (request.force) {
            plan_free(*out);
            *out = plan_make(http, &request);
        }
        /* Another machine may have got further since the lookup, and its new index must not be dropped. */
        if (!text_equal(text_or((*out)->guard.uuid, ""), row->data.uuid))
            plan_conclude(*out, PLAN_NOTHING, xstrdup("it has changed meanwhile"));
    }
    index_lookup_free(&lookup);
    return rc;
}

static void note_done(struct aim *aim, const struct plan *plan)
{
    aim->refreshed |= plan->verdict == PLAN_READY && plan->operation == &operation_refresh;
    aim->is_own |= plan->verdict == PLAN_READY && plan->operation == &operation_create;
}

static struct request request_within(const char *index, const char *datasource, const char *log,
                                     const char *plugin)
{
    return (struct request){.operation = &operation_rebuild,
                            .index = (char *)index,
                            .datasource = (char *)datasource,
                            .log = (char *)log,
                            .plugin = (char *)plugin,
                            .within_rebuild = true};
}

/* Takes `location`. The options may be shared with the request's statement. */
static void set_checkpoint(struct statement *create, char *location)
{
    json_t *options = json_deep_copy(create->options);
    json_set_text(options, "checkpoint_location", location);
    json_decref(create->options);
    create->options = options;
    free(location);
}

/* A local index's checkpoint is named after its data index, and so is always new. */
static void renew_checkpoint(struct statement *create, const struct facts *facts)
{
    const char *wanted = json_text_at(create->options, "checkpoint_location");
    const char *used = definition_option(facts->row->definition, "checkpoint_location");
    if (!wanted || (used && (checkpoint_stem_length(wanted) != checkpoint_stem_length(used) ||
                             strncmp(wanted, used, checkpoint_stem_length(used)) != 0)))
        return;
    set_checkpoint(create, checkpoint_renewed(wanted, facts->now_ms));
}

/* Whether it takes up a rebuild that was begun. Given a file again, it keeps a sound index made from that. */
static bool goes_on(const struct index_row *row, const struct request *request)
{
    if (!row->rebuild || !request->statement)
        return row->rebuild != NULL;
    return row->entry && !row->entry->refresh_failed &&
           (1U << row->entry->state & (IN_STATE(CREATING) | IN_STATE(ACTIVE) | IN_STATE(REFRESHING))) &&
           !text_equal(row->data.uuid, row->rebuild->rebuild.old_uuid) && is_made_by(row, request->statement);
}

/* Whether the new index holds rows of a refresh that never ended, which another would write a second time. */
static bool is_half_filled(const struct facts *facts, struct http_client *http, const struct request *request)
{
    struct index_row row = *facts->row;
    const struct definition *definition = row.definition;
    if (!row.entry || text_equal(row.data.uuid, row.rebuild->rebuild.old_uuid) ||
        !is_made_by(&row, &facts->rebuild.create) || definition->local || definition->kind == KIND_SKIPPING ||
        definition->mode == MODE_AUTO || !text_is_empty(definition_option(definition, "id_expression")))
        return false;
    const struct limits limits = limits_from_settings(http_settings(http));
    row.rebuild = NULL;
    bool given_up =
        request->force || text_equal(row_judge(&row, &limits, facts->now_ms).fix, operation_repair.name);
    bool cut_short = row.entry->state == STATE_ACTIVE ? !was_refreshed(&row)
                                                      : row.entry->state == STATE_REFRESHING && given_up;
    return cut_short && catalog_count(http, row.name) > 0;
}

/* Whoever goes on with the rebuild may work in another directory. */
static void make_checkpoint_absolute(struct statement *create)
{
    const char *location = json_text_at(create->options, "checkpoint_location");
    if (location_is_relative(location))
        set_checkpoint(create, path_absolute(location, NULL));
}

MUST_CHECK static int choose_definition(struct facts *facts, struct http_client *http,
                                        const struct request *request, struct error *err)
{
    const struct settings *settings = http_settings(http);
    const struct index_row *row = facts->row;
    struct statement *create = &facts->rebuild.create;
    if (goes_on(row, request)) {
        if ((request->statement ? export_index(create, row->name, row->definition, err)
                                : export_row(create, row, err)) < 0)
            return -1;
        facts->rebuild.starts_over = is_half_filled(facts, http, request);
        if (!facts->rebuild.starts_over)
            return 0;
    } else if (request->statement) {
        struct_copy(create, statement_members, request->statement);
    } else if (export_index(create, row->name, row->definition, err) == 0) {
        local_index_resolve_checkpoint(create->options, settings, row);
    } else {
        return error_set(err, ERROR_REFUSED, "%s; give its definition with -f", err->message);
    }
    create->conditional = false;
    if (backend_for_create(settings, request->forecast, create)->delegates)
        renew_checkpoint(create, facts);
    else
        make_checkpoint_absolute(create);
    return 0;
}

static const char *old_uuid(const struct facts *facts, const struct request *request)
{
    const struct index_row *row = facts->row;
    return goes_on(row, request) && !facts->rebuild.starts_over ? text_or(row->rebuild->rebuild.old_uuid, "")
                                                                : row->data.uuid;
}

/* Plans every phase on a forecast, so that nothing is dropped which could not be created again. */
static void gather_rehearsal(struct facts *facts, struct http_client *http, const struct request *request)
{
    const struct index_row *row = facts->row;
    struct error err;
    int rc = choose_definition(facts, http, request, &err);
    struct forecast *own = request->forecast ? NULL : forecast_new();
    struct aim aim = {.request = request_within(row->name, row->datasource, facts->log, request->plugin),
                      .create = &facts->rebuild.create,
                      .old_uuid = old_uuid(facts, request),
                      .forced = request->force};
    bool refused = false;
    aim.request.forecast = own ? own : request->forecast;
    aim.request.checkpoints = request->checkpoints;
    struct move move = {REBUILD_DROP, &operation_rebuild};
    for (size_t tries = 0; rc == 0 && !refused && tries < (size_t)REBUILD_DONE * MOST_PLANS_IN_PHASE;
         tries++) {
        struct plan *plan = NULL;
        rc = plan_move(&plan, &move, http, &aim, &err);
        if (tries == 0)
            facts->rebuild.first_phase = move.phase;
        /* What follows an operation that is under way is foreseen as if that had been repaired. */
        bool awaited = rc == 0 && !plan && move.phase < REBUILD_START;
        if (awaited) {
            struct aim later = aim;
            later.forced = true;
            rc = plan_move(&plan, &move, http, &later, &err);
        }
        if (!plan)
            break;
        *ARRAY_PUSH(facts->rebuild.plans, facts->rebuild.plan_count) =
            (struct rehearsed_plan){move.phase, plan, awaited};
        refused = plan->verdict == PLAN_REFUSED && !plan->ready_ms;
        if (plan->verdict == PLAN_REFUSED && !refused)
            forecast_wait(aim.request.forecast, plan);
        note_done(&aim, plan);
    }
    if (rc == 0 && !refused && move.phase < REBUILD_START)
        rc = error_set(&err, ERROR_CONFLICT, "it changes while the rebuild is planned: try again");
    facts->unread = rc < 0 ? xstrdup(err.message) : NULL;
    forecast_free(own);
}

static int64_t longest_wait_ms(const struct planning *planning, enum rebuild_phase phase)
{
    int64_t total_ms = 0;
    for (size_t i = 0; i < planning->facts->rebuild.plan_count; i++) {
        const struct rehearsed_plan *rehearsed = &planning->facts->rebuild.plans[i];
        const struct plan *plan = rehearsed->plan;
        if (rehearsed->phase != phase)
            continue;
        int64_t wait_ms = backend_longest_wait_ms(plan, planning->settings);
        if (wait_ms == WAIT_UNLIMITED)
            return wait_ms;
        total_ms += wait_ms + (rehearsed->awaited ? planning->settings->watch.stuck_after : 0);
        if (plan->verdict == PLAN_REFUSED && plan->ready_ms > planning->now_ms)
            total_ms += plan->ready_ms - planning->now_ms;
    }
    return total_ms;
}

static void add_phase(struct planning *planning, enum rebuild_phase phase, const char *create,
                      const char *uuid)
{
    static const char *const texts[REBUILD_DONE] = {
        [REBUILD_DROP] = "drop it",
        [REBUILD_VACUUM] = "vacuum it",
        [REBUILD_CREATE] = "create it again",
        [REBUILD_START] = "see that it is refreshed, or that its job runs",
    };
    struct buffer wait = {0};
    bool forced = false; /* --force holds only where the plan shows what it overrides */
    for (size_t i = 0; i < planning->facts->rebuild.plan_count; i++) {
        const struct rehearsed_plan *rehearsed = &planning->facts->rebuild.plans[i];
        const struct plan *plan = rehearsed->plan;
        if (rehearsed->phase != phase)
            continue;
        if (rehearsed->awaited && plan->verdict == PLAN_READY) {
            buffer_add(&wait, wait.length ? "" : "wait for the operation that is under way, then ");
            continue;
        }
        for (size_t j = 0; j < plan->warnings.count; j++)
            plan_warn(planning, "%s", plan->warnings.items[j]);
        forced |= plan->forced;
        if (plan->plugin && !planning->plan->plugin)
            planning->plan->plugin = xstrdup(plan->plugin);
        if (plan->verdict == PLAN_REFUSED && plan->ready_ms && !wait.length) {
            buffer_printf(&wait, "wait up to %s until that is safe, then ",
                          duration_text(plan->ready_ms - planning->now_ms).text);
        } else if (plan->verdict == PLAN_REFUSED && !plan->ready_ms && plan_is_ready(planning)) {
            plan_refuse(planning, "its %s would be refused: %s", plan->operation->name, plan->reason);
            planning->plan->force_helps = plan->force_helps;
        }
    }
    planning->plan->forced |= forced;
    plan_add_step(planning,
                  STEP(STEP_REBUILD, .rebuild = {.phase = phase,
                                                 .statement = create,
                                                 .old_uuid = uuid,
                                                 .plugin = planning->request->plugin,
                                                 .forced = forced,
                                                 .wait_ms = longest_wait_ms(planning, phase)}),
                  "%s%s", buffer_text(&wait), texts[phase]);
    buffer_free(&wait);
}

/* The cluster's text never picks a file, so only this machine's own record can vouch for a folder. */
static void expect_vouched_checkpoint(struct planning *planning, const char *location)
{
    const struct definition *definition = planning->row->definition;
    struct local_index record = {0};
    bool recorded = definition && *text_or(definition->home.key, "") &&
                    local_index_load(&record, planning->settings, definition->home.key, NULL) == 0;
    char *folder =
        checkpoint_is_remote(location) ? xstrdup(location) : path_absolute(location_path(location), NULL);
    if (!recorded || !text_equal(record.checkpoint, folder))
        plan_require_force(
            planning,
            "only the cluster says that its checkpoint belongs in %s; -f gives a definition of "
            "your own",
            folder);
    local_index_clear(&record);
    free(folder);
}

/* What would be lost for good, or keep the new index empty, although its CREATE would be accepted. */
static void weigh_old_index(struct planning *planning, const struct backend *backend, const char *table_name)
{
    const struct index_row *row = planning->row;
    const struct entry *entry = row->entry;
    const struct cause *cause = cause_of(entry && entry->state == STATE_FAILED ? entry->error : NULL);
    if (row->data.blocks & BLOCK_READ_ONLY)
        plan_refuse(planning, "its data index is read-only, and so cannot be deleted: unblock it first");
    if (row->data.blocks & BLOCK_DISK_FULL)
        plan_require_force(planning, "%s, so the new index would probably be blocked too",
                           cause_still_there(row));
    if (cause->bars_new_index)
        plan_require_force(planning, "it failed with %s, and unless that is mended no new index can be built",
                           cause->label);
    if (backend->delegates)
        return;

    char installation[RANDOM_ID_SIZE] = "";
    struct text_list files = {0};
    json_t *table = NULL;
    struct error err;
    if (row->definition && !row->rebuild &&
        installation_id(installation, planning->settings, false, &err) == 0 &&
        !text_equal(installation, row->definition->home.installation))
        plan_require_force(planning,
                           "its home is another installation, on %s: it would move here, and be built from "
                           "this machine's table",
                           text_or(row->definition->home.host, "an unknown host"));
    const char *location =
        forecast_table(&table, planning->request->forecast, planning->settings, table_name, &err) == 0
            ? json_text_at(table, "location")
            : NULL;
    struct stat status;
    if (location && *location == '/' && row->data.docs != 0 &&
        (stat(location, &status) < 0 ||
         (S_ISDIR(status.st_mode) && (folder_list(&files, location, &err) < 0 || files.count == 0))))
        plan_require_force(
            planning, "its table's location, %s, is missing, empty or unreadable, so no row would come back",
            location);
    text_list_free(&files);
    json_decref(table);
}

/* Whoever made a selection may not know that it holds what was dropped, or is not Flint's at all. */
static void heed_selection(struct planning *planning)
{
    const struct index_row *row = planning->row;
    bool unused = !row->entry || row->entry->state == STATE_DELETED;
    if (!planning->request->selected || row->rebuild)
        return;
    if (unused && !planning->statement)
        plan_nothing(planning, "skipped unless it is named on its own, since it is %s",
                     condition_name(planning->verdict.condition));
    else if (!row->entry && !row->definition)
        plan_refuse(planning, "it may be somebody else's: rebuild it on its own, by its full name");
}

static void spare_newer_index(struct planning *planning)
{
    const struct index_row *row = planning->row;
    const struct request *request = planning->request;
    if (!request->knows_old_uuid || row->data.presence != PRESENCE_PRESENT || goes_on(row, request) ||
        text_equal(row->data.uuid, request->old_uuid))
        return;
    if (!row->rebuild && (!request->statement || is_made_by(row, request->statement)))
        plan_nothing(planning, "it has been created anew since this rebuild was asked for");
    else
        plan_refuse(planning, "it has been created anew since this rebuild was asked for; `flintop rebuild "
                              "-f FILE` replaces that too");
}

/* Returns whether the new index is to show as paused, so that nobody takes its stream for running. */
static bool keep_pause(struct planning *planning, const struct backend *backend)
{
    const struct index_row *row = planning->row;
    const struct entry *entry = row->entry;
    const json_t *options = planning->facts->rebuild.create.options;
    bool paused = row->rebuild ? row->rebuild->rebuild.paused
                               : entry && mode_is_manual(row_mode(row)) &&
                                     (entry->paused || entry->restart_begun || row_is_half_paused(row));
    if (!paused || !mode_is_manual(options_mode(options)))
        return false;
    /* A pause vouches for the checkpoint, and a full refresh on Spark passes that by. */
    if (backend->delegates && options_mode(options) == MODE_FULL) {
        plan_warn(planning,
                  "its stream is paused, and it comes back as a manual index that no longer shows as "
                  "paused, since a full refresh leaves no checkpoint for a stream to go on from");
        return false;
    }
    plan_warn(planning, "its stream is paused: it is refreshed once, and stays paused until it is resumed");
    return true;
}

static void plan_rebuild(struct planning *planning)
{
    const struct index_row *row = planning->row;
    const struct statement *create = &planning->facts->rebuild.create;
    heed_selection(planning);
    spare_newer_index(planning);
    if (planning->facts->unread)
        plan_refuse(planning, "%s", planning->facts->unread);
    else if (!planning->plan->log)
        plan_refuse(planning, "its data source cannot be told: name it with --datasource");
    if (!plan_is_ready(planning))
        return;
    const struct backend *backend =
        backend_for_create(planning->settings, planning->request->forecast, create);
    const char *was = row->rebuild ? row->rebuild->rebuild.backend : planning->backend->name;
    const char *location = json_text_at(create->options, "checkpoint_location");
    char *text = statement_print(create), *table = statement_subject(create);
    if ((row->rebuild || row->definition) && !text_equal(was, backend->name))
        plan_refuse(planning,
                    "it is a %s index, but would be created as a %s one, since this machine has %s table %s",
                    was, backend->name, backend->delegates ? "no" : "a", table);
    if (location && !backend->delegates && !planning->statement)
        expect_vouched_checkpoint(planning, location);

    planning->plan->needs_typing = planning->plan->removes = true;
    const char *uuid = old_uuid(planning->facts, planning->request);
    bool paused = keep_pause(planning, backend), starts_over = planning->facts->rebuild.starts_over;
    if (starts_over)
        plan_warn(planning, "the new index's refresh was cut short, and another would double its rows, so "
                            "the rebuild starts over");
    plan_add_step(
        planning,
        STEP(STEP_SAVE_REBUILD,
             .rebuild = {.statement = text, .old_uuid = uuid, .backend = backend->name, .paused = paused}),
        "%s %s",
        goes_on(row, planning->request) && !starts_over ? "go on from its saved definition:"
                                                        : "save its new definition:",
        text);
    for (enum rebuild_phase phase = planning->facts->rebuild.first_phase; phase < REBUILD_DONE; phase++)
        add_phase(planning, phase, text, uuid);
    plan_add_step(planning,
                  STEP(STEP_END_REBUILD, .rebuild = {.statement = text, .old_uuid = uuid, .paused = paused}),
                  "%sremove the saved definition", paused ? "mark it as paused, and " : "");
    if (planning->facts->rebuild.first_phase <= REBUILD_VACUUM) {
        weigh_old_index(planning, backend, table);
        /* The count can be hours old, so none is no proof. */
        if (row->data.docs > 0)
            plan_warn(planning,
                      "its %lld documents are deleted, and rows whose files are gone do not come back",
                      (long long)row->data.docs);
        else
            plan_warn(
                planning,
                "any documents that it has are deleted, and rows whose files are gone do not come back");
    }
    int64_t idle_ms =
        row->rebuild ? row_age_ms(row, row->rebuild->last_update_ms, planning->now_ms) : INT64_MAX;
    if (idle_ms < 2 * TELL_EVERY_MS)
        plan_warn(planning, "%s was at work on its rebuild %s ago, and may still be",
                  text_or(row->rebuild->last.by, "somebody"), duration_text(idle_ms).text);
    plan_set_success_message(planning, "rebuilt");
    free(table);
    free(text);
}

MUST_CHECK static int read_record(struct record *out, char **id, const struct transaction *transaction,
                                  struct error *err)
{
    *id = rebuild_record_id(transaction->plan->index);
    *out = (struct record){0};
    return log_read(out, transaction->http, transaction->plan->log, *id, err);
}

/* A later rebuild writes over the record. An earlier one must then neither go on, nor remove it. */
MUST_CHECK static int check_record(const struct entry *record, const struct step *step, struct error *err)
{
    if (!record)
        return error_set(err, ERROR_CANCELLED, "somebody else has finished the rebuild, or given it up");
    if (text_equal(record->rebuild.statement, step->rebuild.statement) &&
        text_equal(text_or(record->rebuild.old_uuid, ""), text_or(step->rebuild.old_uuid, "")))
        return 0;
    return error_set(err, ERROR_CANCELLED, "%s has begun another rebuild of it, which takes this one's place",
                     text_or(record->last.by, "somebody"));
}

/* STEP_SAVE_REBUILD begins or takes over the rebuild. Any other step only shows that it is still at work. */
MUST_CHECK static int write_record(struct transaction *transaction, const struct step *step,
                                   struct error *err)
{
    const struct plan *plan = transaction->plan;
    bool saves = step->kind == STEP_SAVE_REBUILD;
    int64_t now_ms = transaction_now_ms(transaction);
    struct entry_patch patch = {0};
    struct record record;
    char *id = NULL;
    patch_update_time(&patch, now_ms);
    if (saves) {
        patch_rebuild(&patch, &(struct rebuild){plan->index, step->rebuild.statement, step->rebuild.old_uuid,
                                                step->rebuild.backend, step->rebuild.paused});
        patch_operation(&patch, (struct last_operation){plan->operation->name, transaction->operator_name,
                                                        now_ms, plan->docs});
    }
    int rc = read_record(&record, &id, transaction, err);
    if (rc == 0 && !saves)
        rc = check_record(record.entry, step, err);
    if (rc == 0 && record.entry)
        rc = log_update(&record, transaction->http, &patch, err);
    else if (rc == 0 && (rc = log_ensure(transaction->http, plan->log, err)) == 0)
        rc = log_create(&record, transaction->http, plan->log, id, &patch, err);
    record_clear(&record);
    patch_clear(&patch);
    free(id);
    return rc;
}

int step_save_rebuild(struct transaction *transaction, const struct step *step, struct error *err)
{
    int rc = write_record(transaction, step, err);
    transaction->changed = rc == 0 || err->kind == ERROR_UNREACHABLE;
    return rc;
}

MUST_CHECK static int mark_paused(struct transaction *transaction, struct error *err)
{
    struct entry_patch patch = {0};
    if (transaction_reload(transaction, err) < 0)
        return -1;
    const struct entry *entry = transaction->record.entry;
    /* In any other state, Flint may be inside a transaction on the entry. */
    if (!entry || entry->state != STATE_ACTIVE)
        return error_set(err, ERROR_CONFLICT,
                         "it is not at rest, and so cannot be marked as paused; rebuild goes on from here");
    patch_paused(&patch, true);
    return transaction_write(transaction, &patch, err);
}

int step_end_rebuild(struct transaction *transaction, const struct step *step, struct error *err)
{
    struct record record;
    char *id = NULL;
    int rc = read_record(&record, &id, transaction, err);
    if (rc == 0 && record.entry &&
        (check_record(record.entry, step, err) < 0 ||
         (step->rebuild.paused && mark_paused(transaction, err) < 0) ||
         log_remove(&record, transaction->http, err) < 0))
        rc = -1;
    record_clear(&record);
    free(id);
    return rc;
}

MUST_CHECK static int run_plan(struct transaction *transaction, const struct plan *plan, struct error *err)
{
    /* Its steps are details of the rebuild's own. */
    struct observer inner = transaction->observer ? *transaction->observer : (struct observer){0};
    inner.step = NULL;
    struct outcome outcome;
    plan_execute(&outcome, transaction->http, plan, &inner);
    transaction->unknown = outcome.result == RESULT_UNKNOWN;
    if (outcome.result != RESULT_DONE)
        return error_set(err, ERROR_FAILED, "its %s %s: %s", plan->operation->name,
                         outcome.result == RESULT_REFUSED ? "was refused" : "did not succeed",
                         outcome.message);
    /* What the others say, such as "empty until it is refreshed", is out of date by the end. */
    if (plan->operation->starts_job || plan->operation->repairs)
        transaction_note(transaction, "%s", outcome.message);
    return 0;
}

static void pause_between_looks(const struct transaction *transaction)
{
    int64_t beat_ms = transaction->settings->spark.beat_interval;
    int64_t deadline_ms = clock_steady_ms() + (beat_ms < LOOK_EVERY_MS ? beat_ms : LOOK_EVERY_MS);
    while (clock_steady_ms() < deadline_ms && !transaction_is_stopping(transaction))
        clock_sleep_ms(50);
}

MUST_CHECK static int run_phase(struct transaction *transaction, const struct step *step, struct aim *aim,
                                struct error *err)
{
    enum rebuild_phase phase = step->rebuild.phase;
    int64_t told_ms = clock_steady_ms() - TELL_EVERY_MS;
    for (int plans = 0; plans < MOST_PLANS_IN_PHASE;) {
        struct plan *plan = NULL;
        struct move move;
        if (transaction_is_stopping(transaction))
            return error_set(err, ERROR_FAILED, "it was stopped");
        if (plan_move(&plan, &move, transaction->http, aim, err) < 0)
            return -1;
        int rc = 0;
        bool waits = !plan || (plan->verdict == PLAN_REFUSED && plan->ready_ms),
             tells = clock_steady_ms() - told_ms >= TELL_EVERY_MS;
        if (move.phase <= phase && (!waits || tells))
            rc = write_record(transaction, step, err);
        if (rc == 0 && move.phase <= phase && !waits) {
            plans++;
            rc = run_plan(transaction, plan, err);
            note_done(aim, plan);
        } else if (rc == 0 && move.phase <= phase) {
            if (tells && plan)
                transaction_note(transaction, "waiting %s more before its %s",
                                 duration_text(plan->ready_ms - clock_now_ms()).text, plan->operation->name);
            else if (tells)
                transaction_note(transaction,
                                 "waiting for the operation under way to end, or to count as stuck");
            told_ms = tells ? clock_steady_ms() : told_ms;
            pause_between_looks(transaction);
        }
        plan_free(plan);
        if (rc < 0 || move.phase > phase)
            return rc;
    }
    return error_set(err, ERROR_CONFLICT,
                     "it does not get any further, as if somebody else were changing it");
}

int step_rebuild(struct transaction *transaction, const struct step *step, struct error *err)
{
    const struct plan *plan = transaction->plan;
    struct script script = {0};
    if (script_parse(&script, step->rebuild.statement, err) < 0)
        return -1;
    struct aim aim = {
        .request = request_within(plan->index, plan->datasource, plan->log, step->rebuild.plugin),
        .create = script.statements,
        .old_uuid = text_or(step->rebuild.old_uuid, ""),
        .forced = step->rebuild.forced,
        .is_own = step->rebuild.phase == REBUILD_START}; /* the plan or the last step saw to it */
    int rc = run_phase(transaction, step, &aim, err);
    script_free(&script);
    record_clear(&transaction->record);          /* its plans have made this out of date */
    if (rc == 0 || err->kind == ERROR_CANCELLED) /* the record is no longer this rebuild's */
        return rc;
    return error_set(err, err->kind, "%s; its definition is saved, and rebuild goes on from here",
                     err->message);
}

const struct operation operation_rebuild = {
    .name = "rebuild",
    .summary = "Drop, vacuum and create an index again, or finish that",
    .is_command = true,
    .key = 'b',
    .takes_definition = true,
    .leaves_entry = true,
    .destroys = true,
    .gather = gather_rehearsal,
    .plan = plan_rebuild,
};

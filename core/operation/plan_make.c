#include "core/operation/plan_make.h"

#include <stdlib.h>
#include <strings.h>

#include "core/backend/backend.h"
#include "core/base/clock.h"
#include "core/freshness/measure.h"
#include "core/inspect/index_lookup.h"
#include "core/model/cause.h"
#include "core/model/freshness.h"
#include "core/operation/removal.h"
#include "core/plan/forecast.h"
#include "core/poll/notes.h"
#include "core/poll/poller.h"

static void describe_target(struct planning *planning)
{
    struct plan *plan = planning->plan;
    const struct index_row *row = planning->row;
    plan->datasource = xstrdup(row->datasource);
    plan->log = xstrdup(planning->facts->log);
    plan->entry_id = xstrdup(planning->facts->entry_id);
    plan->docs = row->data.docs;
    if (row->data.presence == PRESENCE_PRESENT)
        plan->guard.uuid = xstrdup(row->data.uuid);
    if (row->entry) {
        plan->guard.state = xstrdup(text_or(row->entry->state_text, ""));
        plan->guard.job_id = xstrdup(row->entry->job_id);
        plan->guard.claim_id = xstrdup(row->entry->claim.id);
        plan->guard.operation_ms = row->entry->last.at_ms;
        plan->guard.ack_until_ms = row->entry->ack.until_ms;
        plan->guard.job_start_ms = row->entry->job_start_ms;
    }
    if (!row_exists(row))
        return;
    struct buffer found = {0};
    /* A plan does not measure lag, so it must not call an index ok that the table shows as behind. */
    bool may_be_behind = planning->verdict.condition == CONDITION_OK && row_awaits_measurement(row);
    buffer_printf(&found, "%s%s (", condition_name(planning->verdict.condition),
                  may_be_behind ? " or behind" : "");
    if (row->entry)
        buffer_printf(&found, "state %s", text_or(row->entry->state_text, "missing"));
    else
        buffer_add(&found, row->entry_presence == PRESENCE_ABSENT ? "no entry" : "entry not readable");
    if (mode_name(row_mode(row)))
        buffer_printf(&found, ", mode %s, %s", mode_name(row_mode(row)), planning->backend->place);
    else if (row->data.presence == PRESENCE_ABSENT)
        buffer_add(&found, ", no data index");
    buffer_add_char(&found, ')');
    plan->found = buffer_take(&found);
}

/* Each of the checks that follow returns whether the operation goes on. */

/* An ack may say "do not restart", and whoever made a selection has not read it. */
static bool heed_ack(struct planning *planning)
{
    if (!planning->verdict.acked)
        return true;
    const struct request *request = planning->request;
    const struct ack *ack = &planning->row->entry->ack;
    char *acked =
        xasprintf("acked by %s until %s%s%s", text_or(ack->by, "somebody"),
                  timestamp_text(ack->until_ms).text, ack->note ? ": " : "", text_or(ack->note, ""));
    bool takes_it_back = request->operation->is_note && request->ack_ms == 0;
    planning->plan->skipped_for_ack = request->selected && !takes_it_back;
    if (planning->plan->skipped_for_ack)
        plan_nothing(planning, "skipped unless it is named on its own, since it is %s", acked);
    else
        plan_warn(planning, "it is %s", acked);
    free(acked);
    return plan_is_ready(planning);
}

static bool is_clear_of_rebuild(struct planning *planning)
{
    const struct operation *operation = planning->plan->operation;
    if (planning->row->rebuild && !operation->leaves_entry && !operation->repairs && !operation->is_note)
        plan_refuse(planning, "it is being rebuilt: %s", plan_next_moves(planning));
    return plan_is_ready(planning);
}

static bool clean_up_corruption(struct planning *planning)
{
    const struct index_row *row = planning->row;
    const struct operation *operation = planning->plan->operation;
    if (!row->entry || row->data.presence != PRESENCE_ABSENT || state_may_lack_data(row->entry->state) ||
        operation->is_note || operation->leaves_entry || row->rebuild)
        return true;
    plan_remove_entry(planning);
    if (operation->creates)
        return true;
    plan_set_label(planning, "remove entry");
    plan_set_success_message(planning, "its data index was gone, so its entry was removed%s",
                             operation->repairs ? "" : " and nothing else was done");
    return false;
}

static bool is_free_of_claims(struct planning *planning)
{
    const struct entry *entry = planning->row->entry;
    int64_t left_ms = row_claim_left_ms(planning->row, planning->now_ms);
    /* A transaction begins after its claim, and a job that has died in one needs that no more. */
    bool outlived = row_job_has_ended(planning->row) &&
                    (state_is_transient(entry->state) || (planning->verdict.condition == CONDITION_STALE &&
                                                          row_mode(planning->row) != MODE_AUTO));
    bool deletion_arrived = left_ms > 0 && text_equal(entry->claim.operation, CLAIM_FOR_DELETION) &&
                            planning->row->data.presence == PRESENCE_ABSENT;
    if (left_ms == 0 || planning->plan->operation->leaves_entry || outlived || deletion_arrived ||
        plan_require_force(planning, "%s has claimed it for %s, for up to %s more",
                           text_or(entry->claim.by, "somebody"),
                           text_or(entry->claim.operation, "an operation"), duration_text(left_ms).text))
        return true;
    plan_lapses(planning, LAPSE_CLAIM, left_ms);
    return false;
}

/* Different names can come to one index name. */
static bool is_what_statement_means(struct planning *planning)
{
    const struct statement *statement = planning->statement;
    const struct definition *definition = planning->row->definition;
    if (!statement || statement->verb == VERB_RECOVER || !definition || !definition_subject(definition))
        return true;
    char *named = statement_subject(statement);
    if (statement->kind != definition->kind || strcasecmp(named, definition_subject(definition)) != 0)
        plan_refuse(planning, "that name belongs to another index: %s, of %s",
                    text_or(kind_name(definition->kind), "one"), definition_subject(definition));
    free(named);
    return plan_is_ready(planning);
}

static bool has_needed_definition(struct planning *planning)
{
    const struct index_row *row = planning->row;
    if (!planning->plan->operation->needs_definition)
        return true;
    if (row->data.presence == PRESENCE_ABSENT)
        plan_expect_state(planning, 0);
    else if (!row->definition)
        plan_refuse(planning, "its data index has no definition (state %s): %s",
                    row->entry ? state_name(row->entry->state) : "none", plan_next_moves(planning));
    else if (row->definition->malformed)
        plan_refuse(planning, "its definition cannot be understood (%s); it can only be dropped",
                    row->definition->malformed);
    return plan_is_ready(planning);
}

/* After the operation's own planner, so that a wrong state is named before a cause. */
static void weigh_cause(struct planning *planning, const struct cause *cause)
{
    const struct index_row *row = planning->row;
    const struct operation *operation = planning->plan->operation;
    if (!operation->starts_job || !plan_is_ready(planning) || !row->entry)
        return;
    const char *obstacle = cause_still_there(row);
    bool failed =
        row->entry->state == STATE_FAILED || (planning->verdict.condition == CONDITION_STALE &&
                                              row_job_has_ended(row) && row_job_report(row)->reason);
    planning->plan->futile = failed && cause->outlook >= OUTLOOK_FUTILE;
    if (obstacle && (operation->restarts || planning->request->in_bulk))
        plan_require_force(planning, "%s, so its job would fail", obstacle);
    else if (obstacle)
        plan_warn(planning, "%s, so its job will probably fail", obstacle);
    else if (failed && cause->outlook == OUTLOOK_HARMS)
        plan_require_force(planning, "it failed with %s, which another job makes worse", cause->label);
    else if (failed && cause->outlook == OUTLOOK_FUTILE)
        plan_warn(planning, "it failed with %s, which a new job alone does not mend. %s", cause->label,
                  cause->first);
}

static void plan_on_index(struct planning *planning)
{
    const struct index_row *row = planning->row;
    const struct operation *operation = planning->plan->operation;
    const struct limits limits = limits_from_settings(planning->settings);
    planning->backend = backend_of(row->definition, row->entry);
    planning->verdict = row_judge(row, &limits, planning->now_ms);
    struct team_causes *causes = team_causes_new(planning->settings->causes);
    const struct cause *cause = row->entry ? cause_of_entry(causes, row->entry) : cause_of(NULL);
    const struct cause *told = cause_of_ended_job(causes, row, planning->verdict.condition);
    cause = told ? told : cause;
    if (told || condition_has_cause(planning->verdict.condition))
        planning->verdict.fix = cause_fix(cause, planning->verdict.fix);
    describe_target(planning);
    if (row->entry_presence == PRESENCE_UNKNOWN || row->data.presence == PRESENCE_UNKNOWN) {
        plan_refuse(planning, "its state cannot be read (%s); `flintop doctor` says what to change",
                    text_or(row->unreadable, "no reason given"));
    } else if (row->entry && row->entry->too_new) {
        plan_refuse(planning, "a newer flintop wrote its entry: upgrade this one");
    } else if (!row_exists(row) && !operation->creates &&
               !(operation->repairs && row->schedule.presence == PRESENCE_PRESENT)) {
        plan_refuse(planning, "there is no such index%s",
                    text_or(planning->facts->suggestion, "; `flintop list` shows those there are"));
    } else if (heed_ack(planning) && is_clear_of_rebuild(planning) && clean_up_corruption(planning) &&
               is_what_statement_means(planning) &&
               (planning->plan->step_count || is_free_of_claims(planning)) &&
               has_needed_definition(planning)) {
        operation->plan(planning);
        weigh_cause(planning, cause);
    }
    team_causes_unref(causes);
}

static struct plan *plan_new(const struct request *request)
{
    struct plan *plan = xcalloc(1, sizeof *plan);
    plan->operation = request->operation;
    plan->index =
        request->operation->on_table ? xstrdup(request->index) : name_sanitise(text_or(request->index, ""));
    plan->action = xstrdup(request->operation->name);
    plan->guard.seq_no = plan->docs = -1;
    plan->within_rebuild = request->within_rebuild;
    return plan;
}

struct plan *plan_decide(const struct settings *settings, const struct request *request,
                         const struct facts *facts)
{
    struct planning planning = {.settings = settings,
                                .request = request,
                                .facts = facts,
                                .statement = request->statement,
                                .row = facts->row,
                                .now_ms = facts->now_ms,
                                .plan = plan_new(request)};
    if (facts->row)
        plan_on_index(&planning);
    else
        request->operation->plan(&planning);
    plugin_answer_clear(&planning.answer);
    return planning.plan;
}

/* Old Flint made ids from unsanitised names. Without a data index to name it, only a listing finds one. */
MUST_CHECK static int look_up_by_listing(struct facts *facts, struct index_lookup *lookup,
                                         struct http_client *http, const char *datasource, struct error *err)
{
    struct snapshot *snapshot = NULL;
    if (snapshot_read(&snapshot, http, err) < 0)
        return 0;
    int rc = 0;
    facts->suggestion = snapshot_suggest(snapshot, lookup->name);
    for (size_t i = 0; i < snapshot->row_count; i++) {
        const struct index_row *row = &snapshot->rows[i].index;
        if (!row->entry || !text_equal(row->name, lookup->name) ||
            (datasource && !text_equal(row->datasource, datasource)))
            continue;
        index_lookup_free(lookup);
        rc = index_lookup_read(
            lookup, http, &(struct target){row->name, datasource, row->entry->log, row->entry->id, false},
            err);
        break;
    }
    snapshot_unref(snapshot);
    return rc;
}

MUST_CHECK static int refuse_inexact_name(struct http_client *http, const char *name, struct error *err)
{
    char *suggestion = snapshot_read_suggestion(http, name);
    error_format(err, ERROR_REFUSED, "%s is not the exact name of a Flint index%s", name, suggestion);
    free(suggestion);
    return -1;
}

static struct target target_of(const struct request *request, const struct settings *settings)
{
    return (struct target){text_or(request->index, ""),
                           text_or(request->datasource, settings->cluster.datasource), request->log,
                           request->entry_id, request->operation->repairs};
}

static void adjust_to_request(struct index_lookup *lookup, const struct request *request)
{
    forecast_index(request->forecast, &lookup->row, &lookup->record, lookup->log, lookup->id);
    if (request->within_rebuild) {
        entry_unref(lookup->row.rebuild);
        lookup->row.rebuild = NULL;
    }
}

int plan_look_up(struct index_lookup *out, struct http_client *http, const struct request *request,
                 struct error *err)
{
    const struct target target = target_of(request, http_settings(http));
    if (index_lookup_read(out, http, &target, err) < 0)
        return -1;
    adjust_to_request(out, request);
    return 0;
}

MUST_CHECK static int gather_index(struct facts *facts, struct index_lookup *lookup, struct http_client *http,
                                   const struct request *request, const char *name, struct error *err)
{
    const struct settings *settings = http_settings(http);
    const struct limits limits = limits_from_settings(settings);
    const struct target target = target_of(request, settings);
    bool is_typed = !request->entry_id && !request->operation->creates && !request->within_rebuild;
    if (!name_is_exact(name) && is_typed)
        return refuse_inexact_name(http, name, err);
    if (index_lookup_read(lookup, http, &target, err) < 0 ||
        (!row_exists(&lookup->row) && is_typed &&
         look_up_by_listing(facts, lookup, http, target.datasource, err) < 0))
        return -1;
    adjust_to_request(lookup, request);
    index_lookup_ask_manager(lookup, http, false);
    struct index_row *row = &lookup->row;
    if (row->entry && row->entry->seq_no == request->seen_seq_no)
        row->seen_still_ms = request->seen_still_ms;
    row->lag_limit_ms = settings_lag_limit(settings, row->name);
    /* Only an ack depends on whether the index is behind, and no other plan should wait to learn that. */
    bool acked_behind = row->entry && text_equal(row->entry->ack.condition, condition_name(CONDITION_BEHIND));
    if (row->lag_limit_ms && (request->operation->is_note || acked_behind))
        row->freshness = freshness_measure_once(http, row);
    facts->row = row;
    facts->log = lookup->log;
    facts->entry_id = lookup->id;
    facts->now_ms = forecast_now_ms(request->forecast, row->name);
    const struct snapshot_row judged = {.index = *row, .verdict = row_judge(row, &limits, facts->now_ms)};
    facts->notes = row->definition ? notes_of(&judged, NULL, &limits, 0, facts->now_ms) : 0;

    const struct backend *backend = request->operation->creates
                                        ? backend_for_create(settings, request->forecast, request->statement)
                                        : backend_of(row->definition, row->entry);
    if (backend->gather)
        backend->gather(facts, http, request);
    if (forecast_is_new(request->forecast, row->name))
        facts->docs = row->data.docs;
    return 0;
}

static void facts_clear(struct facts *facts)
{
    for (size_t i = 0; i < facts->sharer_count; i++) {
        free(facts->sharers[i].name);
        free(facts->sharers[i].location);
    }
    for (size_t i = 0; i < facts->dependent_count; i++) {
        free(facts->dependents[i].name);
        free(facts->dependents[i].other_cluster);
        free(facts->dependents[i].unread);
    }
    free(facts->sharers);
    free(facts->dependents);
    for (size_t i = 0; i < facts->rebuild.plan_count; i++)
        plan_free(facts->rebuild.plans[i].plan);
    free(facts->rebuild.plans);
    statement_clear(&facts->rebuild.create);
    json_decref(facts->glue_table);
    free(facts->glue_failure);
    free(facts->full_disk);
    free(facts->real_log);
    free(facts->unread);
    free(facts->suggestion);
    text_list_free(&facts->damaged_records);
}

struct plan *plan_make(struct http_client *http, const struct request *request)
{
    const struct operation *operation = request->operation;
    struct plan *plan = plan_new(request);
    struct facts facts = {.consult = plugin_consult, .docs = -1, .log_blocks_version = -1};
    struct index_lookup lookup = {0};
    struct error err;
    if (http_settings(http)->cluster.read_only) {
        plan_conclude(plan, PLAN_REFUSED, xstrdup("read-only mode is on, so nothing can be changed"));
    } else if (operation->needs_statement && !request->statement) {
        plan_conclude(plan, PLAN_REFUSED, xasprintf("%s needs a statement", operation->name));
    } else if (!operation->on_table && gather_index(&facts, &lookup, http, request, plan->index, &err) < 0) {
        plan_conclude(plan, PLAN_REFUSED, xstrdup(err.message));
    } else {
        if (operation->gather)
            operation->gather(&facts, http, request);
        plan_free(plan);
        plan = plan_decide(http_settings(http), request, &facts);
        if (plan->verdict == PLAN_READY)
            forecast_learn(request->forecast, plan, facts.row, &lookup.record, *facts.own_driver);
    }
    facts_clear(&facts);
    index_lookup_free(&lookup);
    return plan;
}

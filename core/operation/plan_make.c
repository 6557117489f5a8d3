/* What stands in front of every operation: the survey, the guard, corruption cleanup and others' claims. */
#include <stdlib.h>

#include "core/base/clock.h"
#include "core/model/cause.h"
#include "core/operation/planners.h"
#include "core/poll/poller.h"

/* Old Flint made ids from unsanitised names. Without a data index to name it, only a listing finds one. */
static int survey_by_listing(struct index_lookup *survey, struct http_client *http, const char *datasource,
                             struct error *err)
{
    struct snapshot *snapshot = NULL;
    if (snapshot_read(&snapshot, http, err) < 0)
        return 0;
    int rc = 0;
    for (size_t i = 0; i < snapshot->row_count; i++) {
        const struct index_row *row = &snapshot->rows[i].index;
        if (!row->entry || !text_equal(row->name, survey->name) ||
            (datasource && !text_equal(row->datasource, datasource)))
            continue;
        struct index_lookup again;
        rc = index_lookup_read(
            &again, http, &(struct target){row->name, datasource, row->entry->log, row->entry->id, false},
            err);
        if (rc == 0) {
            index_lookup_free(survey);
            *survey = again;
        }
        break;
    }
    snapshot_unref(snapshot);
    return rc;
}

static int survey_target(struct index_lookup *survey, const struct planning *planning, struct error *err)
{
    const struct request *request = planning->request;
    const char *datasource =
        request->datasource ? request->datasource : planning->settings->cluster.datasource;
    struct target target = {planning->plan->index, datasource, request->log, request->entry_id,
                            request->operation == OPERATION_REPAIR};
    if (index_lookup_read(survey, planning->http, &target, err) < 0)
        return -1;
    if (!index_lookup_found(survey) && request->operation != OPERATION_CREATE && !request->entry_id)
        return survey_by_listing(survey, planning->http, datasource, err);
    if (survey->row.entry && survey->row.entry->seq_no == request->seen_seq_no)
        survey->row.seen_still_ms = request->seen_still_ms;
    return 0;
}

static void describe_target(struct planning *planning, const struct index_lookup *survey)
{
    struct plan *plan = planning->plan;
    const struct index_row *row = planning->row;
    plan->datasource = xstrdup(survey->datasource);
    plan->log = xstrdup(survey->log);
    plan->entry_id = xstrdup(survey->id);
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
    if (!index_lookup_found(survey))
        return;
    struct buffer found = {0};
    buffer_printf(&found, "%s (", condition_name(planning->verdict.condition));
    if (row->entry)
        buffer_printf(&found, "state %s", text_or(row->entry->state_text, "missing"));
    else
        buffer_add(&found, row->entry_presence == PRESENCE_ABSENT ? "no entry" : "entry not readable");
    if (mode_name(row_mode(row)))
        buffer_printf(&found, ", mode %s, %s", mode_name(row_mode(row)),
                      plan_is_local(planning) ? "local" : "on Spark");
    else if (row->data.presence == PRESENCE_ABSENT)
        buffer_add(&found, ", no data index");
    buffer_add_char(&found, ')');
    plan->found = buffer_take(&found);
}

/* Returns whether the operation goes on. An ack is a note, and must not remove what it is about. */
static bool clean_up_corruption(struct planning *planning)
{
    const struct index_row *row = planning->row;
    enum operation operation = planning->plan->operation;
    if (!row->entry || row->data.presence != PRESENCE_ABSENT || state_may_lack_data(row->entry->state) ||
        operation == OPERATION_ACK)
        return true;
    plan_remove_entry(planning);
    if (operation == OPERATION_CREATE)
        return true;
    plan_set_label(planning, "remove entry");
    plan_set_success_message(planning, "its data index was gone, so its entry was removed%s",
                             operation == OPERATION_REPAIR ? "" : " and nothing else was done");
    return false;
}

static bool is_free_of_claims(struct planning *planning)
{
    const struct entry *entry = planning->row->entry;
    int64_t left_ms = row_claim_left_ms(planning->row, planning->now_ms);
    if (left_ms == 0)
        return true;
    if (plan_require_force(planning, "%s has claimed it for %s, for up to %s more",
                           text_or(entry->claim.by, "somebody"),
                           text_or(entry->claim.operation, "an operation"), duration_text(left_ms).text))
        return true;
    planning->plan->ready_ms = planning->now_ms + left_ms;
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
    char *stored = xstrdup(definition_subject(definition));
    text_lower(named);
    text_lower(stored);
    bool same = statement->kind == definition->kind && text_equal(named, stored);
    if (!same)
        plan_refuse(planning, "that name belongs to another index: %s, of %s",
                    text_or(kind_name(definition->kind), "one"), definition_subject(definition));
    free(named);
    free(stored);
    return same;
}

static bool starts_job(enum operation operation)
{
    return operation == OPERATION_REFRESH || operation == OPERATION_RECOVER || operation == OPERATION_RESUME;
}

static bool has_needed_definition(struct planning *planning)
{
    const struct index_row *row = planning->row;
    enum operation operation = planning->plan->operation;
    if (!starts_job(operation) && operation != OPERATION_PAUSE && operation != OPERATION_ALTER)
        return true;
    if (row->data.presence == PRESENCE_ABSENT)
        plan_expect_state(planning, 0);
    else if (!row->definition)
        plan_refuse(planning, "its data index has no definition (state %s): %s",
                    row->entry ? state_name(row->entry->state) : "none", plan_ways_on(planning));
    else if (row->definition->malformed)
        plan_refuse(planning, "its definition cannot be understood (%s); it can only be dropped",
                    row->definition->malformed);
    return plan_is_ready(planning);
}

/* After the planner, so that a wrong state is named before a cause. */
static void weigh_cause(struct planning *planning)
{
    const struct index_row *row = planning->row;
    enum operation operation = planning->plan->operation;
    if (!starts_job(operation) || !plan_is_ready(planning) || !row->entry)
        return;
    const char *obstacle = cause_still_there(row);
    struct team_causes *causes = team_causes_new(settings_causes(planning->settings));
    const struct cause *cause = cause_of_entry(causes, row->entry);
    bool failed = row->entry->state == STATE_FAILED;
    if (obstacle && (operation == OPERATION_RECOVER || planning->request->in_bulk))
        plan_require_force(planning, "%s, so its job would fail", obstacle);
    else if (obstacle)
        plan_warn(planning, "%s, so its job will probably fail", obstacle);
    else if (failed && cause->outlook == OUTLOOK_HARMS)
        plan_require_force(planning, "it failed with %s, which another job makes worse", cause->label);
    else if (failed && cause->outlook == OUTLOOK_FUTILE)
        plan_warn(planning, "it failed with %s, which a new job alone does not mend. %s", cause->label,
                  cause->first);
    team_causes_unref(causes);
}

static bool works_on_nothing(const struct planning *planning)
{
    enum operation operation = planning->plan->operation;
    return operation == OPERATION_CREATE ||
           (operation == OPERATION_REPAIR && planning->row->schedule.presence == PRESENCE_PRESENT);
}

static void plan_surveyed(struct planning *planning, const struct index_lookup *survey)
{
    const struct index_row *row = planning->row;
    if (row->entry_presence == PRESENCE_UNKNOWN || row->data.presence == PRESENCE_UNKNOWN) {
        plan_refuse(planning, "its state cannot be read (%s); `flintop doctor` says what to change",
                    text_or(row->unreadable, "no reason given"));
    } else if (json_int_at(planning->source, "flintopFormat", 0) > ENTRY_FORMAT) {
        plan_refuse(planning, "a newer flintop wrote its entry: upgrade this one");
    } else if (!index_lookup_found(survey) && !works_on_nothing(planning)) {
        plan_refuse(planning, "there is no such index; `flintop list` shows those there are");
    } else if (plan_heed_ack(planning) && clean_up_corruption(planning) &&
               is_what_statement_means(planning) &&
               (planning->plan->step_count || is_free_of_claims(planning)) &&
               has_needed_definition(planning)) {
        operation_planner(planning->plan->operation)(planning);
        weigh_cause(planning);
    }
}

static void plan_on_index(struct planning *planning)
{
    struct index_lookup survey = {0};
    struct error err;
    if (survey_target(&survey, planning, &err) < 0) {
        plan_refuse(planning, "%s", err.message);
    } else {
        struct limits limits = limits_from_settings(planning->settings);
        planning->row = &survey.row;
        planning->source = survey.record.source;
        planning->now_ms = clock_now_ms();
        planning->verdict = row_judge(&survey.row, &limits, planning->now_ms);
        describe_target(planning, &survey);
        plan_surveyed(planning, &survey);
        planning->row = NULL;
        planning->source = NULL;
    }
    index_lookup_free(&survey);
}

struct plan *plan_make(struct http_client *http, const struct request *request)
{
    bool on_table = operation_is_on_table(request->operation);
    struct plan *plan = xcalloc(1, sizeof *plan);
    plan->operation = request->operation;
    plan->index = on_table ? xstrdup(request->index) : name_sanitise(text_or(request->index, ""));
    plan->action = xstrdup(operation_info(request->operation)->name);
    plan->guard.seq_no = plan->docs = -1;
    struct planning planning = {
        .http = http, .settings = http_settings(http), .request = request, .plan = plan};

    struct script script = {0};
    struct error err;
    if (planning.settings->cluster.read_only)
        plan_refuse(&planning, "read-only mode is on, so nothing can be changed");
    else if (request->statement && script_parse(&script, request->statement, &err) < 0)
        plan_refuse(&planning, "%s", err.message);
    else if (script.count != 1 &&
             (on_table || request->operation == OPERATION_CREATE || request->operation == OPERATION_ALTER))
        plan_refuse(&planning, "%s needs a statement", plan->action);
    planning.statement = script.count ? &script.statements[0] : NULL;

    if (plan_is_ready(&planning) && on_table)
        operation_planner(request->operation)(&planning);
    else if (plan_is_ready(&planning))
        plan_on_index(&planning);
    script_free(&script);
    return plan;
}

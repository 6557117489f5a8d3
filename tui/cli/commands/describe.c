/* flintop describe */
#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/events/lease.h"
#include "core/freshness/measure.h"
#include "core/inspect/describe.h"
#include "core/inspect/index_lookup.h"
#include "core/inspect/row_json.h"
#include "core/model/hazard.h"
#include "core/poll/poller.h"
#include "tui/cli/output.h"
#include "tui/cli/selection.h"

#define LABEL_WIDTH 20

static void print_text(const struct snapshot_row *row, int64_t now_ms)
{
    struct report report;
    report_make(&report, row, now_ms);
    output_line(stdout, "%s", row->index.name);
    for (size_t i = 0; i < report.count; i++) {
        const struct report_line *line = &report.lines[i];
        if (i == 0 || !text_equal(line->section, report.lines[i - 1].section)) {
            putchar('\n');
            output_line(stdout, "%s", line->section);
        }
        if (line->label && !strchr(line->text, '\n')) {
            output_line(stdout, "  %-*s %s", LABEL_WIDTH, line->label, line->text);
        } else if (line->label) {
            output_line(stdout, "  %s", line->label);
            output_lines(stdout, 4, line->text);
        } else {
            output_lines(stdout, 2, line->text);
        }
    }
    report_free(&report);
}

static json_t *hazards_json(const struct snapshot_row *row)
{
    json_t *names = json_array();
    for (enum hazard hazard = 0; hazard < HAZARD_COUNT; hazard++) {
        char *text = hazard_of_row(hazard, &row->index, row->notes);
        if (text)
            json_array_append_new(names, json_string(hazard_name(hazard)));
        free(text);
    }
    return names;
}

static json_t *describe_json(const struct snapshot_row *row, json_t *entry, int64_t now_ms)
{
    json_t *json = report_row_json(row, now_ms);
    char *explanation = row_explain(&row->index, &row->verdict, now_ms);
    json_set_text(json, "explanation", explanation);
    json_set_text(json, "advice", row->cause ? row->cause->first : NULL);
    json_set_text(json, "pending_files_unknown",
                  row->index.freshness ? row->index.freshness->pending.unknown : NULL);
    json_object_set_new(json, "hazards", hazards_json(row));
    json_object_set(json, "entry", entry ? entry : json_null());
    json_object_set(json, "definition", row->index.definition ? row->index.definition->meta : json_null());
    free(explanation);
    return json;
}

/* What only a listing knows: the clocks, and the notes, some of which compare one index with the others. */
static void learn_from(struct snapshot_row *row, const struct snapshot *fleet)
{
    const struct entry *entry = row->index.entry;
    row->index.clock_offset_ms = fleet->clock_offset_ms;
    for (size_t i = 0; i < fleet->row_count; i++) {
        const struct index_row *listed = &fleet->rows[i].index;
        if (!text_equal(listed->name, row->index.name) ||
            !text_equal(listed->datasource, row->index.datasource))
            continue;
        row->notes = fleet->rows[i].notes;
        if (entry && listed->entry && entry->job_start_ms == listed->entry->job_start_ms &&
            entry->last_update_ms >= listed->entry->last_update_ms)
            row->index.seen_changing_ms = listed->seen_changing_ms;
    }
}

/* `fleet` may be NULL. */
static struct snapshot_row judge(const struct index_lookup *survey, const struct snapshot *fleet,
                                 const struct settings *settings, const struct team_causes *causes,
                                 int64_t now_ms)
{
    struct limits limits = limits_from_settings(settings);
    struct snapshot_row row = {.index = survey->row};
    if (fleet)
        learn_from(&row, fleet);
    row.verdict = row_judge(&row.index, &limits, now_ms);
    row.cause = condition_has_cause(row.verdict.condition)
                    ? cause_of_entry(causes, row.index.entry)
                    : cause_of_ended_job(causes, &row.index, row.verdict.condition);
    if (row.cause)
        row.verdict.fix = cause_fix(row.cause, row.verdict.fix);
    return row;
}

/* Adds to `described` if that is given, else prints. */
static void show(const struct snapshot_row *row, json_t *entry, json_t *described)
{
    if (described)
        json_array_append_new(described, describe_json(row, entry, clock_now_ms()));
    else
        print_text(row, clock_now_ms());
}

MUST_CHECK static int describe(const struct invocation *call, const struct target *target,
                               const struct snapshot *fleet, json_t *described, struct error *err)
{
    struct index_lookup survey;
    if (index_lookup_read(&survey, call->http, target, err) < 0)
        return -1;
    int rc = 0;
    if (row_exists(&survey.row)) {
        index_lookup_ask_manager(&survey, call->http, true);
        survey.row.lag_limit_ms = settings_lag_limit(call->settings, survey.row.name);
        survey.row.freshness = freshness_measure_once(call->http, &survey.row);
        struct team_causes *causes = team_causes_new(call->settings->causes);
        struct snapshot_row row = judge(&survey, fleet, call->settings, causes, clock_now_ms());
        show(&row, survey.record.source, described);
        team_causes_unref(causes);
    } else {
        rc = error_set(err, ERROR_NOT_FOUND, "there is no index %s; `flintop list` shows those there are",
                       target->name);
    }
    index_lookup_free(&survey);
    return rc;
}

MUST_CHECK static int describe_matching(const struct invocation *call, json_t *described, struct error *err)
{
    struct selection selection;
    if (selection_read(&selection, call, err) < 0)
        return -1;
    int rc = 0;
    char *mistake =
        selection.count == 0 ? selection_no_match_text(&selection, call->operands.items[0], "") : NULL;
    if (mistake)
        rc = error_set(err, ERROR_NOT_FOUND, "%s", mistake);
    free(mistake);
    for (size_t i = 0; rc == 0 && i < selection.count; i++) {
        const struct index_row *row = &selection.rows[i]->index;
        const struct target target = {row->name, row->datasource, row->entry ? row->entry->log : NULL,
                                      row->entry ? row->entry->id : NULL, false};
        if (i > 0 && !described)
            putchar('\n');
        /* One that cannot be read afresh, for an odd name or because it has just gone, is shown as listed. */
        if (describe(call, &target, selection.snapshot, described, err) == 0)
            continue;
        if (err->kind == ERROR_UNREACHABLE)
            rc = -1;
        else
            show(selection.rows[i], NULL, described);
    }
    selection_free(&selection);
    return rc;
}

MUST_CHECK static int describe_named(const struct invocation *call, json_t *described, struct error *err)
{
    const struct target target = {.name = call->operands.items[0],
                                  .datasource = call->settings->cluster.datasource};
    struct snapshot *fleet = NULL;
    /* One index may be readable when the whole is not. */
    if (snapshot_read(&fleet, call->http, err) < 0 && err->kind == ERROR_UNREACHABLE)
        return -1;
    if (fleet)
        lease_add_notes(fleet, call->http);
    int rc = describe(call, &target, fleet, described, err);
    bool is_unknown = rc < 0 && (err->kind == ERROR_NOT_FOUND || err->kind == ERROR_REFUSED);
    char *suggestion = is_unknown && fleet ? snapshot_suggest(fleet, target.name) : NULL;
    if (!text_is_empty(suggestion))
        error_format(err, err->kind, "there is no index %s%s", target.name, suggestion);
    free(suggestion);
    if (fleet)
        snapshot_unref(fleet);
    return rc;
}

int describe_command(const struct invocation *call)
{
    json_t *described = call->flags[FLAG_JSON] ? json_array() : NULL;
    bool several = selection_is_glob(call->operands.items[0]);
    struct error err;
    int rc = several ? describe_matching(call, described, &err) : describe_named(call, described, &err);
    if (rc == 0 && described)
        output_json(json_incref(several ? described : json_array_get(described, 0)));
    json_decref(described);
    return rc < 0 ? output_error(&err) : STATUS_DONE;
}

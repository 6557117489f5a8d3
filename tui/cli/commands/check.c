/* flintop check: a plugin for Nagios, Icinga and their kind. */
#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/inspect/row_json.h"
#include "core/model/freshness.h"
#include "tui/cli/output.h"
#include "tui/cli/selection.h"

/* Monitoring systems cut long output short. */
#define PROBLEMS_LISTED 20
#define UNKNOWN_LAGS_LISTED 3

static const char *const titles[] = {
    [SEVERITY_OK] = "OK",
    [SEVERITY_WARNING] = "WARNING",
    [SEVERITY_CRITICAL] = "CRITICAL",
    [SEVERITY_UNKNOWN] = "UNKNOWN",
};

struct findings {
    enum severity severity;
    const struct selection *selection;
    const struct snapshot_row *const *rows;
    size_t count, acked;
    size_t by_severity[COUNT_OF(titles)], by_condition[CONDITION_COUNT];
    struct text_list blind_spots; /* what could not be read or found, and may hide indices */
};

static bool is_problem(const struct snapshot_row *row)
{
    return row->verdict.severity != SEVERITY_OK && !row->verdict.acked;
}

static void raise_to(struct findings *findings, enum severity severity)
{
    if (severity_rank(severity) > severity_rank(findings->severity))
        findings->severity = severity;
}

static void find(struct findings *findings, const struct selection *selection, const struct invocation *call)
{
    *findings = (struct findings){.selection = selection, .rows = selection->rows, .count = selection->count};
    for (size_t i = 0; i < findings->count; i++) {
        const struct snapshot_row *row = findings->rows[i];
        if (row->verdict.severity != SEVERITY_OK && row->verdict.acked) {
            findings->acked++;
            continue;
        }
        findings->by_severity[row->verdict.severity]++;
        findings->by_condition[row->verdict.condition] += is_problem(row);
        raise_to(findings, row->verdict.severity);
    }
    /* Its jobs look well for some minutes yet, but each stops after a few beats that it cannot write. */
    if (selection->log_blocked)
        raise_to(findings, SEVERITY_CRITICAL);
    if (selection_blind_spot(selection))
        text_list_add(&findings->blind_spots, selection_blind_spot(selection));
    const char *unmatched = selection_unmatched(selection, call);
    if (unmatched)
        text_list_take(&findings->blind_spots, selection_no_match_text(selection, unmatched, ""));
    for (size_t i = 0; i < selection->mistakes.count; i++)
        text_list_add(&findings->blind_spots, selection->mistakes.items[i]);
    if (findings->blind_spots.count > 0)
        raise_to(findings, SEVERITY_UNKNOWN);
}

static char *summarise(const struct findings *findings)
{
    struct text_list parts = {0};
    for (enum condition condition = 0; condition < CONDITION_COUNT; condition++)
        if (findings->by_condition[condition] > 0)
            text_list_take(&parts,
                           xasprintf("%zu %s", findings->by_condition[condition], condition_name(condition)));
    if (findings->acked > 0)
        text_list_take(&parts, xasprintf("%zu acked", findings->acked));
    text_list_take(&parts, xasprintf("%zu of %zu ok", findings->by_severity[SEVERITY_OK], findings->count));
    struct buffer summary = {0};
    char *counts = text_list_join(&parts, ", ");
    buffer_add(&summary, counts);
    if (findings->selection->log_blocked)
        buffer_add(&summary, "; log unwritable");
    for (size_t i = 0; i < findings->blind_spots.count; i++)
        buffer_printf(&summary, "; %s", findings->blind_spots.items[i]);
    free(counts);
    text_list_free(&parts);
    return buffer_take(&summary);
}

/* A bar anywhere in the output would start the performance data. */
static char *without_bars(char *text)
{
    for (char *bar = strchr(text, '|'); bar; bar = strchr(bar, '|'))
        *bar = '/';
    return text;
}

/* Such as "failed (disk full); fix: recover". Indices with the same words have the same problem. */
static char *describe_problem(const struct snapshot_row *row)
{
    const char *obstacle = fix_obstacle(&row->index, row->verdict.fix);
    struct buffer text = {0};
    buffer_add(&text, condition_name(row->verdict.condition));
    if (row->cause)
        buffer_printf(&text, " (%s)", row->cause->label);
    if (row->verdict.condition == CONDITION_STALLED)
        buffer_printf(&text, ": %s", row->index.entry->stall);
    if (obstacle)
        buffer_printf(&text, "; cannot %s yet: %s", row->verdict.fix, obstacle);
    else if (row->cause && row->cause->outlook >= OUTLOOK_FUTILE)
        buffer_printf(&text, "; fix: %s%s", row->verdict.fix,
                      row->cause->needs_new_index ? ", vacuum, and create it again"
                                                  : ", but mend the cause first");
    else if (row->verdict.fix)
        buffer_printf(&text, "; fix: %s", row->verdict.fix);
    return without_bars(buffer_take(&text));
}

/* Takes `line`. */
static void print_line(char *line)
{
    output_line(stdout, "%s", without_bars(line));
    free(line);
}

static void print_problem(const struct snapshot_row *row, const char *problem)
{
    const struct index_row *index = &row->index;
    if (row->verdict.condition != CONDITION_BEHIND) {
        print_line(xasprintf("%s: %s is %s", titles[row->verdict.severity], index->name, problem));
        return;
    }
    char *evidence = row_explain_lag(index, clock_now_ms());
    print_line(xasprintf("%s: %s is %s; %s (limit %s)", titles[row->verdict.severity], index->name, problem,
                         evidence, duration_text(index->lag_limit_ms).text));
    free(evidence);
}

/* Those that are `ok` only because nothing shows that they are behind. */
static void print_unknown_lags(const struct findings *findings)
{
    size_t count = 0;
    for (size_t i = 0; i < findings->count; i++) {
        const struct index_row *index = &findings->rows[i]->index;
        if (findings->rows[i]->verdict.condition != CONDITION_OK || !index->lag_limit_ms ||
            row_lag(index, clock_now_ms()).evidence != LAG_UNKNOWN || count++ >= UNKNOWN_LAGS_LISTED)
            continue;
        char *reason = row_explain_lag(index, clock_now_ms());
        print_line(xasprintf("The lag of %s is unknown: %s", index->name, reason));
        free(reason);
    }
    if (count > UNKNOWN_LAGS_LISTED)
        output_line(stdout, "and the lag of %zu more", count - UNKNOWN_LAGS_LISTED);
}

static void print_problems(const struct findings *findings)
{
    json_t *unlisted = json_object(); /* how many have each problem */
    size_t listed = 0;
    for (size_t i = 0; i < findings->count; i++) {
        const struct snapshot_row *row = findings->rows[i];
        if (!is_problem(row))
            continue;
        char *problem = describe_problem(row);
        if (listed++ < PROBLEMS_LISTED)
            print_problem(row, problem);
        else
            json_set_int(unlisted, problem, json_integer_value(json_object_get(unlisted, problem)) + 1);
        free(problem);
    }
    for (void *at = json_object_iter(unlisted); at; at = json_object_iter_next(unlisted, at))
        output_line(stdout, "and %lld more: %s", (long long)json_integer_value(json_object_iter_value(at)),
                    json_object_iter_key(at));
    json_decref(unlisted);
}

static void print_text(const struct findings *findings)
{
    char *summary = summarise(findings);
    struct buffer data = {0};
    buffer_printf(&data, "indices=%zu;;;0", findings->count);
    for (enum severity i = 0; i < COUNT_OF(titles); i++)
        buffer_printf(&data, " %s=%zu;;;0", severity_name(i), findings->by_severity[i]);
    output_line(stdout, "FLINT %s - %s | %s acked=%zu;;;0", titles[findings->severity], without_bars(summary),
                buffer_text(&data), findings->acked);
    buffer_free(&data);
    free(summary);

    const struct snapshot *snapshot = findings->selection->snapshot;
    for (size_t i = 0; i < snapshot->banner_count; i++)
        if (selection_has_banner(findings->selection, &snapshot->banners[i]))
            print_line(xstrdup(snapshot->banners[i].text));
    print_problems(findings);
    print_unknown_lags(findings);
}

static json_t *verdict_json(enum severity severity, const char *summary)
{
    return json_pack("{s:s,s:i,s:o}", "status", severity_name(severity), "exit_status", (int)severity,
                     "summary", json_text(summary));
}

static void print_json(const struct findings *findings)
{
    char *summary = summarise(findings);
    json_t *json = verdict_json(findings->severity, summary);
    free(summary);
    json_set_int(json, "indices", (int64_t)findings->count);
    for (enum severity i = 0; i < COUNT_OF(titles); i++)
        json_set_int(json, severity_name(i), (int64_t)findings->by_severity[i]);
    json_set_int(json, "acked", (int64_t)findings->acked);
    json_t *problems = json_array();
    for (size_t i = 0; i < findings->count; i++)
        if (is_problem(findings->rows[i]))
            json_array_append_new(problems, report_row_json(findings->rows[i], clock_now_ms()));
    json_object_set_new(json, "problems", problems);
    json_t *banners = json_array();
    const struct snapshot *snapshot = findings->selection->snapshot;
    for (size_t i = 0; i < snapshot->banner_count; i++)
        if (selection_has_banner(findings->selection, &snapshot->banners[i]))
            json_array_append_new(banners, json_text(snapshot->banners[i].text));
    json_object_set_new(json, "banners", banners);
    output_json(json);
}

int check_fail(const struct invocation *call, const struct error *err)
{
    char *message = xasprintf("%s", err->message);
    if (call->flags[FLAG_JSON])
        output_json(verdict_json(SEVERITY_UNKNOWN, message));
    else
        output_line(stdout, "FLINT %s - %s", titles[SEVERITY_UNKNOWN], without_bars(message));
    free(message);
    return SEVERITY_UNKNOWN;
}

int check_command(const struct invocation *call)
{
    struct selection selection;
    struct error err;
    if (selection_read_confirmed(&selection, call, &err) < 0)
        return check_fail(call, &err);
    struct findings findings;
    find(&findings, &selection, call);
    if (call->flags[FLAG_JSON])
        print_json(&findings);
    else
        print_text(&findings);
    text_list_free(&findings.blind_spots);
    selection_free(&selection);
    return (int)findings.severity;
}

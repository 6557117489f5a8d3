/* flintop check: a plugin for Nagios, Icinga and their kind. */
#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/inspect/row_json.h"
#include "core/model/freshness.h"
#include "core/model/note.h"
#include "tui/cli/clusters.h"
#include "tui/cli/output.h"

/* Monitoring systems cut long output short. */
#define PROBLEMS_LISTED 20
#define UNKNOWN_LAGS_LISTED 3
#define NOTES_LISTED 5
/* These say that an index may be worse off than its condition tells. They leave the status alone. */
#define NOTES_OF_CONCERN (1U << NOTE_NO_GROWTH | 1U << NOTE_RELAPSED)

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

static void find(struct findings *findings, const struct cluster_selection *cluster)
{
    const struct selection *selection = &cluster->selection;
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
    if (!cluster->read)
        text_list_add(&findings->blind_spots, cluster->error.message);
    else if (selection_blind_spot(selection))
        text_list_add(&findings->blind_spots, selection_blind_spot(selection));
    for (size_t i = 0; i < selection->mistakes.count; i++)
        text_list_add(&findings->blind_spots, selection->mistakes.items[i]);
    if (findings->blind_spots.count > 0)
        raise_to(findings, SEVERITY_UNKNOWN);
}

static char *summarise(const struct findings *findings)
{
    if (!findings->selection->snapshot)
        return text_list_join(&findings->blind_spots, "; ");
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

static unsigned concerns_of(const struct snapshot_row *row)
{
    return row->verdict.acked ? 0 : row->notes & NOTES_OF_CONCERN;
}

static void print_notes(const struct findings *findings)
{
    size_t count = 0;
    for (size_t i = 0; i < findings->count; i++)
        for (enum note note = 0; note < NOTE_COUNT; note++)
            if (concerns_of(findings->rows[i]) >> note & 1 && count++ < NOTES_LISTED)
                print_line(xasprintf("NOTE: %s (%s): %s", findings->rows[i]->index.name, note_name(note),
                                     note_text(note)));
    if (count > NOTES_LISTED)
        output_line(stdout, "and %zu more notes", count - NOTES_LISTED);
}

/* Takes `summary`. */
static void print_verdict(const struct findings *findings, char *summary)
{
    struct buffer data = {0};
    buffer_printf(&data, "indices=%zu;;;0", findings->count);
    for (enum severity i = 0; i < COUNT_OF(titles); i++)
        buffer_printf(&data, " %s=%zu;;;0", severity_name(i), findings->by_severity[i]);
    output_line(stdout, "FLINT %s - %s | %s acked=%zu;;;0", titles[findings->severity], without_bars(summary),
                buffer_text(&data), findings->acked);
    buffer_free(&data);
    free(summary);
}

static void print_details(const struct findings *findings)
{
    const struct snapshot *snapshot = findings->selection->snapshot;
    for (size_t i = 0; snapshot && i < snapshot->banner_count; i++)
        if (selection_has_banner(findings->selection, &snapshot->banners[i]))
            print_line(xstrdup(snapshot->banners[i].text));
    print_problems(findings);
    print_unknown_lags(findings);
    print_notes(findings);
}

static json_t *verdict_json(enum severity severity, const char *summary)
{
    return json_pack("{s:s,s:i,s:o}", "status", severity_name(severity), "exit_status", (int)severity,
                     "summary", json_text(summary));
}

/* Takes `summary`. */
static json_t *counts_json(const struct findings *findings, char *summary)
{
    json_t *json = verdict_json(findings->severity, summary);
    free(summary);
    json_set_int(json, "indices", (int64_t)findings->count);
    for (enum severity i = 0; i < COUNT_OF(titles); i++)
        json_set_int(json, severity_name(i), (int64_t)findings->by_severity[i]);
    json_set_int(json, "acked", (int64_t)findings->acked);
    return json;
}

static json_t *findings_json(const struct findings *findings)
{
    json_t *json = counts_json(findings, summarise(findings));
    json_t *problems = json_array(), *noted = json_array();
    for (size_t i = 0; i < findings->count; i++)
        if (is_problem(findings->rows[i]) || concerns_of(findings->rows[i]))
            json_array_append_new(is_problem(findings->rows[i]) ? problems : noted,
                                  report_row_json(findings->rows[i], clock_now_ms()));
    json_object_set_new(json, "problems", problems);
    json_object_set_new(json, "noted", noted);
    json_t *banners = json_array();
    const struct snapshot *snapshot = findings->selection->snapshot;
    for (size_t i = 0; snapshot && i < snapshot->banner_count; i++)
        if (selection_has_banner(findings->selection, &snapshot->banners[i]))
            json_array_append_new(banners, json_text(snapshot->banners[i].text));
    json_object_set_new(json, "banners", banners);
    return json;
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

static int print_one(const struct findings *findings, const struct invocation *call)
{
    if (call->flags[FLAG_JSON]) {
        output_json(findings_json(findings));
    } else {
        print_verdict(findings, summarise(findings));
        print_details(findings);
    }
    return (int)findings->severity;
}

/* The worst of them, and then each in turn. */
static int print_several(const struct findings *each, const struct clusters *clusters,
                         const struct invocation *call)
{
    struct findings all = {0};
    struct buffer summary = {0};
    json_t *parts = json_array();
    for (size_t i = 0; i < clusters->count; i++) {
        char *own = summarise(&each[i]);
        buffer_printf(&summary, "%s%s: %s", i ? "; " : "", clusters->items[i].name, own);
        free(own);
        raise_to(&all, each[i].severity);
        all.count += each[i].count;
        all.acked += each[i].acked;
        for (size_t j = 0; j < COUNT_OF(titles); j++)
            all.by_severity[j] += each[i].by_severity[j];
        if (call->flags[FLAG_JSON]) {
            json_array_append_new(parts, findings_json(&each[i]));
            json_set_text(json_array_get(parts, i), "cluster", clusters->items[i].name);
        }
    }
    if (call->flags[FLAG_JSON]) {
        json_t *json = counts_json(&all, buffer_take(&summary));
        json_object_set(json, "clusters", parts);
        output_json(json);
    } else {
        print_verdict(&all, buffer_take(&summary));
    }
    for (size_t i = 0; !call->flags[FLAG_JSON] && i < clusters->count; i++) {
        print_line(xasprintf("[%s] %s", clusters->items[i].name, titles[each[i].severity]));
        print_details(&each[i]);
    }
    json_decref(parts);
    return (int)all.severity;
}

int check_command(const struct invocation *call)
{
    struct clusters clusters;
    clusters_read(&clusters, call, true);
    struct findings *each = xcalloc(clusters.count, sizeof *each);
    for (size_t i = 0; i < clusters.count; i++)
        find(&each[i], &clusters.items[i]);
    int status = clusters.items[0].name   ? print_several(each, &clusters, call)
                 : clusters.items[0].read ? print_one(each, call)
                                          : check_fail(call, &clusters.items[0].error);
    for (size_t i = 0; i < clusters.count; i++)
        text_list_free(&each[i].blind_spots);
    free(each);
    clusters_free(&clusters);
    return status;
}

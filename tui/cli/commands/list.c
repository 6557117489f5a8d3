/* flintop list */
#include <inttypes.h>
#include <stdlib.h>

#include "core/base/clock.h"
#include "core/base/quote.h"
#include "core/inspect/row_json.h"
#include "core/model/freshness.h"
#include "tui/cli/clusters.h"
#include "tui/cli/grid.h"
#include "tui/cli/output.h"

#define ERROR_SHOWN 200

static void add_error(struct grid *grid, const struct snapshot_row *row)
{
    const struct entry *entry = row->index.entry;
    const char *problem = row->verdict.condition == CONDITION_UNKNOWN ? row->index.unreadable : NULL;
    if (entry && row->verdict.condition == CONDITION_STALLED)
        problem = entry->stall;
    char error[ERROR_SHOWN];
    text_copy(error, sizeof error, text_or(problem, text_or(entry ? entry->error : NULL, "")));
    if (row->cause && !error[0])
        grid_add(grid, row->cause->label);
    else if (error[0] && !row->cause && !problem)
        grid_printf(grid, "(past) %s", error);
    else
        grid_add(grid, error);
}

static void add_condition(struct grid *grid, const struct verdict *verdict)
{
    grid_printf(grid, "%s%s", condition_name(verdict->condition), verdict->acked ? "(acked)" : "");
}

static void add_row(struct grid *grid, const struct snapshot_row *row, int64_t now_ms)
{
    const struct index_row *index = &row->index;
    int64_t age_ms = row_heartbeat_age_ms(index, now_ms);
    grid_add(grid, index->name);
    grid_add(grid, index->datasource);
    grid_add(grid, index->definition ? kind_name(index->definition->kind) : NULL);
    grid_add(grid, mode_name(row_mode(index)));
    grid_add(grid, index->entry ? index->entry->state_text : NULL);
    add_condition(grid, &row->verdict);
    grid_add(grid, age_ms < 0 ? NULL : duration_text(age_ms).text);
    if (index->data.presence == PRESENCE_PRESENT && index->data.docs >= 0)
        grid_printf(grid, "%" PRId64, index->data.docs);
    else
        grid_add(grid, NULL);
    add_error(grid, row);
}

static void add_lag_row(struct grid *grid, const struct snapshot_row *row, int64_t now_ms)
{
    const struct index_row *index = &row->index;
    int64_t lag_ms = row_lag(index, now_ms).ms;
    char *evidence = row_has_freshness(index) ? row_explain_lag(index, now_ms) : NULL;
    grid_add(grid, index->name);
    add_condition(grid, &row->verdict);
    grid_add(grid, lag_ms < 0 ? NULL : duration_text(lag_ms).text);
    grid_add(grid, index->lag_limit_ms ? duration_text(index->lag_limit_ms).text : NULL);
    if (row_pending_files(index) >= 0)
        grid_printf(grid, "%" PRId64, row_pending_files(index));
    else
        grid_add(grid, NULL);
    grid_add(grid, evidence);
    free(evidence);
}

struct listed {
    const struct snapshot_row *row;
    const struct cluster_selection *cluster;
};

static int compare_listed(const void *a, const void *b)
{
    const struct listed *left = a, *right = b;
    int order = snapshot_compare_rows(left->row, right->row);
    return order ? order : (left->cluster > right->cluster) - (left->cluster < right->cluster);
}

/* The first column, CLUSTER, is there only with several profiles. */
static void print_table(const struct listed *rows, size_t count, const struct invocation *call)
{
    static const char *const usual[] = {"CLUSTER", "NAME",      "DATASOURCE", "KIND", "MODE",
                                        "STATE",   "CONDITION", "HEARTBEAT",  "DOCS", "ERROR"};
    static const char *const of_lag[] = {"CLUSTER", "NAME",    "CONDITION", "LAG",
                                         "LIMIT",   "PENDING", "EVIDENCE"};
    bool lag = call->flags[FLAG_LAG];
    size_t skipped = call->http != NULL;
    int64_t now_ms = clock_now_ms();
    struct grid grid =
        grid_begin((lag ? of_lag : usual) + skipped, (lag ? COUNT_OF(of_lag) : COUNT_OF(usual)) - skipped);
    grid.flush_right = (lag ? 1U << 3 | 1U << 4 | 1U << 5 : 1U << 7 | 1U << 8) >> skipped;
    grid.clips = true;
    for (size_t i = 0; i < count; i++) {
        if (!skipped)
            grid_add(&grid, rows[i].cluster->name);
        (lag ? add_lag_row : add_row)(&grid, rows[i].row, now_ms);
    }
    grid_print(&grid);
}

/* Such an index reads `ok` here, and may be `behind` to `check`. */
static void warn_of_unmeasured(const struct selection *selection)
{
    for (size_t i = 0; i < selection->count; i++) {
        const struct snapshot_row *row = selection->rows[i];
        if (row->verdict.condition == CONDITION_OK && row_awaits_measurement(&row->index)) {
            output_line(stderr, "flintop: lag was not measured; `flintop list --lag` shows what is behind");
            return;
        }
    }
}

static void print_json(const struct listed *rows, size_t count)
{
    struct output_array array = {0};
    struct buffer row = {0};
    int64_t now_ms = clock_now_ms();
    for (size_t i = 0; i < count; i++) {
        buffer_reset(&row);
        report_row_text(&row, rows[i].row, now_ms);
        if (rows[i].cluster->name) {
            buffer_set_length(&row, row.length - strlen("}"));
            buffer_add(&row, ", \"cluster\": ");
            buffer_add_quoted(&row, rows[i].cluster->name);
            buffer_add_char(&row, '}');
        }
        output_array_add_text(&array, buffer_text(&row));
    }
    buffer_free(&row);
    output_array_end(&array);
}

static void print_remarks(const struct cluster_selection *cluster)
{
    const struct selection *selection = &cluster->selection;
    const struct snapshot *snapshot = selection->snapshot;
    for (size_t i = 0; i < snapshot->banner_count; i++)
        if (selection_has_banner(selection, &snapshot->banners[i]))
            cluster_say(cluster, "flintop", snapshot->banners[i].text);
    warn_of_unmeasured(selection);
    for (size_t i = 0; i < selection->mistakes.count; i++)
        cluster_say(cluster, "warning", selection->mistakes.items[i]);
}

int list_command(const struct invocation *call)
{
    struct clusters clusters;
    struct listed *rows = NULL;
    size_t count = 0;
    bool any_read = false;
    clusters_read(&clusters, call, false);
    for (const struct cluster_selection *cluster = clusters.items; cluster < clusters.items + clusters.count;
         cluster++) {
        any_read |= cluster->read;
        for (size_t i = 0; i < cluster->selection.count; i++)
            *ARRAY_PUSH(rows, count) = (struct listed){cluster->selection.rows[i], cluster};
    }
    if (clusters.count > 1 && count)
        qsort(rows, count, sizeof *rows, compare_listed);
    if (any_read && call->flags[FLAG_JSON])
        print_json(rows, count);
    else if (any_read)
        print_table(rows, count, call);
    for (size_t i = 0; i < clusters.count; i++)
        if (clusters.items[i].read)
            print_remarks(&clusters.items[i]);
    int status = clusters_report_errors(&clusters);
    free(rows);
    clusters_free(&clusters);
    return status;
}

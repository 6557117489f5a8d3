/* flintop list */
#include <inttypes.h>
#include <stdlib.h>

#include "core/base/clock.h"
#include "core/inspect/row_json.h"
#include "core/model/freshness.h"
#include "tui/cli/grid.h"
#include "tui/cli/output.h"
#include "tui/cli/selection.h"

#define ERROR_SHOWN 200

static void add_error(struct grid *grid, const struct snapshot_row *row)
{
    const struct entry *entry = row->index.entry;
    const char *problem = row->verdict.condition == CONDITION_UNKNOWN ? row->index.unreadable : NULL;
    if (row->verdict.condition == CONDITION_STALLED)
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

static void print_table(const struct selection *selection, int64_t now_ms)
{
    static const char *const titles[] = {"NAME",      "DATASOURCE", "KIND", "MODE", "STATE",
                                         "CONDITION", "HEARTBEAT",  "DOCS", "ERROR"};
    struct grid grid = grid_begin(titles, COUNT_OF(titles));
    grid.flush_right = 1U << 6 | 1U << 7;
    grid.clips = true;
    for (size_t i = 0; i < selection->count; i++)
        add_row(&grid, selection->rows[i], now_ms);
    grid_print(&grid);
}

static void print_lag_table(const struct selection *selection, int64_t now_ms)
{
    static const char *const titles[] = {"NAME", "CONDITION", "LAG", "LIMIT", "PENDING", "EVIDENCE"};
    struct grid grid = grid_begin(titles, COUNT_OF(titles));
    grid.flush_right = 1U << 2 | 1U << 3 | 1U << 4;
    grid.clips = true;
    for (size_t i = 0; i < selection->count; i++) {
        const struct index_row *index = &selection->rows[i]->index;
        int64_t lag_ms = row_lag(index, now_ms).ms;
        char *evidence = row_has_freshness(index) ? row_explain_lag(index, now_ms) : NULL;
        grid_add(&grid, index->name);
        add_condition(&grid, &selection->rows[i]->verdict);
        grid_add(&grid, lag_ms < 0 ? NULL : duration_text(lag_ms).text);
        grid_add(&grid, index->lag_limit_ms ? duration_text(index->lag_limit_ms).text : NULL);
        if (row_pending_files(index) >= 0)
            grid_printf(&grid, "%" PRId64, row_pending_files(index));
        else
            grid_add(&grid, NULL);
        grid_add(&grid, evidence);
        free(evidence);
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

static void print_json(const struct selection *selection, int64_t now_ms)
{
    struct output_array array = {0};
    struct buffer row = {0};
    for (size_t i = 0; i < selection->count; i++) {
        buffer_reset(&row);
        report_row_text(&row, selection->rows[i], now_ms);
        output_array_add_text(&array, buffer_text(&row));
    }
    buffer_free(&row);
    output_array_end(&array);
}

static void print_banners(const struct selection *selection)
{
    const struct snapshot *snapshot = selection->snapshot;
    for (size_t i = 0; i < snapshot->banner_count; i++)
        if (selection_has_banner(selection, &snapshot->banners[i]))
            output_line(stderr, "flintop: %s", snapshot->banners[i].text);
}

int list_command(const struct invocation *call)
{
    struct selection selection;
    struct error err;
    if (selection_read(&selection, call, &err) < 0)
        return output_error(&err);
    if (call->flags[FLAG_JSON])
        print_json(&selection, clock_now_ms());
    else if (call->flags[FLAG_LAG])
        print_lag_table(&selection, clock_now_ms());
    else
        print_table(&selection, clock_now_ms());
    print_banners(&selection);
    warn_of_unmeasured(&selection);
    const char *unmatched = selection_unmatched(&selection, call);
    char *mistake = unmatched ? selection_no_match_text(&selection, unmatched, "") : NULL;
    if (mistake)
        output_line(stderr, "warning: %s", mistake);
    free(mistake);
    selection_free(&selection);
    return STATUS_DONE;
}

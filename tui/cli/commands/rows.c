/* flintop rows */
#include <stdlib.h>

#include "core/inspect/index_lookup.h"
#include "core/poll/poller.h"
#include "core/store/rows.h"
#include "tui/cli/command.h"
#include "tui/cli/grid.h"
#include "tui/cli/output.h"

#define ROWS_SHOWN 10
#define CELL_WIDTH 60

/* The cluster names the columns, so a title too may hold anything. */
static char *fit_for_cell(const char *text)
{
    char *safe = text_printable(text, false);
    output_clip(safe, CELL_WIDTH);
    return safe;
}

static void print_table(const struct newest_rows *rows)
{
    struct text_list titles = {0};
    for (size_t i = 0; i < rows->columns.count; i++)
        text_list_take(&titles, fit_for_cell(rows->columns.items[i]));
    struct grid grid = grid_begin((const char *const *)titles.items, titles.count);
    grid.clips = true;
    for (size_t row = 0; row < json_array_size(rows->rows); row++) {
        for (size_t column = 0; column < titles.count; column++) {
            char *value = newest_rows_cell(rows, row, column), *cell = fit_for_cell(value);
            grid_add(&grid, cell);
            free(cell);
            free(value);
        }
    }
    grid_print(&grid);
    text_list_free(&titles);
}

static void print_rows(const struct invocation *call, const char *index, const struct newest_rows *rows)
{
    if (call->flags[FLAG_JSON])
        output_json(json_incref(rows->rows));
    else if (!json_array_size(rows->rows))
        output_line(stderr, "flintop: %s has no rows", index);
    else if (!rows->columns.count)
        output_line(stderr, "flintop: %s has rows, but does not keep their _source", index);
    else
        print_table(rows);
    if (!rows->sorted_by && json_array_size(rows->rows) > 1)
        output_line(stderr, "flintop: it has no time column, so these are the rows that were written last");
}

MUST_CHECK static int show_rows(const struct invocation *call, const struct index_row *row, size_t count,
                                struct error *err)
{
    struct newest_rows rows;
    if (!row_exists(row)) {
        char *suggestion = snapshot_read_suggestion(call->http, row->name);
        error_format(err, ERROR_NOT_FOUND, "there is no index %s%s", row->name, suggestion);
        free(suggestion);
        return -1;
    }
    if (row->data.presence == PRESENCE_ABSENT)
        return error_set(err, ERROR_NOT_FOUND, "%s has an entry, but no data index", row->name);
    if (newest_rows_read(&rows, call->http, row->name, row->definition, count, err) < 0)
        return -1;
    print_rows(call, row->name, &rows);
    newest_rows_clear(&rows);
    return 0;
}

int rows_command(const struct invocation *call)
{
    const struct target target = {.name = call->operands.items[0],
                                  .datasource = call->settings->cluster.datasource};
    const char *limit = call->flags[FLAG_LIMIT];
    int64_t count = ROWS_SHOWN;
    if (limit && (!text_to_int64(&count, limit) || count < 1 || count > MOST_ROWS))
        return output_usage("rows", "--limit: '%s' is not a number from 1 to %d", limit, MOST_ROWS);
    struct index_lookup lookup;
    struct error err;
    if (index_lookup_read(&lookup, call->http, &target, &err) < 0)
        return output_error(&err);
    int rc = show_rows(call, &lookup.row, (size_t)count, &err);
    index_lookup_free(&lookup);
    return rc < 0 ? output_error(&err) : STATUS_DONE;
}

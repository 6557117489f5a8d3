/* flintop sql */
#include <stdlib.h>

#include "core/inspect/query.h"
#include "core/plan/forecast.h"
#include "tui/cli/change.h"
#include "tui/cli/grid.h"
#include "tui/cli/interrupt.h"
#include "tui/cli/output.h"
#include "tui/cli/script.h"

static void print_rows_json(const json_t *columns, const json_t *rows)
{
    struct output_array array = {0};
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *object = json_object();
        for (size_t j = 0; j < json_array_size(columns); j++)
            json_object_set(object, json_string_value(json_array_get(columns, j)),
                            json_array_get(json_array_get(rows, i), j));
        output_array_add(&array, object);
    }
    output_array_end(&array);
}

static void add_cells(struct grid *grid, const json_t *values)
{
    for (size_t i = 0; i < grid->columns; i++) {
        const json_t *value = json_array_get(values, i);
        if (json_is_boolean(value))
            grid_add(grid, json_is_true(value) ? "true" : "false");
        else
            grid_add(grid, json_string_value(value));
    }
}

static int run_query(const struct invocation *call, struct statement *statement)
{
    json_t *result;
    struct error err;
    if (query_run(&result, call->http, statement, &err) < 0)
        return output_error(&err);
    const json_t *columns = json_object_get(result, "columns");
    const json_t *rows = json_object_get(result, "rows");
    if (call->flags[FLAG_JSON]) {
        print_rows_json(columns, rows);
    } else {
        struct grid grid = {.columns = json_array_size(columns)};
        add_cells(&grid, columns);
        for (size_t i = 0; i < json_array_size(rows); i++)
            add_cells(&grid, json_array_get(rows, i));
        grid_print(&grid);
    }
    json_decref(result);
    return STATUS_DONE;
}

/* Gives a request for each statement that is not a query, so that a bad one is found before any has run. */
MUST_CHECK static int prepare(struct request *requests, struct script *script, const struct invocation *call,
                              struct error *err)
{
    for (size_t i = 0; i < script->count; i++) {
        if (query_is_one(&script->statements[i]))
            continue;
        if (request_from_statement(&requests[i], &script->statements[i], call->settings, err) < 0)
            return script->count > 1 ? error_prefix(err, "statement %zu", i + 1) : -1;
        const struct operation *operation = requests[i].operation;
        if (operation->destroys && i > 0 && !call->flags[FLAG_DRY_RUN] && !change_can_be_confirmed(call))
            return error_set(err, ERROR_REFUSED,
                             "statement %zu is a %s, which needs --yes where there is no terminal to ask on; "
                             "nothing was run",
                             i + 1, operation->name);
    }
    return 0;
}

static int run_script(const struct invocation *call, struct script *script, struct request *requests)
{
    bool dry = call->flags[FLAG_DRY_RUN] != NULL;
    bool changed = false;
    int status = STATUS_DONE;
    struct forecast *forecast = dry ? forecast_new() : NULL;
    for (size_t i = 0; i < script->count && status == STATUS_DONE; i++) {
        requests[i].forecast = forecast;
        if (query_is_one(&script->statements[i]) && dry && changed) {
            output_line(stderr,
                        "statement %zu only reads, and is left out: it would not see the plans before it",
                        i + 1);
        } else if (query_is_one(&script->statements[i])) {
            status = run_query(call, &script->statements[i]);
        } else {
            const struct change change = {.requests = &requests[i],
                                          .count = 1,
                                          .routine = !requests[i].operation->destroys,
                                          .after_others = changed && !dry,
                                          .waits = !call->flags[FLAG_NO_WAIT]};
            status = change_make(call, &change);
            changed = true;
        }
        if (status == STATUS_DONE && interrupt_signal())
            status = STATUS_SIGNALLED + interrupt_signal();
        if (status != STATUS_DONE && i + 1 < script->count)
            output_line(stderr, "flintop: stopped at statement %zu of %zu; those after it were not run",
                        i + 1, script->count);
    }
    forecast_free(forecast);
    return status;
}

int sql_command(const struct invocation *call)
{
    if ((call->operands.count > 0) == (call->flags[FLAG_FILE] != NULL))
        return output_usage("sql", "sql needs either STATEMENTS or -f FILE");
    struct script script = {0};
    struct error err;
    if (script_read(&script, call, &err) < 0)
        return output_error(&err);
    if (script.count == 0)
        return output_usage("sql", "there is no statement to run");
    struct change all = {.requests = xcalloc(script.count, sizeof *all.requests), .count = script.count};
    int status;
    if (prepare(all.requests, &script, call, &err) < 0)
        status = output_error(&err);
    else
        status = run_script(call, &script, all.requests);
    change_clear(&all);
    script_free(&script);
    return status;
}

/* flintop sql */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "core/base/decoder.h"
#include "core/base/files.h"
#include "core/inspect/query.h"
#include "tui/cli/change.h"
#include "tui/cli/grid.h"
#include "tui/cli/interrupt.h"
#include "tui/cli/output.h"

/* On what was typed: a statement is parsed again from its printed form, which may be longer. */
#define SCRIPT_LIMIT_MIB 16

MUST_CHECK static int read_text(struct buffer *text, const struct invocation *call, struct error *err)
{
    const char *path = call->flags[FLAG_FILE];
    if (!path) {
        for (size_t i = 0; i < call->operands.count; i++)
            buffer_printf(text, "%s%s", i > 0 ? " " : "", call->operands.items[i]);
        return 0;
    }
    bool piped = text_equal(path, "-");
    int fd = piped ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    int rc = fd < 0 ? -1 : fd_read_all(text, fd, (size_t)SCRIPT_LIMIT_MIB << 20);
    if (rc < 0)
        rc = errno == EFBIG
                 ? error_set(err, ERROR_USAGE, "the SQL is longer than %d MiB: split it", SCRIPT_LIMIT_MIB)
                 : error_errno(err, "cannot read %s", piped ? "standard input" : path);
    if (!piped && fd >= 0)
        close(fd);
    if (rc < 0)
        return -1;
    if (!decode_whole_file(text))
        return error_set(err, ERROR_USAGE,
                         "%s is not in the encoding of its byte order mark; save it as UTF-8 text", path);
    if (strlen(buffer_text(text)) < text->length)
        return error_set(err, ERROR_USAGE, "%s holds a NUL byte; save it as UTF-8 text", path);
    return 0;
}

MUST_CHECK static int read_script(struct script *script, const struct invocation *call, struct error *err)
{
    struct buffer text = {0};
    int rc = read_text(&text, call, err);
    if (rc == 0) {
        rc = script_parse(script, buffer_text(&text), err);
        if (rc < 0 && call->flags[FLAG_FILE] && !text_equal(call->flags[FLAG_FILE], "-"))
            error_prefix(err, "%s", call->flags[FLAG_FILE]);
    }
    buffer_free(&text);
    return rc;
}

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
    for (size_t i = 0; i < script->count; i++) {
        int status;
        if (query_is_one(&script->statements[i])) {
            status = run_query(call, &script->statements[i]);
        } else {
            const struct change change = {.requests = &requests[i],
                                          .count = 1,
                                          .routine = !requests[i].operation->destroys,
                                          .after_others = changed && !dry};
            status = change_make(call, &change);
            if (status != STATUS_DONE && dry && changed)
                output_line(stderr,
                            "  A dry run plans each statement as if those before it had not been run.");
            changed = true;
        }
        if (status == STATUS_DONE && interrupt_signal())
            status = STATUS_SIGNALLED + interrupt_signal();
        if (status != STATUS_DONE && i + 1 < script->count)
            output_line(stderr, "flintop: stopped at statement %zu of %zu; those after it were not run",
                        i + 1, script->count);
        if (status != STATUS_DONE)
            return status;
    }
    return STATUS_DONE;
}

int sql_command(const struct invocation *call)
{
    if ((call->operands.count > 0) == (call->flags[FLAG_FILE] != NULL))
        return output_usage("sql", "sql needs either STATEMENTS or -f FILE");
    struct script script = {0};
    struct error err;
    if (read_script(&script, call, &err) < 0)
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

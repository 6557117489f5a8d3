/* flintop export */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/backend/backend.h"
#include "core/local/registry.h"
#include "core/local/table.h"
#include "core/sql/export.h"
#include "tui/cli/output.h"
#include "tui/cli/selection.h"

/* Takes the statement. A file must get a query's own tabs and line breaks; a terminal must not be steered. */
static void print_statement(struct statement *statement, size_t *printed)
{
    char *text = statement_print_lines(statement),
         *ended = xasprintf("%s%s;\n", (*printed)++ ? "\n" : "", text);
    if (isatty(STDOUT_FILENO))
        output_lines(stdout, 0, ended);
    else
        fputs(ended, stdout);
    free(ended);
    free(text);
    statement_clear(statement);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp((*(const struct snapshot_row *const *)a)->index.name,
                  (*(const struct snapshot_row *const *)b)->index.name);
}

static bool is_exported(const struct selection *selection, size_t i)
{
    const struct index_row *row = &selection->rows[i]->index;
    bool repeated = i > 0 && text_equal(row->name, selection->rows[i - 1]->index.name);
    enum state state = row->entry ? row->entry->state : STATE_EMPTY;
    bool dropped = state == STATE_DELETED || state == STATE_VACUUMING;
    /* One that has lost its definition must not drop out of the file unnoticed. */
    bool is_index = row->definition || row->data.presence == PRESENCE_UNKNOWN || !state_may_lack_data(state);
    return !repeated && (row->rebuild || (is_index && !dropped));
}

/* The local table that an index is built from, in lower case, for the caller to free; or NULL. */
static char *table_of(const struct index_row *row, const struct settings *settings)
{
    struct statement create;
    struct error err;
    if (export_row(&create, row, &err) < 0)
        return NULL;
    const struct backend *backend =
        row->rebuild ? backend_for_create(settings, NULL, &create) : backend_of(row->definition, NULL);
    char *name = backend->delegates ? NULL : statement_subject(&create);
    if (name)
        text_lower(name);
    statement_clear(&create);
    return name;
}

/* Returns how many could not be exported. */
static size_t print_tables(const struct selection *selection, const struct settings *settings,
                           size_t *printed)
{
    struct text_list names = {0};
    size_t failed = 0;
    for (size_t i = 0; i < selection->count; i++) {
        char *name = is_exported(selection, i) ? table_of(&selection->rows[i]->index, settings) : NULL;
        if (name && !text_list_has(&names, name))
            text_list_add(&names, name);
        free(name);
    }
    text_list_sort(&names);
    for (size_t i = 0; i < names.count; i++) {
        struct statement statement;
        json_t *table = NULL;
        struct error err;
        if (table_load(&table, settings, names.items[i], &err) == 0 &&
            export_table(&statement, table, &err) == 0) {
            print_statement(&statement, printed);
        } else {
            output_line(stderr, "flintop: the table %s is left out: %s", names.items[i], err.message);
            failed++;
        }
        json_decref(table);
    }
    text_list_free(&names);
    return failed;
}

int export_command(const struct invocation *call)
{
    struct selection selection;
    struct error err;
    if (selection_read(&selection, call, &err) < 0)
        return output_error(&err);
    if (selection.count)
        qsort(selection.rows, selection.count, sizeof(struct snapshot_row *), compare_names);
    size_t printed = 0, failed = print_tables(&selection, call->settings, &printed);
    for (size_t i = 0; i < selection.count; i++) {
        struct statement statement;
        if (!is_exported(&selection, i))
            continue;
        if (export_row(&statement, &selection.rows[i]->index, &err) == 0) {
            local_index_resolve_checkpoint(statement.options, call->settings, &selection.rows[i]->index);
            print_statement(&statement, &printed);
        } else {
            output_line(stderr, "flintop: %s", err.message);
            failed++;
        }
    }
    const char *blind_spot = selection_blind_spot(&selection);
    if (blind_spot)
        output_line(stderr, "flintop: there may be more: %s", blind_spot);
    const char *unmatched = selection_unmatched(&selection, call);
    char *mistake = unmatched ? selection_no_match_text(&selection, unmatched, "") : NULL;
    if (mistake)
        output_line(stderr, "flintop: %s", mistake);
    free(mistake);
    bool whole = !failed && !blind_spot && !unmatched;
    selection_free(&selection);
    return whole ? STATUS_DONE : STATUS_FAILED;
}

#include "tui/dashboard/actions/clipboard.h"

#include <stdlib.h>

#include "core/sql/export.h"
#include "tui/dashboard/popups/menu.h"

static void copy_item(struct app *app, const struct menu_item *item)
{
    app_copy(app, item->value);
}

/* What brings the index up to date on Spark; NULL if its definition does not say. */
static char *statement_of(const struct index_row *row)
{
    struct statement statement = {0};
    enum verb verb = mode_is_manual(row_mode(row)) ? VERB_REFRESH : VERB_RECOVER;
    struct error err;
    if (!row->definition || statement_for_index(&statement, verb, row->name, row->definition, &err) < 0)
        return NULL;
    char *text = statement_print(&statement);
    statement_clear(&statement);
    return text;
}

static char *definition_of(const struct index_row *row)
{
    struct statement statement;
    struct error err;
    if (export_row(&statement, row, &err) < 0)
        return NULL;
    char *text = statement_print(&statement);
    statement_clear(&statement);
    return text;
}

static void offer(struct app *app, const char *label, const char *text)
{
    if (text)
        menu_add(app->menu, label, text, text, false);
}

void clipboard_offer(struct app *app, const struct snapshot_row *row)
{
    const struct entry *entry = row->index.entry;
    char *statement = statement_of(&row->index), *create = definition_of(&row->index);
    menu_open(app, "Copy", copy_item);
    offer(app, "name", row->index.name);
    offer(app, "error", entry ? entry->error : NULL);
    offer(app, "statement", statement);
    offer(app, "job id", entry ? entry->job_id : NULL);
    offer(app, "application id", entry ? entry->application_id : NULL);
    offer(app, "CREATE statement", create);
    free(create);
    free(statement);
}

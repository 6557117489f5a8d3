/* One index's newest rows, and what OpenSearch stores about it, as it is. */
#include <stdlib.h>

#include "core/store/rows.h"
#include "core/store/schedule.h"
#include "tui/dashboard/views/details.h"
#include "tui/dashboard/views/result.h"

#define ROWS_SHOWN 10

struct document {
    const char *title;
    char *path; /* NULL: there is none to read */
    char *text;
    bool failed;
};

struct documents {
    struct document items[3];
    char *index; /* whose rows to read; or NULL */
    struct definition *definition;
    struct newest_rows rows;
    char *rows_problem;
};

static void add_rows(struct page *page, const struct newest_rows *newest)
{
    json_t *rows = json_array();
    for (size_t r = 0; r < json_array_size(newest->rows); r++) {
        json_t *cells = json_array();
        for (size_t c = 0; c < newest->columns.count; c++) {
            char *text = newest_rows_cell(newest, r, c);
            json_array_append_new(cells, text ? json_text(text) : json_null());
            free(text);
        }
        json_array_append_new(rows, cells);
    }
    json_t *table = json_pack("{s:o, s:o}", "columns", json_from_text_list(&newest->columns), "rows", rows);
    if (json_array_size(rows) == 0)
        page_add(page, ROLE_DIM, NULL, "The index has no rows.");
    else
        result_add(page,
                   newest->sorted_by ? format_text("Newest rows, by %s", newest->sorted_by).text
                                     : "Rows written last",
                   table);
    json_decref(table);
}

MUST_CHECK static int read_documents(void *data, const struct task_context *context, struct error *err)
{
    struct documents *documents = data;
    if (documents->index && newest_rows_read(&documents->rows, context->http, documents->index,
                                             documents->definition, ROWS_SHOWN, err) < 0)
        documents->rows_problem = xstrdup(err->message);
    for (size_t i = 0; i < COUNT_OF(documents->items); i++) {
        struct document *document = &documents->items[i];
        json_t *reply = NULL;
        if (!document->path)
            continue;
        document->failed = http_json(&reply, context->http, "GET", document->path, NULL, err) < 0;
        document->text = document->failed ? xstrdup(err->message) : json_dumps(reply, JSON_INDENT(2));
        json_decref(reply);
    }
    return 0;
}

static void show_documents(struct app *app, struct view *view)
{
    (void)app;
    const struct documents *documents = view->sources->data;
    struct page *page = &view->page;
    page_empty(page);
    if (documents->rows_problem)
        page_printf(page, ROLE_WARNING, NULL, "Its rows cannot be read: %s", documents->rows_problem);
    else if (documents->index)
        add_rows(page, &documents->rows);
    for (size_t i = 0; i < COUNT_OF(documents->items); i++) {
        const struct document *document = &documents->items[i];
        if (!document->path)
            continue;
        page_add_heading(page, document->title);
        char *request = xasprintf("GET %s", document->path);
        page_add_unwrapped(page, ROLE_DIM, request);
        free(request);
        page_add(page, document->failed ? ROLE_CRITICAL : ROLE_TEXT, NULL, document->text);
    }
}

static void clear_documents(void *data)
{
    struct documents *documents = data;
    for (size_t i = 0; i < COUNT_OF(documents->items); i++) {
        free(documents->items[i].path);
        free(documents->items[i].text);
    }
    free(documents->index);
    definition_unref(documents->definition);
    newest_rows_clear(&documents->rows);
    free(documents->rows_problem);
}

/* Of the index itself when `id` is NULL. */
static struct document document_at(const char *title, const char *index, const char *id)
{
    char *escaped_index = url_escape(index);
    char *escaped_id = url_escape(text_or(id, ""));
    char *path = xasprintf("/%s%s%s", escaped_index, id ? "/_doc/" : "", escaped_id);
    free(escaped_id);
    free(escaped_index);
    return (struct document){.title = title, .path = path};
}

static void choose_documents(struct app *app, struct view *view, void *data)
{
    (void)view;
    struct documents *documents = data;
    const struct table_row *found = view_row(app);
    if (!found)
        return;
    const struct index_row *row = &found->row->index;
    if (row->data.presence == PRESENCE_PRESENT && name_is_exact(row->name)) {
        documents->index = xstrdup(row->name);
        documents->definition = row->definition ? definition_ref(row->definition) : NULL;
    }
    if (row->entry)
        documents->items[0] = document_at("Entry", row->entry->log, row->entry->id);
    if (row->data.presence != PRESENCE_ABSENT && name_is_exact(row->name))
        documents->items[1] = document_at("Data index", row->name, NULL);
    if (row->schedule.presence == PRESENCE_PRESENT)
        documents->items[2] = document_at("Schedule", SCHEDULE_INDEX, row->name);
}

static void draw(struct app *app, struct view *view, struct area area)
{
    view_draw_subject(app, view, &area,
                      format_text("%s reads again", action_key_text(ACTION_RELOAD).text).text);
    if (view->page.paragraph_count == 0)
        view_draw_empty(view, area, "This index has no documents.");
    page_draw_scrolling(&view->page, area);
}

const struct view_type documents_view = {
    .title = "Documents",
    .keys = KEYS_OPENED | KEYS_INDEX | KEYS_SEARCH | KEYS_SIDEWAYS,
    .draw = draw,
    .draw_status = details_draw_status,
    .data_size = sizeof(struct documents),
    .http = VIEW_HTTP_ALWAYS,
    .prepare = choose_documents,
    .read = read_documents,
    .show = show_documents,
    .clear = clear_documents,
};

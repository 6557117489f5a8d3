/* What OpenSearch stores about one index, as it is. */
#include <stdlib.h>

#include "core/store/schedule.h"
#include "tui/dashboard/views/details.h"

struct document {
    const char *title;
    char *path; /* NULL: there is none to read */
    char *text;
    bool failed;
};

struct documents {
    struct document items[3];
};

MUST_CHECK static int read_documents(void *data, const struct task_context *context, struct error *err)
{
    struct documents *documents = data;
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
    for (size_t i = 0; i < COUNT_OF(documents->items); i++) {
        const struct document *document = &documents->items[i];
        if (!document->path)
            continue;
        page_add_heading(page, document->title);
        page_printf(page, ROLE_DIM, NULL, "GET %s", document->path);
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
    .keys = KEYS_OPENED | KEYS_INDEX | KEYS_SEARCH,
    .draw = draw,
    .draw_status = details_draw_status,
    .data_size = sizeof(struct documents),
    .needs_http = true,
    .prepare = choose_documents,
    .read = read_documents,
    .show = show_documents,
    .clear = clear_documents,
};

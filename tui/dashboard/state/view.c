#include "tui/dashboard/state/view.h"

#include <stdlib.h>

static void free_data(const struct view_type *type, void *data)
{
    if (type->clear)
        type->clear(data);
    free(data);
}

struct reading {
    struct view *view; /* not for the thread: it may be closed meanwhile */
    const struct view_type *type;
    void *data;
};

MUST_CHECK static int read_data(void *data, const struct task_context *context, struct error *err)
{
    const struct reading *reading = data;
    return reading->type->read(reading->data, context, err);
}

static void show_data(struct app *app, void *data, const struct error *failure)
{
    struct reading *reading = data;
    struct view *view = reading->view;
    view->has_read = true;
    view->problem = failure ? *failure : (struct error){0};
    if (failure)
        return;
    if (view->type->show)
        view->type->show(app, view, reading->data);
    void *old = view->data;
    view->data = reading->data;
    reading->data = old;
}

static void clear_reading(void *data)
{
    const struct reading *reading = data;
    free_data(reading->type, reading->data);
}

void view_read(struct app *app)
{
    struct view *view = app->view;
    const struct view_type *type = view->type;
    task_cancel(view->reading);
    view->read_ms = clock_steady_ms();
    void *data = type->read ? xcalloc(1, type->data_size) : NULL;
    if (type->prepare)
        type->prepare(app, view, data);
    if (!data)
        return;
    struct reading *reading = xmalloc(sizeof *reading);
    *reading = (struct reading){view, type, data};
    struct task_type task = {
        .work = read_data, .finish = show_data, .clear = clear_reading, .needs_http = type->needs_http};
    app_start_task(app, &task, reading, &view->reading);
}

int64_t view_tick(struct app *app)
{
    const struct view *view = app->view;
    if (view->type->read_every_ms == 0 || view->reading)
        return INT64_MAX;
    if (clock_steady_ms() >= view->read_ms + view->type->read_every_ms)
        view_read(app);
    return view->read_ms + view->type->read_every_ms;
}

static struct view *view_new(const struct view_type *type, const struct subject *subject)
{
    struct view *view = xcalloc(1, sizeof *view);
    view->type = type;
    view->state = type->state_size ? xcalloc(1, type->state_size) : NULL;
    view->data = type->data_size ? xcalloc(1, type->data_size) : NULL;
    if (subject)
        view->subject =
            (struct subject){xstrdup(subject->index), xstrdup(subject->datasource), xstrdup(subject->id)};
    return view;
}

static void view_free(struct view *view)
{
    task_cancel(view->reading);
    free_data(view->type, view->data);
    page_clear(&view->page);
    free(view->subject.index);
    free(view->subject.datasource);
    free(view->subject.id);
    free(view->state);
    free(view);
}

/* Closes the opened views that are above `kept`; all of them, if it is not among them. */
static void close_down_to(struct app *app, const struct view *kept)
{
    while (app->view && app->view->below && app->view != kept) {
        struct view *closed = app->view;
        app->view = closed->below;
        view_free(closed);
    }
}

static struct view *find_view(const struct app *app, const struct view_type *type)
{
    bool is_tab = type->keys & KEYS_TAB;
    struct view *view = is_tab ? app->tabs : app->view;
    while (view && view->type != type)
        view = is_tab ? view->next_tab : view->below;
    return view;
}

struct view *view_open(struct app *app, const struct view_type *type, const struct subject *subject)
{
    struct view *view = find_view(app, type);
    if (!view) {
        view = view_new(type, subject);
        if (type->keys & KEYS_TAB) {
            view->next_tab = app->tabs;
            app->tabs = view;
        } else {
            view->below = app->view;
            app->view = view;
        }
    }
    close_down_to(app, view);
    app->view = view;
    view_read(app);
    return view;
}

void view_open_on_row(struct app *app, const struct view_type *type, const struct snapshot_row *row)
{
    if (row)
        view_open(app, type, &(struct subject){(char *)row->index.name, (char *)row->index.datasource, NULL});
}

void view_close(struct app *app, const struct view_type *type)
{
    const struct view *view = find_view(app, type);
    if (view)
        view_open(app, view->below->type, NULL);
}

void views_free(struct app *app)
{
    close_down_to(app, NULL);
    app->view = NULL;
    while (app->tabs) {
        struct view *tab = app->tabs;
        app->tabs = tab->next_tab;
        view_free(tab);
    }
}

const struct view *view_tab(const struct app *app)
{
    const struct view *view = app->view;
    while (view->below)
        view = view->below;
    return view;
}

const struct snapshot_row *view_row(const struct app *app)
{
    const struct subject *subject = &app->view->subject;
    return subject->index ? index_table_find(&app->table, subject->index, subject->datasource)
                          : index_table_selected(&app->table);
}

bool view_has_key(const struct app *app, const struct binding *binding)
{
    bool opens_itself = binding->view == app->view->type && app->view->below;
    return binding_works_in(binding, app->view->type->keys) && !opens_itself;
}

void view_draw_empty(const struct view *view, struct area area, const char *empty_text)
{
    if (view->problem.kind == ERROR_NONE)
        canvas_placeholder(area, view->has_read ? empty_text : "Reading");
}

int view_name_width(const struct app *app, struct area area)
{
    return int_min(app->table.wanted.of[COLUMN_NAME], area.width / 3);
}

struct pen view_heading(struct area *area)
{
    struct pen pen = pen_at(area_take_top(area, 1), 0);
    pen_cover(&pen, ROLE_HEADING);
    pen.x++;
    return pen;
}

void view_draw_box(struct page *page, struct area *area)
{
    int height = int_min(page_height(page, area->width - 4) + 2, area->height / 2);
    if (height > 2)
        page_draw(page, canvas_box(area_take_bottom(area, height), ROLE_BORDER));
    page_clear(page);
}

#include "tui/dashboard/state/view.h"

#include <stdlib.h>

#define LONGEST_REST_MS (30 * SECOND_MS)

static void free_data(const struct view_type *type, void *data)
{
    if (type->clear)
        type->clear(data);
    free(data);
}

struct reading {
    struct view *view; /* this and `source` are not for the thread: they may be closed meanwhile */
    struct view_source *source;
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
    struct view_source *source = reading->source;
    source->has_read = true;
    source->took_ms = clock_steady_ms() - source->read_ms;
    source->problem = failure ? *failure : (struct error){0};
    if (failure)
        return;
    void *old = source->data;
    source->data = reading->data;
    reading->data = old;
    /* At the top, the cursor stays with whatever is newest. */
    struct view_item was = view->cursor.at > 0 && view_item(view) ? *view_item(view) : (struct view_item){0};
    if (view->type->show)
        view->type->show(app, view);
    for (size_t i = 0; was.value && view->type->same && i < view->item_count; i++) {
        if (view->items[i].cluster == was.cluster && view->type->same(view->items[i].value, was.value)) {
            view->cursor.top = (size_t)int_max(0, (int)(view->cursor.top + i) - (int)view->cursor.at);
            view->cursor.at = i;
            break;
        }
    }
}

static void clear_reading(void *data)
{
    const struct reading *reading = data;
    free_data(reading->type, reading->data);
}

static void read_source(struct app *app, struct view *view, struct view_source *source)
{
    const struct view_type *type = view->type;
    task_cancel(source->reading);
    source->read_ms = clock_steady_ms();
    void *data = type->read ? xcalloc(1, type->data_size) : NULL;
    if (type->prepare)
        type->prepare(app, view, data);
    if (!data)
        return;
    bool is_well = source->cluster->status.problem.kind == ERROR_NONE && !cluster_is_slow(source->cluster);
    struct reading *reading = xmalloc(sizeof *reading);
    *reading = (struct reading){view, source, type, data};
    struct task_type task = {.work = read_data,
                             .finish = show_data,
                             .clear = clear_reading,
                             .needs_http = type->http == VIEW_HTTP_ALWAYS ||
                                           (type->http == VIEW_HTTP_IF_WELL && is_well)};
    app_start_task(app, source->cluster, &task, reading, &source->reading);
}

void view_read(struct app *app)
{
    struct view *view = app->view;
    if (!view->type->reads_each_cluster)
        view->sources[0].cluster = view_cluster(app);
    for (size_t i = 0; i < view->source_count; i++)
        read_source(app, view, &view->sources[i]);
}

/* To spare the cluster, a reading that asked it and took a second is not repeated for ten. */
static int64_t next_read_ms(const struct view_type *type, const struct view_source *source)
{
    int64_t rest_ms = type->http == VIEW_HTTP_IF_WELL ? 10 * source->took_ms : 0;
    rest_ms = rest_ms < LONGEST_REST_MS ? rest_ms : LONGEST_REST_MS;
    return source->read_ms + (rest_ms > type->read_every_ms ? rest_ms : type->read_every_ms);
}

int64_t view_tick(struct app *app)
{
    struct view *view = app->view;
    int64_t due_ms = INT64_MAX;
    for (size_t i = 0; view->type->read_every_ms > 0 && i < view->source_count; i++) {
        struct view_source *source = &view->sources[i];
        if (!source->reading && clock_steady_ms() >= next_read_ms(view->type, source))
            read_source(app, view, source);
        if (!source->reading && next_read_ms(view->type, source) < due_ms)
            due_ms = next_read_ms(view->type, source);
    }
    return due_ms;
}

const struct view_source *view_problem(const struct view *view)
{
    for (size_t i = 0; i < view->source_count; i++)
        if (view->sources[i].problem.kind != ERROR_NONE)
            return &view->sources[i];
    return NULL;
}

static struct view *view_new(struct app *app, const struct view_type *type, const struct subject *subject)
{
    struct view *view = xcalloc(1, sizeof *view);
    view->type = type;
    view->state = type->state_size ? xcalloc(1, type->state_size) : NULL;
    view->source_count = type->reads_each_cluster ? app->cluster_count : 1;
    view->sources = xcalloc(view->source_count, sizeof *view->sources);
    for (size_t i = 0; i < view->source_count; i++) {
        view->sources[i].cluster = &app->clusters[i];
        view->sources[i].data = type->data_size ? xcalloc(1, type->data_size) : NULL;
    }
    if (subject)
        view->subject = (struct subject){subject->cluster, xstrdup(subject->index),
                                         xstrdup(subject->datasource), xstrdup(subject->id)};
    return view;
}

static void view_free(struct view *view)
{
    for (size_t i = 0; i < view->source_count; i++) {
        task_cancel(view->sources[i].reading);
        free_data(view->type, view->sources[i].data);
    }
    if (view->type->clear_state)
        view->type->clear_state(view->state);
    page_clear(&view->page);
    free(view->sources);
    free(view->items);
    free(view->search.text);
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
        view = view_new(app, type, subject);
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

void view_open_on_row(struct app *app, const struct view_type *type, const struct table_row *row)
{
    if (row)
        view_open(app, type,
                  &(struct subject){row->cluster, (char *)row->row->index.name,
                                    (char *)row->row->index.datasource, NULL});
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

struct table_row *view_row(struct app *app)
{
    struct view *view = app->view;
    if (view->type->selected)
        return view->type->selected(app, view);
    return view->subject.index ? index_table_find(&app->table, view->subject.cluster, view->subject.index,
                                                  view->subject.datasource)
                               : NULL;
}

struct cluster *view_cluster(struct app *app)
{
    for (struct view *view = app->view; view; view = view->below) {
        const struct table_row *row = view->type->selected ? view->type->selected(app, view) : NULL;
        if (view->subject.cluster || row)
            return row ? row->cluster : view->subject.cluster;
    }
    struct table_line line = index_table_selected(&app->table);
    if (line.row || line.group)
        return line.row ? line.row->cluster : line.group->worst->cluster;
    return &app->clusters[app->table.only_cluster ? app->table.only_cluster - app->clusters : 0];
}

const struct view_item *view_item(const struct view *view)
{
    return view->cursor.at < view->item_count ? &view->items[view->cursor.at] : NULL;
}

void view_add_item(struct view *view, struct cluster *cluster, const void *value)
{
    *ARRAY_PUSH(view->items, view->item_count) = (struct view_item){cluster, value};
    view->cursor.count = view->item_count; /* a key may come before the next drawing */
}

void view_drop_items(struct view *view)
{
    free(view->items);
    view->items = NULL;
    view->cursor.count = view->item_count = 0;
}

bool view_has_key(const struct app *app, const struct binding *binding)
{
    bool opens_itself = binding->view == app->view->type && app->view->below;
    return binding_works_in(binding, app->view->type->keys) && !opens_itself;
}

void view_draw_empty(const struct view *view, struct area area, const char *empty_text)
{
    if (!view_problem(view))
        canvas_placeholder(area, view->sources[0].has_read ? empty_text : "Reading");
}

int view_name_width(const struct app *app, struct area area)
{
    struct name_lengths longest = app->table.wanted.names;
    return longest.whole <= area.width / 3 ? longest.whole : int_min(longest.bare, area.width / 3);
}

void view_draw_cluster(const struct app *app, const struct cluster *cluster, struct pen *pen)
{
    int width = app->table.wanted.of[COLUMN_CLUSTER];
    if (width > 0)
        pen_cell(pen, cluster ? cluster->label_role : ROLE_HEADING,
                 cluster ? cluster->label : column_of(COLUMN_CLUSTER)->title, width, FIT_LEFT);
}

struct short_text *view_items_short_names(const struct app *app, const struct view_item *items, size_t count,
                                          int width, const char *(*name_of)(const void *value))
{
    struct short_text *names = xcalloc(count + 1, sizeof *names);
    const struct index_row **rows = xcalloc(count + 1, sizeof(struct index_row *));
    for (struct cluster *cluster = app->clusters; cluster < app->clusters + app->cluster_count; cluster++) {
        for (size_t i = 0; i < count; i++) {
            const struct view_item *item = &items[i];
            const char *name = item->cluster == cluster ? name_of(item->value) : NULL;
            const struct table_row *found = name ? index_table_find(&app->table, cluster, name, NULL) : NULL;
            rows[i] = found ? &found->row->index : NULL;
            if (name)
                names[i] = index_table_short_name(&app->table, cluster, name, width);
        }
        short_names_tell_apart(names, rows, count, width);
    }
    free(rows);
    return names;
}

struct short_text *view_short_names(const struct app *app, const struct view *view, size_t end, int width,
                                    const char *(*name_of)(const void *value))
{
    size_t top = view->cursor.top;
    return view_items_short_names(app, end ? &view->items[top] : NULL, end ? end - top : 0, width, name_of);
}

void view_draw_subject(const struct app *app, const struct view *view, struct area *area, const char *remark)
{
    struct pen heading = view_heading(area);
    heading.end--;
    pen_tail(&heading, ROLE_HEADING, text_or(remark, ""));
    pen_text(&heading, ROLE_HEADING, app_name_cluster(app, view->subject.cluster).text);
    pen_cell(&heading, ROLE_HEADING, view->subject.index, pen_room(&heading), FIT_MIDDLE);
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

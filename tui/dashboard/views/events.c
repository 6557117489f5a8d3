#include "tui/dashboard/views/events.h"

#include <stdlib.h>

#include "core/events/shared_events.h"

#define EVENTS_SPAN_MS (7 * DAY_MS)
#define KIND_WIDTH 7
#define WIDE_FROM 110

int events_read_for_view(struct event_list *out, const struct task_context *context, int64_t since_ms,
                         struct error *err)
{
    if (!context->http)
        return events_read(out, context->settings, since_ms, err);
    struct history_source source;
    if (events_read_shared(out, &source, context->http, since_ms, err) < 0)
        return -1;
    if (source.problem.kind != ERROR_NONE)
        *ARRAY_PUSH(out->items, out->count) = (struct event){
            .kind = EVENT_CLUSTER,
            .at_ms = clock_now_ms(),
            .text = xasprintf("The shared history cannot be read: %s", source.problem.message)};
    return 0;
}

MUST_CHECK static int read_events(void *data, const struct task_context *context, struct error *err)
{
    return events_read_for_view(data, context, clock_now_ms() - EVENTS_SPAN_MS, err);
}

static int64_t shown_time_ms(const struct event *event)
{
    return event->has_no_beginning ? event->until_ms : event->at_ms;
}

/* Those of one moment and one cluster stay in their order. */
static int compare_newest_first(const void *a, const void *b)
{
    const struct view_item *left = a, *right = b;
    int64_t left_ms = shown_time_ms(left->value), right_ms = shown_time_ms(right->value);
    if (left_ms != right_ms)
        return compare_int64(&right_ms, &left_ms);
    if (left->cluster != right->cluster)
        return left->cluster < right->cluster ? -1 : 1;
    return (left->value < right->value) - (left->value > right->value);
}

static void list_events(struct app *app, struct view *view)
{
    (void)app;
    view_drop_items(view);
    for (size_t s = 0; s < view->source_count; s++) {
        const struct event_list *list = view->sources[s].data;
        for (size_t i = list->count; i-- > 0;)
            view_add_item(view, view->sources[s].cluster, &list->items[i]);
    }
    if (view->item_count > 1)
        qsort(view->items, view->item_count, sizeof *view->items, compare_newest_first);
}

static bool same_event(const void *a, const void *b)
{
    const struct event *left = a, *right = b;
    return left->at_ms == right->at_ms && left->kind == right->kind && text_equal(left->index, right->index);
}

static void clear_events(void *data)
{
    event_list_free(data);
}

static const char *name_of(const void *event)
{
    return ((const struct event *)event)->index;
}

static void draw(struct app *app, struct view *view, struct area area)
{
    static const enum role roles[] = {[EVENT_SEEN] = ROLE_TEXT,
                                      [EVENT_MADE] = ROLE_BUSY,
                                      [EVENT_CLUSTER] = ROLE_WARNING,
                                      [EVENT_GAP] = ROLE_DIM};
    bool wide = area.width >= WIDE_FROM;
    int when_width = wide ? MOMENT_WIDTH : WEEKDAY_TIME_WIDTH;
    int name_width = view_name_width(app, area);
    struct pen heading = view_heading(&area);
    view_draw_cluster(app, NULL, &heading);
    pen_printf(&heading, ROLE_HEADING, "%-*s %-*s %-*s WHAT", when_width, "WHEN", KIND_WIDTH, "KIND",
               name_width, "INDEX");
    if (view->item_count == 0)
        view_draw_empty(view, area, "Nothing has happened yet.");
    size_t end = cursor_frame(&view->cursor, view->item_count, area);
    struct short_text *names = view_short_names(app, view, end, name_width, name_of);
    for (size_t i = view->cursor.top; i < end; i++) {
        const struct view_item *item = &view->items[i];
        const struct event *event = item->value;
        struct pen pen = cursor_pen(&view->cursor, i);
        view_draw_cluster(app, item->cluster, &pen);
        int64_t at_ms = shown_time_ms(event);
        pen_cell(&pen, ROLE_DIM, (wide ? format_moment(at_ms) : format_weekday_time(at_ms)).text, when_width,
                 FIT_LEFT);
        pen_cell(&pen, roles[event->kind], event_kind_name(event->kind), KIND_WIDTH, FIT_LEFT);
        if (event->index)
            pen_cell(&pen, ROLE_TEXT, names[i - view->cursor.top].text, name_width, FIT_LEFT);
        pen_rest(&pen, roles[event->kind], event->text);
    }
    free(names);
}

static const struct event *selected_event(const struct view *view)
{
    return view_item(view) ? view_item(view)->value : NULL;
}

static struct table_row *selected(struct app *app, struct view *view)
{
    const struct event *event = selected_event(view);
    return event ? index_table_find(&app->table, view_item(view)->cluster, event->index, NULL) : NULL;
}

static bool act(struct app *app, struct view *view, enum action action)
{
    if (action != ACTION_OPEN || !selected_event(view) || selected(app, view))
        return false;
    app_tell(app, ROLE_TEXT, "%s", selected_event(view)->text);
    return true;
}

static bool line_has(const struct view *view, size_t line, const char *text)
{
    const struct event *event = view->items[line].value;
    return text_holds(event->text, text) || text_holds(event->index, text) ||
           text_holds(event_kind_name(event->kind), text);
}

static void draw_status(struct app *app, struct view *view, struct pen *pen)
{
    (void)app;
    const struct event *event = selected_event(view);
    if (!event)
        return;
    pen_cell(pen, ROLE_TEXT, format_moment(shown_time_ms(event)).text, MOMENT_WIDTH, FIT_LEFT);
    pen_rest(pen, ROLE_DIM, event->text);
}

const struct view_type events_view = {
    .title = "Events",
    .keys = KEYS_TAB | KEYS_DETAILS | KEYS_SEARCH,
    .draw = draw,
    .draw_status = draw_status,
    .act = act,
    .selected = selected,
    .line_has = line_has,
    .data_size = sizeof(struct event_list),
    .read_every_ms = 2 * SECOND_MS,
    .http = VIEW_HTTP_IF_WELL,
    .reads_each_cluster = true,
    .read = read_events,
    .show = list_events,
    .clear = clear_events,
    .same = same_event,
};

/* What was seen and done, newest first. */
#include "core/events/events.h"
#include "tui/dashboard/state/view.h"

#define EVENTS_SPAN_MS (7 * DAY_MS)
#define KIND_WIDTH 7

static const struct event *event_at(const struct event_list *list, size_t from_newest)
{
    return from_newest < list->count ? &list->items[list->count - 1 - from_newest] : NULL;
}

MUST_CHECK static int read_events(void *data, const struct task_context *context, struct error *err)
{
    return events_read(data, context->settings, clock_now_ms() - EVENTS_SPAN_MS, err);
}

/* Away from the top, the selection stays with its event. */
static void keep_selection(struct app *app, struct view *view, void *data)
{
    (void)app;
    const struct event *newest = event_at(view->data, 0);
    const struct event_list *fresh = data;
    for (size_t i = 0;
         view->cursor.at > 0 && newest && i < fresh->count && event_at(fresh, i)->at_ms > newest->at_ms;
         i++) {
        view->cursor.at++;
        view->cursor.top++;
    }
}

static void clear_events(void *data)
{
    event_list_free(data);
}

static void draw(struct app *app, struct view *view, struct area area)
{
    static const enum role roles[] = {[EVENT_SEEN] = ROLE_TEXT,
                                      [EVENT_MADE] = ROLE_BUSY,
                                      [EVENT_CLUSTER] = ROLE_WARNING,
                                      [EVENT_GAP] = ROLE_DIM};
    const struct event_list *list = view->data;
    int name_width = view_name_width(app, area);
    struct pen heading = view_heading(&area);
    pen_printf(&heading, ROLE_HEADING, "%-*s %-*s %-*s WHAT", MOMENT_WIDTH, "WHEN", KIND_WIDTH, "KIND",
               name_width, "INDEX");
    if (list->count == 0)
        view_draw_empty(view, area, "Nothing has happened yet.");
    size_t end = cursor_frame(&view->cursor, list->count, area.height);
    for (size_t i = view->cursor.top; i < end; i++) {
        const struct event *event = event_at(list, i);
        struct pen pen = cursor_pen(&view->cursor, area, i);
        /* The first gap has no beginning. */
        int64_t at_ms = event == list->items && event->kind == EVENT_GAP ? event->until_ms : event->at_ms;
        pen_cell(&pen, ROLE_DIM, format_moment(at_ms).text, MOMENT_WIDTH, FIT_LEFT);
        pen_cell(&pen, roles[event->kind], event_kind_name(event->kind), KIND_WIDTH, FIT_LEFT);
        if (event->index)
            pen_cell(&pen, ROLE_TEXT, event->index, name_width, FIT_MIDDLE);
        pen_rest(&pen, roles[event->kind], event->text);
    }
}

static bool act(struct app *app, struct view *view, enum action action)
{
    const struct event *event = event_at(view->data, view->cursor.at);
    if (action != ACTION_OPEN || !event)
        return false;
    const struct snapshot_row *row = index_table_find_name(&app->table, event->index);
    if (!row)
        app_tell(app, ROLE_TEXT, "%s", event->text);
    view_open_on_row(app, &details_view, row);
    return true;
}

static void draw_status(struct app *app, struct view *view, struct pen *pen)
{
    (void)app;
    const struct event *event = event_at(view->data, view->cursor.at);
    pen_rest(pen, ROLE_DIM, event ? event->text : NULL);
}

const struct view_type events_view = {
    .title = "Events",
    .keys = KEYS_TAB | KEYS_DETAILS,
    .draw = draw,
    .draw_status = draw_status,
    .act = act,
    .data_size = sizeof(struct event_list),
    .read_every_ms = 2 * SECOND_MS,
    .read = read_events,
    .show = keep_selection,
    .clear = clear_events,
};

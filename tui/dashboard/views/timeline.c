/* A strip for each index, coloured by its condition over the last hour, day or week. */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "core/events/timeline.h"
#include "tui/dashboard/views/events.h"
#include "tui/dashboard/views/narrowing.h"

#define MOST_EVENTS_SHOWN 8
#define PANE_FROM 24
#define FIRST_SPAN 1

static const struct span {
    const char *name, *hint;
    int64_t length_ms;
    int64_t tick_ms; /* the least that its axis marks */
    const char *tick_format;
} spans[] = {
    {"10 MIN", "10 min", 10 * MINUTE_MS, MINUTE_MS, "%H:%M"},
    {"HOUR", "Hour", HOUR_MS, 5 * MINUTE_MS, "%H:%M"},
    {"DAY", "Day", DAY_MS, HOUR_MS, "%H:%M"},
    {"WEEK", "Week", 7 * DAY_MS, DAY_MS, "%a %d"},
};

struct timeline_state {
    int steps; /* from the first span that is shown, to longer ones */
    /* The items are rows of the table, and are listed again when it or the events have changed. */
    unsigned generation;
    bool listed;
    /* What the cursor was on then. */
    const struct cluster *cluster;
    char name[LONGEST_INDEX_NAME + 1];
    size_t at;
};

static const struct span *span_of(const struct view *view, int more_steps)
{
    int at = FIRST_SPAN + ((const struct timeline_state *)view->state)->steps + more_steps;
    return at >= 0 && at < (int)COUNT_OF(spans) ? &spans[at] : NULL;
}

MUST_CHECK static int read_timeline(void *data, const struct task_context *context, struct error *err)
{
    struct event_list events;
    if (events_read_for_view(&events, context, 0, err) < 0)
        return -1;
    timeline_make(data, events);
    return 0;
}

static void clear_timeline(void *data)
{
    timeline_free(data);
}

static void list_again(struct app *app, struct view *view)
{
    (void)app;
    ((struct timeline_state *)view->state)->listed = false;
}

static const struct timeline *timeline_of(const struct app *app, const struct view *view,
                                          const struct table_row *row)
{
    return view->sources[row->cluster - app->clusters].data;
}

/* By rank, whether something happened to the index in this span. It goes by the events, which are fewer than
 * the rows. */
static bool *find_eventful(const struct app *app, const struct view *view)
{
    int64_t since_ms = clock_now_ms() - span_of(view, 0)->length_ms;
    bool *eventful = xcalloc(app->table.size + 1, sizeof *eventful);
    for (const struct view_source *source = view->sources; source < view->sources + view->source_count;
         source++) {
        const struct timeline *timeline = source->data;
        for (size_t i = 0; i < timeline->by_index.count; i++) {
            const char *name = timeline->by_index.items[i].key;
            const struct table_row *row = index_table_find(&app->table, source->cluster, name, NULL);
            if (row)
                eventful[row->rank] = timeline_last_ms(timeline, name) >= since_ms;
        }
    }
    return eventful;
}

/* Indices to which something happened come first; otherwise the order is the table's. */
static void list_rows(struct app *app, struct view *view)
{
    struct timeline_state *state = view->state;
    const struct index_table *table = &app->table;
    if (!state->listed || state->generation != table->generation) {
        bool *eventful = find_eventful(app, view);
        view_drop_items(view);
        for (int wanted = 1; wanted >= 0; wanted--)
            for (size_t i = 0; i < table->matching_count; i++)
                if (eventful[table->matching[i]->rank] == wanted)
                    view_add_item(view, table->matching[i]->cluster, table->matching[i]);
        free(eventful);
        bool follows = state->cluster && state->at > 0 && view->cursor.at == state->at;
        const struct table_row *was =
            follows ? index_table_find(table, state->cluster, state->name, NULL) : NULL;
        for (size_t i = 0; was && i < view->item_count; i++)
            if (view->items[i].value == was)
                view->cursor.at = i;
        cursor_frame(&view->cursor, view->item_count, view->cursor.area);
        state->generation = table->generation;
        state->listed = true;
    }
    const struct table_row *row = view_item(view) ? view_item(view)->value : NULL;
    state->at = view->cursor.at;
    state->cluster = row ? row->cluster : NULL;
    text_copy(state->name, sizeof state->name, row ? row->row->index.name : "");
}

static struct table_row *selected(struct app *app, struct view *view)
{
    list_rows(app, view);
    return view_item(view) ? (struct table_row *)view_item(view)->value : NULL;
}

struct symbol {
    enum role role;
    const char *text;
};

static struct symbol condition_symbol(enum condition condition)
{
    enum severity severity = condition_severity(condition);
    if (condition == CONDITION_BUSY)
        return (struct symbol){ROLE_BUSY, glyph(GLYPH_WAS_BUSY)};
    if (severity == SEVERITY_OK)
        return (struct symbol){condition == CONDITION_OK ? ROLE_OK : ROLE_DIM, glyph(GLYPH_WAS_OK)};
    if (severity == SEVERITY_UNKNOWN)
        return (struct symbol){ROLE_UNKNOWN, "?"};
    return (struct symbol){severity_role(severity),
                           glyph(severity == SEVERITY_CRITICAL ? GLYPH_WAS_CRITICAL : GLYPH_WAS_WARNING)};
}

static struct symbol cell_symbol(const struct timeline_cell *cell)
{
    static const char *const marks[] = {[MARK_OTHER] = "*", [MARK_ACK] = "A", [MARK_RECOVER] = "R"};
    if (cell->mark != MARK_NONE)
        return (struct symbol){ROLE_KEY, marks[cell->mark]};
    if (!cell->watched)
        return (struct symbol){ROLE_DIM, glyph(GLYPH_UNWATCHED)};
    if (cell->standing.kind == STANDING_CONDITION)
        return condition_symbol(cell->standing.condition);
    return (struct symbol){ROLE_DIM, cell->standing.kind == STANDING_ABSENT ? " " : "?"};
}

static void draw_strip(const struct timeline *timeline, const struct snapshot_row *row,
                       struct timeline_span span, struct pen *pen)
{
    struct timeline_cell *cells = xcalloc(span.cell_count + 1, sizeof *cells);
    timeline_fill(cells, timeline, row, span);
    for (size_t i = 0; i < span.cell_count;) {
        struct symbol symbol = cell_symbol(&cells[i]);
        struct buffer run = {0};
        for (; i < span.cell_count && cell_symbol(&cells[i]).text == symbol.text &&
               cell_symbol(&cells[i]).role == symbol.role;
             i++)
            buffer_add(&run, symbol.text);
        pen_text(pen, symbol.role, buffer_text(&run));
        buffer_free(&run);
    }
    free(cells);
}

/* Round local times, as close together as their labels allow. */
static void draw_axis(const struct span *kind, struct timeline_span span, struct pen pen)
{
    static const int multiples[] = {1, 2, 3, 6, 12};
    int64_t length_ms = span.until_ms - span.from_ms;
    int64_t tick_ms = kind->tick_ms;
    for (size_t i = 0; i < COUNT_OF(multiples) && tick_ms * (int64_t)span.cell_count / length_ms < 8; i++)
        tick_ms = kind->tick_ms * multiples[i];
    time_t now = (time_t)(span.until_ms / SECOND_MS);
    struct tm local;
    int64_t offset_ms = localtime_r(&now, &local) ? local.tm_gmtoff * SECOND_MS : 0;
    int left = pen.x;
    for (int64_t at_ms = ((span.from_ms + offset_ms) / tick_ms + 1) * tick_ms - offset_ms;
         at_ms < span.until_ms; at_ms += tick_ms) {
        time_t at = (time_t)(at_ms / SECOND_MS);
        char label[16];
        pen.x = left + (int)((at_ms - span.from_ms) * (int64_t)span.cell_count / length_ms);
        if (localtime_r(&at, &local) && strftime(label, sizeof label, kind->tick_format, &local) &&
            pen.x + (int)strlen(label) < left + (int)span.cell_count)
            pen_printf(&pen, ROLE_HEADING, "%s%s", glyph(GLYPH_VERTICAL), label);
    }
}

static void draw_legend(struct pen pen)
{
    const struct {
        struct symbol symbol;
        const char *meaning;
    } entries[] = {
        {condition_symbol(CONDITION_FAILED), "critical"},
        {condition_symbol(CONDITION_PAUSED), "warning"},
        {condition_symbol(CONDITION_OK), "ok"},
        {{ROLE_DIM, glyph(GLYPH_UNWATCHED)}, "not watched"},
        {{ROLE_KEY, "R"}, "recover"},
        {{ROLE_KEY, "A"}, "ack"},
        {{ROLE_KEY, "*"}, "other change"},
        {condition_symbol(CONDITION_BUSY), "busy"},
        {{ROLE_DIM, "?"}, "not known"},
    };
    for (size_t i = 0; i < COUNT_OF(entries) && pen_room(&pen) >= text_width(entries[i].meaning) + 2; i++) {
        pen_text(&pen, entries[i].symbol.role, entries[i].symbol.text);
        pen_printf(&pen, ROLE_DIM, " %s  ", entries[i].meaning);
    }
}

static void draw_latest_events(const struct timeline *timeline, const struct table_row *row, struct area area)
{
    const struct event *const *events = NULL;
    size_t count = timeline_events(&events, timeline, row->row->index.name);
    struct area inside = canvas_box(area, ROLE_BORDER);
    struct pen title = pen_at(area_inset(area, 0, 2), 0);
    pen_printf(&title, ROLE_TITLE, " %s ", row->row->index.name);
    if (count == 0)
        canvas_placeholder(inside, "No change was seen or made.");
    for (int line = 0; line < inside.height && (size_t)line < count; line++) {
        const struct event *event = events[count - 1 - (size_t)line];
        struct pen pen = pen_at(inside, line);
        pen_cell(&pen, ROLE_DIM, format_moment(event->at_ms).text, MOMENT_WIDTH + 1, FIT_LEFT);
        pen_rest(&pen, event->kind == EVENT_MADE ? ROLE_BUSY : ROLE_TEXT, event->text);
    }
}

static const char *name_of(const void *row)
{
    return ((const struct table_row *)row)->row->index.name;
}

static void draw(struct app *app, struct view *view, struct area area)
{
    const struct span *kind = span_of(view, 0);
    const struct table_row *current = selected(app, view);
    int name_width = view_name_width(app, area);
    struct pen heading = view_heading(&area);
    view_draw_cluster(app, NULL, &heading);
    pen_cell(&heading, ROLE_HEADING, format_text("INDEX, LAST %s", kind->name).text, name_width, FIT_LEFT);
    int now_width = app->table.wanted.of[column_named("CONDITION")];
    struct timeline_span span = {.until_ms = clock_now_ms(),
                                 .cell_count = (size_t)int_max(0, pen_room(&heading) - now_width - 1)};
    span.from_ms = span.until_ms - kind->length_ms;
    draw_axis(kind, span, heading);
    heading.x += (int)span.cell_count + 1;
    pen_text(&heading, ROLE_HEADING, "NOW");

    if (current && area.height >= PANE_FROM)
        draw_latest_events(timeline_of(app, view, current), current,
                           area_take_bottom(&area, MOST_EVENTS_SHOWN + 2));
    draw_legend(pen_at(area_inset(area_take_bottom(&area, 1), 0, 1), 0));
    if (view->item_count == 0)
        canvas_placeholder(area, narrowing_why_empty(app));
    size_t end = cursor_frame(&view->cursor, view->item_count, area);
    struct short_text *names = view_short_names(app, view, end, name_width, name_of);
    for (size_t i = view->cursor.top; i < end; i++) {
        const struct table_row *row = view->items[i].value;
        struct pen pen = cursor_pen(&view->cursor, i);
        view_draw_cluster(app, row->cluster, &pen);
        pen_cell(&pen, ROLE_TEXT, names[i - view->cursor.top].text, name_width, FIT_LEFT);
        /* The selection's colour would hide the strip's. */
        struct pen rest = pen_at(area, (int)(i - view->cursor.top));
        rest.x = pen.x;
        pen_cover(&rest, ROLE_TEXT);
        if (view->sources[row->cluster - app->clusters].has_read)
            draw_strip(timeline_of(app, view, row), row->row, span, &rest);
        rest.x = pen.x + (int)span.cell_count + 1;
        struct cell cell = {.row = row->row, .cluster = row->cluster};
        const char *condition = column_text(column_named("CONDITION"), &cell);
        pen_rest(&rest, cell.role, condition);
    }
    free(names);
}

static bool act(struct app *app, struct view *view, enum action action)
{
    struct timeline_state *state = view->state;
    const struct index_table *table = &app->table;
    if (action == ACTION_BACK && (table->filter || table->attention_only || table->only_cluster)) {
        narrowing_undo(app);
        return true;
    }
    int step = (action == ACTION_LONGER) - (action == ACTION_SHORTER);
    if (step == 0 || !span_of(view, step))
        return false;
    state->steps += step;
    state->listed = false;
    return true;
}

static const char *hint(struct app *app, struct view *view, enum action action, const char *usual)
{
    (void)app;
    int step = (action == ACTION_LONGER) - (action == ACTION_SHORTER);
    if (step == 0)
        return usual;
    return span_of(view, step) ? span_of(view, step)->hint : NULL;
}

static void draw_status(struct app *app, struct view *view, struct pen *pen)
{
    const struct table_row *row = selected(app, view);
    const struct event *const *events = NULL;
    size_t count = row ? timeline_events(&events, timeline_of(app, view, row), row->row->index.name) : 0;
    if (count > 0) {
        pen_cell(pen, ROLE_TEXT, format_moment(events[count - 1]->at_ms).text, MOMENT_WIDTH, FIT_LEFT);
        pen_rest(pen, ROLE_DIM, events[count - 1]->text);
    }
}

const struct view_type timeline_view = {
    .title = "Timeline",
    .keys = KEYS_TAB | KEYS_PERIOD | KEYS_FILTER | KEYS_INDEX | KEYS_DETAILS,
    .state_size = sizeof(struct timeline_state),
    .draw = draw,
    .draw_status = draw_status,
    .act = act,
    .hint = hint,
    .selected = selected,
    .data_size = sizeof(struct timeline),
    .read_every_ms = 3 * SECOND_MS,
    .http = VIEW_HTTP_IF_WELL,
    .reads_each_cluster = true,
    .read = read_timeline,
    .show = list_again,
    .clear = clear_timeline,
};

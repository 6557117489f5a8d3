/* The table of indices, with the selected one's details beside or under it when there is room. */
#include <stdlib.h>
#include <string.h>

#include "core/model/note.h"
#include "tui/dashboard/app.h"

#define MARK_WIDTH 1
#define PANE_BESIDE_FROM 190
#define PANE_BESIDE_WIDTH 64
#define PANE_COLUMN_WIDTH 60
#define PANE_UNDER_FROM 26

static void draw_titles(const struct fleet *fleet, const struct column_widths *widths, struct pen pen)
{
    for (enum column_id id = 0; id < COLUMN_COUNT; id++) {
        const struct column *column = column_of(id);
        if (widths->of[id] == 0)
            continue;
        bool descending = (column->figure != NULL) != fleet->inverted;
        const char *arrow = id == fleet->sort ? glyph(descending ? GLYPH_DOWN : GLYPH_UP) : "";
        pen_cell(&pen, ROLE_HEADING, format_text("%s%s", column->title, arrow).text, widths->of[id],
                 column->fit);
        pen.x += widths->gap - 1;
    }
}

static void draw_row(const struct app *app, const struct snapshot_row *row,
                     const struct column_widths *widths, struct pen pen)
{
    bool marked = fleet_is_marked(&app->session.fleet, row);
    const struct run_item *item = runs_item_of(&app->session.runs, &row->index);
    enum role plain = marked                                        ? ROLE_MARKED
                      : row->verdict.condition == CONDITION_DROPPED ? ROLE_DIM
                                                                    : ROLE_TEXT;
    pen.x -= MARK_WIDTH;
    pen_text(&pen, plain, marked ? "*" : " ");
    for (enum column_id id = 0; id < COLUMN_COUNT; id++) {
        if (widths->of[id] == 0)
            continue;
        struct cell cell = {row, app_data_time_ms(app), widths->of[id], plain, {""}};
        const char *text = column_of(id)->text(&cell);
        if (id == COLUMN_REMARK && item) {
            text = run_item_text(item, &cell.room);
            cell.role = run_item_role(item);
        }
        pen_cell(&pen, cell.role, text, widths->of[id], column_of(id)->fit);
        pen.x += widths->gap - 1;
    }
}

static const char *why_empty(const struct session *session)
{
    if (!session->fleet.snapshot)
        return session->status.problem.kind == ERROR_NONE ? "Reading the cluster"
                                                          : "No data yet; still trying";
    if (fleet_size(&session->fleet) == 0)
        return "No Flint indices here. Press : to create one.";
    return session->fleet.filter ? "No index matches. Esc clears the filter."
                                 : "Nothing needs attention. Esc shows all.";
}

static void draw_table(struct app *app, struct area area)
{
    struct fleet *fleet = &app->session.fleet;
    struct column_widths widths = columns_fit(&fleet->wanted, area.width - MARK_WIDTH, fleet->sort);
    draw_titles(fleet, &widths, view_heading(&area));
    if (fleet->shown_count == 0)
        canvas_placeholder(area, why_empty(&app->session));
    int lines = cursor_frame(&fleet->cursor, fleet->shown_count, area.height);
    for (int line = 0; line < lines; line++)
        draw_row(app, fleet->shown[fleet->cursor.top + (size_t)line], &widths,
                 cursor_pen(&fleet->cursor, area, line));
}

static void draw_pane(const struct app *app, const struct snapshot_row *row, struct area area)
{
    struct area inside = canvas_box(area, ROLE_BORDER);
    struct pen title = pen_at(area_inset(area, 0, 2), 0);
    char *name = text_shorten(row->index.name, area.width - 6, FIT_MIDDLE);
    pen_printf(&title, ROLE_TITLE, " %s ", name);
    free(name);

    struct page page = {0};
    details_write(&page, app, row);
    bool whole = page_draw_columns(&page, inside, PANE_COLUMN_WIDTH);
    struct pen more = pen_at(area_inset(area, 0, 2), area.height - 1);
    if (!whole)
        pen_tail(&more, ROLE_DIM, format_text(" %s shows all ", action_key_text(ACTION_OPEN).text).text);
    page_clear(&page);
}

static void draw(struct app *app, struct area area)
{
    const struct fleet *fleet = &app->session.fleet;
    const struct snapshot_row *row = app->pane_hidden ? NULL : fleet_selected(fleet);
    /* The pane gets the lines that the table cannot use, and at least two fifths of them. */
    int under = int_max(area.height * 2 / 5, area.height - (int)fleet_size(fleet) - 2);
    if (row && area.width >= PANE_BESIDE_FROM && under < PANE_UNDER_FROM)
        draw_pane(app, row, area_take_right(&area, PANE_BESIDE_WIDTH));
    else if (row && area.height >= PANE_UNDER_FROM)
        draw_pane(app, row, area_take_bottom(&area, under));
    draw_table(app, area);
}

static int apply_filter(struct app *app, const char *text, struct error *err)
{
    return fleet_filter(&app->session.fleet, text, err);
}

static void clear_filter(struct app *app)
{
    fleet_filter(&app->session.fleet, NULL, NULL);
}

static void offer_term(struct text_list *words, const char *start, const char *field, const char *value)
{
    struct short_text term = format_text("%s:%s", field, text_or(value, ""));
    if (value && text_has_prefix(term.text, start) && !text_list_has(words, term.text))
        text_list_add(words, term.text);
}

static void complete_filter(struct text_list *words, const struct app *app, const char *start)
{
    const struct fleet *fleet = &app->session.fleet;
    for (size_t i = 0; i < fleet_size(fleet); i++) {
        const struct snapshot_row *row = fleet->sorted[i];
        offer_term(words, start, "condition", condition_name(row->verdict.condition));
        offer_term(words, start, "cause", row->cause ? row->cause->id : NULL);
        offer_term(words, start, "ds", row->index.datasource);
        offer_term(words, start, "mode", mode_name(row_mode(&row->index)));
        for (enum note note = 0; row->notes && note < NOTE_COUNT; note++)
            offer_term(words, start, "note", row->notes & 1U << note ? note_name(note) : NULL);
    }
}

static const struct prompt_type filter_prompt = {
    .label = "Filter",
    .hint = "Text, or condition:failed cause:disk !ds:glue. Tab completes, Esc clears.",
    .submit = apply_filter,
    .change = apply_filter,
    .cancel = clear_filter,
    .complete = complete_filter,
};

static void sort_by_item(struct app *app, const struct menu_item *item)
{
    for (enum column_id id = 0; id < COLUMN_COUNT; id++)
        if (text_equal(column_of(id)->title, item->value))
            fleet_sort(&app->session.fleet, id, false);
}

static void choose_sort(struct app *app)
{
    static const struct menu_hooks hooks = {.choose = sort_by_item};
    menu_open(app, "Sort by", &hooks);
    for (enum column_id id = 0; id < COLUMN_COUNT; id++)
        if (column_sorts(id))
            menu_add(&app->menu, column_of(id)->title, NULL, NULL, id == app->session.fleet.sort);
}

static void step_sort(struct fleet *fleet, int step)
{
    enum column_id id = fleet->sort;
    do
        id = (id + step + COLUMN_COUNT) % COLUMN_COUNT;
    while (!column_sorts(id));
    fleet_sort(fleet, id, false);
}

static void toggle_mark(struct fleet *fleet)
{
    const struct snapshot_row *row = fleet_selected(fleet);
    if (row)
        fleet_mark(fleet, row, !fleet_is_marked(fleet, row));
    cursor_move(&fleet->cursor, ACTION_DOWN, fleet->shown_count);
}

static void widen_view(struct app *app)
{
    struct fleet *fleet = &app->session.fleet;
    if (fleet->filter)
        clear_filter(app);
    else if (fleet->attention_only)
        fleet_attention_only(fleet, false);
    else
        fleet_unmark_all(fleet);
}

static bool act(struct app *app, enum action action)
{
    struct fleet *fleet = &app->session.fleet;
    switch (action) {
    case ACTION_FILTER:
        prompt_open(app, &filter_prompt, fleet->filter_text);
        return true;
    case ACTION_ATTENTION:
        fleet_attention_only(fleet, !fleet->attention_only);
        return true;
    case ACTION_MARK:
        toggle_mark(fleet);
        return true;
    case ACTION_MARK_ALL:
        for (size_t i = 0; i < fleet->shown_count; i++)
            fleet_mark(fleet, fleet->shown[i], true);
        return true;
    case ACTION_UNMARK_ALL:
        fleet_unmark_all(fleet);
        return true;
    case ACTION_SORT_MENU:
        choose_sort(app);
        return true;
    case ACTION_SORT_PREVIOUS:
    case ACTION_SORT_NEXT:
        step_sort(fleet, action == ACTION_SORT_NEXT ? 1 : -1);
        return true;
    case ACTION_SORT_INVERT:
        fleet_sort(fleet, fleet->sort, !fleet->inverted);
        return true;
    case ACTION_PANE:
        app->pane_hidden = !app->pane_hidden;
        return true;
    case ACTION_BACK:
        widen_view(app);
        return true;
    default:
        return cursor_move(&fleet->cursor, action, fleet->shown_count) ||
               subject_act(app, action, fleet_selected(fleet));
    }
}

static void draw_status(struct app *app, struct pen *pen)
{
    const struct fleet *fleet = &app->session.fleet;
    size_t marks = fleet_mark_count(fleet);
    if (marks == 0) {
        details_draw_advice(app, fleet_selected(fleet), pen);
        return;
    }
    size_t hidden = fleet_hidden_mark_count(fleet);
    pen_printf(pen, ROLE_MARKED, "%zu marked", marks);
    if (hidden > 0)
        pen_printf(pen, ROLE_WARNING, ", %zu of them not shown", hidden);
    pen_text(pen, ROLE_TEXT, ": an operation's key now acts on all.  ");
    pen_hint(pen, action_key_text(ACTION_UNMARK_ALL).text, "Unmark");
}

const struct view indices_view = {.title = "Indices", .draw = draw, .act = act, .draw_status = draw_status};

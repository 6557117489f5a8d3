/* The table of indices, with the selected one's details beside or under it when there is room. */
#include <stdlib.h>

#include "core/model/note.h"
#include "tui/dashboard/popups/menu.h"
#include "tui/dashboard/popups/prompt.h"
#include "tui/dashboard/state/runs.h"
#include "tui/dashboard/views/details.h"

#define MARK_WIDTH 1
#define PANE_BESIDE_FROM 190
#define PANE_BESIDE_WIDTH 64
#define PANE_COLUMN_WIDTH 60
#define PANE_UNDER_FROM 26

struct indices_state {
    bool pane_hidden;
};

static void draw_titles(const struct index_table *table, const struct column_widths *widths, struct pen pen)
{
    for (int id = 0; id < column_count; id++) {
        const struct column *column = column_of(id);
        if (widths->of[id] == 0)
            continue;
        bool descending = (column->figure != NULL) != table->inverted;
        const char *arrow = id == table->sort ? glyph(descending ? GLYPH_DOWN : GLYPH_UP) : "";
        pen_cell(&pen, ROLE_HEADING, format_text("%s%s", column->title, arrow).text, widths->of[id],
                 column->fit);
        pen.x += widths->gap - 1;
    }
}

static void draw_row(const struct app *app, const struct snapshot_row *row,
                     const struct column_widths *widths, struct pen pen)
{
    bool marked = index_table_is_marked(&app->table, row);
    const struct run_item *item = runs_item_of(app->runs, &row->index);
    enum role plain = marked                                        ? ROLE_MARKED
                      : row->verdict.condition == CONDITION_DROPPED ? ROLE_DIM
                                                                    : ROLE_TEXT;
    pen.x -= MARK_WIDTH;
    pen_text(&pen, plain, marked ? "*" : " ");
    for (int id = 0; id < column_count; id++) {
        if (widths->of[id] == 0)
            continue;
        struct cell cell = {row, item, cluster_time_ms(&app->cluster), widths->of[id], plain, {""}};
        const char *text = column_text(id, &cell);
        pen_cell(&pen, cell.role, text, widths->of[id], column_of(id)->fit);
        pen.x += widths->gap - 1;
    }
}

static const char *why_empty(const struct app *app)
{
    if (!app->table.snapshot)
        return app->cluster.status.problem.kind == ERROR_NONE ? "Reading the cluster"
                                                              : "No data yet; still trying";
    if (index_table_size(&app->table) == 0)
        return "No Flint indices here. Press : to create one.";
    return app->table.filter ? "No index matches. Esc clears the filter."
                             : "Nothing needs attention. Esc shows all.";
}

static void draw_table(struct app *app, struct area area)
{
    struct index_table *table = &app->table;
    struct column_widths widths = columns_fit(&table->wanted, area.width - MARK_WIDTH, table->sort);
    draw_titles(table, &widths, view_heading(&area));
    if (table->shown_count == 0)
        canvas_placeholder(area, why_empty(app));
    size_t end = cursor_frame(&table->cursor, table->shown_count, area.height);
    for (size_t i = table->cursor.top; i < end; i++)
        draw_row(app, table->shown[i], &widths, cursor_pen(&table->cursor, area, i));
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

static void draw(struct app *app, struct view *view, struct area area)
{
    const struct index_table *table = &app->table;
    const struct indices_state *state = view->state;
    const struct snapshot_row *row = state->pane_hidden ? NULL : index_table_selected(table);
    /* The pane gets the lines that the table cannot use, and at least two fifths of them. */
    int under = int_max(area.height * 2 / 5, area.height - (int)index_table_size(table) - 2);
    if (row && area.width >= PANE_BESIDE_FROM && under < PANE_UNDER_FROM)
        draw_pane(app, row, area_take_right(&area, PANE_BESIDE_WIDTH));
    else if (row && area.height >= PANE_UNDER_FROM)
        draw_pane(app, row, area_take_bottom(&area, under));
    draw_table(app, area);
}

MUST_CHECK static int apply_filter(struct app *app, const char *text, struct error *err)
{
    return index_table_filter(&app->table, text, err);
}

static void clear_filter(struct app *app)
{
    IGNORE_FAILURE(index_table_filter(&app->table, NULL, NULL)); /* an empty filter is always valid */
}

static void offer_term(struct text_list *words, const char *start, const char *field, const char *value)
{
    struct short_text term = format_text("%s:%s", field, text_or(value, ""));
    if (value && text_has_prefix(term.text, start) && !text_list_has(words, term.text))
        text_list_add(words, term.text);
}

static void complete_filter(struct text_list *words, const struct app *app, const char *start)
{
    const struct index_table *table = &app->table;
    for (size_t i = 0; i < index_table_size(table); i++) {
        const struct snapshot_row *row = table->sorted[i];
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
    index_table_sort(&app->table, column_named(item->value), false);
}

static void choose_sort(struct app *app)
{
    menu_open(app, "Sort by", sort_by_item);
    for (int id = 0; id < column_count; id++)
        if (column_sorts(id))
            menu_add(app->menu, column_of(id)->title, NULL, NULL, id == app->table.sort);
}

static void step_sort(struct index_table *table, int step)
{
    int id = table->sort;
    do
        id = (id + step + column_count) % column_count;
    while (!column_sorts(id));
    index_table_sort(table, id, false);
}

static void toggle_mark(struct index_table *table)
{
    const struct snapshot_row *row = index_table_selected(table);
    if (row)
        index_table_mark(table, row, !index_table_is_marked(table, row));
    cursor_move(&table->cursor, ACTION_DOWN);
}

static void undo_narrowing(struct app *app)
{
    struct index_table *table = &app->table;
    if (table->filter)
        clear_filter(app);
    else if (table->attention_only)
        index_table_attention_only(table, false);
    else
        index_table_unmark_all(table);
}

static bool act(struct app *app, struct view *view, enum action action)
{
    struct indices_state *state = view->state;
    struct index_table *table = &app->table;
    switch (action) {
    case ACTION_FILTER:
        prompt_open(app, &filter_prompt, table->filter_text);
        return true;
    case ACTION_ATTENTION:
        index_table_attention_only(table, !table->attention_only);
        return true;
    case ACTION_MARK:
        toggle_mark(table);
        return true;
    case ACTION_MARK_ALL:
        for (size_t i = 0; i < table->shown_count; i++)
            index_table_mark(table, table->shown[i], true);
        return true;
    case ACTION_UNMARK_ALL:
        index_table_unmark_all(table);
        return true;
    case ACTION_SORT_MENU:
        choose_sort(app);
        return true;
    case ACTION_SORT_PREVIOUS:
    case ACTION_SORT_NEXT:
        step_sort(table, action == ACTION_SORT_NEXT ? 1 : -1);
        return true;
    case ACTION_SORT_INVERT:
        index_table_sort(table, table->sort, !table->inverted);
        return true;
    case ACTION_PANE:
        state->pane_hidden = !state->pane_hidden;
        app_tell(app, ROLE_TEXT, "The details pane is %s.",
                 state->pane_hidden ? "hidden" : "shown when there is room");
        return true;
    case ACTION_BACK:
        undo_narrowing(app);
        return true;
    case ACTION_OPEN:
        view_open_on_row(app, &details_view, index_table_selected(table));
        return true;
    default:
        return cursor_move(&table->cursor, action);
    }
}

static void draw_status(struct app *app, struct view *view, struct pen *pen)
{
    const struct index_table *table = &app->table;
    size_t marks = index_table_mark_count(table);
    if (marks == 0) {
        details_draw_status(app, view, pen);
        return;
    }
    size_t hidden = index_table_hidden_mark_count(table);
    pen_printf(pen, ROLE_MARKED, "%zu marked", marks);
    if (hidden > 0)
        pen_printf(pen, ROLE_WARNING, ", %zu of them not shown", hidden);
    pen_text(pen, ROLE_TEXT, ": an operation's key now acts on all.  ");
    pen_hint(pen, action_key_text(ACTION_UNMARK_ALL).text, "Unmark");
}

const struct view_type indices_view = {
    .title = "Indices",
    .keys = KEYS_TAB | KEYS_TABLE | KEYS_INDEX | KEYS_DETAILS,
    .state_size = sizeof(struct indices_state),
    .draw = draw,
    .draw_status = draw_status,
    .act = act,
};

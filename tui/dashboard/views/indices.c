/* The table of indices, with the selected one's details beside or under it when there is room. */
#include <stdlib.h>

#include "tui/dashboard/actions/operate.h"
#include "tui/dashboard/popups/menu.h"
#include "tui/dashboard/state/runs.h"
#include "tui/dashboard/views/details.h"
#include "tui/dashboard/views/narrowing.h"

#define MARK_WIDTH 1
#define PANE_BESIDE_FROM 190
#define PANE_BESIDE_WIDTH 64
#define PANE_UNDER_FROM 26
#define FAIR_PANE_HEIGHT 23

struct indices_state {
    bool pane_hidden;
    int first_column;        /* 0 until the table is scrolled sideways */
    int steps[COLUMN_LIMIT]; /* what that was before each step to the right */
    size_t step_count;
    struct column_widths shown; /* as it was last drawn */
};

/* The first chosen column that is not on the screen, after `first_column`; or 0. */
static int next_hidden_column(const struct app *app, const struct indices_state *state)
{
    for (int id = int_max(state->first_column, COLUMN_NAME + 1); id < column_count; id++)
        if (!state->shown.of[id] && (!app->columns || app->columns & COLUMN_BIT(id)))
            return id;
    return 0;
}

static void scroll_sideways(const struct app *app, struct indices_state *state, bool right)
{
    if (right && next_hidden_column(app, state) && next_hidden_column(app, state) > state->first_column) {
        state->steps[state->step_count++] = state->first_column;
        state->first_column = next_hidden_column(app, state);
    } else if (!right && state->step_count > 0) {
        state->first_column = state->steps[--state->step_count];
    }
}

static void draw_titles(struct app *app, const struct indices_state *state, struct pen pen)
{
    const struct index_table *table = &app->table;
    const struct column_widths *widths = &state->shown;
    struct pen edge = pen;
    for (int id = 0; id < column_count; id++) {
        const struct column *column = column_of(id);
        if (widths->of[id] == 0)
            continue;
        bool descending = (column->figure != NULL) != table->inverted;
        const char *arrow = id == table->sort ? glyph(descending ? GLYPH_DOWN : GLYPH_UP) : "";
        int from_x = pen.x;
        pen_cell(&pen, ROLE_HEADING, format_text("%s%s", column->title, arrow).text, widths->of[id],
                 column->fit);
        if (id == table->sort)
            app_add_hotspot(app, &pen, from_x, binding_of_action(ACTION_SORT_INVERT), NULL);
        else if (column_sorts(id))
            app_add_hotspot(app, &pen, from_x, binding_of_action(ACTION_SORT_MENU), column->title);
        pen.x += widths->gap - 1;
    }
    if (next_hidden_column(app, state))
        pen_tail(&edge, ROLE_HEADING, glyph(GLYPH_RIGHT));
    edge.x -= MARK_WIDTH;
    if (state->first_column)
        pen_text(&edge, ROLE_HEADING, glyph(GLYPH_LEFT));
}

static void draw_row(const struct table_row *listed, const char *name, const struct column_widths *widths,
                     struct pen pen)
{
    const struct snapshot_row *row = listed->row;
    const struct run_item *item = runs_item_of(listed->cluster->runs, &row->index);
    enum role plain = listed->marked                                ? ROLE_MARKED
                      : row->verdict.condition == CONDITION_DROPPED ? ROLE_DIM
                                                                    : ROLE_TEXT;
    pen.x -= MARK_WIDTH;
    pen_text(&pen, plain, listed->marked ? "*" : " ");
    for (int id = 0; id < column_count; id++) {
        if (widths->of[id] == 0)
            continue;
        struct cell cell = {row,
                            listed->cluster,
                            item,
                            widths->of[id],
                            id == COLUMN_CLUSTER ? listed->cluster->label_role : plain,
                            {""}};
        const char *text = id == COLUMN_NAME ? name : column_text(id, &cell);
        pen_cell(&pen, cell.role, text, widths->of[id], column_of(id)->fit);
        pen.x += widths->gap - 1;
    }
}

/* "write block  40 indices: 38 failed, 2 stale" */
static void draw_group(const struct app *app, const struct table_group *group, int name_width, struct pen pen)
{
    size_t counts[CONDITION_COUNT] = {0};
    size_t marked = 0;
    for (size_t i = 0; i < group->count; i++) {
        counts[group->members[i]->row->verdict.condition]++;
        marked += group->members[i]->marked;
    }
    pen.x -= MARK_WIDTH;
    pen_text(&pen, ROLE_MARKED, marked == group->count ? "*" : " ");
    view_draw_cluster(app, group->worst->cluster, &pen);
    pen_printf(&pen, ROLE_TITLE, "%s ", glyph(group->open ? GLYPH_DOWN : GLYPH_RIGHT));
    pen_cell(&pen, ROLE_TITLE, group->name,
             int_min(int_max(text_width(group->name), name_width - 2), pen_room(&pen) / 2), FIT_MIDDLE);
    /* A group that is named after a condition has no count of that to carry its colour. */
    const struct verdict *worst = &group->worst->row->verdict;
    pen_printf(&pen,
               text_equal(group->name, condition_name(worst->condition)) ? verdict_role(worst) : ROLE_DIM,
               "%-10s", format_indices(group->count).text);
    for (size_t i = 0; i < app->table.condition_count; i++) {
        const struct verdict *verdict = &app->table.conditions[i];
        const char *name = condition_name(verdict->condition);
        if (counts[verdict->condition] && !text_equal(name, group->name))
            pen_printf(&pen, verdict_role(verdict), "  %zu %s", counts[verdict->condition], name);
    }
}

static void draw_table(struct app *app, struct indices_state *state, struct area area)
{
    struct index_table *table = &app->table;
    int width = area.width - MARK_WIDTH;
    state->shown =
        app->columns || state->first_column
            ? columns_scroll(&table->wanted, width, app->columns ? app->columns : ~0U, state->first_column)
            : columns_fit(&table->wanted, width, table->sort);
    draw_titles(app, state, view_heading(&area));
    if (table->line_count == 0)
        canvas_placeholder(area, narrowing_why_empty(app));
    size_t end = cursor_frame(&table->cursor, table->line_count, area);
    size_t count = end ? end - table->cursor.top : 0;
    if (count == 0)
        return;
    const struct table_line *lines = &table->lines[table->cursor.top];
    int name_width = state->shown.of[COLUMN_NAME];
    struct short_text *names = xcalloc(count, sizeof *names);
    const struct index_row **rows = xcalloc(count, sizeof(struct index_row *));
    for (size_t i = 0; i < count; i++) {
        rows[i] = lines[i].row ? &lines[i].row->row->index : NULL;
        if (rows[i])
            names[i] = short_name(rows[i], table->wanted.names, name_width);
    }
    /* The same index on two clusters may well be in two catalogs, and its label tells it apart. */
    for (size_t c = 0; c < app->cluster_count; c++) {
        for (size_t i = 0; i < count; i++)
            rows[i] =
                lines[i].row && lines[i].row->cluster == &app->clusters[c] ? &lines[i].row->row->index : NULL;
        short_names_tell_apart(names, rows, count, name_width);
    }
    for (size_t i = 0; i < count; i++) {
        struct pen pen = cursor_pen(&table->cursor, table->cursor.top + i);
        if (lines[i].row)
            draw_row(lines[i].row, names[i].text, &state->shown, pen);
        else
            draw_group(app, lines[i].group, name_width, pen);
    }
    free(rows);
    free(names);
}

static void draw_pane(const struct table_row *row, struct area area)
{
    struct area inside = canvas_box(area, ROLE_BORDER);
    struct pen title = pen_at(area_inset(area, 0, 2), 0);
    char *name = text_shorten(row->row->index.name, area.width - 6, FIT_MIDDLE);
    pen_printf(&title, ROLE_TITLE, " %s ", name);
    free(name);

    struct page page = {0};
    details_write(&page, row);
    bool whole = page_draw_columns(&page, inside, DETAILS_COLUMN_WIDTH);
    struct pen more = pen_at(area_inset(area, 0, 2), area.height - 1);
    if (!whole)
        pen_tail(&more, ROLE_DIM, format_text(" %s shows all ", action_key_text(ACTION_OPEN).text).text);
    page_clear(&page);
}

static void draw(struct app *app, struct view *view, struct area area)
{
    const struct index_table *table = &app->table;
    struct indices_state *state = view->state;
    const struct table_row *row = state->pane_hidden ? NULL : index_table_selected(table).row;
    /* The pane gets the lines that the table cannot use, and at least two fifths of them. */
    int under = int_max(area.height * 2 / 5, area.height - (int)(table->size + table->group_count) - 2);
    if (row && area.width >= PANE_BESIDE_FROM && under < FAIR_PANE_HEIGHT)
        draw_pane(row, area_take_right(&area, PANE_BESIDE_WIDTH));
    else if (row && area.height >= PANE_UNDER_FROM)
        draw_pane(row, area_take_bottom(&area, under));
    draw_table(app, state, area);
}

static void sort_by_item(struct app *app, const struct menu_item *item)
{
    index_table_sort(&app->table, column_named(item->value), false);
}

static void choose_sort(struct app *app)
{
    menu_open(app, "Sort by", sort_by_item);
    for (int id = 0; id < column_count; id++)
        if (column_sorts(id) && app->table.wanted.of[id])
            menu_add(app->menu, column_of(id)->title, NULL, NULL, id == app->table.sort);
}

static void step_sort(struct index_table *table, int step)
{
    int id = table->sort;
    do
        id = (id + step + column_count) % column_count;
    while (!column_sorts(id) || !table->wanted.of[id]);
    index_table_sort(table, id, false);
}

static void choose_columns(struct app *app, const char *last_title);

static void toggle_column(struct app *app, const struct menu_item *item)
{
    /* A query's result may have come to the top while the menu was open. */
    struct indices_state *state = view_open(app, &indices_view, NULL)->state;
    int toggled = column_named(item->value);
    /* The first choice starts from what is on the screen. */
    for (int id = 0, chosen = app->columns != 0; !chosen && id < column_count; id++)
        app->columns |= state->shown.of[id] ? COLUMN_BIT(id) : 0;
    app->columns = toggled < 0 ? 0 : app->columns ^ COLUMN_BIT(toggled);
    state->first_column = 0;
    state->step_count = 0;
    if (toggled < 0)
        return;
    struct short_text titles = {""};
    for (int id = COLUMN_NAME + 1; id < column_count; id++)
        if (app->columns & COLUMN_BIT(id))
            titles = format_text("%s %s", titles.text, column_of(id)->title);
    app_tell(app, ROLE_TEXT, "To keep them, put \"columns = INDEX%s\" under [ui] in config.ini.",
             titles.text);
    choose_columns(app, item->value);
}

static void choose_columns(struct app *app, const char *last_title)
{
    const struct indices_state *state = app->view->state;
    struct menu *menu = menu_open(app, "Show or hide columns", toggle_column);
    for (int id = COLUMN_NAME + 1; id < column_count; id++) {
        const char *title = column_of(id)->title;
        bool shown = app->columns ? app->columns & COLUMN_BIT(id) : state->shown.of[id] > 0;
        menu_add(menu, format_text("[%c] %s", shown ? 'x' : ' ', title).text, NULL, title,
                 text_equal(title, last_title));
    }
    menu_add(menu, "As many as fit", NULL, "auto", false);
}

static const char *const grouping_names[] = {[GROUPING_NONE] = "none",
                                             [GROUPING_CAUSE] = "cause",
                                             [GROUPING_SOURCE] = "source",
                                             [GROUPING_TABLE] = "table"};

static void group_by_item(struct app *app, const struct menu_item *item)
{
    for (size_t i = 0; i < COUNT_OF(grouping_names); i++)
        if (text_equal(grouping_names[i], item->value))
            app->table.grouping = (enum grouping)i;
    index_table_narrow(&app->table);
}

static void choose_grouping(struct app *app)
{
    static const char *const details[] = {[GROUPING_NONE] = "a row for each index",
                                          [GROUPING_CAUSE] = "the cause of a failure, else the condition",
                                          [GROUPING_SOURCE] = "the data source",
                                          [GROUPING_TABLE] = "the table that is indexed"};
    /* Enter alone then groups by cause, or ends the grouping. */
    size_t offered = app->table.grouping == GROUPING_NONE ? GROUPING_CAUSE : GROUPING_NONE;
    struct menu *menu = menu_open(app, "Group by", group_by_item);
    for (size_t i = 0; i < COUNT_OF(grouping_names); i++)
        menu_add(menu, grouping_names[i], details[i], NULL, i == offered);
}

static void toggle_mark(struct index_table *table)
{
    struct table_line line = index_table_selected(table);
    if (line.row) {
        index_table_mark(table, line.row, !line.row->marked);
    } else if (line.group) {
        bool all = true;
        for (size_t i = 0; i < line.group->count; i++)
            all &= line.group->members[i]->marked;
        for (size_t i = 0; i < line.group->count; i++)
            index_table_mark(table, line.group->members[i], !all);
    }
    cursor_move(&table->cursor, ACTION_DOWN);
}

static bool act(struct app *app, struct view *view, enum action action)
{
    struct indices_state *state = view->state;
    struct index_table *table = &app->table;
    struct table_line line = index_table_selected(table);
    switch (action) {
    case ACTION_MARK:
        toggle_mark(table);
        return true;
    case ACTION_MARK_ALL:
        for (size_t i = 0; i < table->matching_count; i++)
            index_table_mark(table, table->matching[i], true);
        return true;
    case ACTION_UNMARK_ALL:
        index_table_unmark(table, NULL);
        return true;
    case ACTION_GROUP:
        choose_grouping(app);
        return true;
    case ACTION_COLUMNS:
        choose_columns(app, NULL);
        return true;
    case ACTION_LEFT:
    case ACTION_RIGHT:
        scroll_sideways(app, state, action == ACTION_RIGHT);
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
        narrowing_undo(app);
        return true;
    case ACTION_OPEN:
        if (line.row || !line.group)
            return false;
        index_table_fold(table, line.group);
        return true;
    default:
        return cursor_move(&table->cursor, action);
    }
}

static const char *hint(struct app *app, struct view *view, enum action action, const char *usual)
{
    struct table_line line = index_table_selected(&app->table);
    if (action == ACTION_OPEN && line.group && !line.row)
        return line.group->open ? "Fold" : "Unfold";
    if (action == ACTION_RIGHT)
        return next_hidden_column(app, view->state) ? usual : NULL;
    bool needs_row = action == ACTION_MARK || action == ACTION_MARK_ALL || action == ACTION_GROUP;
    return needs_row && app->table.line_count == 0 ? NULL : usual;
}

static struct table_row *selected(struct app *app, struct view *view)
{
    (void)view;
    return index_table_selected(&app->table).row;
}

static void draw_group_status(struct app *app, const struct table_group *group, struct pen *pen)
{
    struct aim aim = operate_aim(app);
    const struct table_row *advised = operate_advised_row(&aim);
    free(aim.rows);
    const struct snapshot_row *worst = (advised ? advised : group->worst)->row;
    const struct binding *fix = advised ? binding_of_fix(worst->verdict.fix) : NULL;
    if (details_draw_obstacle(worst, pen))
        return;
    if (fix && !group->worst->cluster->settings->cluster.read_only) {
        pen_text(pen, ROLE_TEXT, "Press ");
        pen_text(pen, ROLE_KEY, binding_key_text(fix).text);
        pen_printf(pen, ROLE_TEXT, " to %s the group. ", worst->verdict.fix);
    }
    if (worst->cause && cause_is_block(worst->cause) && !cause_still_there(&worst->index))
        pen_rest(pen, ROLE_DIM, "The block has been lifted.");
    else
        pen_rest(pen, ROLE_DIM,
                 worst->cause ? worst->cause->first : "An operation's key acts on the whole group.");
}

static void draw_status(struct app *app, struct view *view, struct pen *pen)
{
    const struct index_table *table = &app->table;
    struct table_line line = index_table_selected(table);
    if (table->mark_count == 0) {
        if (line.group && !line.row)
            draw_group_status(app, line.group, pen);
        details_draw_status(app, view, pen);
        return;
    }
    size_t hidden = index_table_hidden_marks(table, NULL);
    pen_printf(pen, ROLE_MARKED, "%zu marked", table->mark_count);
    if (hidden > 0)
        pen_printf(pen, ROLE_WARNING, ", %zu of them not shown", hidden);
    struct aim aim = operate_aim(app);
    if (aim.count < table->mark_count)
        pen_printf(pen, ROLE_TEXT, ": a key acts on the %zu on %s.  ", aim.count,
                   aim.rows[0]->cluster->label);
    else
        pen_text(pen, ROLE_TEXT, ": an operation's key now acts on all.  ");
    free(aim.rows);
    pen_hint(pen, action_key_text(ACTION_UNMARK_ALL).text, "Unmark");
}

const struct view_type indices_view = {
    .title = "Indices",
    .keys = KEYS_TAB | KEYS_TABLE | KEYS_FILTER | KEYS_INDEX | KEYS_DETAILS | KEYS_SIDEWAYS,
    .state_size = sizeof(struct indices_state),
    .draw = draw,
    .draw_status = draw_status,
    .act = act,
    .hint = hint,
    .selected = selected,
};

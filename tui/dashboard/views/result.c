#include "tui/dashboard/views/result.h"

#include <stdlib.h>

#include "core/base/buffer.h"

static const char *cell_text(const json_t *value)
{
    if (json_is_boolean(value))
        return json_is_true(value) ? "true" : "false";
    return json_is_string(value) ? json_string_value(value) : "NULL";
}

static void add_table_line(struct page *page, enum role role, const json_t *cells, const int *widths,
                           size_t count)
{
    struct buffer line = {0};
    for (size_t i = 0; i < count; i++) {
        char *text = text_printable(cell_text(json_array_get(cells, i)), false);
        buffer_printf(&line, "%s%*s", text, i + 1 < count ? widths[i] - text_width(text) + 2 : 0, "");
        free(text);
    }
    page_add_unwrapped(page, role, buffer_text(&line));
    buffer_free(&line);
}

void result_add(struct page *page, const char *heading, const json_t *table)
{
    page_add_heading(page, heading);
    const json_t *columns = json_object_get(table, "columns");
    const json_t *rows = json_object_get(table, "rows");
    size_t count = json_array_size(columns);
    int *widths = xcalloc(count + 1, sizeof *widths);
    for (size_t i = 0; i < count; i++) {
        widths[i] = text_width(cell_text(json_array_get(columns, i)));
        for (size_t r = 0; r < json_array_size(rows); r++)
            widths[i] = int_max(widths[i], text_width(cell_text(json_array_get(json_array_get(rows, r), i))));
    }
    add_table_line(page, ROLE_KEY, columns, widths, count);
    for (size_t r = 0; r < json_array_size(rows); r++)
        add_table_line(page, ROLE_TEXT, json_array_get(rows, r), widths, count);
    page_printf(page, ROLE_DIM, NULL, "%zu row%s", json_array_size(rows),
                json_array_size(rows) == 1 ? "" : "s");
    free(widths);
}

static void draw(struct app *app, struct view *view, struct area area)
{
    (void)app;
    page_draw_scrolling(&view->page, area);
}

const struct view_type result_view = {
    .title = "Result", .keys = KEYS_OPENED | KEYS_SIDEWAYS | KEYS_SEARCH, .draw = draw};

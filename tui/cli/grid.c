#include "tui/cli/grid.h"

#include <stdlib.h>

#include "core/base/buffer.h"
#include "tui/cli/output.h"

#define GAP 2
#define NARROWEST_CLIP 30

void grid_add(struct grid *grid, const char *text)
{
    text = text_or(text, "-");
    const char *end = text;
    while (*end >= ' ' && *end <= '~')
        end++;
    text_list_take(&grid->cells, *end ? text_printable(text, false) : xstrdup(text));
}

struct grid grid_begin(const char *const *titles, size_t columns)
{
    struct grid grid = {.columns = columns};
    for (size_t i = 0; i < columns; i++)
        grid_add(&grid, titles[i]);
    return grid;
}

void grid_printf(struct grid *grid, const char *format, ...)
{
    char *text = NULL;
    FORMAT_ARGUMENTS(text, format);
    grid_add(grid, text);
    free(text);
}

static void pad(struct buffer *line, size_t count)
{
    static const char blanks[] = "                                ";
    for (size_t part; count > 0; count -= part) {
        part = count < sizeof blanks - 1 ? count : sizeof blanks - 1;
        buffer_append(line, blanks, part);
    }
}

static void print_row(struct buffer *line, const struct grid *grid, char **cells, const size_t *widths,
                      size_t screen)
{
    buffer_reset(line);
    size_t used = 0;
    size_t last = grid->columns - 1;
    for (size_t column = 0; column < last; column++) {
        size_t spare = widths[column] - output_width(cells[column]);
        bool right = column < 32 && grid->flush_right & 1U << column;
        pad(line, right ? spare : 0);
        buffer_add(line, cells[column]);
        pad(line, (right ? 0 : spare) + GAP);
        used += widths[column] + GAP;
    }
    if (screen > 0)
        output_clip(cells[last], screen > used + NARROWEST_CLIP ? screen - used : NARROWEST_CLIP);
    buffer_add(line, cells[last]);
    puts(buffer_text(line));
}

void grid_print(struct grid *grid)
{
    size_t *widths = xcalloc(grid->columns, sizeof *widths);
    for (size_t i = 0; i < grid->cells.count; i++) {
        size_t column = i % grid->columns;
        size_t width = column + 1 < grid->columns ? output_width(grid->cells.items[i]) : 0;
        if (width > widths[column])
            widths[column] = width;
    }
    struct buffer line = {0};
    size_t screen = grid->clips ? output_columns(stdout) : 0;
    for (size_t i = 0; i < grid->cells.count && i + grid->columns <= grid->cells.count; i += grid->columns)
        print_row(&line, grid, &grid->cells.items[i], widths, screen);
    buffer_free(&line);
    free(widths);
    text_list_free(&grid->cells);
}

#include "tui/cli/grid.h"

#include <stdlib.h>
#include <string.h>

#include "tui/cli/output.h"
#include "tui/common/cells.h"

#define GAP 2
#define NARROWEST_CLIP 30

void grid_add(struct grid *grid, const char *text)
{
    text = text_or(text, "-");
    int plain = 0;
    while (text[plain] >= ' ' && text[plain] <= '~')
        plain++;
    char *safe = text[plain] ? text_printable(text, false) : NULL;
    struct grid_cell cell = {safe ? (int)strlen(safe) : plain, safe ? cells_width(safe) : plain};
    *ARRAY_PUSH(grid->cells, grid->count) = cell;
    buffer_append(&grid->texts, safe ? safe : text, (size_t)cell.length + 1);
    free(safe);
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

static void pad(struct buffer *line, int count)
{
    static const char blanks[] = "                                ";
    for (const int most = sizeof blanks - 1; count > 0; count -= most)
        buffer_append(line, blanks, (size_t)(count < most ? count : most));
}

/* Gives the text of the next row. */
static char *print_row(struct buffer *line, const struct grid *grid, const struct grid_cell *cells,
                       char *text, const int *widths, int screen)
{
    buffer_reset(line);
    int used = 0;
    size_t last = grid->columns - 1;
    for (size_t column = 0; column < last; text += cells[column++].length + 1) {
        int spare = widths[column] - cells[column].width;
        bool right = column < 32 && grid->flush_right & 1U << column;
        pad(line, right ? spare : 0);
        buffer_append(line, text, (size_t)cells[column].length);
        pad(line, (right ? 0 : spare) + GAP);
        used += widths[column] + GAP;
    }
    if (screen > 0)
        output_clip(text, screen > used + NARROWEST_CLIP ? screen - used : NARROWEST_CLIP);
    buffer_add(line, text);
    puts(buffer_text(line));
    return text + cells[last].length + 1;
}

void grid_print(struct grid *grid)
{
    int *widths = xcalloc(grid->columns, sizeof *widths);
    for (size_t i = 0; i < grid->count; i++)
        if (grid->cells[i].width > widths[i % grid->columns])
            widths[i % grid->columns] = grid->cells[i].width;
    struct buffer line = {0};
    int screen = grid->clips ? output_columns(stdout) : 0;
    char *text = grid->texts.data;
    for (size_t i = 0; i + grid->columns <= grid->count; i += grid->columns)
        text = print_row(&line, grid, &grid->cells[i], text, widths, screen);
    buffer_free(&line);
    free(widths);
    free(grid->cells);
    buffer_free(&grid->texts);
}

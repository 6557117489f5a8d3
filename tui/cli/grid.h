/* Aligned columns on standard output. */
#ifndef FLINTOP_TUI_CLI_GRID_H
#define FLINTOP_TUI_CLI_GRID_H

#include "core/base/buffer.h"
#include "core/base/text.h"

struct grid {
    size_t columns;
    unsigned flush_right; /* a bit for each column of numbers */
    bool clips;           /* on a terminal, the last column is cut to fit */
    struct buffer texts;  /* of all cells, each with its NUL: a list may have a hundred thousand */
    struct grid_cell {
        int length, width;
    } * cells;
    size_t count;
};

/* Cells are then added row by row. */
struct grid grid_begin(const char *const *titles, size_t columns);
/* An empty cell shows as "-", so that every row has the same number of words before its last column. */
void grid_add(struct grid *grid, const char *text);
void grid_printf(struct grid *grid, const char *format, ...) PRINTF_LIKE(2, 3);
/* Prints it, and frees it. */
void grid_print(struct grid *grid);

#endif

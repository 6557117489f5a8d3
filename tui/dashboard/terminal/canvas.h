/* Drawing. All text reaches the screen through pen_text, which makes it safe for a terminal. Widths are in
 * cells, and whatever falls outside an area is cut off. */
#ifndef FLINTOP_TUI_DASHBOARD_TERMINAL_CANVAS_H
#define FLINTOP_TUI_DASHBOARD_TERMINAL_CANVAS_H

#include "tui/dashboard/terminal/glyphs.h"
#include "tui/dashboard/terminal/theme.h"

/* A rectangle of the screen. */
struct area {
    int top, left, height, width;
};

/* Each cuts a strip off `area` and returns it; a smaller one when there is less left. */
struct area area_take_top(struct area *area, int height);
struct area area_take_bottom(struct area *area, int height);
struct area area_take_right(struct area *area, int width);
struct area area_inset(struct area area, int lines, int cells);
bool area_holds(struct area area, int y, int x);

static inline int int_min(int a, int b)
{
    return a < b ? a : b;
}

static inline int int_max(int a, int b)
{
    return a > b ? a : b;
}

/* Writes along one line. */
struct pen {
    int y, x, end;
    enum role cover; /* unless ROLE_TEXT, it replaces every role */
};

struct pen pen_at(struct area area, int line);
int pen_room(const struct pen *pen);
/* Paints the rest of the line, and all that is then written on it, in one role. */
void pen_cover(struct pen *pen, enum role role);
void pen_text(struct pen *pen, enum role role, const char *text);
void pen_printf(struct pen *pen, enum role role, const char *format, ...) PRINTF_LIKE(3, 4);
/* Fills exactly `width`, and leaves a cell's gap. */
void pen_cell(struct pen *pen, enum role role, const char *text, int width, enum fit fit);
/* To the end of the line, with an ellipsis if there is more. */
void pen_rest(struct pen *pen, enum role role, const char *text);
/* At the end of the line, which then ends before it; nothing unless it fits. */
void pen_tail(struct pen *pen, enum role role, const char *text);
/* A key and what it does. */
void pen_hint(struct pen *pen, const char *key, const char *label);

/* Within the colours that the terminal has. */
void canvas_use_theme(const struct theme *theme);
/* Makes this text stand out, in any case, wherever it is drawn from now on. It is lent; NULL ends that. */
void canvas_highlight(const char *text);
void canvas_blank(struct area area);
/* Dims what has been drawn. */
void canvas_fade(struct area area);
/* Blanks the area, frames it, and returns the inside. */
struct area canvas_box(struct area area, enum role role);
/* For an area with nothing to show. */
void canvas_placeholder(struct area area, const char *text);

#endif

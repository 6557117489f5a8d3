/* A selected line in a list that scrolls. Start from {0}. */
#ifndef FLINTOP_TUI_DASHBOARD_WIDGETS_CURSOR_H
#define FLINTOP_TUI_DASHBOARD_WIDGETS_CURSOR_H

#include "tui/dashboard/keys.h"
#include "tui/dashboard/terminal/canvas.h"

struct cursor {
    size_t at, top;
    /* As the list was last drawn. */
    size_t count;
    struct area area;
};

/* Where `action` takes `position`, from 0 to `last`. False unless the action is a movement. */
bool position_move(size_t *position, enum action action, int page, size_t last);

bool cursor_move(struct cursor *cursor, enum action action);
/* Scrolls so that the selection shows, and returns the end of the items to draw from `top`. */
size_t cursor_frame(struct cursor *cursor, size_t count, struct area area);
/* A pen for one of those items, highlighted if it is the selected one. */
struct pen cursor_pen(const struct cursor *cursor, size_t item);
/* Selects the item at that place on the screen, if there is one. */
bool cursor_click(struct cursor *cursor, int y, int x);

#endif

/* One index explained: in its own view, in the pane beside the table, and in one line. */
#ifndef FLINTOP_TUI_DASHBOARD_VIEWS_DETAILS_H
#define FLINTOP_TUI_DASHBOARD_VIEWS_DETAILS_H

#include "tui/dashboard/state/view.h"

#define DETAILS_COLUMN_WIDTH 60

/* Adds what there is to say of the row. */
void details_write(struct page *page, const struct table_row *listed);
/* Says why the row's advised fix would not work now. Returns false, and draws nothing, if it would. */
bool details_draw_obstacle(const struct snapshot_row *row, struct pen *pen);
/* A view's `draw_status`: the advised key for view_row, and its condition in a sentence. */
void details_draw_status(struct app *app, struct view *view, struct pen *pen);

#endif

/* Finding text in the view on top. */
#ifndef FLINTOP_TUI_DASHBOARD_ACTIONS_SEARCH_H
#define FLINTOP_TUI_DASHBOARD_ACTIONS_SEARCH_H

#include "tui/dashboard/state/view.h"

void search_prompt(struct app *app);
/* Goes to the next match or the previous one, and wraps around. */
void search_step(struct app *app, bool forwards);
/* After drawing: tries again a search that found nothing, if more text has come since. True if it now finds
 * some. */
bool search_catch_up(struct view *view);
void search_end(struct view *view);
void search_draw_status(const struct view *view, struct pen *pen);

#endif

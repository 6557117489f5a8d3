/* The top of the screen: which clusters, how they are, how fresh that is, and which view is open. */
#ifndef FLINTOP_TUI_DASHBOARD_HEADER_H
#define FLINTOP_TUI_DASHBOARD_HEADER_H

#include "tui/dashboard/state/app.h"

/* Takes its lines from `area`. */
void header_draw(struct app *app, struct area *area);

#endif

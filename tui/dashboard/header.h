/* The top of the screen: which cluster, how it is, how fresh that is, and which view is open. */
#ifndef FLINTOP_TUI_DASHBOARD_HEADER_H
#define FLINTOP_TUI_DASHBOARD_HEADER_H

#include "tui/dashboard/state/app.h"

/* Takes its lines from `area`. */
void header_draw(const struct app *app, struct area *area);

#endif

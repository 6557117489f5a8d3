/* The bottom of the screen: work under way, the last message or the view's advice, and the keys. */
#ifndef FLINTOP_TUI_DASHBOARD_FOOTER_H
#define FLINTOP_TUI_DASHBOARD_FOOTER_H

#include "tui/dashboard/state/app.h"

/* Takes its lines from `area`. */
void footer_draw(struct app *app, struct area *area);

#endif

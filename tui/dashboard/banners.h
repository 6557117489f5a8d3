/* The lines under the header that say what is wrong with many indices, or with a cluster. */
#ifndef FLINTOP_TUI_DASHBOARD_BANNERS_H
#define FLINTOP_TUI_DASHBOARD_BANNERS_H

#include "tui/dashboard/state/app.h"

/* Takes its lines from `area`. */
void banners_draw(struct app *app, struct area *area);

#endif

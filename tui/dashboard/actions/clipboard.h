/* Copying what an operator would paste into a ticket or another shell. */
#ifndef FLINTOP_TUI_DASHBOARD_ACTIONS_CLIPBOARD_H
#define FLINTOP_TUI_DASHBOARD_ACTIONS_CLIPBOARD_H

#include "tui/dashboard/state/app.h"

/* Offers the row's name, error and statement. */
void clipboard_offer(struct app *app, const struct snapshot_row *row);

#endif

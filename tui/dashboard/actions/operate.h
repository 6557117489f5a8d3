/* From an operation's key to its dialog. */
#ifndef FLINTOP_TUI_DASHBOARD_ACTIONS_OPERATE_H
#define FLINTOP_TUI_DASHBOARD_ACTIONS_OPERATE_H

#include "tui/dashboard/state/app.h"

/* On the marked rows if the table is on top and has some, else on view_row. */
void operate(struct app *app, const struct binding *binding);
/* Forgets the indices that a menu or prompt was opened for. */
void operate_clear(struct app *app);

#endif

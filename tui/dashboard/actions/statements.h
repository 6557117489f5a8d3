/* The `:` prompt. Its statements go one at a time: a query is shown, a change is planned, confirmed and run,
 * and the first that does not succeed leaves the rest undone. */
#ifndef FLINTOP_TUI_DASHBOARD_ACTIONS_STATEMENTS_H
#define FLINTOP_TUI_DASHBOARD_ACTIONS_STATEMENTS_H

#include "tui/dashboard/state/app.h"

void statements_prompt(struct app *app);
/* Begins the next statement, if it is time. */
void statements_tick(struct app *app);
void statements_free(struct app *app);
bool statements_are_querying(const struct app *app);
void statements_cancel_query(struct app *app);

#endif

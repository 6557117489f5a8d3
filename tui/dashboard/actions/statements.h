/* SQL typed after `:`. Its statements go one at a time: a query is shown, a change is planned, confirmed and
 * run, and the first that does not succeed leaves the rest undone. */
#ifndef FLINTOP_TUI_DASHBOARD_ACTIONS_STATEMENTS_H
#define FLINTOP_TUI_DASHBOARD_ACTIONS_STATEMENTS_H

#include "tui/dashboard/state/app.h"

/* Fails for SQL that cannot be parsed, and while earlier statements are waiting. */
MUST_CHECK int statements_run(struct app *app, struct cluster *cluster, const char *text, struct error *err);
/* Adds the names, options or keywords that begin with `start`. */
void statements_complete(struct text_list *words, struct app *app, const char *start);
/* Begins the next statement, if it is time. */
void statements_tick(struct app *app);
void statements_free(struct app *app);
bool statements_are_querying(const struct app *app);
void statements_cancel_query(struct app *app);

#endif

/* Which clusters are watched, and switching to another profile's. */
#ifndef FLINTOP_TUI_DASHBOARD_ACTIONS_PROFILES_H
#define FLINTOP_TUI_DASHBOARD_ACTIONS_PROFILES_H

#include "tui/dashboard/state/app.h"

/* In the menu, for every cluster that the dashboard was started with. */
#define PROFILES_ALL "all"

/* Those that the dashboard was started with, in place of any others. */
MUST_CHECK int profiles_watch_first(struct app *app, struct error *err);
void profiles_stop_watching(struct app *app);
void profiles_choose(struct app *app);

#endif

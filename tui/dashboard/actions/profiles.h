/* Which cluster is watched, and switching to another profile's. */
#ifndef FLINTOP_TUI_DASHBOARD_ACTIONS_PROFILES_H
#define FLINTOP_TUI_DASHBOARD_ACTIONS_PROFILES_H

#include "tui/dashboard/state/app.h"

/* In place of the cluster that is being watched, if it succeeds. */
MUST_CHECK int profiles_watch(struct app *app, const struct settings *settings, struct error *err);
void profiles_stop_watching(struct app *app);
void profiles_choose(struct app *app);

#endif

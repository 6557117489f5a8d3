/* Which theme is in use. */
#ifndef FLINTOP_TUI_DASHBOARD_ACTIONS_THEMES_H
#define FLINTOP_TUI_DASHBOARD_ACTIONS_THEMES_H

#include "tui/dashboard/state/app.h"

/* Needs no terminal. Only a theme that was asked for by name can fail to load. */
MUST_CHECK int themes_load(struct app *app, const struct settings *settings, struct error *err);
/* Puts the theme on the screen. */
void themes_apply(const struct app *app);
void themes_choose(struct app *app);

#endif

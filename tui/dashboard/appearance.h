/* Which theme is in use. */
#ifndef FLINTOP_TUI_DASHBOARD_APPEARANCE_H
#define FLINTOP_TUI_DASHBOARD_APPEARANCE_H

#include "tui/dashboard/app.h"

/* Needs no terminal. Only a theme that was asked for by name can fail to load. */
int appearance_load(struct app *app, const struct settings *settings, struct error *err);
/* Puts the theme and the profile's colour on the screen. */
void appearance_apply(const struct app *app);
void appearance_choose_theme(struct app *app);

#endif

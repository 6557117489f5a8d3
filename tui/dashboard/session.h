/* Watching one cluster, and switching to another. */
#ifndef FLINTOP_TUI_DASHBOARD_SESSION_H
#define FLINTOP_TUI_DASHBOARD_SESSION_H

#include "tui/dashboard/app.h"

/* In place of the one that is open, if it succeeds. */
int session_open(struct app *app, const struct settings *settings, struct error *err);
void session_close(struct app *app);
/* Takes what the watcher has found. */
void session_update(struct app *app);
void session_toggle_pause(struct app *app);
void session_choose_profile(struct app *app);
/* The profile's label, else its name; or NULL. */
const char *session_label(const struct session *session);

#endif

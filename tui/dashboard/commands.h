/* What each row of the table of keys does, whether by its key, by a click, or by its name after `:`. */
#ifndef FLINTOP_TUI_DASHBOARD_COMMANDS_H
#define FLINTOP_TUI_DASHBOARD_COMMANDS_H

#include "tui/dashboard/state/app.h"

/* `argument` may be NULL. It answers the menu or prompt that the command opens, or names the index that it is
 * for. */
MUST_CHECK int command_perform(struct app *app, const struct binding *binding, const char *argument,
                               struct error *err);

#endif

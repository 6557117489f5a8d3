/* Where a key goes: to what is open, to the view, or to the program. */
#ifndef FLINTOP_TUI_DASHBOARD_INPUT_H
#define FLINTOP_TUI_DASHBOARD_INPUT_H

#include "tui/dashboard/state/app.h"

/* Acts on every key that is waiting. */
void input_read(struct app *app);
/* Confirms the dialog whose `y` was waiting, and acts on the key that came after it. */
void input_accept_yes(struct app *app);

#endif

/* Where a key goes: to what is open, to the view, or to the program. */
#ifndef FLINTOP_TUI_DASHBOARD_INPUT_H
#define FLINTOP_TUI_DASHBOARD_INPUT_H

#include "tui/dashboard/app.h"

/* Acts on every key that is waiting. */
void input_read(struct app *app);
/* For a dialog in DIALOG_ANSWERED: confirms it, and acts on the key that was waiting behind its `y`. */
void input_accept(struct app *app);

#endif

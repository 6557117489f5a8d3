/* Where a key goes: to what is open, to the view, or to the program. */
#ifndef FLINTOP_TUI_DASHBOARD_INPUT_H
#define FLINTOP_TUI_DASHBOARD_INPUT_H

#include "tui/dashboard/app.h"

void input_press(struct app *app, struct keypress press);

#endif

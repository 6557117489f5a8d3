/* A box in the middle of the screen, which names the cluster that it is about. */
#ifndef FLINTOP_TUI_DASHBOARD_POPUPS_BOX_H
#define FLINTOP_TUI_DASHBOARD_POPUPS_BOX_H

#include "tui/dashboard/state/app.h"

/* The widest inside that a box can have. */
int box_room(struct area screen);
/* Returns the inside, which is smaller than asked when the screen is. */
struct area box_draw(const struct app *app, struct area screen, int height, int width, enum role border,
                     const char *title);

#endif

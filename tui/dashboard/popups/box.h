/* A box in the middle of the screen, which names any cluster that it is about. */
#ifndef FLINTOP_TUI_DASHBOARD_POPUPS_BOX_H
#define FLINTOP_TUI_DASHBOARD_POPUPS_BOX_H

#include "tui/dashboard/state/app.h"

/* The widest inside that a box can have. */
int box_room(struct area screen);
/* `cluster` is NULL if it is about none. Returns the inside, which is smaller than asked when the screen is.
 */
struct area box_draw(const struct cluster *cluster, struct area screen, int height, int width,
                     enum role border, const char *title);

#endif

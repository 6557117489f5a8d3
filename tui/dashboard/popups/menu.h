/* A short list to choose from, in a box. */
#ifndef FLINTOP_TUI_DASHBOARD_POPUPS_MENU_H
#define FLINTOP_TUI_DASHBOARD_POPUPS_MENU_H

#include "tui/dashboard/state/app.h"

struct menu_item {
    char *label, *detail, *value;
};

struct menu {
    char *title;
    const struct cluster *cluster; /* that it is about; may be set */
    const char *empty_text;
    /* The menu is closed by then. */
    void (*choose)(struct app *app, const struct menu_item *item);
    /* May be set. It is called when the selection moves, and with NULL when the menu is cancelled. */
    void (*preview)(struct app *app, const struct menu_item *item);
    struct task *filling; /* a task that will add the items; closing the menu cancels it */
    struct menu_item *items;
    struct cursor cursor;
};

struct menu *menu_open(struct app *app, const char *title,
                       void (*choose)(struct app *app, const struct menu_item *item));
/* `detail` may be NULL; a NULL `value` is the label. */
void menu_add(struct menu *menu, const char *label, const char *detail, const char *value, bool selected);
void menu_free(struct menu *menu);
/* Chooses the item of that value, in any case. If there is none, it closes the menu and names those there
 * are. */
MUST_CHECK int menu_choose(struct app *app, const char *value, struct error *err);
/* Whether a printable key means something in a menu. */
bool menu_expects(int key);
void menu_press(struct app *app, struct keypress press);
void menu_draw(struct app *app, struct area screen);

#endif

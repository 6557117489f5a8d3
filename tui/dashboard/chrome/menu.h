/* A short list to choose from, in a box. */
#ifndef FLINTOP_TUI_DASHBOARD_CHROME_MENU_H
#define FLINTOP_TUI_DASHBOARD_CHROME_MENU_H

#include "tui/dashboard/widgets/cursor.h"

struct app;

struct menu_item {
    char *label, *detail, *value;
};

struct menu_hooks {
    /* The menu is closed by then. */
    void (*choose)(struct app *app, const struct menu_item *item);
    /* When the selection moves; with NULL when the menu is cancelled. May be NULL. */
    void (*preview)(struct app *app, const struct menu_item *item);
    /* When it closes either way. May be NULL. */
    void (*close)(struct app *app);
};

struct menu {
    char *title;
    const char *empty_text;
    const struct menu_hooks *hooks;
    struct menu_item *items;
    size_t count;
    struct cursor cursor;
};

void menu_open(struct app *app, const char *title, const struct menu_hooks *hooks);
/* `detail` may be NULL; a NULL `value` is the label. */
void menu_add(struct menu *menu, const char *label, const char *detail, const char *value, bool selected);
void menu_clear(struct menu *menu);
/* Whether a printable key means something in a menu. */
bool menu_expects(int key);
void menu_press(struct app *app, struct keypress press);
void menu_draw(struct app *app, struct area screen);

#endif

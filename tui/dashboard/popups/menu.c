#include "tui/dashboard/popups/menu.h"

#include <stdlib.h>
#include <strings.h>

#include "tui/dashboard/popups/box.h"

#define MENU_MIN_WIDTH 44
#define MENU_MAX_WIDTH 100

struct menu *menu_open(struct app *app, const char *title,
                       void (*choose)(struct app *app, const struct menu_item *item))
{
    app->menu = xmalloc(sizeof *app->menu);
    *app->menu =
        (struct menu){.title = xstrdup(title), .choose = choose, .empty_text = "Nothing to choose from"};
    return app->menu;
}

void menu_add(struct menu *menu, const char *label, const char *detail, const char *value, bool selected)
{
    if (selected)
        menu->cursor.at = menu->cursor.count;
    *ARRAY_PUSH(menu->items, menu->cursor.count) =
        (struct menu_item){xstrdup(label), xstrdup(detail), xstrdup(value ? value : label)};
}

void menu_free(struct menu *menu)
{
    if (!menu)
        return;
    task_cancel(menu->filling);
    for (size_t i = 0; i < menu->cursor.count; i++) {
        free(menu->items[i].label);
        free(menu->items[i].detail);
        free(menu->items[i].value);
    }
    free(menu->items);
    free(menu->title);
    free(menu);
}

static void menu_close(struct app *app, bool chosen)
{
    struct menu *menu = app->menu;
    app->menu = NULL;
    if (chosen)
        menu->choose(app, &menu->items[menu->cursor.at]);
    else if (menu->preview)
        menu->preview(app, NULL);
    menu_free(menu);
}

int menu_choose(struct app *app, const char *value, struct error *err)
{
    struct menu *menu = app->menu;
    struct text_list values = {0};
    size_t at = 0;
    for (; at < menu->cursor.count && strcasecmp(menu->items[at].value, value) != 0; at++)
        text_list_add(&values, menu->items[at].value);
    bool found = at < menu->cursor.count;
    char *known = text_list_join(&values, ", ");
    if (!found)
        error_format(err, ERROR_USAGE, "%s: there is no \"%s\". Choose from %s.", menu->title, value, known);
    free(known);
    text_list_free(&values);
    menu->cursor.at = at;
    menu_close(app, found);
    return found ? 0 : -1;
}

bool menu_expects(int key)
{
    enum action action = action_of_key(key);
    struct cursor any = {0};
    return action == ACTION_QUIT || cursor_move(&any, action);
}

void menu_press(struct app *app, struct keypress press)
{
    struct menu *menu = app->menu;
    enum action action = press.key == PRESS_WHEEL_UP     ? ACTION_UP
                         : press.key == PRESS_WHEEL_DOWN ? ACTION_DOWN
                                                         : action_of_key(press.key);
    if (press.key == PRESS_CLICK)
        action = cursor_click(&menu->cursor, press.y, press.x) ? ACTION_OPEN : ACTION_BACK;
    if (action == ACTION_BACK || action == ACTION_QUIT)
        menu_close(app, false);
    else if (action == ACTION_OPEN && menu->cursor.count > 0)
        menu_close(app, true);
    else if (cursor_move(&menu->cursor, action) && menu->cursor.count > 0 && menu->preview)
        menu->preview(app, &menu->items[menu->cursor.at]);
}

void menu_draw(struct app *app, struct area screen)
{
    struct menu *menu = app->menu;
    int label_width = 0;
    int detail_width = 0;
    for (size_t i = 0; i < menu->cursor.count; i++) {
        label_width = int_max(label_width, text_width(menu->items[i].label) + 1);
        detail_width = int_max(detail_width, text_width(menu->items[i].detail));
    }
    int width =
        int_max(MENU_MIN_WIDTH, int_max(label_width + detail_width + 3, text_width(menu->title) + 24));
    struct area inside = box_draw(menu->cluster, screen, int_max(1, (int)menu->cursor.count) + 2,
                                  int_min(width, MENU_MAX_WIDTH), ROLE_BORDER, menu->title);
    struct pen hints = pen_at(area_take_bottom(&inside, 1), 0);
    hints.x++;
    pen_hint(&hints, "Enter", "Choose");
    pen_hint(&hints, "Esc", "Cancel");
    area_take_bottom(&inside, 1);
    if (menu->cursor.count == 0)
        canvas_placeholder(inside, menu->empty_text);
    size_t end = cursor_frame(&menu->cursor, menu->cursor.count, inside);
    for (size_t i = menu->cursor.top; i < end; i++) {
        const struct menu_item *item = &menu->items[i];
        struct pen pen = cursor_pen(&menu->cursor, i);
        pen_cell(&pen, ROLE_TEXT, item->label, label_width, FIT_LEFT);
        pen.end--;
        pen_rest(&pen, ROLE_DIM, item->detail);
    }
}

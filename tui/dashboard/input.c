#include "tui/dashboard/input.h"

#include <signal.h>

#include "tui/dashboard/actions/search.h"
#include "tui/dashboard/actions/statements.h"
#include "tui/dashboard/commands.h"
#include "tui/dashboard/popups/dialog.h"
#include "tui/dashboard/popups/menu.h"
#include "tui/dashboard/popups/prompt.h"
#include "tui/dashboard/terminal/console.h"

#define WHEEL_LINES 3

static void perform(struct app *app, const struct binding *binding, const char *argument)
{
    struct error err;
    if (command_perform(app, binding, argument, &err) < 0)
        app_tell(app, ROLE_WARNING, "%s", err.message);
}

/* A click on a row selects it, and a second one opens it. */
static void click(struct app *app, struct keypress press)
{
    for (size_t i = 0; i < app->hotspot_count; i++) {
        struct hotspot hotspot = app->hotspots[i];
        if (area_holds(hotspot.area, press.y, press.x)) {
            perform(app, hotspot.binding, text_or(hotspot.argument.text, NULL));
            return;
        }
    }
    struct cursor *cursor = app->view->type == &indices_view ? &app->table.cursor : &app->view->cursor;
    const struct binding *open = binding_of_key(PRESS_ENTER, app->view->type->keys);
    size_t was = cursor->at;
    if (cursor_click(cursor, press.y, press.x) && cursor->at == was && open)
        perform(app, open, NULL);
}

static void turn_wheel(struct app *app, bool up)
{
    for (int i = 0; i < WHEEL_LINES; i++)
        perform(app, binding_of_action(up ? ACTION_UP : ACTION_DOWN), NULL);
}

/* The keys that a terminal's user expects to work whatever is open. */
static bool act_on_terminal(struct app *app, enum action action)
{
    if (action == ACTION_REPAINT)
        console_repaint();
    else if (action == ACTION_SUSPEND)
        console_suspend();
    else if (action == ACTION_INTERRUPT && !app->prompt)
        app_end(app, SIGINT);
    else
        return false;
    return true;
}

static enum key_use use_of_key(const struct app *app, int key, enum action action)
{
    if (!app_has_popup(app))
        return action == ACTION_NONE ? KEY_USE_NONE : KEY_USE_COMMAND;
    bool expected = app->prompt || (app->dialog ? dialog_expects(app->dialog, key) : menu_expects(key));
    return expected ? KEY_USE_REPLY : KEY_USE_NONE;
}

static void dispatch(struct app *app, struct keypress press)
{
    struct view *view = app->view;
    /* Pasted text is never taken for commands. */
    const struct binding *binding = press.pasted ? NULL : binding_of_key(press.key, view->type->keys);
    enum action action = binding && view_has_key(app, binding) ? binding->action : ACTION_NONE;
    if (!press.pasted)
        typing_note(&app->typing, press.key, use_of_key(app, press.key, action), clock_steady_ms());
    if (act_on_terminal(app, action))
        return;
    if (clock_steady_ms() >= app->notice.safe_until_ms)
        app->notice.until_ms = 0;

    if (app->prompt)
        prompt_press(app, press);
    else if (app->dialog)
        dialog_press(app, press);
    else if (app->menu && !press.pasted)
        menu_press(app, press);
    else if (press.key == PRESS_CLICK)
        click(app, press);
    else if (press.key == PRESS_WHEEL_UP || press.key == PRESS_WHEEL_DOWN)
        turn_wheel(app, press.key == PRESS_WHEEL_UP);
    else if (action == ACTION_BACK && press.key == PRESS_ESCAPE && statements_are_querying(app))
        statements_cancel_query(app);
    else if (action == ACTION_BACK && press.key == PRESS_ESCAPE && view->search.text)
        search_end(view);
    else if (action != ACTION_NONE)
        perform(app, binding, NULL);
}

void input_accept_yes(struct app *app)
{
    int waiting_key = dialog_confirm(app);
    if (waiting_key)
        dispatch(app, (struct keypress){.key = waiting_key});
}

void input_read(struct app *app)
{
    struct keypress press;
    while (!app->ending && keyboard_read(&press)) {
        if (!dialog_yes_stands_ms(app->dialog) || press.key == PRESS_ESCAPE ||
            press.key == PRESS_CONTROL('C')) {
            dispatch(app, press);
        } else if (!dialog_press_after_yes(app, press)) {
            input_accept_yes(app);
            /* Many end an answer with Enter, and do not mean to open a row by it. */
            if (press.key != PRESS_ENTER && !app->ending)
                dispatch(app, press);
        }
    }
}

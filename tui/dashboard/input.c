#include "tui/dashboard/input.h"

#include <signal.h>

#include "tui/dashboard/actions/clipboard.h"
#include "tui/dashboard/actions/operate.h"
#include "tui/dashboard/actions/profiles.h"
#include "tui/dashboard/actions/statements.h"
#include "tui/dashboard/actions/themes.h"
#include "tui/dashboard/popups/dialog.h"
#include "tui/dashboard/popups/menu.h"
#include "tui/dashboard/popups/prompt.h"
#include "tui/dashboard/state/view.h"
#include "tui/dashboard/terminal/console.h"

static void step_tab(struct app *app, int step)
{
    int count = 0;
    while (binding_of_key('1' + count, 0))
        count++;
    int at = binding_of_view(view_tab(app)->type)->keys[0] - '1';
    view_open(app, binding_of_key('1' + (at + count + step) % count, 0)->view, NULL);
}

/* What a key does in any view, unless that view has its own use for it. */
static void act(struct app *app, const struct binding *binding)
{
    enum action action = binding->action;
    switch (action) {
    case ACTION_VIEW:
        if (binding->set == KEYS_INDEX)
            view_open_on_row(app, binding->view, view_row(app));
        else
            view_open(app, binding->view, NULL);
        break;
    case ACTION_NEXT_TAB:
    case ACTION_PREVIOUS_TAB:
        step_tab(app, action == ACTION_NEXT_TAB ? 1 : -1);
        break;
    case ACTION_BACK:
        view_open(app, app->view->below ? app->view->below->type : &indices_view, NULL);
        break;
    case ACTION_OPERATE:
    case ACTION_REFRESH_WITH:
        operate(app, binding);
        break;
    case ACTION_COPY:
        if (view_row(app))
            clipboard_offer(app, view_row(app));
        break;
    case ACTION_FILTER:
        indices_view.act(app, view_open(app, &indices_view, NULL), action);
        break;
    case ACTION_STATEMENT:
        statements_prompt(app);
        break;
    case ACTION_RELOAD:
        watcher_poll_now(app->cluster.watcher);
        view_read(app);
        break;
    case ACTION_PAUSE_POLLING:
        app->cluster.paused = !app->cluster.paused;
        watcher_pause(app->cluster.watcher, app->cluster.paused);
        break;
    case ACTION_BELL:
        app->bell = !app->bell;
        app_tell(app, ROLE_TEXT, "The bell %s when an index turns critical.",
                 app->bell ? "rings" : "does not ring");
        break;
    case ACTION_THEME:
        themes_choose(app);
        break;
    case ACTION_PROFILE:
        profiles_choose(app);
        break;
    case ACTION_QUIT:
        app_end(app, 0);
        break;
    default:
        cursor_move(&app->view->cursor, action);
        page_scroll(&app->view->page, action);
    }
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
    else if (action == ACTION_BACK && press.key == PRESS_ESCAPE && statements_are_querying(app))
        statements_cancel_query(app);
    else if (action != ACTION_NONE && !(view->type->act && view->type->act(app, view, action)))
        act(app, binding);
}

void input_accept_yes(struct app *app)
{
    int waiting_key = dialog_confirm(app);
    if (waiting_key)
        dispatch(app, (struct keypress){waiting_key, false});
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

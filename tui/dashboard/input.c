#include "tui/dashboard/input.h"

#include <signal.h>

#include "tui/dashboard/appearance.h"
#include "tui/dashboard/cluster.h"
#include "tui/dashboard/profiles.h"
#include "tui/dashboard/terminal/console.h"

static void step_tab(struct app *app, int step)
{
    view_open(app, (app->cluster.views.ids[0] + TAB_COUNT + step) % TAB_COUNT);
}

static void go_back(struct app *app)
{
    if (view_current(app) < TAB_COUNT)
        view_open(app, VIEW_INDICES);
    else
        view_close(app, view_current(app));
}

static void act(struct app *app, enum action action, int key)
{
    switch (action) {
    case ACTION_TAB:
        view_open(app, (enum view_id)(key - '1'));
        break;
    case ACTION_NEXT_TAB:
    case ACTION_PREVIOUS_TAB:
        step_tab(app, action == ACTION_NEXT_TAB ? 1 : -1);
        break;
    case ACTION_HELP:
        view_open(app, VIEW_HELP);
        break;
    case ACTION_BACK:
    case ACTION_CLOSE:
        go_back(app);
        break;
    case ACTION_FILTER:
        view_open(app, VIEW_INDICES);
        view_of(VIEW_INDICES)->act(app, action);
        break;
    case ACTION_STATEMENT:
        statements_prompt(app);
        break;
    case ACTION_RELOAD:
        watcher_poll_now(app->cluster.watcher);
        view_load(app);
        break;
    case ACTION_PAUSE_POLLING:
        cluster_toggle_pause(app);
        break;
    case ACTION_BELL:
        app->bell = !app->bell;
        app_tell(app, ROLE_TEXT, "The bell %s when an index turns critical.",
                 app->bell ? "rings" : "does not ring");
        break;
    case ACTION_THEME:
        appearance_choose_theme(app);
        break;
    case ACTION_PROFILE:
        profiles_choose(app);
        break;
    case ACTION_QUIT:
        app_end(app, 0);
        break;
    default:
        break;
    }
}

/* The keys that a terminal's user expects to work whatever is open. */
static bool act_on_terminal(struct app *app, enum action action)
{
    if (action == ACTION_REPAINT)
        console_repaint();
    else if (action == ACTION_SUSPEND)
        console_suspend();
    else if (action == ACTION_INTERRUPT && app->modal != MODAL_PROMPT)
        app_end(app, SIGINT);
    else
        return false;
    return true;
}

static enum key_use use_of_key(const struct app *app, int key)
{
    switch (app->modal) {
    case MODAL_PROMPT:
        return KEY_USE_REPLY;
    case MODAL_DIALOG:
        return dialog_expects(&app->dialog, key) ? KEY_USE_REPLY : KEY_USE_NONE;
    case MODAL_MENU:
        return menu_expects(key) ? KEY_USE_REPLY : KEY_USE_NONE;
    case MODAL_NONE:
        break;
    }
    return action_of_key(key, view_current(app)) == ACTION_NONE ? KEY_USE_NONE : KEY_USE_COMMAND;
}

static void dispatch(struct app *app, struct keypress press)
{
    if (!press.pasted)
        typing_note(&app->typing, press.key, use_of_key(app, press.key), clock_steady_ms());
    enum view_id view = view_current(app);
    /* Pasted text is never taken for commands. */
    enum action action = press.pasted ? ACTION_NONE : action_of_key(press.key, view);
    if (act_on_terminal(app, action))
        return;
    if (clock_steady_ms() >= app->notice.safe_until_ms)
        app->notice.until_ms = 0;

    if (app->modal == MODAL_PROMPT)
        prompt_press(app, press);
    else if (app->modal == MODAL_DIALOG)
        dialog_press(app, press);
    else if (app->modal == MODAL_MENU && !press.pasted)
        menu_press(app, press);
    else if (action == ACTION_NONE || (action == ACTION_BACK && statements_cancel_query(app)))
        return;
    else if (!view_of(view)->act(app, action))
        act(app, action, press.key);
}

void input_accept(struct app *app)
{
    int waiting_key = app->dialog.key_after_yes;
    dialog_confirm(app);
    if (waiting_key)
        dispatch(app, (struct keypress){waiting_key, false});
}

/* A `y` stands unless it turns out to have begun a word. */
static void press_after_yes(struct app *app, struct keypress press)
{
    struct dialog *dialog = &app->dialog;
    enum sequel sequel = press.pasted ? SEQUEL_WORD : typing_sequel(press.key, dialog->key_after_yes != 0);
    if (press.key == PRESS_ESCAPE || press.key == PRESS_CONTROL('C')) {
        dispatch(app, press);
    } else if (sequel == SEQUEL_WORD) {
        typing_note(&app->typing, press.key, KEY_USE_NONE, clock_steady_ms());
        dialog_withdraw(app);
    } else if (sequel == SEQUEL_UNSURE) {
        dialog->key_after_yes = press.key;
        dialog->accept_ms = clock_steady_ms() + typing_next_letter_ms(&app->typing);
    } else {
        input_accept(app);
        /* Many end an answer with Enter, and do not mean to open a row by it. */
        if (press.key != PRESS_ENTER && !app->ending)
            dispatch(app, press);
    }
}

void input_read(struct app *app)
{
    struct keypress press;
    while (!app->ending && keyboard_read(&press)) {
        if (app->dialog.phase == DIALOG_ANSWERED)
            press_after_yes(app, press);
        else
            dispatch(app, press);
    }
}

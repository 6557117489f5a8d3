/* The dashboard's state. Only the main thread touches it. */
#ifndef FLINTOP_TUI_DASHBOARD_APP_H
#define FLINTOP_TUI_DASHBOARD_APP_H

#include "core/base/clock.h"
#include "core/events/events.h"
#include "core/plugin/plugins.h"
#include "core/poll/watcher.h"
#include "tui/dashboard/actions/runs.h"
#include "tui/dashboard/actions/statements.h"
#include "tui/dashboard/chrome/dialog.h"
#include "tui/dashboard/chrome/history.h"
#include "tui/dashboard/chrome/menu.h"
#include "tui/dashboard/chrome/prompt.h"
#include "tui/dashboard/tasks.h"
#include "tui/dashboard/typing.h"
#include "tui/dashboard/views/index_table.h"
#include "tui/dashboard/views/subject.h"
#include "tui/dashboard/views/views.h"

/* What takes the keys in place of the view. */
enum modal {
    MODAL_NONE,
    MODAL_PROMPT,
    MODAL_MENU,
    MODAL_DIALOG,
};

/* The last thing that the operator was told. */
struct notice {
    struct page text;
    int64_t until_ms;      /* steady; 0 when there is none */
    int64_t safe_until_ms; /* before then, a key does not clear it */
};

/* All that belongs to one cluster, and goes when the profile is switched. */
struct cluster {
    const struct settings *settings;
    struct settings *loaded; /* `settings`, if the dashboard loaded them */
    struct watcher *watcher;
    struct watch_status status; /* its snapshot is in `table` */
    bool paused;
    const char *watch_only; /* why no index could be recovered from here, or NULL */
    struct index_table table;

    struct runs runs;
    struct statements statements;
    struct subject subject;
    struct {
        struct event_list list;
        struct cursor cursor; /* from the newest */
    } events;
    struct {
        struct job_list list;
        struct cursor cursor;
    } jobs;
    struct {
        struct plugin_list list;
        struct cursor cursor;
    } plugins;
    struct view_stack views;
    struct targets targets;
};

struct app {
    const struct settings_input *input;
    const struct settings *first_settings; /* what `input` came to */
    struct cluster cluster;
    struct tasks *tasks;

    struct theme theme;
    struct text_list theme_folders;
    bool bell, pane_hidden;
    struct notice notice;
    struct page help;
    struct history history;

    struct typing typing;
    enum modal modal;
    struct prompt prompt;
    struct menu menu;
    struct dialog dialog;

    bool ending, screen_gone;
    int ending_signal;
};

/* Shows a message above the footer, in place of the last; once the screen is gone, on standard error. */
void app_tell(struct app *app, enum role role, const char *format, ...) PRINTF_LIKE(3, 4);
/* The same, but under one that is still shown. */
void app_tell_also(struct app *app, enum role role, const char *format, ...) PRINTF_LIKE(3, 4);
void app_start_task(struct app *app, const struct task_type *type, void *data);
/* `signal_number` is 0 when the operator quits. */
void app_end(struct app *app, int signal_number);
/* Now; but while no fresh data comes, when it last did, so that healthy jobs do not seem to fall silent. */
int64_t app_data_time_ms(const struct app *app);

#endif

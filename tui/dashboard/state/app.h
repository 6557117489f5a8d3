/* The dashboard's state. Only the main thread touches it. */
#ifndef FLINTOP_TUI_DASHBOARD_STATE_APP_H
#define FLINTOP_TUI_DASHBOARD_STATE_APP_H

#include "core/config/profiles.h"
#include "tui/dashboard/state/index_table.h"
#include "tui/dashboard/state/tasks.h"
#include "tui/dashboard/state/typing.h"
#include "tui/dashboard/widgets/page.h"

/* The last thing that the operator was told. */
struct notice {
    struct page text;
    int64_t until_ms;      /* steady; 0 when there is none */
    int64_t safe_until_ms; /* before then, a key does not clear it */
};

/* A place on the screen where a click does what a command does. */
struct hotspot {
    struct area area;
    const struct binding *binding;
    struct short_text argument;
};

/* Each part that is only pointed at here belongs to the file of its name, and is NULL until it is needed. */
struct app {
    const struct settings_input *input;
    const struct profile_list *first_profiles; /* what `input` came to */
    struct cluster *clusters;
    size_t cluster_count;
    struct index_table table;
    unsigned columns; /* a bit for each that was chosen; 0 shows as many as fit */
    struct tasks *tasks;
    struct statements *statements;
    struct cluster *command_cluster; /* the one that was in view when `:` was pressed */
    struct targets *targets;         /* of the operation that a menu or prompt is asking about */

    struct view *view; /* the one on top */
    struct view *tabs; /* those that have been opened */
    /* At most one popup is open, and it takes the keys. */
    struct prompt *prompt;
    struct menu *menu;
    struct dialog *dialog;

    struct theme theme;
    struct text_list theme_folders;
    struct notice notice;
    struct text_list history;     /* the lines typed after `:`, oldest first */
    struct error history_problem; /* why they could not be read, or ERROR_NONE */
    struct typing typing;
    struct hotspot *hotspots; /* of the last frame */
    size_t hotspot_count;
    bool bell, mouse;
    bool ending, screen_gone;
    int ending_signal;
};

/* Shows a message above the footer, in place of the last; once the screen is gone, on standard error. */
void app_tell(struct app *app, enum role role, const char *format, ...) PRINTF_LIKE(3, 4);
/* The same, but under one that is still shown. */
void app_tell_also(struct app *app, enum role role, const char *format, ...) PRINTF_LIKE(3, 4);
/* Shows the text too, since the terminal may ignore it and gives no receipt. */
void app_copy(struct app *app, const char *text);
/* See task_start. */
void app_start_task(struct app *app, const struct cluster *cluster, const struct task_type *type, void *data,
                    struct task **handle);
/* For what a pen has drawn since it was at `from_x`. `argument` may be NULL. */
void app_add_hotspot(struct app *app, const struct pen *pen, int from_x, const struct binding *binding,
                     const char *argument);
/* "prod: " if there are several clusters, to begin a message with; else "". */
struct short_text app_name_cluster(const struct app *app, const struct cluster *cluster);
bool app_has_popup(const struct app *app);
/* `signal_number` is 0 when the operator quits. */
void app_end(struct app *app, int signal_number);

#endif

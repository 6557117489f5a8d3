/* The one table of keys, with a row for each view that a key opens. Dispatch, the footer, help and the
 * manual's test all read it. */
#ifndef FLINTOP_TUI_DASHBOARD_KEYS_H
#define FLINTOP_TUI_DASHBOARD_KEYS_H

#include <stddef.h>

#include "core/operation/operation.h"
#include "tui/dashboard/terminal/keyboard.h"

struct view_type;

/* The sets of keys that only some views have. A view names its sets, and a key names the one that it is in.
 */
enum key_set {
    KEYS_ANYWHERE = 0,
    KEYS_TAB = 1 << 0,    /* the view is one of the numbered tabs */
    KEYS_OPENED = 1 << 1, /* it is opened on top of a tab */
    KEYS_TABLE = 1 << 2,
    KEYS_INDEX = 1 << 3,
    KEYS_DETAILS = 1 << 4,
    KEYS_RUN = 1 << 5,
    KEYS_JOBS = 1 << 6,
    KEYS_PLUGINS = 1 << 7,
    KEYS_SIDEWAYS = 1 << 8,
    KEYS_FILTER = 1 << 9, /* it shows the rows that the filter lets through; the others have a search */
    KEYS_SEARCH = 1 << 10,
    KEYS_PERIOD = 1 << 11,
    KEYS_REPORT = 1 << 12,
};

enum action {
    ACTION_NONE,
    ACTION_UP,
    ACTION_DOWN,
    ACTION_PAGE_UP,
    ACTION_PAGE_DOWN,
    ACTION_FIRST,
    ACTION_LAST,
    ACTION_LEFT,
    ACTION_RIGHT,
    ACTION_OPEN,

    ACTION_OPERATE,
    ACTION_REFRESH_WITH,
    ACTION_PAUSE_OR_RESUME,
    ACTION_COMMAND,
    ACTION_STOP_RUN,
    ACTION_RETRY_RUN,

    ACTION_MARK,
    ACTION_MARK_ALL,
    ACTION_UNMARK_ALL,
    ACTION_FILTER,
    ACTION_SEARCH,
    ACTION_SEARCH_NEXT,
    ACTION_SEARCH_PREVIOUS,
    ACTION_ATTENTION,
    ACTION_BANNER,
    ACTION_GROUP,
    ACTION_COLUMNS,
    ACTION_LONGER,
    ACTION_SHORTER,
    ACTION_SORT_MENU,
    ACTION_SORT_PREVIOUS,
    ACTION_SORT_NEXT,
    ACTION_SORT_INVERT,
    ACTION_PANE,
    ACTION_COPY,

    ACTION_VIEW,
    ACTION_NEXT_TAB,
    ACTION_PREVIOUS_TAB,
    ACTION_RELOAD,
    ACTION_PAUSE_POLLING,
    ACTION_BELL,
    ACTION_MOUSE,
    ACTION_THEME,
    ACTION_PROFILE,
    ACTION_REPAINT,
    ACTION_SUSPEND,
    ACTION_BACK,
    ACTION_QUIT,
    ACTION_INTERRUPT,
};

struct binding {
    const char *group; /* the heading that it is under in help */
    int keys[3];
    enum key_set set;
    const char *command; /* its name after `:`, or NULL */
    const char *help;    /* NULL: another row describes the key */
    const char *footer;  /* NULL: not in the footer */
    int drop;            /* in a narrow footer the highest goes first */
    enum action action;
    const struct view_type *view;      /* for ACTION_VIEW */
    const struct operation *operation; /* for ACTION_OPERATE */
};

/* The views that messages and other views refer to. */
extern const struct view_type indices_view, runs_view, details_view, log_view;

const struct binding *bindings_all(size_t *count);
/* `sets` are a view's. */
bool binding_works_in(const struct binding *binding, unsigned sets);
/* These give NULL when there is none. */
const struct binding *binding_of_key(int key, unsigned sets);
const struct binding *binding_of_command(const char *name);
const struct binding *binding_of_action(enum action action);
const struct binding *binding_of_view(const struct view_type *view);
const struct binding *binding_of_fix(const char *fix);
/* Whether it plans a change to indices. */
bool binding_operates(const struct binding *binding);
/* In the table of indices. Menus and dialogs borrow its keys. */
enum action action_of_key(int key);

struct key_text {
    char text[32];
};

/* "Up k": all its keys. */
struct key_text binding_keys_text(const struct binding *binding);
/* The first key alone. */
struct key_text binding_key_text(const struct binding *binding);
struct key_text action_key_text(enum action action);

#endif

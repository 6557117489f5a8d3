/* What fills the middle of the screen: a tab, and the views that were opened on top of it. A view's file
 * defines its type, and a row in keys.c gives it a key. */
#ifndef FLINTOP_TUI_DASHBOARD_STATE_VIEW_H
#define FLINTOP_TUI_DASHBOARD_STATE_VIEW_H

#include "tui/dashboard/state/app.h"

/* What an opened view is about. Any part may be NULL. */
struct subject {
    char *index, *datasource;
    char *id; /* of a job or a run */
};

/* A tab lasts until the cluster is switched, and any other view until it is closed. */
struct view {
    const struct view_type *type;
    struct subject subject;
    struct cursor cursor; /* for a view that is a list */
    struct page page;     /* for a view that is text */
    void *state;          /* `state_size` bytes, for its own use */
    void *data;           /* what it last read; zeroed before that */
    bool has_read;
    struct error problem; /* why its last reading failed, or ERROR_NONE */
    struct task *reading;
    int64_t read_ms; /* steady; when the last reading began */
    struct view *below, *next_tab;
};

/* Only `title`, `keys` and `draw` are required. */
struct view_type {
    const char *title;
    unsigned keys; /* KEYS_TAB or KEYS_OPENED, and its other sets */
    size_t state_size;
    void (*draw)(struct app *app, struct view *view, struct area area);
    /* The line above the footer. */
    void (*draw_status)(struct app *app, struct view *view, struct pen *pen);
    /* False for an action that is not its own. Moving `cursor` and scrolling `page` are done for it. */
    bool (*act)(struct app *app, struct view *view, enum action action);

    /* It reads when it comes to the top, on request, and every `read_every_ms` unless that is 0. `prepare`
     * says in `data` what to read, `read` fills it on a thread, and `show` sees it before it replaces the
     * old. */
    size_t data_size;
    int64_t read_every_ms;
    bool needs_http;
    void (*prepare)(struct app *app, struct view *view, void *data);
    int (*read)(void *data, const struct task_context *context, struct error *err);
    void (*show)(struct app *app, struct view *view, void *data);
    void (*clear)(void *data);
};

/* A tab closes all that was opened, and a view that is already open comes back to the top. `subject` is
 * copied, and may be NULL. */
struct view *view_open(struct app *app, const struct view_type *type, const struct subject *subject);
void view_open_on_row(struct app *app, const struct view_type *type, const struct snapshot_row *row);
/* If it is open, with all that is on top of it. Not for a tab. */
void view_close(struct app *app, const struct view_type *type);
void views_free(struct app *app);
/* The tab under what is open. */
const struct view *view_tab(const struct app *app);
/* The index that an operation's key is about: the view's subject, else the table's selection. NULL if none.
 */
const struct snapshot_row *view_row(const struct app *app);
/* Whether the key does something in the view on top. */
bool view_has_key(const struct app *app, const struct binding *binding);

void view_read(struct app *app);
/* Reads if that is due, and returns when to call again, by the steady clock. */
int64_t view_tick(struct app *app);

/* Says `empty_text`, or that the reading is under way. */
void view_draw_empty(const struct view *view, struct area area, const char *empty_text);
/* Of the column of index names, in a list that has other things to show. */
int view_name_width(const struct app *app, struct area area);
/* Takes the top line of `area` for the titles of a list. */
struct pen view_heading(struct area *area);
/* Takes up to half of `area`, from the bottom, for the whole text of a selected line. Clears the page. */
void view_draw_box(struct page *page, struct area *area);

#endif

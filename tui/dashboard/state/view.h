/* What fills the middle of the screen: a tab, and the views that were opened on top of it. A view's file
 * defines its type, and a row in keys.c gives it a key. */
#ifndef FLINTOP_TUI_DASHBOARD_STATE_VIEW_H
#define FLINTOP_TUI_DASHBOARD_STATE_VIEW_H

#include "tui/dashboard/state/app.h"

/* What an opened view is about. Any part may be NULL. */
struct subject {
    struct cluster *cluster;
    char *index, *datasource;
    char *id; /* of a job or a run */
};

/* What a view has read from one cluster. */
struct view_source {
    struct cluster *cluster;
    void *data; /* zeroed until the first reading has ended */
    bool has_read;
    struct error problem; /* why the last reading failed, or ERROR_NONE */
    struct task *reading;
    int64_t read_ms; /* steady; when the last reading began */
    int64_t took_ms;
};

/* A line of a list. `value` points into the data of that cluster. */
struct view_item {
    struct cluster *cluster;
    const void *value;
};

/* A tab lasts until the cluster is switched, and any other view until it is closed. */
struct view {
    const struct view_type *type;
    struct subject subject;
    struct view_source *sources; /* one, or one for each cluster */
    size_t source_count;
    struct view_item *items; /* for a view that is a list */
    size_t item_count;
    struct cursor cursor;
    struct page page; /* for a view that is text */
    void *state;      /* `state_size` bytes, for its own use */
    struct {
        char *text;           /* NULL when there is no search */
        size_t line;          /* where it began */
        size_t line_count;    /* how many it looked at */
        size_t number, count; /* the current match is `number` of `count` */
    } search;
    struct view *below, *next_tab;
};

/* Whether a view's `read` is given a client. */
enum view_http {
    VIEW_HTTP_NEVER,
    VIEW_HTTP_ALWAYS,
    VIEW_HTTP_IF_WELL, /* not while the cluster is down or slow: it then makes do with what this machine has
                        */
};

/* Only `title`, `keys` and `draw` are required. */
struct view_type {
    const char *title;
    unsigned keys; /* KEYS_TAB or KEYS_OPENED, and its other sets */
    size_t state_size;
    void (*clear_state)(void *state);
    void (*draw)(struct app *app, struct view *view, struct area area);
    /* The line above the footer. */
    void (*draw_status)(struct app *app, struct view *view, struct pen *pen);
    /* False for an action that is not its own. Moving `cursor` and scrolling `page` are done for it. */
    bool (*act)(struct app *app, struct view *view, enum action action);
    /* What the footer calls one of its keys: `usual`, another word, or NULL while the key would do nothing.
     */
    const char *(*hint)(struct app *app, struct view *view, enum action action, const char *usual);
    /* The index that the cursor is on, or NULL. */
    struct table_row *(*selected)(struct app *app, struct view *view);
    /* For searching a list: whether that line has the text, in any case. A page is searched without it. */
    bool (*line_has)(const struct view *view, size_t line, const char *text);

    /* It reads when it comes to the top, on request, and every `read_every_ms` unless that is 0. `prepare`
     * says in `data` what to read, `read` fills it on a thread, and `show` is called when it has replaced the
     * old. */
    size_t data_size;
    int64_t read_every_ms;
    enum view_http http;
    bool reads_each_cluster; /* else only that of view_cluster */
    void (*prepare)(struct app *app, struct view *view, void *data);
    int (*read)(void *data, const struct task_context *context, struct error *err);
    void (*show)(struct app *app, struct view *view);
    void (*clear)(void *data);
    /* For a list that `show` fills anew: whether two values are the same thing, so that the cursor stays on
     * it. */
    bool (*same)(const void *a, const void *b);
};

/* A tab closes all that was opened, and a view that is already open comes back to the top. `subject` is
 * copied, and may be NULL. */
struct view *view_open(struct app *app, const struct view_type *type, const struct subject *subject);
void view_open_on_row(struct app *app, const struct view_type *type, const struct table_row *row);
/* If it is open, with all that is on top of it. Not for a tab. */
void view_close(struct app *app, const struct view_type *type);
void views_free(struct app *app);
/* The tab under what is open. */
const struct view *view_tab(const struct app *app);
/* The index that the view on top is about, or has selected; or NULL. */
struct table_row *view_row(struct app *app);
/* The cluster that the operator is looking at: that of the view's subject or selection, else of the table's.
 */
struct cluster *view_cluster(struct app *app);
/* What the cursor is on, or NULL. */
const struct view_item *view_item(const struct view *view);
void view_add_item(struct view *view, struct cluster *cluster, const void *value);
void view_drop_items(struct view *view);
/* Whether the key does something in the view on top. */
bool view_has_key(const struct app *app, const struct binding *binding);

/* The first source whose reading failed, or NULL. */
const struct view_source *view_problem(const struct view *view);
void view_read(struct app *app);
/* Reads if that is due, and returns when to call again, by the steady clock. */
int64_t view_tick(struct app *app);

/* Says `empty_text`, or that the reading is under way. */
void view_draw_empty(const struct view *view, struct area area, const char *empty_text);
/* Of the column of index names, in a list that has other things to show. */
int view_name_width(const struct app *app, struct area area);
/* A cell of a list. It draws nothing unless there are several clusters, and the heading for NULL. */
void view_draw_cluster(const struct app *app, const struct cluster *cluster, struct pen *pen);
/* The names of items that are on the screen together, with look-alikes told apart. `name_of` may return NULL.
 * The caller frees the array. */
struct short_text *view_items_short_names(const struct app *app, const struct view_item *items, size_t count,
                                          int width, const char *(*name_of)(const void *value));
/* The same for the view's items, from the cursor's top up to `end`. */
struct short_text *view_short_names(const struct app *app, const struct view *view, size_t end, int width,
                                    const char *(*name_of)(const void *value));
/* The heading of a view that is about one index. `remark` goes at its end, and may be NULL. */
void view_draw_subject(const struct app *app, const struct view *view, struct area *area, const char *remark);
/* Takes the top line of `area` for the titles of a list. */
struct pen view_heading(struct area *area);
/* Takes up to half of `area`, from the bottom, for the whole text of a selected line. Clears the page. */
void view_draw_box(struct page *page, struct area *area);

#endif

/* Calls that block, each made on a thread of its own so that keys always answer. All functions here are for
 * the main thread. */
#ifndef FLINTOP_TUI_DASHBOARD_STATE_TASKS_H
#define FLINTOP_TUI_DASHBOARD_STATE_TASKS_H

#include "core/http/client.h"

struct app;
struct task;
struct tasks;

/* What a task's work may use. Both are its own, so it can outlive a profile or the dashboard. */
struct task_context {
    struct settings *settings;
    struct http_client *http; /* NULL unless the type asks for one */
};

struct task_type {
    /* On the thread; it touches only `data`. */
    int (*work)(void *data, const struct task_context *context, struct error *err);
    /* On the main thread, unless the task was cancelled. `failure` is NULL if the work succeeded. */
    void (*finish)(struct app *app, void *data, const struct error *failure);
    /* Frees what `data` owns; may be NULL. */
    void (*clear)(void *data);
    bool needs_http;
    bool confirmed; /* work that the user agreed to: never cut short, and waited for by tasks_settle */
};

MUST_CHECK int tasks_new(struct tasks **out, struct error *err);
/* Waits for confirmed work and finishes it; cancels the rest. */
void tasks_settle(struct tasks *tasks, struct app *app);
/* Cancels all, and leaves behind any that will not end soon. */
void tasks_free(struct tasks *tasks);
/* Readable when tasks_finish has something to do. */
int tasks_fd(const struct tasks *tasks);
void tasks_finish(struct tasks *tasks, struct app *app);

/* Takes `data`, which is freed with free. Failing to start is reported to `finish` like any failure. Unless
 * `handle` is NULL, it points at the task until that is finished or cancelled, and is then set to NULL. */
void task_start(struct tasks *tasks, const struct settings *settings, const struct task_type *type,
                void *data, struct task **handle);
/* Does nothing for NULL. */
void task_cancel(struct task *task);
void tasks_cancel_all(struct tasks *tasks);

#endif

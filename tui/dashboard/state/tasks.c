#include "tui/dashboard/state/tasks.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/files.h"

#define EXIT_WAIT_MS 500

struct task {
    struct task_type type;
    void *data;
    struct task **handle;
    struct task_context context;
    struct error error;
    int result, wake_fd;
    pthread_t thread;
    bool has_thread, cancelled;
    atomic_bool done;
    struct task *next;
};

struct tasks {
    struct task *first;
    int wake[2];
};

int tasks_new(struct tasks **out, struct error *err)
{
    struct tasks *tasks = xcalloc(1, sizeof *tasks);
    if (pipe2(tasks->wake, O_CLOEXEC | O_NONBLOCK) < 0) {
        free(tasks);
        return error_errno(err, "cannot make a pipe");
    }
    *out = tasks;
    return 0;
}

int tasks_fd(const struct tasks *tasks)
{
    return tasks->wake[0];
}

static void report_done(struct task *task)
{
    task->done = true;
    (void)fd_write_all(task->wake_fd, "", 1); /* a full pipe wakes the loop just as well */
}

static void *task_main(void *argument)
{
    struct task *task = argument;
    task->result = task->type.work(task->data, &task->context, &task->error);
    report_done(task);
    return NULL;
}

static int task_launch(struct task *task, const struct settings *settings)
{
    json_t *copy = settings_to_json(settings);
    int rc = settings_from_json(&task->context.settings, copy, &task->error);
    json_decref(copy);
    if (rc < 0)
        return -1;
    if (task->type.needs_http &&
        http_client_new(&task->context.http, task->context.settings, &task->error) < 0)
        return -1;
    errno = pthread_create(&task->thread, NULL, task_main, task);
    return errno ? error_errno(&task->error, "cannot start a thread") : 0;
}

void task_start(struct tasks *tasks, const struct settings *settings, const struct task_type *type,
                void *data, struct task **handle)
{
    struct task *task = xcalloc(1, sizeof *task);
    task->type = *type;
    task->handle = handle;
    if (handle)
        *handle = task;
    task->data = data;
    task->wake_fd = tasks->wake[1];
    task->next = tasks->first;
    tasks->first = task;
    task->has_thread = task_launch(task, settings) == 0;
    if (!task->has_thread) {
        task->result = -1;
        report_done(task);
    }
}

void task_cancel(struct task *task)
{
    if (!task)
        return;
    if (task->handle)
        *task->handle = NULL;
    task->handle = NULL;
    task->cancelled = true;
    if (task->context.http && !task->type.confirmed)
        http_cancel(task->context.http);
}

void tasks_cancel_all(struct tasks *tasks)
{
    for (struct task *task = tasks->first; task; task = task->next)
        task_cancel(task);
}

static struct task *take_done(struct tasks *tasks)
{
    for (struct task **link = &tasks->first; *link; link = &(*link)->next) {
        struct task *task = *link;
        if (task->done) {
            *link = task->next;
            return task;
        }
    }
    return NULL;
}

void tasks_finish(struct tasks *tasks, struct app *app)
{
    char bytes[64];
    while (read(tasks->wake[0], bytes, sizeof bytes) > 0)
        ;
    for (struct task *task = take_done(tasks); task; task = take_done(tasks)) {
        if (task->has_thread)
            pthread_join(task->thread, NULL);
        if (task->handle)
            *task->handle = NULL;
        if (!task->cancelled)
            task->type.finish(app, task->data, task->result < 0 ? &task->error : NULL);
        if (task->type.clear)
            task->type.clear(task->data);
        free(task->data);
        http_client_free(task->context.http);
        settings_free(task->context.settings);
        free(task);
    }
}

static bool has_confirmed_work(const struct tasks *tasks)
{
    for (const struct task *task = tasks->first; task; task = task->next)
        if (task->type.confirmed)
            return true;
    return false;
}

static void wait_and_finish(struct tasks *tasks, struct app *app)
{
    struct pollfd wake = {.fd = tasks->wake[0], .events = POLLIN};
    poll(&wake, 1, EXIT_WAIT_MS / 5);
    tasks_finish(tasks, app);
}

void tasks_settle(struct tasks *tasks, struct app *app)
{
    for (struct task *task = tasks->first; task; task = task->next)
        if (!task->type.confirmed)
            task_cancel(task);
    while (has_confirmed_work(tasks))
        wait_and_finish(tasks, app);
}

void tasks_free(struct tasks *tasks)
{
    if (!tasks)
        return;
    tasks_cancel_all(tasks);
    int64_t deadline_ms = clock_steady_ms() + EXIT_WAIT_MS;
    while (tasks->first && clock_steady_ms() < deadline_ms)
        wait_and_finish(tasks, NULL);
    /* One that is left behind may yet write to the pipe. */
    if (!tasks->first) {
        close(tasks->wake[0]);
        close(tasks->wake[1]);
    }
    free(tasks);
}

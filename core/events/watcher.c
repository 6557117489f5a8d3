#include "core/events/watcher.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/spawn.h"
#include "core/events/event_recorder.h"
#include "core/poll/poller.h"

struct watcher {
    struct http_client *http;
    struct poller *poller; /* these two are the thread's */
    struct event_recorder recorder;
    int64_t interval_ms;
    pthread_t thread;
    int news_fd;

    pthread_mutex_t lock; /* over the rest */
    pthread_cond_t wake;
    struct watch_status status;
    bool stopping, paused, poll_now;
};

/* With the lock held. False when it is time to stop. */
static bool await_turn(struct watcher *watcher, int64_t due_ms)
{
    struct timespec due = {due_ms / SECOND_MS, due_ms % SECOND_MS * 1000000};
    while (!watcher->stopping && !watcher->poll_now) {
        if (watcher->paused)
            pthread_cond_wait(&watcher->wake, &watcher->lock);
        else if (clock_steady_ms() < due_ms)
            pthread_cond_clockwait(&watcher->wake, &watcher->lock, CLOCK_MONOTONIC, &due);
        else
            break;
    }
    return !watcher->stopping;
}

static void poll_once(struct watcher *watcher, bool thorough)
{
    struct snapshot *fresh = NULL, *old = NULL;
    struct error problem = {0};
    int64_t began_ms = clock_now_ms();
    if (poller_poll(&fresh, watcher->poller, thorough, &problem) == 0) {
        problem = (struct error){0};
        event_recorder_poll(&watcher->recorder, fresh, began_ms);
    } else if (problem.kind != ERROR_CANCELLED) {
        event_recorder_failure(&watcher->recorder, &problem);
    }
    pthread_mutex_lock(&watcher->lock);
    if (fresh) {
        old = watcher->status.snapshot;
        watcher->status.snapshot = fresh;
    }
    if (problem.kind == ERROR_NONE)
        watcher->status.confirmed_ms = clock_now_ms();
    watcher->status.problem = problem;
    watcher->status.polling_since_ms = 0;
    pthread_mutex_unlock(&watcher->lock);
    eventfd_write(watcher->news_fd, 1); /* it fails only when it is readable already */
    snapshot_unref(old);
}

static void *watch(void *context)
{
    struct watcher *watcher = context;
    int64_t due_ms = 0;
    pthread_mutex_lock(&watcher->lock);
    while (await_turn(watcher, due_ms)) {
        bool thorough = watcher->poll_now;
        watcher->poll_now = false;
        watcher->status.polling_since_ms = clock_now_ms();
        pthread_mutex_unlock(&watcher->lock);
        int64_t began_ms = clock_steady_ms();
        poll_once(watcher, thorough);
        /* A cluster too slow for the interval still gets a rest. */
        int64_t rested_ms = clock_steady_ms() + watcher->interval_ms / 2;
        due_ms = began_ms + watcher->interval_ms > rested_ms ? began_ms + watcher->interval_ms : rested_ms;
        pthread_mutex_lock(&watcher->lock);
    }
    pthread_mutex_unlock(&watcher->lock);
    return NULL;
}

static void release(struct watcher *watcher)
{
    snapshot_unref(watcher->status.snapshot);
    event_recorder_clear(&watcher->recorder);
    poller_free(watcher->poller);
    http_client_free(watcher->http);
    if (watcher->news_fd >= 0)
        close(watcher->news_fd);
    pthread_cond_destroy(&watcher->wake);
    pthread_mutex_destroy(&watcher->lock);
    free(watcher);
}

int watcher_start(struct watcher **out, const struct settings *settings, struct error *err)
{
    struct watcher *watcher = xmalloc(sizeof *watcher);
    *watcher = (struct watcher){.recorder.settings = settings,
                                .interval_ms = settings->watch.interval,
                                .news_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .wake = PTHREAD_COND_INITIALIZER};
    int rc = watcher->news_fd < 0 ? error_errno(err, "cannot start watching")
                                  : http_client_new(&watcher->http, settings, err);
    if (rc == 0) {
        watcher->poller = poller_new(watcher->http, true);
        rc = poller_measure_lag(watcher->poller, err);
    }
    if (rc == 0) {
        int failure = spawn_thread(&watcher->thread, watch, watcher);
        rc = failure ? error_set(err, ERROR_FAILED, "cannot start watching: %s", strerror(failure)) : 0;
    }
    if (rc < 0) {
        release(watcher);
        return -1;
    }
    *out = watcher;
    return 0;
}

static void set_flag(struct watcher *watcher, bool *flag, bool value)
{
    pthread_mutex_lock(&watcher->lock);
    *flag = value;
    pthread_cond_signal(&watcher->wake);
    pthread_mutex_unlock(&watcher->lock);
}

void watcher_free(struct watcher *watcher)
{
    if (!watcher)
        return;
    set_flag(watcher, &watcher->stopping, true);
    http_cancel(watcher->http);
    pthread_join(watcher->thread, NULL);
    release(watcher);
}

int watcher_fd(const struct watcher *watcher)
{
    return watcher->news_fd;
}

void watcher_status(struct watch_status *out, struct watcher *watcher)
{
    eventfd_t polls = 0;
    eventfd_read(watcher->news_fd, &polls); /* it fails only when there is no news */
    pthread_mutex_lock(&watcher->lock);
    *out = watcher->status;
    snapshot_ref(out->snapshot);
    pthread_mutex_unlock(&watcher->lock);
}

void watcher_poll_now(struct watcher *watcher)
{
    set_flag(watcher, &watcher->poll_now, true);
}

void watcher_select(struct watcher *watcher, const char *index)
{
    poller_select(watcher->poller, index);
}

void watcher_pause(struct watcher *watcher, bool paused)
{
    set_flag(watcher, &watcher->paused, paused);
}

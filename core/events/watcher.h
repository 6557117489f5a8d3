/* Polls on a thread of its own, publishes snapshots, and records the events it sees. No call here waits for
 * the cluster. */
#ifndef FLINTOP_EVENTS_WATCHER_H
#define FLINTOP_EVENTS_WATCHER_H

#include "core/poll/snapshot.h"

struct watcher;

struct watch_status {
    struct snapshot *snapshot; /* the last good one, which the caller releases; NULL before the first */
    int64_t confirmed_ms;      /* when it was last found to be current */
    struct error problem;      /* why the last poll failed, or ERROR_NONE */
    int64_t polling_since_ms;  /* of a poll under way, or 0 */
};

/* `settings` must outlive it. */
MUST_CHECK int watcher_start(struct watcher **out, const struct settings *settings, struct error *err);
void watcher_free(struct watcher *watcher);
/* Readable when there is news. */
int watcher_fd(const struct watcher *watcher);
/* Takes the news, and drains the descriptor. */
void watcher_status(struct watch_status *out, struct watcher *watcher);
/* Reads entries, definitions and sizes at once, due or not. */
void watcher_poll_now(struct watcher *watcher);
/* Names the index that the operator looks at, whose job is then asked about; NULL for none. */
void watcher_select(struct watcher *watcher, const char *index);
void watcher_pause(struct watcher *watcher, bool paused);

#endif

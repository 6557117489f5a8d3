/* Gets the notices of the outboxes delivered. Each receiver has one delivery under way at most, on a thread
 * of its own, so that a dead one delays nothing else. A notice leaves its outbox only once it has been taken.
 */
#ifndef FLINTOP_SUPERVISE_DISPATCHER_H
#define FLINTOP_SUPERVISE_DISPATCHER_H

#include "core/supervise/counters.h"
#include "core/supervise/incidents.h"
#include "core/supervise/log.h"
#include "core/supervise/receiver.h"

/* Lends everything to the dispatcher. */
struct dispatcher_setup {
    const struct receivers *receivers;
    struct notice_counters *counters;
    const struct serve_log *log;
    int wake_fd; /* an eventfd, written when a delivery ends */
    bool dry_run;
};

struct outbox {
    struct incidents *incidents;
    bool *changed; /* set when a notice leaves it */
    bool held;     /* nothing is sent from it, but a delivery that was under way still counts */
};

struct dispatcher;

struct dispatcher *dispatcher_new(struct dispatcher_setup setup);
/* Takes in the deliveries that have ended, and begins those that are due. It does not wait. */
void dispatcher_work(struct dispatcher *dispatcher, const struct outbox *outboxes, size_t count,
                     int64_t now_ms);
/* Gives deliveries a moment to end, and cancels the rest. */
void dispatcher_finish(struct dispatcher *dispatcher, const struct outbox *outboxes, size_t count);
/* After dispatcher_finish, if it has worked. */
void dispatcher_free(struct dispatcher *dispatcher);

#endif

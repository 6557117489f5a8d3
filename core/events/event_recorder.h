/* Turns what a watcher sees into events. Failing to write them does not stop the watching. */
#ifndef FLINTOP_EVENTS_EVENT_RECORDER_H
#define FLINTOP_EVENTS_EVENT_RECORDER_H

#include "core/poll/snapshot.h"

/* Start with `settings`. */
struct event_recorder {
    const struct settings *settings;
    struct snapshot *last;
    json_t *unmeasured;    /* names that have read ok since the first snapshot, for want of a measurement */
    int64_t last_began_ms; /* of the last poll that succeeded */
    bool cut_off;          /* the last poll failed, and that is recorded */
};

void event_recorder_clear(struct event_recorder *recorder);
/* After a poll that began at `began_ms`. `snapshot` is NULL if nothing changed. */
void event_recorder_poll(struct event_recorder *recorder, struct snapshot *snapshot, int64_t began_ms);
void event_recorder_failure(struct event_recorder *recorder, const struct error *problem);

#endif

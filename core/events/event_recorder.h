/* Turns what a watcher sees into events. A disk that takes none of them does not stop the watching. */
#ifndef FLINTOP_EVENTS_EVENT_RECORDER_H
#define FLINTOP_EVENTS_EVENT_RECORDER_H

#include "core/poll/snapshot.h"

struct witness;

struct witness *witness_new(const struct settings *settings);
void witness_free(struct witness *witness);
/* After a poll that began at `began_ms`. `snapshot` is NULL if nothing changed. */
void witness_poll(struct witness *witness, struct snapshot *snapshot, int64_t began_ms);
void witness_failure(struct witness *witness, const struct error *problem);

#endif

/* How each index stood over time, as far as the events tell. */
#ifndef FLINTOP_EVENTS_TIMELINE_H
#define FLINTOP_EVENTS_TIMELINE_H

#include "core/base/map.h"
#include "core/events/events.h"
#include "core/poll/snapshot.h"

/* Start from {0}, which is empty. */
struct timeline {
    struct event_list events;
    struct map by_index; /* of struct event_series, by name */
    struct event_series {
        const struct event **items; /* oldest first */
        size_t count;
    } gaps, beginnings; /* when watching began anew */
};

/* A later one hides an earlier one in the same cell. */
enum timeline_mark {
    MARK_NONE,
    MARK_OTHER,
    MARK_ACK,
    MARK_RECOVER,
};

struct timeline_cell {
    bool watched;             /* for any part of its time */
    struct standing standing; /* the worst in that time */
    enum timeline_mark mark;  /* an operation that succeeded */
};

struct timeline_span {
    int64_t from_ms, until_ms; /* `until_ms` is now */
    size_t cell_count;
};

/* Takes the events. */
void timeline_make(struct timeline *out, struct event_list events);
void timeline_free(struct timeline *timeline);
/* Lends the index's events, oldest first, and returns how many there are. */
size_t timeline_events(const struct event *const **out, const struct timeline *timeline, const char *index);
/* The time of its last event, or 0. */
int64_t timeline_last_ms(const struct timeline *timeline, const char *index);
/* `cells` must be zeroed. `row` is the index as it is now. */
void timeline_fill(struct timeline_cell *cells, const struct timeline *timeline,
                   const struct snapshot_row *row, struct timeline_span span);

#endif

/* This machine's events and the shared history, as one list. */
#ifndef FLINTOP_EVENTS_SHARED_EVENTS_H
#define FLINTOP_EVENTS_SHARED_EVENTS_H

#include "core/events/history.h"

struct history_source {
    bool is_shared;         /* else the events are this machine's alone */
    const char *datasource; /* of the supervisor whose gaps count; NULL for the whole cluster's */
    struct error problem;   /* why the shared history was not read; ERROR_NONE too if there is none */
};

/* As events_read. It fails only if this machine's events cannot be read. `source` may be NULL. */
MUST_CHECK int events_read_shared(struct event_list *out, struct history_source *source,
                                  struct http_client *http, int64_t since_ms, struct error *err);

struct shared_part {
    const struct history *history;
    const char *datasource;            /* as in history_source */
    int64_t watched_ms, good_until_ms; /* from the lease */
    int64_t kept_since_ms, since_ms,
        now_ms; /* the history reaches back to the first, and was read from the second */
};

/* Pure. What both have is listed once, and a gap is a time when neither was watching. */
void events_merge(struct event_list *events, const struct shared_part *shared);

#endif

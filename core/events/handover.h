/* The hand-over between shifts: each outage of a period, what is still open or acked, what was done, and when
 * nobody was watching. */
#ifndef FLINTOP_EVENTS_HANDOVER_H
#define FLINTOP_EVENTS_HANDOVER_H

#include "core/events/outages.h"
#include "core/events/shared_events.h"

/* It lends its text from the hand-over; any but `index` may be NULL. */
struct past_outage {
    const char *index, *datasource;
    enum condition condition; /* the last */
    const char *cause, *cause_label;
    int64_t began_ms;               /* 0 if that is not known */
    int64_t ended_ms;               /* 0 while it is open */
    bool end_unseen;                /* it ended by then, with nobody watching */
    struct standing after;          /* once it has ended */
    const char *operation, *by;     /* what ended it */
    const struct snapshot_row *row; /* while it is open, if the cluster could be read */
};

/* Owns everything. */
struct handover {
    char *cluster;
    char *datasource; /* the only one wanted, or NULL */
    int64_t since_ms, until_ms, now_ms;
    struct event_list events;
    struct history_source source;
    struct outages known;        /* to the supervisor, as open */
    struct snapshot *snapshot;   /* NULL if the cluster could not be read */
    struct error unread;         /* then, why */
    struct past_outage *outages; /* by their beginning */
    size_t outage_count;
};

enum handover_format {
    HANDOVER_TEXT,
    HANDOVER_MARKDOWN,
};

/* It blocks. What cannot be read of the cluster is said in the hand-over. `until_ms` 0 is now. */
MUST_CHECK int handover_read(struct handover *out, struct http_client *http, int64_t since_ms,
                             int64_t until_ms, struct error *err);
/* Pure: fills `outages` from the rest. */
void handover_find_outages(struct handover *handover);
void handover_free(struct handover *handover);

/* Lines that are safe for a terminal. The caller frees them. */
char *handover_print(const struct handover *handover, enum handover_format format);
json_t *handover_json(const struct handover *handover);

#endif

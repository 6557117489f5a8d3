/* The shared history: what supervisors saw, and what any machine did, kept in OpenSearch. */
#ifndef FLINTOP_EVENTS_HISTORY_H
#define FLINTOP_EVENTS_HISTORY_H

#include "core/events/events.h"
#include "core/store/history_index.h"

/* Owns its text, any of which may be NULL. Times are by the cluster's clock. */
struct history_record {
    char *id; /* the same for whoever records the same thing */
    enum event_kind kind;
    int64_t at_ms;
    int64_t since_ms; /* when the outage, or the gap, began; 0 for the gap before anybody watched */
    char *index, *datasource, *text;
    char *from, *to; /* conditions, or "absent" */
    char *cause, *cause_label;
    bool ends_outage;
    char *operation, *by; /* what succeeded, or what ended the outage */
};

struct history {
    struct history_record *items;
    size_t count;
};

/* Takes what the record owns. */
void history_push(struct history *history, struct history_record record);
/* Removes the oldest `count`. */
void history_shift(struct history *history, size_t count);
void history_free(struct history *history);

MUST_CHECK int history_add(struct http_client *http, const struct history_record *records, size_t count,
                           struct error *err);
/* For a confirmed change. It is no failure that there is no history, or that this user may not see it. */
MUST_CHECK int history_add_change(struct http_client *http, struct history_record *record, struct error *err);
/* Oldest first. With cluster.datasource set, records about other data sources' indices are left out. */
MUST_CHECK int history_read(struct history *out, struct http_client *http, int64_t since_ms,
                            struct error *err);
/* Removes some of the records from before `before_ms`, and says whether more are left. */
MUST_CHECK int history_prune(bool *more, struct http_client *http, int64_t before_ms, struct error *err);

#endif

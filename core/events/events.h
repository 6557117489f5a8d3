/* What was seen and done on a cluster, and when nobody was watching; on disk, within events.max_size. */
#ifndef FLINTOP_EVENTS_EVENTS_H
#define FLINTOP_EVENTS_EVENTS_H

#include "core/config/settings.h"

enum event_kind {
    EVENT_SEEN,    /* a change of state or condition */
    EVENT_MADE,    /* an operation run from this machine */
    EVENT_CLUSTER, /* about no one index */
    EVENT_GAP,     /* nobody was watching until `until_ms` */
};

struct event {
    enum event_kind kind;
    int64_t at_ms, until_ms;
    char *index; /* or NULL */
    char *text;
};

struct event_list {
    struct event *items;
    size_t count;
};

/* A change as one watcher saw it: `topic` came to be `outcome`. It lends everything. */
struct seen_change {
    enum event_kind kind;
    const char *index, *datasource; /* or NULL */
    const char *topic, *outcome, *text;
};

/* Safe from several processes and threads. */
MUST_CHECK int events_record(const struct settings *settings, enum event_kind kind, const char *index,
                             const char *text, struct error *err);
/* Leaves out those that another watcher has recorded after `since_ms`, this one's previous look. */
MUST_CHECK int events_record_changes(const struct settings *settings, const struct seen_change *changes,
                                     size_t count, int64_t since_ms, struct error *err);
/* Says that the cluster, or its cluster.datasource, has just been read, by a poll that began at `began_ms`,
 * and records any gap before.
 */
MUST_CHECK int events_mark_watched(bool *after_gap, const struct settings *settings, int64_t began_ms,
                                   struct error *err);
/* Oldest first, gaps included. With cluster.datasource set, changes seen in others are left out. */
MUST_CHECK int events_read(struct event_list *out, const struct settings *settings, int64_t since_ms,
                           struct error *err);
void event_list_free(struct event_list *list);
const char *event_kind_name(enum event_kind kind);

#endif

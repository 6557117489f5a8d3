/* What was seen and done on a cluster, and when nobody was watching; on disk, within events.max_size. */
#ifndef FLINTOP_EVENTS_EVENTS_H
#define FLINTOP_EVENTS_EVENTS_H

#include "core/config/settings.h"
#include "core/model/cause.h"
#include "core/model/condition.h"

#define TOPIC_WATCHING "watching"
#define OUTCOME_ABSENT "absent"

enum event_kind {
    EVENT_SEEN,    /* a change of state or condition */
    EVENT_MADE,    /* an operation */
    EVENT_CLUSTER, /* about no one index */
    EVENT_GAP,     /* nobody was watching until `until_ms` */
};

/* How an index stood at some time. */
struct standing {
    enum {
        STANDING_NOT_KNOWN,
        STANDING_ABSENT,
        STANDING_CONDITION,
    } kind;
    enum condition condition;
};

struct event {
    enum event_kind kind;
    int64_t at_ms, until_ms;
    char *index; /* or NULL */
    char *text;

    char *datasource;              /* of a change that was seen, or NULL */
    struct standing before, after; /* likewise; release 0.1.0 did not record `before` */
    char *cause, *cause_label;     /* likewise */
    char *operation;               /* that was made, if it succeeded, or that ended an outage; or NULL */
    char *by;                      /* who made it; known only from the shared history */
    int64_t outage_since_ms;       /* likewise: when the outage that the change belongs to began */
    bool has_no_beginning;         /* the gap before anybody first watched */
    bool begins_watching;          /* nobody knew how the indices stood before: see event_found */
    json_t *found;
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
    const struct cause *cause; /* or NULL */
    const char *was;           /* the outcome before, or NULL */
    json_t *found;             /* when watching begins: see event_found; or NULL */
};

/* Safe from several processes and threads. */
MUST_CHECK int events_record(const struct settings *settings, enum event_kind kind, const char *index,
                             const char *text, struct error *err);
/* `datasource` may be NULL. `operation` is NULL unless it succeeded. */
MUST_CHECK int events_record_made(const struct settings *settings, const char *index, const char *datasource,
                                  const char *operation, const char *text, struct error *err);
/* Leaves out those that another watcher has recorded after `since_ms`, this one's previous look. */
MUST_CHECK int events_record_changes(const struct settings *settings, const struct seen_change *changes,
                                     size_t count, int64_t since_ms, struct error *err);
/* Says that the cluster, or its cluster.datasource, has just been read, by a poll that began at `began_ms`,
 * and records any gap before.
 */
MUST_CHECK int events_mark_watched(bool *after_gap, const struct settings *settings, int64_t began_ms,
                                   struct error *err);
/* Oldest first, gaps included. With cluster.datasource set, changes in others are left out. */
MUST_CHECK int events_read(struct event_list *out, const struct settings *settings, int64_t since_ms,
                           struct error *err);
/* How an index stood when watching began. The event holds {"datasource": the only one watched, if so,
 * "conditions": {name: condition}} for those that were not ok, unless there were very many. */
struct standing event_found(const struct event *event, const char *index, const char *datasource);
/* "nobody was watching for 5m00s". `from_ms` may be 0. The caller frees it. */
char *event_gap_text(int64_t from_ms, int64_t until_ms, bool open);
void event_list_free(struct event_list *list);
const char *event_kind_name(enum event_kind kind);

#endif

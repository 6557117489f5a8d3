/* The outages that are open, and how each snapshot moves them on. An outage lasts from when an index is first
 * not ok until it is ok, dropped or gone, whatever conditions it passes through. Pure, with the time passed
 * in. */
#ifndef FLINTOP_EVENTS_OUTAGES_H
#define FLINTOP_EVENTS_OUTAGES_H

#include "core/events/history.h"
#include "core/poll/snapshot.h"

/* The supervisors' document that holds them, under "outages". */
#define STATE_NAME "state"

/* Times are by the cluster's clock. */
struct outage {
    uint64_t key;
    char *index, *datasource;
    enum condition condition;
    char *cause, *cause_label;      /* the last that was known, or NULL */
    int64_t since_ms;               /* for a job that died, its last sign of life */
    int64_t seen_ms;                /* when it was noticed */
    int64_t operation_ms;           /* of the last operation that did not end it */
    const struct snapshot_row *row; /* in the last snapshot; NULL if that could not show it */
};

/* Start from {0}. */
struct outages {
    struct outage *items; /* by key */
    size_t count;
    int64_t revision; /* rises with each update that makes records, and so keeps their ids apart */
};

uint64_t outage_key(const char *index, const char *datasource);
/* When the job of a failed or stale index last showed life, by the cluster's clock; else 0. */
int64_t outage_death_ms(const struct snapshot_row *row, int64_t now_ms);
/* Or NULL. */
struct outage *outages_find(const struct outages *outages, uint64_t key);
/* Adds a record for each transition, and says whether anything changed. `now_ms` is by this machine's clock.
 */
bool outages_update(struct outages *outages, struct history *transitions, const struct snapshot *snapshot,
                    int64_t now_ms);
void outages_free(struct outages *outages);

/* As a JSON value. There may be ten thousand, so no tree is built. */
void outages_write(struct buffer *out, const struct outages *outages);
void outages_scan(struct outages *out, struct token value);

#endif

/* Every Flint index of a cluster at one moment. Immutable and shared by reference. */
#ifndef FLINTOP_WATCH_SNAPSHOT_H
#define FLINTOP_WATCH_SNAPSHOT_H

#include "core/http/client.h"
#include "core/model/cause.h"
#include "core/model/condition.h"

#define TREND_LENGTH 16

/* What watching over time has shown. Oldest first. */
struct trend {
    float rows_per_second;      /* -1 when not known */
    float growth[TREND_LENGTH]; /* rows a second, per cycle of sizes; -1 for no sample */
    int8_t beats[TREND_LENGTH]; /* per expected beat: 1 seen, 0 missed, -1 not watched */
};

struct snapshot_row {
    struct index_row index;
    struct verdict verdict;
    const struct cause *cause; /* of a current failure, or NULL; an error without it is past */
    unsigned notes;            /* a bit for each enum note */
    const struct trend *trend; /* NULL when nothing is known */
};

struct banner {
    enum severity severity;
    char *text;
};

struct snapshot {
    struct snapshot_row *rows; /* worst first, then by name; name and datasource together are unique */
    size_t row_count;
    size_t counts[CONDITION_COUNT];
    struct banner *banners; /* failures by cause, unreadable logs, many going stale together, clock skew */
    size_t banner_count;
    char *cluster_name; /* NULL when not known */
    enum health health;
    int64_t taken_ms;

    _Atomic int references;
};

/* Reads everything once; of cluster.datasource alone, if that is set. */
int snapshot_read(struct snapshot **out, struct http_client *http, struct error *err);
struct snapshot *snapshot_ref(struct snapshot *snapshot);
void snapshot_unref(struct snapshot *snapshot);

#endif

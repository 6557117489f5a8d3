/* Every Flint index of a cluster at one moment. Immutable and shared by reference. */
#ifndef FLINTOP_POLL_SNAPSHOT_H
#define FLINTOP_POLL_SNAPSHOT_H

#include "core/base/arena.h"
#include "core/http/client.h"
#include "core/model/cause.h"
#include "core/model/condition.h"

#define TREND_LENGTH 16

/* What watching over time has shown. Oldest first. */
struct trend {
    float rows_per_second;      /* -1 when not known */
    float growth[TREND_LENGTH]; /* rows a second, per cycle of sizes; -1 for no sample */
    int8_t beats[TREND_LENGTH]; /* per expected beat: 1 seen, 0 missed, -1 not watched */
    int64_t grew_ms;            /* when a write was last seen, or 0 */
    int64_t since_ms;           /* when its size was first read */
};

struct snapshot_row {
    struct index_row index;
    struct verdict verdict;
    const struct cause *cause; /* of a current failure, or NULL; an error without it is past */
    unsigned notes;            /* a bit for each enum note */
    const struct trend *trend; /* NULL when nothing is known */
};

enum banner_kind {
    BANNER_REMARK,
    BANNER_UNREADABLE,
    BANNER_FAILURES, /* one for each cause */
    BANNER_LOG_BLOCKED,
    BANNER_SILENCE, /* many heartbeats stopped together */
    BANNER_CLOCK,
    BANNER_DISABLED, /* data sources */
    BANNER_KIND_COUNT,
};

struct banner {
    enum severity severity;
    char *text;
    enum banner_kind kind;
    char *filter; /* picks the indices that it is about; NULL if it is about no particular ones */
};

struct snapshot {
    struct snapshot_row *rows; /* worst first, then by name; name and datasource together are unique */
    size_t row_count;
    size_t counts[CONDITION_COUNT];
    struct banner *banners;
    size_t banner_count;
    char *cluster_name; /* NULL when not known */
    enum health health;
    int64_t taken_ms;
    int64_t clock_offset_ms; /* as in each row */
    const char *watch_only;  /* why no entry can be changed: no log is both readable and writable; or NULL */
    bool incomplete; /* a log or the list of indices is unreadable, so there may be more than `rows` */

    struct arena texts; /* what rows point into */
    struct trend *trends;
    struct team_causes *causes;

    _Atomic int references;
};

struct limits limits_from_settings(const struct settings *settings);

/* Sorts the rows and counts them, before it is shared. */
void snapshot_arrange(struct snapshot *snapshot);
/* For qsort: the order of its rows, worst first. */
int snapshot_compare_rows(const void *a, const void *b);
/* ". Did you mean NAME?", or "" if no index's name is near. The caller frees it. */
char *snapshot_suggest(const struct snapshot *snapshot, const char *typed);
struct snapshot *snapshot_ref(struct snapshot *snapshot);
void snapshot_unref(struct snapshot *snapshot);

#endif

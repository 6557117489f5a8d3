/* Pairs cached entries with cached data indices, and judges the rows that result. It makes no requests. */
#ifndef FLINTOP_POLL_JOIN_H
#define FLINTOP_POLL_JOIN_H

#include "core/base/encoding.h"
#include "core/poll/cluster_reader.h"
#include "core/poll/job_cycle.h"
#include "core/poll/lag_cycle.h"

/* Where a row came from. It has an entry, an index or both. */
struct row_origin {
    struct log_cache *log;
    struct cached_entry *entry;
    struct cached_index *index;
};

/* The rows lend from the cluster reader's caches, and must be joined again when those change. */
struct join {
    struct snapshot_row *rows;
    struct row_origin *origins;
    size_t count;
    size_t elsewhere; /* indices left out, since their entry is in a state log that is not watched */
};

/* What a row is judged by, besides its entry and index. A fact from a slower source belongs here. */
struct join_facts {
    const struct settings *settings;
    struct limits limits;
    struct team_causes *causes;
    char installation[RANDOM_ID_SIZE]; /* this machine's, or "" */
    struct text_list disabled_sources;
    struct job_cycle *jobs;
    struct lag_cycle *lag;    /* NULL unless lag is being measured */
    int64_t previous_poll_ms; /* when the last finished poll began, or 0 */
    bool needs_resync;        /* the last poll did not finish, or there was none */
};

void join_rows(struct join *join, struct cluster_reader *cluster, const struct join_facts *facts);
void join_clear(struct join *join);

#endif

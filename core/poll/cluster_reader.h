/* Decides what a poll must read from the cluster, and sends those requests side by side. */
#ifndef FLINTOP_POLL_CLUSTER_READER_H
#define FLINTOP_POLL_CLUSTER_READER_H

#include "core/poll/index_reader.h"
#include "core/poll/log_reader.h"

/* Keeps a costly read from taking more than a small share of the time, however often it is wanted. */
struct throttle {
    bool wanted;
    int64_t allowed_ms; /* by the steady clock */
};

struct cluster_reader {
    struct poll_client client;
    struct log_reader logs;
    struct index_reader indices;
    int64_t clock_offset_ms; /* as in struct index_row */

    /* A slow cycle comes every watch.sizes_interval. It also reads sizes, and retries what was refused. */
    bool slow_cycle;
    int64_t next_slow_cycle_ms; /* by the steady clock */
    struct throttle listing;    /* of definitions and health */
    char *state_uuid;           /* of the cluster state, or NULL */
    uint64_t schedules_digest;
};

void cluster_reader_init(struct cluster_reader *cluster, struct poll_client client);
void cluster_reader_clear(struct cluster_reader *cluster);
/* Reads what is due. With `everything`, all of it is. */
MUST_CHECK int cluster_reader_update(struct cluster_reader *cluster, bool everything, struct error *err);

#endif

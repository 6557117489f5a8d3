/* The cluster's clock, which is the one that every machine can read. Times that flintop stores in the cluster
 * are by it, and so are the deadlines that it judges. */
#ifndef FLINTOP_STORE_CLUSTER_CLOCK_H
#define FLINTOP_STORE_CLUSTER_CLOCK_H

#include "core/http/client.h"

/* Replies carry no date, and this needs no monitoring permission: the bucket starts at the cluster's time. */
#define CLOCK_AGGREGATION \
    "\"clock\":{\"date_range\":{\"field\":\"unmapped\",\"ranges\":[{\"from\":\"now\"}]}}"
#define NOTABLE_OFFSET_MS 2000

/* The cluster's clock less this machine's; 0 if that is small, or has never been told. `log` is any state
 * log, which need not exist. A process asks the cluster only now and then, and when its own clock is set. */
int64_t cluster_clock_offset_ms(struct http_client *http, const char *log);
int64_t cluster_now_ms(struct http_client *http, const char *log);

#endif

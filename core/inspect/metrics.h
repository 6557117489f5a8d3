/* Snapshots as Prometheus metrics, for `flintop metrics` and `flintop serve`. */
#ifndef FLINTOP_INSPECT_METRICS_H
#define FLINTOP_INSPECT_METRICS_H

#include "core/poll/snapshot.h"

/* Start from {0}, and free `text`. */
struct metrics {
    struct buffer text; /* Prometheus's text format */
    /* If set, it takes each sample as {name, labels, value}, and `text` stays empty. */
    void (*take_json)(json_t *sample, void *context);
    void *context;
    const char *name; /* of the metric being written */
};

struct metric_label {
    const char *name, *value;
};

struct cluster_reading {
    const char *cluster;
    bool up;
    struct snapshot *snapshot; /* or NULL */
    int64_t read_ms;           /* when it was last found to be current */
};

/* A name that ends in _total is a counter, and any other a gauge. */
void metrics_begin(struct metrics *metrics, const char *name, const char *help);
/* `labels` ends with {0}, and may be NULL. */
void metrics_add(struct metrics *metrics, const char *cluster, const struct metric_label *labels,
                 double value);
#define METRIC_LABELS(...) ((const struct metric_label[]){__VA_ARGS__, {0}})

void metrics_add_readings(struct metrics *metrics, const struct cluster_reading *readings, size_t count,
                          int64_t now_ms);

#endif

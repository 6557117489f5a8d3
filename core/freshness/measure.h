/* Gathers the evidence of how fresh an index is. */
#ifndef FLINTOP_FRESHNESS_MEASURE_H
#define FLINTOP_FRESHNESS_MEASURE_H

#include "core/freshness/meter.h"
#include "core/http/client.h"
#include "core/model/freshness.h"

/* For a row that row_has_freshness. It cannot fail: what is unknown has its reason. */
struct freshness *freshness_measure(struct meter *meter, struct http_client *http,
                                    const struct index_row *row);
/* For one row, which may be of any kind: NULL if there is nothing to measure. */
struct freshness *freshness_measure_once(struct http_client *http, const struct index_row *row);
/* Of the checkpoint that a plan would have Spark use. `location` may be NULL. */
struct last_batch freshness_last_batch(const struct settings *settings, const char *location);

#endif

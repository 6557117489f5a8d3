/* Counts an index's pending files. After a failure, `out` may still name the table's folder. */
#ifndef FLINTOP_FRESHNESS_PENDING_H
#define FLINTOP_FRESHNESS_PENDING_H

#include "core/freshness/meter.h"
#include "core/model/freshness.h"

/* Reads only under lag.locations. */
MUST_CHECK int pending_on_spark(struct freshness *out, struct meter *meter, const struct index_row *row,
                                struct error *err);
/* Takes its paths from this machine's records, never from the cluster. */
MUST_CHECK int pending_locally(struct freshness *out, struct meter *meter, const struct index_row *row,
                               struct error *err);

#endif

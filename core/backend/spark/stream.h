/* Looking after a stream that this job started on Spark. */
#ifndef FLINTOP_BACKEND_SPARK_STREAM_H
#define FLINTOP_BACKEND_SPARK_STREAM_H

#include "core/backend/spark/watch.h"

/* From the first sight of a new stream until it is no longer the entry's job. False, with nothing reported,
 * if that was still Flint's transaction, and Flint has rolled it back. */
bool spark_watch_stream(struct spark_watch *watch);

#endif

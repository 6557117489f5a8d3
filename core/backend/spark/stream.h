/* Looking after a stream that this job started on Spark. */
#ifndef FLINTOP_BACKEND_SPARK_STREAM_H
#define FLINTOP_BACKEND_SPARK_STREAM_H

#include "core/backend/spark/watch.h"

/* From the first sight of a new stream until it is no longer the entry's job, or is handed over. False, with
 * nothing reported, if that was still Flint's transaction, and Flint has rolled it back. */
bool spark_watch_stream(struct spark_watch *watch);

/* For a stream that has beaten, and whose monitor has ended. `flint_job` is the id in its entry, or NULL. */
struct stream;
struct stream *stream_resume(struct spark_watch *watch, const char *flint_job);
/* False once there is nothing left to do. */
bool stream_tend_once(struct stream *stream);
int64_t stream_relaxed_interval_ms(const struct settings *settings);
void stream_free(struct stream *stream);

#endif

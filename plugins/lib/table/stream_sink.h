/* The output folder of a Spark stream. Its files count only once a batch in _spark_metadata has committed
 * them. */
#ifndef FLINTOP_PLUGINS_STREAM_SINK_H
#define FLINTOP_PLUGINS_STREAM_SINK_H

#include "core/base/text.h"
#include "lib/table/source.h"

#define STREAM_SINK_FOLDER "_spark_metadata"

/* Start from {0}, which is an ordinary folder. */
struct stream_sink {
    bool present;
    struct text_list batches;   /* the names of the files in STREAM_SINK_FOLDER */
    struct text_list committed; /* the names of data files, sorted */
};

/* Of a table on this machine. */
bool stream_sink_is_here(const struct source *source);
/* Reads the batches. For a remote table, first set `present` and `batches` from the listing. */
MUST_CHECK int stream_sink_load(struct stream_sink *sink, const struct source *source, struct error *err);
bool stream_sink_admits(const struct stream_sink *sink, const char *path);
void stream_sink_release(struct stream_sink *sink);

#endif

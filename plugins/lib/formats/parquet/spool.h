/* Gives DuckDB a path for a table's file. For an object that is a sparse temporary file, which holds only the
 * ranges that have been fetched. So every request is flintop's own, pinned to the object's ETag. */
#ifndef FLINTOP_PLUGINS_PARQUET_SPOOL_H
#define FLINTOP_PLUGINS_PARQUET_SPOOL_H

#include <stdbool.h>

#include "lib/table/table_file.h"

/* Start from {0}. */
struct spool {
    struct table_file *file;
    char path[32];
    bool is_copy;
    int fd;
    uint64_t tail; /* from here on the copy is whole */
};

/* Call spool_close even if this fails. */
MUST_CHECK int spool_open(struct spool *spool, struct table_file *file, struct error *err);
void spool_close(struct spool *spool);
/* Makes the bytes from `start` up to `end` readable. */
MUST_CHECK int spool_fetch(struct spool *spool, uint64_t start, uint64_t end, struct error *err);
/* Makes the file's last `length` bytes readable, and copies the very last into `out`. */
MUST_CHECK int spool_fetch_tail(struct spool *spool, uint64_t length, void *out, size_t size,
                                struct error *err);

#endif

/* What a Parquet file's footer says of its column chunks: where they lie, and their statistics. */
#ifndef FLINTOP_PLUGINS_PARQUET_FOOTER_H
#define FLINTOP_PLUGINS_PARQUET_FOOTER_H

#include "lib/formats/parquet/duckdb.h"
#include "lib/values/value.h"

#define FOOTER_PATH_SEPARATOR ", "

/* The values of one field in one row group. */
struct column_chunk {
    struct slice path; /* its names from the column down, separated as above */
    uint64_t start, end;
    bool all_null;
    struct slice least, greatest; /* as text; `data` is NULL unless both are known to be exact */
};

/* Start from {0}. */
struct footer {
    uint64_t row_count, group_count;
    struct column_chunk *chunks;
    size_t chunk_count;
    struct arena arena;
};

/* Runs its statement on `query`. `path` holds no quote. Call footer_release even if this fails. */
MUST_CHECK int footer_read(struct footer *footer, struct duck_query *query, const char *path,
                           struct error *err);
void footer_release(struct footer *footer);
/* Whether the chunk belongs to the column of this name, or to a field in it. */
bool footer_chunk_is_of(const struct column_chunk *chunk, const char *column);
/* Sets the least and the greatest value of the field at `path`, if the statistics prove them. Both are null
 * if every value is. They last as long as the footer. */
bool footer_bounds(struct value *least, struct value *greatest, struct footer *footer, struct slice path,
                   const struct flintop_type *type);

#endif

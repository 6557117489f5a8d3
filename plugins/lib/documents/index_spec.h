/* A local index, checked against its table and ready to be built. */
#ifndef FLINTOP_PLUGINS_INDEX_SPEC_H
#define FLINTOP_PLUGINS_INDEX_SPEC_H

#include "lib/documents/covering.h"
#include "lib/documents/skipping.h"

struct index_spec {
    struct source source;      /* wanting only the indexed columns */
    struct covering *covering; /* one of these two is set */
    struct skipping *skipping;
    struct row_filter *filter; /* or NULL; the source borrows it */
    size_t files_per_batch;    /* maxFilesPerTrigger, or 0 */
};

/* Refuses whatever a local refresh would not honour. Without an index, checks the table alone. Call
 * index_spec_close either way. */
MUST_CHECK int index_spec_open(struct index_spec *spec, const struct flintop_table *table,
                               const struct flintop_index *index, struct error *err);
void index_spec_close(struct index_spec *spec);

#endif

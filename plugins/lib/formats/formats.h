/* The file formats that a local table can have. */
#ifndef FLINTOP_PLUGINS_FORMATS_H
#define FLINTOP_PLUGINS_FORMATS_H

#include "lib/table/source.h"

/* Whether USING names a file format, even one that only Spark reads. */
bool formats_claim(const struct flintop_table *table);
/* As source_open, in the format that the table names. */
MUST_CHECK int formats_open_source(struct source *source, const struct flintop_table *table,
                                   struct error *err);

#endif

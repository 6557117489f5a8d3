/* INSERT INTO: rows become new files that the table's own options read back. */
#ifndef FLINTOP_PLUGINS_INSERTION_H
#define FLINTOP_PLUGINS_INSERTION_H

#include "lib/table/source.h"

/* Adds every row, or none. */
MUST_CHECK int insertion_write(struct flintop_job *job, const struct source *source,
                               const struct flintop_rows *rows, struct error *err);

#endif

/* The columns of a table whose CREATE TABLE lists none, from a sample of its files and from their folders. */
#ifndef FLINTOP_PLUGINS_INFERENCE_H
#define FLINTOP_PLUGINS_INFERENCE_H

#include "lib/table/shape.h"
#include "lib/table/source.h"

/* Fills the members of two empty shapes, which the caller releases either way. */
MUST_CHECK int inference_run(struct shape *columns, struct shape *partitions, const struct source *source,
                             struct error *err);

#endif

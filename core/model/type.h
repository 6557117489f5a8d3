/* Spark's type text, parsed into the tree that plugins get. */
#ifndef FLINTOP_MODEL_TYPE_H
#define FLINTOP_MODEL_TYPE_H

#include <flintop/plugin.h>

#include "core/base/error.h"

/* Fills `out`, which then owns copies of everything; `name` may be NULL. Its `text` is in Spark's spelling.
 */
int type_parse(struct flintop_type *out, const char *name, const char *text, struct error *err);
/* Frees what it owns. A zeroed type is fine. */
void type_clear(struct flintop_type *type);

#endif

/* What a CREATE statement makes of a local table, as Flint would. */
#ifndef FLINTOP_LOCAL_INDEX_BODY_H
#define FLINTOP_LOCAL_INDEX_BODY_H

#include "core/sql/statement.h"

/* The body of the request that creates the data index: `settings` from index_settings, and `mappings` with
 * the fields and the _meta. `options` come from options_for_create. Refuses a view, and an unknown, repeated
 * or unsupported column. */
MUST_CHECK int index_body_new(json_t **out, const struct statement *create, const json_t *table,
                              const json_t *options, const struct home *home, struct error *err);

#endif

/* The fields of a data index, as Flint maps Spark's types. */
#ifndef FLINTOP_MODEL_MAPPING_H
#define FLINTOP_MODEL_MAPPING_H

#include "core/base/json.h"
#include "core/model/type.h"

/* `fields` is an object of mappings by dotted path, and starts empty. Adding refuses a path that OpenSearch
 * would, and one that overlaps another. */
MUST_CHECK int mapping_add_field(json_t *fields, const char *path, const struct flintop_type *type,
                                 struct error *err);
/* {"properties": ...}, nested at the dots. */
json_t *mapping_new(const json_t *fields);
/* Applies the option index_mappings, or refuses the part that would have no effect. */
MUST_CHECK int mapping_adjust(json_t *mapping, const json_t *adjustments, struct error *err);

#endif

/* The way from a row to a column, or to a field inside it. */
#ifndef FLINTOP_PLUGINS_FIELD_PATH_H
#define FLINTOP_PLUGINS_FIELD_PATH_H

#include "lib/table/source.h"

enum {
    FIELD_PATH_DEPTH = 32
};

struct field_path {
    size_t depth;
    size_t steps[FIELD_PATH_DEPTH];
    struct slice names[FIELD_PATH_DEPTH]; /* as the index spells them */
    const struct flintop_type *type;
};

MUST_CHECK int field_path_find(struct field_path *out, const struct source *source,
                               const struct flintop_column *column, struct error *err);

static inline const struct value *field_path_follow(const struct field_path *path, const struct value *row)
{
    const struct value *value = &row[path->steps[0]];
    for (size_t i = 1; i < path->depth && value->present; i++)
        value = &value->items[path->steps[i]];
    return value;
}

#endif

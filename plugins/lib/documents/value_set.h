/* The distinct values of a column, in the order they were first seen. All zeroes is an empty set. */
#ifndef FLINTOP_PLUGINS_VALUE_SET_H
#define FLINTOP_PLUGINS_VALUE_SET_H

#include "core/base/arena.h"
#include "lib/values/column.h"

struct value_set {
    struct value *values;
    size_t count;

    struct value_slot *slots;
    size_t slot_count;
    struct arena texts;
};

/* Copies a scalar that is not null, unless it is there already. */
void value_set_add(struct value_set *set, const struct value *value, const struct flintop_type *type);
/* The same for each value of a column of a batch that is not null. */
void value_set_add_column(struct value_set *set, const struct value *values, size_t count,
                          const struct flintop_type *type);
/* Leaves an empty set. */
void value_set_release(struct value_set *set);

#endif

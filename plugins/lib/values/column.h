/* Many values of one column at a time, so that their type is looked at only once. */
#ifndef FLINTOP_PLUGINS_COLUMN_H
#define FLINTOP_PLUGINS_COLUMN_H

#include "lib/values/value.h"

enum {
    BATCH_ROWS = 256,
    BATCH_SLACK = 8 /* so many bytes can be read after each text of a batch */
};

/* Consecutive rows of scalars. */
struct row_batch {
    struct value *const *columns; /* by table column; NULL for partition columns and those not wanted */
    size_t count;
};

/* Turns values that hold only their `text` into values of `type`, as value_parse does; an empty text is null.
 * Returns how many it has turned: it stops at one that does not fit or needs memory. */
size_t column_parse(struct value *values, size_t count, const struct flintop_type *type,
                    const struct time_style *style, bool ascii);

#endif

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

/* Text i lies between the offsets marks[i * stride] and the mark after that one, and includes neither. */
struct column_texts {
    const char *data;
    const int16_t *marks;
    size_t stride;
    bool ascii; /* if false, they may still be */
};

static inline struct slice column_text(struct column_texts texts, size_t row)
{
    const int16_t *marks = texts.marks + row * texts.stride;
    return (struct slice){texts.data + (marks[0] + 1), (size_t)(marks[1] - marks[0] - 1)};
}

/* Reads values of `type`, as value_parse does; an empty text is null. Returns how many it has read: it stops
 * at one that does not fit or needs memory. */
size_t column_parse(struct value *values, struct column_texts texts, size_t count,
                    const struct flintop_type *type, const struct time_style *style);

#endif

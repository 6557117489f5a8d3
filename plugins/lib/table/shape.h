/* The type of a column, as it is inferred from one value or file after another. All zeroes is not yet known.
 */
#ifndef FLINTOP_PLUGINS_SHAPE_H
#define FLINTOP_PLUGINS_SHAPE_H

#include "lib/values/value.h"

struct shape {
    char *name; /* of a column or struct field */
    bool known;
    enum flintop_type_id id;
    int precision, scale; /* of a decimal */
    struct shape *members;
    size_t member_count;
};

/* Widens it to hold `id` too, to a string if nothing else does. Returns whether it is now of that type. */
bool shape_add(struct shape *shape, enum flintop_type_id id);
/* The same for the type that a field of text seems to have. */
void shape_add_text(struct shape *shape, struct slice text, const struct time_style *style);
/* Each finds or adds a member, and lends it until the next is added. Names match in any case. */
struct shape *shape_field(struct shape *shape, struct slice name);
struct shape *shape_member(struct shape *shape, size_t position);
/* As in SQL. What is still unknown is a string. */
void shape_print(struct buffer *out, const struct shape *shape);
void shape_release(struct shape *shape);

#endif

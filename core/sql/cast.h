/* CAST of a literal in an INSERT. */
#ifndef FLINTOP_SQL_CAST_H
#define FLINTOP_SQL_CAST_H

#include "core/model/type.h"

struct literal {
    enum {
        LITERAL_BARE, /* a number, true or false */
        LITERAL_TEXT,
        LITERAL_COLLECTION /* as JSON */
    } kind;
    char *text; /* owned; NULL for SQL's NULL */
};

/* Rewrites the literal as the value that Spark's cast gives. False where that is null or would need a time
 * zone, and for the rare casts that only Spark makes. Whether a date exists is left to whoever reads the
 * value. */
bool literal_cast(struct literal *literal, const struct flintop_type *type);

#endif

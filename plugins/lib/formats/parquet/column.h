/* Turns DuckDB's values of one column, or of a field in it, into the type that the table declares. Struct
 * fields are matched by name in any case, and one that the file lacks is null. */
#ifndef FLINTOP_PLUGINS_PARQUET_COLUMN_H
#define FLINTOP_PLUGINS_PARQUET_COLUMN_H

#include "lib/formats/parquet/duckdb.h"
#include "lib/values/value.h"

/* All zeroes is a column that the file lacks. */
struct column {
    char *name;        /* as the file spells it; NULL inside an array or a map */
    uint64_t position; /* among the file's columns, or the fields of its struct */
    const struct flintop_type *type;
    bool fits; /* the file's type can be read as `type`. One that cannot is harmless while it is null */
    enum duck_type_id stored;
    int scale;              /* of a stored decimal */
    struct column *members; /* one for each of `type`, if it fits */
    struct duck_values values;
};

/* Takes over `name`, which is DuckDB's or NULL, and `stored`. */
void column_open(struct column *column, const struct flintop_type *type, char *name, uint64_t position,
                 struct duck_type *stored);
void column_close(struct column *column);
/* For each new chunk. */
void column_attach(struct column *column, struct duck_vector *vector);

struct column_fault {
    const struct column *column;
    const char *why; /* NULL if the type is wrong, and not just this value */
};

/* `out` may point into the chunk and `arena`. `nested` counts the row's nested values, which are limited. */
bool column_read(struct value *out, const struct column *column, uint64_t row, struct arena *arena,
                 size_t *nested, struct column_fault *fault);
/* What the file holds, for a message: "text", "whole numbers". */
const char *column_describe(const struct column *column);

#endif

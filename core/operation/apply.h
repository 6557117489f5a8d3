/* What it takes to make the cluster agree with a CREATE statement from a file. */
#ifndef FLINTOP_OPERATION_APPLY_H
#define FLINTOP_OPERATION_APPLY_H

#include "core/model/row.h"
#include "core/sql/difference.h"

enum remedy {
    REMEDY_NONE,
    REMEDY_CREATE,
    REMEDY_ALTER,
    REMEDY_REBUILD, /* or for a table, a DROP TABLE and a CREATE TABLE */
};

/* Owns everything. */
struct drift {
    enum remedy remedy;
    const char *state; /* a constant: "missing", "differs", "dropped", ... */
    struct differences differences;
    json_t *alters; /* for REMEDY_ALTER: the options of each ALTER, in turn */
};

/* `wanted` is qualified. `row` and `table` are NULL if there is none of its name. */
MUST_CHECK int drift_of_index(struct drift *out, const struct statement *wanted, const struct index_row *row,
                              struct error *err);
MUST_CHECK int drift_of_table(struct drift *out, const struct statement *wanted, const json_t *table,
                              struct error *err);
void drift_clear(struct drift *drift);

#endif

/* From what is stored back to the CREATE statement that makes it. */
#ifndef FLINTOP_SQL_EXPORT_H
#define FLINTOP_SQL_EXPORT_H

#include "core/model/row.h"
#include "core/sql/statement.h"

/* `definition` may be NULL. Refuses one that cannot be said as exactly one statement about this index. */
MUST_CHECK int export_index(struct statement *out, const char *index_name,
                            const struct definition *definition, struct error *err);
/* The same, but for an index that is being rebuilt it gives the definition that was saved. */
MUST_CHECK int export_row(struct statement *out, const struct index_row *row, struct error *err);
/* `table` is a local table, as core/local/table.h describes it. */
MUST_CHECK int export_table(struct statement *out, const json_t *table, struct error *err);

/* A location beside a checkpoint's own that no job has used. The caller frees it. */
char *checkpoint_renewed(const char *location, int64_t now_ms);
/* How much of the location was there before it was renewed, without a last slash. */
size_t checkpoint_stem_length(const char *location);

#endif

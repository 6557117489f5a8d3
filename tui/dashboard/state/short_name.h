/* Index names in a narrow column. They lose what all have in common, "flint_", the catalog and "_index",
 * before they lose any of what tells them apart: the database, the table and the index's own name. */
#ifndef FLINTOP_TUI_DASHBOARD_STATE_SHORT_NAME_H
#define FLINTOP_TUI_DASHBOARD_STATE_SHORT_NAME_H

#include "tui/dashboard/widgets/format.h"

#define SHORT_NAME_SUFFIX "_index"
#define SHORT_NAME_SUFFIX_LENGTH ((int)sizeof SHORT_NAME_SUFFIX - 1)

/* The longest of the names in a column, in bytes: whole, and without "flint_" and the catalog. */
struct name_lengths {
    int whole, bare;
};

/* How many bytes "flint_" and the catalog take. */
size_t short_name_prefix(const struct index_row *row);
/* All the names of a column lose the same parts, so that they can be compared. */
struct short_text short_name(const struct index_row *row, struct name_lengths longest, int width);
/* For names that are on the screen together: where two have come out the same, shows where they differ
 * instead. A row may be NULL. */
void short_names_tell_apart(struct short_text *texts, const struct index_row *const *rows, size_t count,
                            int width);

#endif

/* Turns a row into the document of a covering index. */
#ifndef FLINTOP_PLUGINS_COVERING_H
#define FLINTOP_PLUGINS_COVERING_H

#include "lib/table/source.h"

struct covering;

/* NULL, with the cause, if the table lacks a column. Borrows the table and the index. */
struct covering *covering_new(const struct source *source, const struct flintop_index *index,
                              struct error *err);
void covering_free(struct covering *covering);
/* Whether index_mappings gives parameters to a float or double of the index, so that OpenSearch may take NaN.
 */
bool covering_remaps_reals(const struct covering *covering);
/* Replaces the content of `out`. Returns NULL, or the name of a column that holds too long a string. */
const char *covering_print(const struct covering *covering, const struct value *row, struct buffer *out);

#endif

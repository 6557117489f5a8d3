/* Sums up the rows of one file as the document of a skipping index. */
#ifndef FLINTOP_PLUGINS_SKIPPING_H
#define FLINTOP_PLUGINS_SKIPPING_H

#include "lib/table/source.h"

struct skipping;

/* NULL, with the cause, if the index asks for what cannot be built. Borrows the table and the index. */
struct skipping *skipping_new(const struct source *source, const struct flintop_index *index,
                              struct error *err);
void skipping_free(struct skipping *skipping);
/* Forgets the rows so far. */
void skipping_clear(struct skipping *skipping);
void skipping_add(struct skipping *skipping, const struct value *row);
/* Columns that the batch lacks have the values in `row`, which has been added. */
void skipping_add_batch(struct skipping *skipping, struct row_batch batch, const struct value *row);
/* NULL, or the name of a column whose least or greatest string is more than OpenSearch indexes. */
const char *skipping_too_long(const struct skipping *skipping);
void skipping_print(const struct skipping *skipping, const char *uri, struct buffer *out);

#endif

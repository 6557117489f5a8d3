/* Spark's type text, parsed into the tree that plugins get. */
#ifndef FLINTOP_MODEL_TYPE_H
#define FLINTOP_MODEL_TYPE_H

#include <flintop/plugin.h>

#include "core/base/lexer.h"

/* Fills `out`, which then owns copies of everything; `name` may be NULL. Its `text` is in Spark's spelling.
 */
MUST_CHECK int type_parse(struct flintop_type *out, const char *name, const char *text, struct error *err);
/* The same, for a type inside a longer text. */
int type_scan(struct flintop_type *out, const char *name, struct lexer *lexer);
/* Passes the NOT NULL and COMMENT that may follow a column or field; neither has an effect. */
int type_skip_remarks(struct lexer *lexer);
/* Lends the type of `path`, a name or a dotted path into structs, among `columns`; or NULL. Names match in
 * any case. Unless it is NULL, `spelling` gets the path's parts as they were declared. */
const struct flintop_type *type_find(const struct flintop_type *columns, size_t count, const char *path,
                                     struct text_list *spelling);
/* Frees what it owns. A zeroed type is fine. */
void type_clear(struct flintop_type *type);

#endif

/* The KIND(parameters) that follows each column of a skipping index. */
#ifndef FLINTOP_SQL_SKIPPING_KIND_H
#define FLINTOP_SQL_SKIPPING_KIND_H

#include "core/base/json.h"
#include "core/base/lexer.h"

/* Sets the column's `kind` and `parameters`, with the defaults filled in. */
int parse_skipping_kind(json_t *column, struct lexer *lexer);
void print_skipping_kind(struct buffer *out, const json_t *column);

#endif

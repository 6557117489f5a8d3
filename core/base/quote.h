/* Writes JSON text without building a tree, for output of many thousands of objects. */
#ifndef FLINTOP_BASE_QUOTE_H
#define FLINTOP_BASE_QUOTE_H

#include "core/base/buffer.h"

/* Adds a JSON string in printable ASCII, which is safe for a terminal; or null for NULL. Broken UTF-8 becomes
 * '?'. */
void buffer_add_quoted(struct buffer *buffer, const char *text);

#endif

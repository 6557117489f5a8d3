/* What names need beyond ASCII, whatever the process's locale. */
#ifndef FLINTOP_MODEL_UNICODE_H
#define FLINTOP_MODEL_UNICODE_H

#include <stdint.h>

#include "core/base/buffer.h"

/* Adds it as UTF-8. */
void unicode_append(struct buffer *out, uint32_t code_point);
/* Lower-cases as Java does, so that a name comes out as Flint's. The caller frees it. */
char *unicode_lower(const char *text) NEVER_NULL;

#endif

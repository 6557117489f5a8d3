/* A growing run of bytes, always followed by a NUL. Start from {0}. */
#ifndef FLINTOP_BASE_BUFFER_H
#define FLINTOP_BASE_BUFFER_H

#include "core/base/memory.h"

struct buffer {
    char *data; /* NULL until something is added */
    size_t length, capacity;
};

void buffer_append(struct buffer *buffer, const void *bytes, size_t length);
void buffer_add(struct buffer *buffer, const char *text);
void buffer_add_char(struct buffer *buffer, char c);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
/* Lends the text; "" when empty. */
const char *buffer_text(const struct buffer *buffer) NEVER_NULL;
/* Hands the text to the caller, and leaves the buffer as new. */
char *buffer_take(struct buffer *buffer) NEVER_NULL;
/* Empties it and keeps the memory. */
void buffer_reset(struct buffer *buffer);
void buffer_free(struct buffer *buffer);

#endif

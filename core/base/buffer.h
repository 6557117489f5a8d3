/* A growing run of bytes, always followed by a NUL. Start from {0}. */
#ifndef FLINTOP_BASE_BUFFER_H
#define FLINTOP_BASE_BUFFER_H

#include <stdint.h>
#include <string.h>

#include "core/base/memory.h"

struct buffer {
    char *data; /* NULL until something is added */
    size_t length, capacity;
};

void buffer_grow(struct buffer *buffer, size_t extra);

/* Returns room for `extra` more bytes and a NUL. After writing there, call buffer_set_length. */
static inline char *buffer_reserve(struct buffer *buffer, size_t extra)
{
    if (!buffer->data || buffer->capacity - buffer->length <= extra)
        buffer_grow(buffer, extra);
    return buffer->data + buffer->length;
}

/* Shortens it, or takes in bytes that were written to reserved room. */
static inline void buffer_set_length(struct buffer *buffer, size_t length)
{
    buffer->length = length;
    if (buffer->data)
        buffer->data[length] = '\0';
}

/* These are inline because the plugins call them for every value of every row. */
static inline void buffer_append(struct buffer *buffer, const void *bytes, size_t length)
{
    char *end = buffer_reserve(buffer, length);
    buffer->length += length;
    if (length)
        memcpy(end, bytes, length);
    end[length] = '\0';
}

static inline void buffer_add_char(struct buffer *buffer, char c)
{
    buffer_append(buffer, &c, 1);
}

void buffer_add(struct buffer *buffer, const char *text);
/* In decimal, with zeroes in front up to `width` digits. */
void buffer_add_digits(struct buffer *buffer, uint64_t number, int width);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
/* Lends the text; "" when empty. */
const char *buffer_text(const struct buffer *buffer) NEVER_NULL;
/* Hands the text to the caller, and leaves the buffer as new. */
char *buffer_take(struct buffer *buffer) NEVER_NULL;
/* Empties it and keeps the memory. */
void buffer_reset(struct buffer *buffer);
void buffer_free(struct buffer *buffer);

#endif

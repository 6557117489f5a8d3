#include "core/base/buffer.h"

#include <stdlib.h>
#include <string.h>

void buffer_grow(struct buffer *buffer, size_t extra)
{
    size_t needed = buffer->length + extra + 1;
    buffer->capacity = needed > buffer->capacity * 2 ? needed + 32 : buffer->capacity * 2;
    buffer->data = xreallocarray(buffer->data, buffer->capacity, 1);
    buffer->data[buffer->length] = '\0';
}

void buffer_add(struct buffer *buffer, const char *text)
{
    buffer_append(buffer, text, strlen(text));
}

void buffer_add_digits(struct buffer *buffer, uint64_t number, int width)
{
    char digits[40];
    char *end = digits + sizeof digits, *at = end;
    do {
        *--at = (char)('0' + number % 10);
        number /= 10;
    } while (at > digits && (number || end - at < width));
    buffer_append(buffer, at, (size_t)(end - at));
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    char *text = NULL;
    FORMAT_ARGUMENTS(text, format);
    buffer_add(buffer, text);
    free(text);
}

const char *buffer_text(const struct buffer *buffer)
{
    return buffer->data ? buffer->data : "";
}

char *buffer_take(struct buffer *buffer)
{
    char *text = buffer->data ? buffer->data : xcalloc(1, 1);
    *buffer = (struct buffer){0};
    return text;
}

void buffer_reset(struct buffer *buffer)
{
    buffer_set_length(buffer, 0);
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}

#include "core/base/buffer.h"

#include <stdlib.h>
#include <string.h>

void buffer_append(struct buffer *buffer, const void *bytes, size_t length)
{
    size_t needed = buffer->length + length + 1;
    if (!buffer->data || needed > buffer->capacity) {
        buffer->capacity = needed > buffer->capacity * 2 ? needed + 32 : buffer->capacity * 2;
        buffer->data = xreallocarray(buffer->data, buffer->capacity, 1);
    }
    if (length)
        memcpy(buffer->data + buffer->length, bytes, length);
    buffer->length += length;
    buffer->data[buffer->length] = '\0';
}

void buffer_add(struct buffer *buffer, const char *text)
{
    buffer_append(buffer, text, strlen(text));
}

void buffer_add_char(struct buffer *buffer, char c)
{
    buffer_append(buffer, &c, 1);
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
    buffer->length = 0;
    if (buffer->data)
        buffer->data[0] = '\0';
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}

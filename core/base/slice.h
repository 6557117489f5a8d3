/* A view of bytes that belong to something else, so that a parser need not copy them. */
#ifndef FLINTOP_BASE_SLICE_H
#define FLINTOP_BASE_SLICE_H

#include <stdbool.h>

#include "core/base/buffer.h"

/* No NUL follows the bytes. */
struct slice {
    const char *data;
    size_t length;
};

static inline struct slice slice_of(const char *text)
{
    return (struct slice){text, strlen(text)};
}

static inline struct slice buffer_slice(const struct buffer *buffer)
{
    return (struct slice){buffer->data ? buffer->data : "", buffer->length};
}

static inline bool slice_equals(struct slice a, struct slice b)
{
    return a.length == b.length && memcmp(a.data, b.data, a.length) == 0;
}

static inline struct slice slice_trim(struct slice text)
{
    while (text.length && (text.data[0] == ' ' || text.data[0] == '\t'))
        text = (struct slice){text.data + 1, text.length - 1};
    while (text.length && (text.data[text.length - 1] == ' ' || text.data[text.length - 1] == '\t'))
        text.length--;
    return text;
}

/* Equality with `word`, ignoring ASCII case. */
bool slice_is(struct slice text, const char *word);
/* The same, also ignoring spaces, '_' and '-': "Client IP" is client_ip. */
bool slice_is_loosely(struct slice text, const char *word);
/* The length of the UTF-8 character that opens `text`, or 0 if it is not one. */
size_t slice_character(struct slice text, uint32_t *code);
bool slice_is_utf8(struct slice text);
/* The number of characters in UTF-8 text. */
size_t slice_character_count(struct slice text);
/* The value of a hexadecimal digit, or -1. */
int hex_digit_value(char digit);
/* Undoes %XX escapes, and returns the length, which is at most that of `text`. */
size_t slice_unescape(char *out, struct slice text);

/* The start of a text, fit for a message. */
struct excerpt {
    char text[200];
};

struct excerpt slice_excerpt(struct slice text);

#endif

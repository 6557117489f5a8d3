#include "core/base/quote.h"

#include "core/base/text.h"

static bool is_plain(char c)
{
    return c >= ' ' && c <= '~' && c != '"' && c != '\\';
}

/* Gives the length of the character that it took. */
static size_t add_escaped(struct buffer *buffer, const char *text)
{
    uint32_t c = 0;
    size_t length = text_decode_utf8(&c, text);
    if (length == 0)
        buffer_add_char(buffer, '?');
    else if (c == '"' || c == '\\' || c == '\n')
        buffer_printf(buffer, "\\%c", c == '\n' ? 'n' : (int)c);
    else if (c >= 0x10000)
        buffer_printf(buffer, "\\u%04X\\u%04X", 0xd800 + ((c - 0x10000) >> 10), 0xdc00 + (c & 0x3ff));
    else
        buffer_printf(buffer, "\\u%04X", c);
    return length ? length : 1;
}

void buffer_add_quoted(struct buffer *buffer, const char *text)
{
    if (!text) {
        buffer_add(buffer, "null");
        return;
    }
    buffer_add_char(buffer, '"');
    while (*text) {
        size_t plain = 0;
        while (is_plain(text[plain]))
            plain++;
        buffer_append(buffer, text, plain);
        text += plain;
        if (*text)
            text += add_escaped(buffer, text);
    }
    buffer_add_char(buffer, '"');
}

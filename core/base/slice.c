#include "core/base/slice.h"

#include <ctype.h>
#include <stdio.h>
#include <strings.h>

#include "core/base/text.h"

enum {
    EXCERPT_CHARACTERS = 48
};

bool slice_is(struct slice text, const char *word)
{
    return strlen(word) == text.length && strncasecmp(text.data, word, text.length) == 0;
}

size_t slice_character(struct slice text, uint32_t *code)
{
    /* A character that is cut off must not be completed by whatever lies beyond the slice. */
    unsigned char lead = (unsigned char)text.data[0];
    size_t length = 1U + (lead >= 0xc0) + (lead >= 0xe0) + (lead >= 0xf0);
    return length <= text.length ? text_decode_utf8(code, text.data) : 0;
}

bool slice_is_utf8(struct slice text)
{
    for (size_t at = 0, step = 1; at < text.length; at += step) {
        uint32_t code = (unsigned char)text.data[at];
        step = code < 0x80 ? 1 : slice_character((struct slice){text.data + at, text.length - at}, &code);
        if (!step)
            return false;
    }
    return true;
}

size_t slice_character_count(struct slice text)
{
    size_t count = 0;
    for (size_t i = 0; i < text.length; i++)
        count += (text.data[i] & 0xc0) != 0x80;
    return count;
}

int hex_digit_value(char digit)
{
    if (digit >= '0' && digit <= '9')
        return digit - '0';
    int lower = digit | 0x20;
    return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

struct excerpt slice_excerpt(struct slice text)
{
    struct excerpt excerpt = {{0}};
    char *out = excerpt.text;
    for (int shown = 0; text.length && shown < EXCERPT_CHARACTERS; shown++) {
        uint32_t code = 0;
        size_t step = slice_character(text, &code);
        if (step && code >= ' ' && (code < 0x7f || code > 0x9f)) {
            out = mempcpy(out, text.data, step);
        } else {
            out += snprintf(out, sizeof "\\xff", "\\x%02x", (unsigned char)text.data[0]);
            step = 1;
        }
        text = (struct slice){text.data + step, text.length - step};
    }
    if (text.length)
        memcpy(out, "...", sizeof "...");
    return excerpt;
}

size_t slice_unescape(char *out, struct slice text)
{
    size_t length = 0;
    for (size_t i = 0; i < text.length; i++) {
        int high = text.data[i] == '%' && i + 2 < text.length ? hex_digit_value(text.data[i + 1]) : -1;
        int low = high < 0 ? -1 : hex_digit_value(text.data[i + 2]);
        out[length++] = (char)(low < 0 ? text.data[i] : high << 4 | low);
        i += low < 0 ? 0 : 2;
    }
    return length;
}

bool slice_is_loosely(struct slice text, const char *word)
{
    size_t at = 0;
    for (;; at++, word++) {
        while (at < text.length && text.data[at] && strchr(" _-", text.data[at]))
            at++;
        word += strspn(word, " _-");
        if (at == text.length || !*word)
            return at == text.length && !*word;
        if (tolower((unsigned char)text.data[at]) != tolower((unsigned char)*word))
            return false;
    }
}

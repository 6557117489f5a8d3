#include "core/model/unicode.h"

#include <locale.h>
#include <wctype.h>

#include "core/base/text.h"

enum {
    CAPITAL_I_WITH_DOT = 0x130,
    COMBINING_DOT = 0x307,
    CAPITAL_SIGMA = 0x3a3,
    FINAL_SIGMA = 0x3c2,
};

void unicode_append(struct buffer *out, uint32_t code_point)
{
    static const unsigned char lead[] = {0x00, 0xc0, 0xe0, 0xf0};
    int trailing = code_point < 0x80 ? 0 : code_point < 0x800 ? 1 : code_point < 0x10000 ? 2 : 3;
    buffer_add_char(out, (char)(lead[trailing] | code_point >> (6 * trailing)));
    while (trailing-- > 0)
        buffer_add_char(out, (char)(0x80 | (code_point >> (6 * trailing) & 0x3f)));
}

static bool is_ascii(const char *text)
{
    for (; *text; text++)
        if ((unsigned char)*text >= 0x80)
            return false;
    return true;
}

static bool has_case(uint32_t c, locale_t locale)
{
    return iswupper_l(c, locale) || iswlower_l(c, locale);
}

static char *lower_in(const char *text, locale_t locale)
{
    struct buffer out = {0};
    uint32_t previous = 0;
    while (*text) {
        uint32_t c = '?', next = 0;
        size_t length = text_decode_utf8(&c, text);
        text += length ? length : 1;
        text_decode_utf8(&next, text);
        if (c == CAPITAL_I_WITH_DOT) {
            buffer_add_char(&out, 'i');
            unicode_append(&out, COMBINING_DOT);
        } else if (c == CAPITAL_SIGMA && has_case(previous, locale) && !has_case(next, locale)) {
            unicode_append(&out, FINAL_SIGMA);
        } else {
            unicode_append(&out, towlower_l(c, locale));
        }
        previous = c;
    }
    return buffer_take(&out);
}

char *unicode_lower(const char *text)
{
    locale_t locale = is_ascii(text) ? (locale_t)0 : newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    if (locale) {
        char *lower = lower_in(text, locale);
        freelocale(locale);
        return lower;
    }
    char *lower = xasprintf("%s", text);
    text_lower(lower);
    return lower;
}

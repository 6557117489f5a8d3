#include "core/sql/cast.h"

#include <stdlib.h>
#include <strings.h>

#define DIGITS "0123456789"

static void replace(struct literal *literal, char *text)
{
    free(literal->text);
    literal->text = text;
}

/* Cuts or rounds half up to `scale` digits after the point. Returns how many are before it, or -1. */
static int rescale(struct literal *literal, int scale, bool rounds)
{
    const char *whole = literal->text + strspn(literal->text, " ");
    bool negative = *whole == '-';
    whole += negative || *whole == '+';
    size_t count = strspn(whole, DIGITS);
    const char *fraction = whole + count + (whole[count] == '.');
    size_t given = strspn(fraction, DIGITS);
    if (!(count + given) || fraction[given + strspn(fraction + given, " ")])
        return -1;
    struct buffer digits = {0};
    buffer_printf(&digits, "0%.*s", (int)count, whole);
    for (size_t i = 0; i < (size_t)scale; i++)
        buffer_add_char(&digits, (char)(i < given ? fraction[i] : '0'));
    if (rounds && given > (size_t)scale && fraction[scale] >= '5')
        for (char *at = digits.data + digits.length - 1; ++*at > '9'; at--)
            *at = '0';
    size_t point = count + 1, zeroes = strspn(digits.data, "0"), first = zeroes < point ? zeroes : point - 1;
    replace(literal,
            xasprintf("%s%.*s%s%s", negative && zeroes < digits.length ? "-" : "", (int)(point - first),
                      digits.data + first, scale ? "." : "", digits.data + point));
    buffer_free(&digits);
    return zeroes < point ? (int)(point - zeroes) : 0;
}

static bool cast_to_integer(struct literal *literal, int64_t largest)
{
    int64_t number = 0;
    return rescale(literal, 0, false) >= 0 && text_to_int64(&number, literal->text) && number <= largest &&
           number >= -largest - 1;
}

static bool cast_to_boolean(struct literal *literal)
{
    static const char *const words[] = {"false", "true", "f", "t", "no", "yes", "n", "y", "0", "1"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strcasecmp(literal->text, words[i]) == 0) {
            replace(literal, xstrdup(words[i % 2]));
            return true;
        }
    }
    return false;
}

/* A whole number gains a point, which shows if it is cast on to a string. */
static bool cast_to_real(struct literal *literal)
{
    const char *point = strchr(literal->text, '.');
    if (strpbrk(literal->text, "eE"))
        return !literal->text[strspn(literal->text, DIGITS "+-.eE")];
    size_t scale = point ? strspn(point + 1, DIGITS) : 0;
    return rescale(literal, scale ? (int)scale : 1, false) >= 0;
}

bool literal_cast(struct literal *literal, const struct flintop_type *type)
{
    bool to_collection = type->id == FLINTOP_ARRAY || type->id == FLINTOP_MAP || type->id == FLINTOP_STRUCT;
    if (!literal->text || to_collection || literal->kind == LITERAL_COLLECTION)
        return !literal->text || to_collection == (literal->kind == LITERAL_COLLECTION);
    bool was_text = literal->kind == LITERAL_TEXT;
    literal->kind = LITERAL_BARE;
    switch (type->id) {
    case FLINTOP_BOOLEAN:
        return cast_to_boolean(literal);
    case FLINTOP_TINYINT:
        return cast_to_integer(literal, INT8_MAX);
    case FLINTOP_SMALLINT:
        return cast_to_integer(literal, INT16_MAX);
    case FLINTOP_INT:
        return cast_to_integer(literal, INT32_MAX);
    case FLINTOP_BIGINT:
        return cast_to_integer(literal, INT64_MAX);
    case FLINTOP_FLOAT:
    case FLINTOP_DOUBLE:
        return cast_to_real(literal);
    case FLINTOP_DECIMAL: {
        int whole_digits = rescale(literal, type->scale, true);
        return whole_digits >= 0 && whole_digits <= type->precision - type->scale;
    }
    default:
        literal->kind = LITERAL_TEXT;
        if (type->id == FLINTOP_DATE)
            literal->text[strcspn(literal->text, " T")] = '\0';
        return was_text || type->id == FLINTOP_STRING;
    }
}

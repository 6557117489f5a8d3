#include "lib/values/number.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/base/memory.h"

/* No double needs more than 767 digits to be rounded correctly. */
enum {
    MOST_DIGITS = 768,
    LARGEST_EXPONENT = 100000000
};

/* The powers that a double holds exactly. */
static const double powers_of_ten[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                       1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

/* digits * 10^exponent, without leading zeroes. */
struct scientific {
    bool negative;
    int count, exponent;
    char digits[MOST_DIGITS + 16];
};

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool take_sign(const char **at, const char *end)
{
    return *at < end && (**at == '-' || **at == '+') && *(*at)++ == '-';
}

enum number_result number_parse_integer(int64_t *out, struct slice text, int64_t largest)
{
    const char *at = text.data, *end = at + text.length;
    bool negative = take_sign(&at, end), overflow = false;
    const char *first = at;
    uint64_t size = 0;
    for (; at < end && is_digit(*at); at++) {
        overflow |= size > INT64_MAX / 10;
        size = size * 10 + (uint64_t)(*at - '0');
    }
    if (at == first)
        return NUMBER_MALFORMED;
    /* Three zeroes may be a group of thousands: 1.000. */
    if (at < end && *at == '.' && end - at != 4)
        for (at++; at < end && *at == '0';)
            at++;
    if (at < end)
        return NUMBER_MALFORMED;
    if (overflow || size > (uint64_t)largest + negative)
        return NUMBER_OUT_OF_RANGE;
    *out = (int64_t)(negative ? 0 - size : size);
    return NUMBER_OK;
}

static bool scan_exponent(struct scientific *number, const char *at, const char *end)
{
    if ((*at++ | 0x20) != 'e')
        return false;
    bool negative = take_sign(&at, end);
    const char *first = at;
    int size = 0;
    for (; at < end && is_digit(*at); at++)
        if (size < LARGEST_EXPONENT)
            size = size * 10 + (*at - '0');
    number->exponent += negative ? -size : size;
    return at == end && at > first;
}

static bool scan(struct scientific *number, struct slice text)
{
    const char *at = text.data, *end = at + text.length;
    bool point = false, any = false;
    number->negative = take_sign(&at, end);
    number->count = number->exponent = 0;
    for (; at < end && (is_digit(*at) || (*at == '.' && !point)); at++) {
        if (*at == '.') {
            point = true;
            continue;
        }
        any = true;
        number->exponent -= point;
        if (number->count == MOST_DIGITS)
            number->exponent++;
        else if (number->count || *at != '0')
            number->digits[number->count++] = *at;
    }
    return any && (at == end || scan_exponent(number, at, end));
}

static double magnitude(struct scientific *number, bool single)
{
    if (!number->count)
        return 0;
    if (!single && number->count <= DBL_DIG && abs(number->exponent) < (int)COUNT_OF(powers_of_ten)) {
        int64_t whole = 0;
        for (int i = 0; i < number->count; i++)
            whole = whole * 10 + (number->digits[i] - '0');
        double power = powers_of_ten[abs(number->exponent)];
        return number->exponent < 0 ? (double)whole / power : (double)whole * power;
    }
    /* Without a point, the locale has no say. */
    (void)snprintf(number->digits + number->count, sizeof number->digits - (size_t)number->count, "e%d",
                   number->exponent);
    return single ? strtof(number->digits, NULL) : strtod(number->digits, NULL);
}

enum number_result number_parse_real(double *out, struct slice text, bool single)
{
    struct scientific number;
    if (!scan(&number, text))
        return NUMBER_MALFORMED;
    double size = magnitude(&number, single);
    *out = number.negative ? -size : size;
    return isfinite(size) ? NUMBER_OK : NUMBER_OUT_OF_RANGE;
}

enum number_result number_parse_decimal(decimal_digits *out, struct slice text, int precision, int scale)
{
    struct scientific number;
    if (!scan(&number, text))
        return NUMBER_MALFORMED;
    int kept = number.count ? number.count + number.exponent + scale : 0;
    if (kept > precision)
        return NUMBER_OUT_OF_RANGE;
    decimal_digits size = 0, limit = 1;
    for (int i = 0; i < kept; i++)
        size = size * 10 + (i < number.count ? number.digits[i] - '0' : 0);
    if (kept >= 0 && kept < number.count && number.digits[kept] >= '5')
        size++;
    for (int i = 0; i < precision; i++)
        limit *= 10;
    *out = number.negative ? -size : size;
    return size < limit ? NUMBER_OK : NUMBER_OUT_OF_RANGE;
}

void number_print_integer(struct buffer *out, int64_t number)
{
    if (number < 0)
        buffer_add_char(out, '-');
    buffer_add_digits(out, number < 0 ? 0 - (uint64_t)number : (uint64_t)number, 1);
}

void number_print_decimal(struct buffer *out, decimal_digits number, int scale)
{
    char text[48];
    char *end = text + sizeof text, *at = end;
    decimal_digits size = number < 0 ? -number : number;
    for (int place = 0; size || place <= scale; place++, size /= 10) {
        if (place && place == scale)
            *--at = '.';
        *--at = (char)('0' + (int)(size % 10));
    }
    if (number < 0)
        *--at = '-';
    buffer_append(out, at, (size_t)(end - at));
}

/* Most measured values have a few decimals; these need no trial printing. */
static bool print_short(struct buffer *out, double size, bool single)
{
    for (int scale = 1; scale <= 8; scale++) {
        int64_t whole = (int64_t)(size * powers_of_ten[scale] + 0.5);
        double back = (double)whole / powers_of_ten[scale];
        if (single ? (float)back == (float)size : back == size) {
            number_print_decimal(out, whole, scale);
            return true;
        }
    }
    return false;
}

static void find_shortest(struct scientific *number, double size, bool single)
{
    int most = single ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG;
    for (int count = single ? FLT_DIG : DBL_DIG; count <= most; count++) {
        char text[48];
        const char *at = text;
        (void)snprintf(text, sizeof text, "%.*e", count - 1, size);
        for (number->count = 0; *at != 'e'; at++)
            if (is_digit(*at))
                number->digits[number->count++] = *at;
        number->exponent = (int)strtol(at + 1, NULL, 10) - count + 1;
        if (magnitude(number, single) == size)
            break;
    }
    for (; number->count > 1 && number->digits[number->count - 1] == '0'; number->count--)
        number->exponent++;
}

void number_print_real(struct buffer *out, double number, bool single)
{
    double size = fabs(number);
    bool plain = size == 0 || (size >= 1e-3 && size < 1e7);
    if (signbit(number))
        buffer_add_char(out, '-');
    if (plain && print_short(out, size, single))
        return;
    struct scientific shortest = {0};
    find_shortest(&shortest, size, single);
    decimal_digits whole = 0;
    for (int i = 0; i < shortest.count; i++)
        whole = whole * 10 + (shortest.digits[i] - '0');
    int scale = plain ? -shortest.exponent : shortest.count - 1;
    for (; scale < 1; scale++)
        whole *= 10;
    number_print_decimal(out, whole, scale);
    if (!plain) {
        buffer_add_char(out, 'E');
        number_print_integer(out, shortest.exponent + shortest.count - 1);
    }
}

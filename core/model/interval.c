#include "core/model/interval.h"

#include <stdbool.h>
#include <string.h>
#include <strings.h>

#include "core/base/clock.h"

#define BLANKS " \t\r\n"
#define DIGITS "0123456789"
#define MILLISECOND_US INT64_C(1000)
#define SECOND_US (SECOND_MS * MILLISECOND_US)
#define SHAPE "write a number, a space and a unit, such as '10 seconds' or '1 hour 30 minutes'"

static const struct unit {
    const char *name;
    int64_t microseconds; /* 0: its length varies */
} units[] = {
    {"microsecond", 1},
    {"millisecond", MILLISECOND_US},
    {"second", SECOND_US},
    {"minute", 60 * SECOND_US},
    {"hour", 3600 * SECOND_US},
    {"day", 86400 * SECOND_US},
    {"week", 604800 * SECOND_US},
    {"month", 0},
    {"year", 0},
};

static bool take_word(const char **at, const char *word, bool may_be_plural)
{
    size_t length = strlen(word);
    if (strncasecmp(*at, word, length) != 0)
        return false;
    const char *end = *at + length;
    if (may_be_plural && (*end == 's' || *end == 'S'))
        end++;
    if (*end && !strchr(BLANKS, *end))
        return false;
    *at = end + strspn(end, BLANKS);
    return true;
}

static const struct unit *take_unit(const char **at)
{
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (take_word(at, units[i].name, true))
            return &units[i];
    return NULL;
}

static int64_t fraction_us(const char *digits, size_t count)
{
    int64_t total = 0, weight = SECOND_US / 10;
    for (size_t i = 0; i < count; i++, weight /= 10)
        total += (digits[i] - '0') * weight;
    return total;
}

/* Adds one "<number> <unit>". Returns what is wrong with it, or NULL. */
static const char *add_term(int64_t *total_us, const char **at)
{
    if (**at == '-')
        return "it cannot be negative";
    const char *whole = *at + (**at == '+');
    size_t whole_count = strspn(whole, DIGITS);
    bool has_point = whole[whole_count] == '.';
    const char *fraction = whole + whole_count + has_point;
    size_t fraction_count = strspn(fraction, DIGITS);
    size_t gap = strspn(fraction + fraction_count, BLANKS);
    *at = fraction + fraction_count + gap;
    const struct unit *unit = take_unit(at);
    if (whole_count + fraction_count == 0 || gap == 0 || !unit)
        return SHAPE;
    if (!unit->microseconds)
        return "months and years have no fixed length";
    if (has_point && unit->microseconds != SECOND_US)
        return "only seconds can have a fraction";

    int64_t term = 0;
    for (size_t i = 0; i < whole_count; i++)
        if (__builtin_mul_overflow(term, 10, &term) || __builtin_add_overflow(term, whole[i] - '0', &term))
            return "it is too long";
    if (__builtin_mul_overflow(term, unit->microseconds, &term) ||
        __builtin_add_overflow(term, fraction_us(fraction, fraction_count), &term) ||
        __builtin_add_overflow(*total_us, term, total_us))
        return "it is too long";
    return NULL;
}

int interval_parse(int64_t *out_ms, const char *text, struct error *err)
{
    if (!text)
        text = "";
    const char *at = text + strspn(text, BLANKS);
    take_word(&at, "interval", false);
    int64_t total_us = 0;
    do {
        const char *wrong = add_term(&total_us, &at);
        if (wrong)
            return error_set(err, ERROR_USAGE, "'%.200s' is not an interval: %s", text, wrong);
    } while (*at);
    *out_ms = total_us / MILLISECOND_US;
    return 0;
}

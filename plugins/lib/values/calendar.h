/* Dates and times as text: ISO 8601 as loosely as Spark takes it, and Spark's patterns. */
#ifndef FLINTOP_PLUGINS_CALENDAR_H
#define FLINTOP_PLUGINS_CALENDAR_H

#include <endian.h>

#include "core/base/slice.h"

#define MICROS_PER_SECOND INT64_C(1000000)
#define MICROS_PER_DAY (86400 * MICROS_PER_SECOND)

/* What a clock on the wall showed, and how far ahead of UTC it was, if the text said. */
struct wall_time {
    int64_t micros; /* since 1970 */
    int offset_seconds;
    bool has_offset;
};

/* A NULL pattern means ISO. Digits beyond microseconds are cut off. */
bool calendar_parse(struct wall_time *out, struct slice text, const char *pattern);
/* Z, UTC, GMT, +02, +0200, -02:30, UTC+2. */
bool calendar_parse_offset(int *seconds, struct slice text);
/* The part of `pattern` that is not understood; empty if all is. */
struct slice calendar_check_pattern(const char *pattern);

/* Whether the year has four digits, which OpenSearch's strict formats ask for. */
static inline bool calendar_holds(int64_t micros)
{
    const int64_t first_day = -719528, last_day = 2932896;
    return micros >= first_day * MICROS_PER_DAY && micros < (last_day + 1) * MICROS_PER_DAY;
}

static inline int64_t calendar_day_of(int64_t micros)
{
    return micros / MICROS_PER_DAY - (micros % MICROS_PER_DAY < 0);
}

/* Takes eight bytes that follow `layout`, in which 0 is any digit. Byte n of `pairs` is then the number that
 * the digits n and n + 1 make. */
static inline bool calendar_take_eight(uint64_t *pairs, const char *text, const char *layout)
{
    const uint64_t each = UINT64_C(0x0101010101010101);
    uint64_t bytes = 0, expected = 0;
    memcpy(&bytes, text, sizeof bytes);
    memcpy(&expected, layout, sizeof expected);
    uint64_t digits = le64toh(bytes ^ expected), marks = le64toh(expected) ^ '0' * each;
    uint64_t at_marks = ((marks + 0x7f * each) >> 7 & each) * 0xff;
    *pairs = digits * 10 + (digits >> 8);
    return !((digits & at_marks) | ((digits | (digits + 6 * each)) & 0xf0 * each));
}

static inline int calendar_pair_at(uint64_t pairs, int place)
{
    return (int)(pairs >> 8 * place & 0xff);
}

/* The microseconds since midnight of eight bytes such as 23:59:59. */
static inline bool calendar_parse_clock(int64_t *micros, const char *text)
{
    uint64_t pairs = 0;
    if (!calendar_take_eight(&pairs, text, "00:00:00"))
        return false;
    int hour = calendar_pair_at(pairs, 0), minute = calendar_pair_at(pairs, 3),
        second = calendar_pair_at(pairs, 6);
    *micros = ((hour * 60 + minute) * 60 + second) * MICROS_PER_SECOND;
    return hour <= 23 && minute <= 59 && second <= 59;
}

void calendar_print(struct buffer *out, struct wall_time time, const char *pattern);
/* As Flint writes them: 2024-05-01 and 2024-05-01T10:15:00.000000+0000. */
void calendar_print_date(struct buffer *out, int64_t days);
void calendar_print_timestamp(struct buffer *out, int64_t micros);

#endif

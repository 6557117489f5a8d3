#include "lib/values/column.h"

#include <endian.h>

#include "lib/values/calendar.h"

#define EACH_BYTE UINT64_C(0x0101010101010101)

static inline uint64_t load_eight(const char *text)
{
    uint64_t bytes = 0;
    memcpy(&bytes, text, sizeof bytes);
    return le64toh(bytes);
}

/* One to eight digits, without a branch on their number. */
static inline bool parse_digits(int64_t *out, struct slice text)
{
    if (text.length - 1 >= sizeof(uint64_t))
        return false;
    uint64_t digits = (load_eight(text.data) ^ '0' * EACH_BYTE) << 8 * (sizeof digits - text.length);
    if ((digits | (digits + 6 * EACH_BYTE)) & 0xf0 * EACH_BYTE)
        return false;
    digits = (digits * 10 + (digits >> 8)) & UINT64_C(0x00ff00ff00ff00ff);
    digits = (digits * 100 + (digits >> 16)) & UINT64_C(0x0000ffff0000ffff);
    *out = (int64_t)((digits * 10000 + (digits >> 32)) & UINT32_MAX);
    return true;
}

static bool parse_one(struct value *value, const struct flintop_type *type, const struct time_style *style)
{
    value->present = false;
    return !value->text.length || !value_parse(value, type, value->text, style, NULL);
}

static size_t parse_integers(struct value *values, size_t count, const struct flintop_type *type,
                             const struct time_style *style)
{
    size_t i = 0;
    for (; i < count; i++) {
        values[i].present = true;
        if (!parse_digits(&values[i].integer, values[i].text) && !parse_one(&values[i], type, style))
            break;
    }
    return i;
}

/* Rows of a log mostly share their day with the one before. So only the time of day is read of a timestamp
 * such as 2024-12-31 23:59:59 or 2024-12-31T23:59:59Z, if the rest of it is as in the last one. */
static size_t parse_timestamps(struct value *values, size_t count, const struct flintop_type *type,
                               const struct time_style *style)
{
    enum {
        CLOCK_AT = 11,
        CLOCK_END = 19
    };
    struct slice last = {NULL, SIZE_MAX};
    int64_t midnight = 0;
    size_t i = 0;
    for (; i < count; i++) {
        struct slice text = values[i].text;
        int64_t clock = 0;
        bool usual = text.length - CLOCK_END <= 1 && calendar_parse_clock(&clock, text.data + CLOCK_AT);
        if (usual && text.length == last.length && memcmp(text.data, last.data, CLOCK_AT) == 0 &&
            (text.length == CLOCK_END || text.data[CLOCK_END] == last.data[CLOCK_END]) &&
            calendar_holds(midnight + clock)) {
            values[i].present = true;
            values[i].integer = midnight + clock;
        } else if (!parse_one(&values[i], type, style)) {
            break;
        } else if (usual) {
            last = text;
            midnight = values[i].integer - clock;
        }
    }
    return i;
}

size_t column_parse(struct value *values, size_t count, const struct flintop_type *type,
                    const struct time_style *style, bool ascii)
{
    size_t i = 0;
    if (type->id == FLINTOP_INT || type->id == FLINTOP_BIGINT)
        return parse_integers(values, count, type, style);
    if ((type->id == FLINTOP_TIMESTAMP && !style->timestamp) ||
        (type->id == FLINTOP_TIMESTAMP_NTZ && !style->timestamp_ntz))
        return parse_timestamps(values, count, type, style);
    if (type->id == FLINTOP_STRING && type->precision && type->text[0] == 'c')
        return 0; /* it is padded */
    for (; ascii && value_is_text(type) && i < count; i++)
        values[i].present = values[i].text.length > 0;
    while (i < count && parse_one(&values[i], type, style))
        i++;
    return i;
}

#include "lib/values/column.h"

#include <endian.h>

#include "lib/values/calendar.h"

#define EACH_BYTE UINT64_C(0x0101010101010101)
#define APART __attribute__((noinline))

/* Where the time of day is in 2024-12-31 23:59:59. */
enum {
    CLOCK_AT = 11,
    CLOCK_END = 19
};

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
    /* Each product joins neighbours: digits into pairs, those into fours, and those into the number. */
    digits = digits * (10 << 8 | 1) >> 8 & UINT64_C(0x00ff00ff00ff00ff);
    digits = digits * (100 << 16 | 1) >> 16 & UINT64_C(0x0000ffff0000ffff);
    *out = (int64_t)(digits * (UINT64_C(10000) << 32 | 1) >> 32);
    return true;
}

static bool parse_one(struct value *value, struct slice text, const struct flintop_type *type,
                      const struct time_style *style)
{
    value->present = false;
    return !text.length || !value_parse(value, type, text, style, NULL);
}

/* Each take_ function reads the usual values from `row` on, and returns the row of the first other one. They
 * call nothing, so that their loops run in registers. */
APART static size_t take_integers(struct value *values, struct column_texts texts, size_t row, size_t count)
{
    for (; row < count && parse_digits(&values[row].integer, column_text(texts, row)); row++)
        values[row].present = true;
    return row;
}

static size_t parse_integers(struct value *values, struct column_texts texts, size_t count,
                             const struct flintop_type *type, const struct time_style *style)
{
    size_t row = 0;
    while ((row = take_integers(values, texts, row, count)) < count &&
           parse_one(&values[row], column_text(texts, row), type, style))
        row++;
    return row;
}

static inline bool parse_clock(int64_t *micros, struct slice text)
{
    return text.length - CLOCK_END <= 1 && calendar_parse_clock(micros, text.data + CLOCK_AT);
}

/* Takes timestamps that differ only in their time of day from `model`, whose day begins at `midnight`. */
APART static size_t take_same_day(struct value *values, struct column_texts texts, size_t row, size_t count,
                                  struct slice model, int64_t midnight)
{
    const size_t rest = CLOCK_AT - sizeof(uint64_t);
    const uint64_t date_start = load_eight(model.data), date_end = load_eight(model.data + rest);
    const char zone = model.data[model.length - 1];
    for (int64_t clock = 0; row < count; row++) {
        struct slice text = column_text(texts, row);
        if (text.length != model.length || load_eight(text.data) != date_start ||
            load_eight(text.data + rest) != date_end ||
            (text.length > CLOCK_END && text.data[CLOCK_END] != zone) ||
            !calendar_parse_clock(&clock, text.data + CLOCK_AT))
            break;
        values[row].present = true;
        values[row].integer = midnight + clock;
    }
    return row;
}

/* Rows of a log mostly share their day with the one before. So only the time of day is read of a timestamp
 * such as 2024-12-31 23:59:59 or 2024-12-31T23:59:59Z, if the rest of it is as in the last one. */
static size_t parse_timestamps(struct value *values, struct column_texts texts, size_t count,
                               const struct flintop_type *type, const struct time_style *style)
{
    struct slice model = {0};
    int64_t midnight = 0, clock = 0;
    size_t row = 0;
    while (row < count) {
        struct slice text = column_text(texts, row);
        if (!parse_one(&values[row], text, type, style))
            break;
        if (parse_clock(&clock, text) && calendar_holds(values[row].integer - clock) &&
            calendar_holds(values[row].integer - clock + MICROS_PER_DAY - 1)) {
            model = text;
            midnight = values[row].integer - clock;
        }
        row = model.data ? take_same_day(values, texts, row + 1, count, model, midnight) : row + 1;
    }
    return row;
}

size_t column_parse(struct value *values, struct column_texts texts, size_t count,
                    const struct flintop_type *type, const struct time_style *style)
{
    size_t row = 0;
    if (type->id == FLINTOP_INT || type->id == FLINTOP_BIGINT)
        return parse_integers(values, texts, count, type, style);
    if ((type->id == FLINTOP_TIMESTAMP && !style->timestamp) ||
        (type->id == FLINTOP_TIMESTAMP_NTZ && !style->timestamp_ntz))
        return parse_timestamps(values, texts, count, type, style);
    if (type->id == FLINTOP_STRING && type->precision && type->text[0] == 'c')
        return 0; /* it is padded */
    for (bool plain = texts.ascii && value_is_text(type); plain && row < count; row++) {
        values[row].text = column_text(texts, row);
        values[row].present = values[row].text.length > 0;
    }
    while (row < count && parse_one(&values[row], column_text(texts, row), type, style))
        row++;
    return row;
}

/* One value of a Spark type: parsed from text, compared and printed. The type is kept beside it, not in it.
 */
#ifndef FLINTOP_PLUGINS_VALUE_H
#define FLINTOP_PLUGINS_VALUE_H

#include "core/base/arena.h"
#include "core/base/slice.h"
#include "flintop/plugin.h"
#include "lib/values/number.h"

/* All zeroes is null. */
struct value {
    bool present;
    union {
        int64_t integer; /* also a boolean, a date in days and a timestamp in microseconds */
        double real;
        decimal_digits decimal;
        struct slice text; /* string or binary */
        struct {
            struct value *items; /* a struct's fields, an array's elements, a map's keys and values in turn */
            size_t count;
        };
    };
};

/* How a table spells values. All zeroes is ISO, in UTC. */
struct time_style {
    const char *date, *timestamp, *timestamp_ntz;
    int offset_seconds;
    bool takes_non_finite; /* NaN and the infinities are values */
};

static inline bool value_is_scalar(const struct flintop_type *type)
{
    return type->id != FLINTOP_ARRAY && type->id != FLINTOP_MAP && type->id != FLINTOP_STRUCT;
}

static inline bool value_is_text(const struct flintop_type *type)
{
    return type->id == FLINTOP_STRING || type->id == FLINTOP_BINARY;
}

/* Reads a scalar. Returns NULL, or what is wrong and what mends it, to follow "'x' does not fit TYPE: ".
 * Blank text is null, except in a string column. `out` may point into `text` and `arena`. */
const char *value_parse(struct value *out, const struct flintop_type *type, struct slice text,
                        const struct time_style *style, struct arena *arena);

/* The option that Spark would need to read a time as value_guess_time did. */
struct time_guess {
    const char *option, *pattern;
};

/* Where `style` has no pattern for the type, reads a date or time that is not ISO but has only one meaning,
 * such as 2024/03/04 or 4 Mar 2024. */
bool value_guess_time(struct value *out, const struct flintop_type *type, struct slice text,
                      const struct time_style *style, struct time_guess *guess);

/* Reads the commonest values without a call: a short run of digits, or a string that is known to be `ascii`.
 * False leaves the text to value_parse. */
static inline bool value_parse_plain(struct value *out, const struct flintop_type *type, struct slice text,
                                     bool ascii)
{
    out->present = true;
    if (type->id == FLINTOP_STRING) {
        out->text = text;
        return ascii && !type->precision;
    }
    if ((type->id != FLINTOP_INT && type->id != FLINTOP_BIGINT) || text.length - 1 >= 9)
        return false;
    uint64_t number = 0;
    bool digits = true;
    for (size_t i = 0; i < text.length; i++) {
        unsigned digit = (unsigned char)text.data[i] - (unsigned)'0';
        digits &= digit <= 9;
        number = number * 10 + digit;
    }
    out->integer = (int64_t)number;
    return digits;
}

#define VALUE_ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* Orders two scalars that are not null, as Spark does. */
static inline int value_compare(const struct value *a, const struct value *b, const struct flintop_type *type)
{
    if (value_is_text(type)) {
        size_t shared = a->text.length < b->text.length ? a->text.length : b->text.length;
        int order = memcmp(a->text.data, b->text.data, shared);
        return order ? order : VALUE_ORDER(a->text.length, b->text.length);
    }
    if (type->id == FLINTOP_FLOAT || type->id == FLINTOP_DOUBLE)
        return VALUE_ORDER(a->real, b->real);
    return type->id == FLINTOP_DECIMAL ? VALUE_ORDER(a->decimal, b->decimal)
                                       : VALUE_ORDER(a->integer, b->integer);
}

/* Prints a scalar that is not null. With a NULL `style`, time is written as in Flint's documents. */
void value_print(struct buffer *out, const struct value *value, const struct flintop_type *type,
                 const struct time_style *style);
/* Null fields of a struct are left out. */
void value_print_json(struct buffer *out, const struct value *value, const struct flintop_type *type,
                      const struct time_style *style);
/* Each of these two prints a JSON string. */
void value_print_string(struct buffer *out, struct slice text);
void value_print_base64(struct buffer *out, struct slice data);
/* Starts a member of the object that `out` is in the middle of, with a comma if it is not the first. */
void value_print_key(struct buffer *out, struct slice name);

#endif

#include <math.h>
#include <openssl/evp.h>

#include "lib/values/calendar.h"
#include "lib/values/value.h"

static const char *explain_number(enum number_result result, struct slice text, bool whole)
{
    if (result == NUMBER_OK)
        return NULL;
    if (result == NUMBER_OUT_OF_RANGE)
        return "it is out of range; give the column a wider type";
    if (slice_is(text, "NaN") || memmem(text.data, text.length, "Inf", 3))
        return "OpenSearch stores only finite numbers; if it stands for no value, set nullValue";
    return whole ? "write digits only, or change the column's type; if it stands for no value, set nullValue"
                 : "write a point and no grouping or unit, or change the column's type; if it stands for no "
                   "value, set nullValue";
}

static const char *parse_integer(struct value *out, struct slice text, int64_t largest)
{
    return explain_number(number_parse_integer(&out->integer, text, largest), text, true);
}

static const char *parse_date(struct value *out, struct slice text, const char *pattern)
{
    struct wall_time time;
    if (!calendar_parse(&time, text, pattern))
        return pattern ? "it is no date in the table's dateFormat"
                       : "it is no date like 2024-12-31; set dateFormat to its pattern, such as 'dd/MM/yyyy'";
    out->integer = calendar_day_of(time.micros);
    return NULL;
}

static const char *parse_timestamp(struct value *out, struct slice text, const char *pattern,
                                   int offset_seconds)
{
    struct wall_time time;
    if (!calendar_parse(&time, text, pattern))
        return pattern
                   ? "it is no time in the table's timestampFormat"
                   : "it is no time like 2024-12-31 23:59:59; set timestampFormat to its pattern, such as "
                     "'dd/MM/yyyy HH:mm:ss'";
    out->integer = time.micros - (time.has_offset ? time.offset_seconds : offset_seconds) * MICROS_PER_SECOND;
    return calendar_holds(out->integer) ? NULL : "its year is not between 0 and 9999";
}

static const char *parse_local_timestamp(struct value *out, struct slice text, const char *pattern)
{
    struct wall_time time;
    if (!calendar_parse(&time, text, pattern))
        return "set timestampNTZFormat to its pattern, such as 'dd/MM/yyyy HH:mm:ss'";
    out->integer = time.micros;
    return time.has_offset ? "it has a time zone; make the column a timestamp" : NULL;
}

/* Spark reads char(n) padded with spaces. */
static void pad(struct slice *text, size_t width, struct arena *arena)
{
    size_t characters = slice_character_count(*text);
    if (characters >= width)
        return;
    char *padded = arena_alloc(arena, text->length + width - characters);
    memset(mempcpy(padded, text->data, text->length), ' ', width - characters);
    *text = (struct slice){padded, text->length + width - characters};
}

static const char *parse_text(struct value *out, const struct flintop_type *type, struct slice text,
                              struct arena *arena)
{
    out->present = true;
    out->text = text;
    if (type->id == FLINTOP_BINARY)
        return NULL;
    if (!slice_is_utf8(text))
        return "it is not UTF-8; set encoding, such as 'ISO-8859-1' or 'windows-1252'";
    if (type->precision && type->text[0] == 'c')
        pad(&out->text, (size_t)type->precision, arena);
    return NULL;
}

static const char *parse_real(struct value *out, struct slice text, bool single,
                              const struct time_style *style)
{
    static const struct {
        const char *word;
        double real;
    } words[] = {{"NaN", NAN},
                 {"Infinity", INFINITY},
                 {"Inf", INFINITY},
                 {"-Infinity", -INFINITY},
                 {"-Inf", -INFINITY}};
    enum number_result result = number_parse_real(&out->real, text, single);
    for (size_t i = 0; result == NUMBER_MALFORMED && style->takes_non_finite && i < COUNT_OF(words); i++) {
        out->real = words[i].real;
        result = slice_is(text, words[i].word) ? NUMBER_OK : result;
    }
    return explain_number(result, text, false);
}

const char *value_parse(struct value *out, const struct flintop_type *type, struct slice text,
                        const struct time_style *style, struct arena *arena)
{
    if (value_is_text(type))
        return parse_text(out, type, text, arena);
    text = slice_trim(text);
    out->present = text.length > 0;
    if (!out->present)
        return NULL;
    switch (type->id) {
    case FLINTOP_BOOLEAN:
        out->integer = slice_is(text, "true");
        return out->integer || slice_is(text, "false") ? NULL
                                                       : "write true or false, or change the column's type";
    case FLINTOP_TINYINT:
        return parse_integer(out, text, INT8_MAX);
    case FLINTOP_SMALLINT:
        return parse_integer(out, text, INT16_MAX);
    case FLINTOP_INT:
        return parse_integer(out, text, INT32_MAX);
    case FLINTOP_BIGINT:
        return parse_integer(out, text, INT64_MAX);
    case FLINTOP_FLOAT:
    case FLINTOP_DOUBLE:
        return parse_real(out, text, type->id == FLINTOP_FLOAT, style);
    case FLINTOP_DECIMAL:
        return explain_number(number_parse_decimal(&out->decimal, text, type->precision, type->scale), text,
                              false);
    case FLINTOP_DATE:
        return parse_date(out, text, style->date);
    case FLINTOP_TIMESTAMP:
        return parse_timestamp(out, text, style->timestamp, style->offset_seconds);
    case FLINTOP_TIMESTAMP_NTZ:
        return parse_local_timestamp(out, text, style->timestamp_ntz);
    default:
        return "it is a single value; change the column's type";
    }
}

static void print_time(struct buffer *out, int64_t time, enum flintop_type_id id,
                       const struct time_style *style)
{
    if (id == FLINTOP_DATE) {
        if (style && style->date)
            calendar_print(out, (struct wall_time){.micros = time * MICROS_PER_DAY}, style->date);
        else
            calendar_print_date(out, time);
    } else if (!style) {
        calendar_print_timestamp(out, time);
    } else if (id == FLINTOP_TIMESTAMP_NTZ) {
        calendar_print(out, (struct wall_time){.micros = time},
                       style->timestamp_ntz ? style->timestamp_ntz : "yyyy-MM-dd'T'HH:mm:ss.SSSSSS");
    } else {
        struct wall_time local = {time + style->offset_seconds * MICROS_PER_SECOND, style->offset_seconds,
                                  true};
        calendar_print(out, local, style->timestamp ? style->timestamp : "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXX");
    }
}

static bool is_time(const struct flintop_type *type)
{
    return type->id == FLINTOP_DATE || type->id == FLINTOP_TIMESTAMP || type->id == FLINTOP_TIMESTAMP_NTZ;
}

#define OR_TIME_OF_DAY "[[,] h:mm[:ss] a][[,] H:mm[:ss[.SSSSSSSSS]][ ][XXX]]"

bool value_guess_time(struct value *out, const struct flintop_type *type, struct slice text,
                      const struct time_style *style, struct time_guess *guess)
{
    /* Each as it is tried, and as it is advised for a date. */
#define SPELLING(date)            \
    {                             \
        date OR_TIME_OF_DAY, date \
    }
    static const struct {
        const char *timestamp, *date;
    } spellings[] = {
        SPELLING("yyyy/M/d"),
        SPELLING("d MMM yyyy"),
        SPELLING("MMM d[,] yyyy"),
        SPELLING("d-MMM-yyyy"),
        SPELLING("yyyy.M.d"),
        SPELLING("d/MMM/yyyy"),
        SPELLING("yyyy-MMM-d"),
        SPELLING("E, d MMM yyyy"),
        SPELLING("E, MMM d, yyyy"),
        SPELLING("yyyy-M-d"),
        {"d/MMM/yyyy:HH:mm:ss Z", "d/MMM/yyyy:HH:mm:ss Z"},
    };
    bool is_date = type->id == FLINTOP_DATE, is_local = type->id == FLINTOP_TIMESTAMP_NTZ;
    if (!is_time(type) || (is_date ? style->date : is_local ? style->timestamp_ntz : style->timestamp))
        return false;
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        const char *pattern = spellings[i].timestamp;
        const struct time_style tried = {pattern, pattern, pattern, style->offset_seconds, false};
        if (!value_parse(out, type, text, &tried, NULL)) {
            guess->option = is_date ? "dateFormat" : is_local ? "timestampNTZFormat" : "timestampFormat";
            guess->pattern = spellings[i].date;
            return true;
        }
    }
    return false;
}

void value_print(struct buffer *out, const struct value *value, const struct flintop_type *type,
                 const struct time_style *style)
{
    if (value_is_text(type))
        buffer_append(out, value->text.data, value->text.length);
    else if (is_time(type))
        print_time(out, value->integer, type->id, style);
    else if (type->id == FLINTOP_BOOLEAN)
        buffer_add(out, value->integer ? "true" : "false");
    else if (type->id == FLINTOP_FLOAT || type->id == FLINTOP_DOUBLE)
        number_print_real(out, value->real, type->id == FLINTOP_FLOAT);
    else if (type->id == FLINTOP_DECIMAL)
        number_print_decimal(out, value->decimal, type->scale);
    else
        number_print_integer(out, value->integer);
}

void value_print_string(struct buffer *out, struct slice text)
{
    static const char special[] = "\"\\\n\r\t", letters[] = "\"\\nrt", hex[] = "0123456789ABCDEF";
    size_t copied = 0;
    buffer_add_char(out, '"');
    for (size_t i = 0; i < text.length; i++) {
        unsigned char c = (unsigned char)text.data[i];
        if (c >= ' ' && c != '"' && c != '\\')
            continue;
        buffer_append(out, text.data + copied, i - copied);
        copied = i + 1;
        const char *known = memchr(special, c, sizeof special - 1);
        if (known)
            buffer_append(out, (char[]){'\\', letters[known - special]}, 2);
        else
            buffer_append(out, (char[]){'\\', 'u', '0', '0', hex[c >> 4], hex[c & 15]}, 6);
    }
    buffer_append(out, text.data + copied, text.length - copied);
    buffer_add_char(out, '"');
}

void value_print_base64(struct buffer *out, struct slice data)
{
    buffer_add_char(out, '"');
    unsigned char *text = (unsigned char *)buffer_reserve(out, (data.length + 2) / 3 * 4);
    int length = EVP_EncodeBlock(text, (const unsigned char *)data.data, (int)data.length);
    buffer_set_length(out, out->length + (size_t)length);
    buffer_add_char(out, '"');
}

void value_print_key(struct buffer *out, struct slice name)
{
    if (out->data[out->length - 1] != '{')
        buffer_add_char(out, ',');
    value_print_string(out, name);
    buffer_add_char(out, ':');
}

static void print_members(struct buffer *out, const struct value *value, const struct flintop_type *type,
                          const struct time_style *style)
{
    buffer_add_char(out, type->id == FLINTOP_ARRAY ? '[' : '{');
    for (size_t i = 0; i < value->count; i++) {
        const struct flintop_type *member = &type->members[i % type->member_count];
        if (type->id == FLINTOP_MAP && i % 2 == 0) {
            value_print_key(out, value->items[i].text);
            continue;
        }
        if (type->id == FLINTOP_STRUCT && !value->items[i].present)
            continue;
        if (type->id == FLINTOP_STRUCT)
            value_print_key(out, slice_of(member->name));
        else if (type->id == FLINTOP_ARRAY && i)
            buffer_add_char(out, ',');
        value_print_json(out, &value->items[i], member, style);
    }
    buffer_add_char(out, type->id == FLINTOP_ARRAY ? ']' : '}');
}

void value_print_json(struct buffer *out, const struct value *value, const struct flintop_type *type,
                      const struct time_style *style)
{
    if (!value->present) {
        buffer_add(out, "null");
    } else if (!value_is_scalar(type)) {
        print_members(out, value, type, style);
    } else if (type->id == FLINTOP_STRING) {
        value_print_string(out, value->text);
    } else if (type->id == FLINTOP_BINARY) {
        value_print_base64(out, value->text);
    } else if ((type->id == FLINTOP_FLOAT || type->id == FLINTOP_DOUBLE) && !isfinite(value->real)) {
        buffer_add(out, isnan(value->real) ? "\"NaN\"" : value->real > 0 ? "\"Infinity\"" : "\"-Infinity\"");
    } else if (!is_time(type)) {
        value_print(out, value, type, style);
    } else if (!style) {
        buffer_add_char(out, '"');
        value_print(out, value, type, NULL);
        buffer_add_char(out, '"');
    } else {
        struct buffer text = {0}; /* a pattern may hold characters that need escaping */
        value_print(&text, value, type, style);
        value_print_string(out, buffer_slice(&text));
        buffer_free(&text);
    }
}

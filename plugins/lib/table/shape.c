#include "lib/table/shape.h"

#include <stdlib.h>

#include "core/base/lexer.h"

static const char *const type_names[] = {
    [FLINTOP_BOOLEAN] = "boolean",
    [FLINTOP_TINYINT] = "tinyint",
    [FLINTOP_SMALLINT] = "smallint",
    [FLINTOP_INT] = "int",
    [FLINTOP_BIGINT] = "bigint",
    [FLINTOP_FLOAT] = "float",
    [FLINTOP_DOUBLE] = "double",
    [FLINTOP_DECIMAL] = "decimal",
    [FLINTOP_STRING] = "string",
    [FLINTOP_BINARY] = "binary",
    [FLINTOP_DATE] = "date",
    [FLINTOP_TIMESTAMP] = "timestamp",
    [FLINTOP_TIMESTAMP_NTZ] = "timestamp_ntz",
    [FLINTOP_ARRAY] = "array",
    [FLINTOP_MAP] = "map",
    [FLINTOP_STRUCT] = "struct",
};

static enum flintop_type_id wider(enum flintop_type_id a, enum flintop_type_id b)
{
    enum flintop_type_id low = a < b ? a : b, high = a < b ? b : a;
    if (low == high || (low >= FLINTOP_TINYINT && high <= FLINTOP_BIGINT))
        return high;
    if (low >= FLINTOP_TINYINT && high <= FLINTOP_DECIMAL)
        return FLINTOP_DOUBLE;
    return low >= FLINTOP_DATE && high <= FLINTOP_TIMESTAMP_NTZ ? FLINTOP_TIMESTAMP : FLINTOP_STRING;
}

bool shape_add(struct shape *shape, enum flintop_type_id id)
{
    shape->id = shape->known ? wider(shape->id, id) : id;
    shape->known = true;
    return shape->id == id;
}

/* A whole number is a bigint, since the rows that were not sampled may be larger. */
void shape_add_text(struct shape *shape, struct slice text, const struct time_style *style)
{
    static const enum flintop_type_id tried[] = {FLINTOP_BOOLEAN, FLINTOP_BIGINT, FLINTOP_DOUBLE,
                                                 FLINTOP_TIMESTAMP, FLINTOP_DATE};
    text = slice_trim(text);
    if (!text.length)
        return;
    size_t digits = 0;
    while (digits < text.length && text.data[digits] >= '0' && text.data[digits] <= '9')
        digits++;
    /* As numbers, 007 and an id of thirty digits would lose some. */
    bool is_code = digits == text.length && digits > 1 && (text.data[0] == '0' || digits > 18);
    bool has_point = memchr(text.data, '.', text.length), has_clock = memchr(text.data, ':', text.length);
    for (size_t i = 0; i < COUNT_OF(tried) && !is_code; i++) {
        const struct flintop_type type = {.id = tried[i]};
        struct value value;
        struct time_guess guess;
        if ((type.id == FLINTOP_BIGINT && has_point) || (type.id == FLINTOP_TIMESTAMP && !has_clock))
            continue;
        if (!value_parse(&value, &type, text, style, NULL) ||
            value_guess_time(&value, &type, text, style, &guess)) {
            shape_add(shape, type.id);
            return;
        }
    }
    shape_add(shape, FLINTOP_STRING);
}

struct shape *shape_member(struct shape *shape, size_t position)
{
    while (shape->member_count <= position)
        (void)ARRAY_PUSH(shape->members, shape->member_count);
    return &shape->members[position];
}

struct shape *shape_field(struct shape *shape, struct slice name)
{
    for (size_t i = 0; i < shape->member_count; i++)
        if (slice_is(name, shape->members[i].name))
            return &shape->members[i];
    struct shape *field = shape_member(shape, shape->member_count);
    field->name = xstrndup(name.data, name.length);
    return field;
}

void shape_print(struct buffer *out, const struct shape *shape)
{
    bool nested = shape->id >= FLINTOP_ARRAY;
    if (!shape->known || (nested && !shape->member_count)) {
        buffer_add(out, type_names[FLINTOP_STRING]);
        return;
    }
    buffer_add(out, type_names[shape->id]);
    if (shape->id == FLINTOP_DECIMAL)
        buffer_printf(out, "(%d,%d)", shape->precision, shape->scale);
    for (size_t i = 0; nested && i < shape->member_count; i++) {
        buffer_add_char(out, i ? ',' : '<');
        if (shape->members[i].name) {
            lexer_quote_name(out, shape->members[i].name);
            buffer_add_char(out, ':');
        }
        shape_print(out, &shape->members[i]);
    }
    buffer_add(out, nested ? ">" : "");
}

void shape_release(struct shape *shape)
{
    for (size_t i = 0; i < shape->member_count; i++)
        shape_release(&shape->members[i]);
    free(shape->members);
    free(shape->name);
    *shape = (struct shape){0};
}

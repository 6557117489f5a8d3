#include "lib/formats/parquet/column.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "lib/values/calendar.h"
#include "lib/values/json_parser.h"

#define OUT_OF_RANGE "the value is out of range; give the column a wider type"
#define BAD_YEAR "its year is not between 0 and 9999"
#define TOO_MANY "the row holds more than the limit of 200000 nested values"
_Static_assert(JSON_MOST_ITEMS == 200000, "TOO_MANY names the limit");

/* The layout of duckdb_list_entry. */
struct duck_list {
    uint64_t offset, length;
};

static bool is_whole(enum duck_type_id id)
{
    return (id >= DUCK_TINYINT && id <= DUCK_UBIGINT) || id == DUCK_HUGEINT;
}

static bool is_timestamp(enum duck_type_id id)
{
    return id == DUCK_TIMESTAMP || id == DUCK_TIMESTAMP_TZ || id == DUCK_TIMESTAMP_NS;
}

static bool fits(const struct column *column)
{
    enum duck_type_id stored = column->stored;
    switch (column->type->id) {
    case FLINTOP_BOOLEAN:
        return stored == DUCK_BOOLEAN;
    case FLINTOP_TINYINT:
    case FLINTOP_SMALLINT:
    case FLINTOP_INT:
    case FLINTOP_BIGINT:
    case FLINTOP_DECIMAL:
        return is_whole(stored) && column->scale <= column->type->scale;
    case FLINTOP_FLOAT:
        return stored == DUCK_FLOAT;
    case FLINTOP_DOUBLE:
        return stored == DUCK_FLOAT || stored == DUCK_DOUBLE;
    case FLINTOP_STRING:
    case FLINTOP_BINARY:
        return stored == DUCK_VARCHAR || stored == DUCK_BLOB;
    case FLINTOP_DATE:
        return stored == DUCK_DATE;
    case FLINTOP_TIMESTAMP:
    case FLINTOP_TIMESTAMP_NTZ:
        return is_timestamp(stored);
    case FLINTOP_ARRAY:
        return stored == DUCK_LIST;
    case FLINTOP_MAP:
        return stored == DUCK_MAP;
    case FLINTOP_STRUCT:
        return stored == DUCK_STRUCT;
    }
    return false;
}

const char *column_describe(const struct column *column)
{
    static const char *const names[] = {
        [DUCK_BOOLEAN] = "booleans", [DUCK_FLOAT] = "floats",   [DUCK_DOUBLE] = "doubles",
        [DUCK_DATE] = "dates",       [DUCK_VARCHAR] = "text",   [DUCK_BLOB] = "bytes",
        [DUCK_LIST] = "arrays",      [DUCK_STRUCT] = "structs", [DUCK_MAP] = "maps",
    };
    if (is_whole(column->stored))
        return column->scale ? "decimals with more digits after the point" : "whole numbers";
    if (is_timestamp(column->stored))
        return "timestamps";
    return column->stored < COUNT_OF(names) && names[column->stored] ? names[column->stored]
                                                                     : "a type that Spark does not have";
}

static void open_fields(struct column *column, struct duck_type *stored)
{
    const struct flintop_type *type = column->type;
    for (uint64_t position = 0; position < duckdb.struct_type_child_count(stored); position++) {
        char *name = duckdb.struct_type_child_name(stored, position);
        size_t i = 0;
        while (i < type->member_count && strcasecmp(type->members[i].name, name) != 0)
            i++;
        if (i < type->member_count && !column->members[i].type)
            column_open(&column->members[i], &type->members[i], name, position,
                        duckdb.struct_type_child_type(stored, position));
        else
            duckdb.free(name);
    }
}

static void open_members(struct column *column, struct duck_type *stored)
{
    const struct flintop_type *type = column->type;
    column->members = xcalloc(type->member_count, sizeof *column->members);
    if (type->id == FLINTOP_STRUCT) {
        open_fields(column, stored);
        return;
    }
    struct duck_type *element = duckdb.list_type_child_type(stored);
    if (type->id == FLINTOP_ARRAY) {
        column_open(column->members, type->members, NULL, 0, element);
        return;
    }
    /* A map is a list of structs, each a key and a value. */
    for (size_t i = 0; i < type->member_count; i++)
        column_open(&column->members[i], &type->members[i], NULL, i,
                    duckdb.struct_type_child_type(element, i));
    duckdb.destroy_logical_type(&element);
}

void column_open(struct column *column, const struct flintop_type *type, char *name, uint64_t position,
                 struct duck_type *stored)
{
    column->name = name;
    column->position = position;
    column->type = type;
    column->stored = duckdb.get_type_id(stored);
    if (column->stored == DUCK_DECIMAL) {
        column->stored = duckdb.decimal_internal_type(stored);
        column->scale = duckdb.decimal_scale(stored);
    }
    column->fits = fits(column);
    if (column->fits && !value_is_scalar(type))
        open_members(column, stored);
    duckdb.destroy_logical_type(&stored);
}

void column_close(struct column *column)
{
    for (size_t i = 0; column->members && i < column->type->member_count; i++)
        column_close(&column->members[i]);
    free(column->members);
    if (column->name)
        duckdb.free(column->name);
}

void column_attach(struct column *column, struct duck_vector *vector)
{
    column->values = duck_values_of(vector);
    if (!column->members)
        return;
    if (column->stored != DUCK_STRUCT)
        vector = duckdb.list_vector_get_child(vector);
    for (size_t i = 0; i < column->type->member_count; i++) {
        struct column *member = &column->members[i];
        if (column->stored == DUCK_LIST)
            column_attach(member, vector);
        else if (member->type)
            column_attach(member, duckdb.struct_vector_get_child(vector, member->position));
    }
}

#define STORED(c_type) (((const c_type *)column->values.data)[row])

static decimal_digits read_digits(const struct column *column, uint64_t row)
{
    decimal_digits wide = 0;
    switch (column->stored) {
    case DUCK_TINYINT:
        return STORED(int8_t);
    case DUCK_SMALLINT:
        return STORED(int16_t);
    case DUCK_INTEGER:
        return STORED(int32_t);
    case DUCK_UTINYINT:
        return STORED(uint8_t);
    case DUCK_USMALLINT:
        return STORED(uint16_t);
    case DUCK_UINTEGER:
        return STORED(uint32_t);
    case DUCK_UBIGINT:
        return STORED(uint64_t);
    case DUCK_HUGEINT: /* it is aligned to 8 bytes only */
        memcpy(&wide, (const char *)column->values.data + row * sizeof wide, sizeof wide);
        return wide;
    default:
        return STORED(int64_t);
    }
}

static const char *take_integer(struct value *out, decimal_digits digits, int64_t largest)
{
    out->integer = (int64_t)digits;
    return digits > largest || digits < -largest - 1 ? OUT_OF_RANGE : NULL;
}

static decimal_digits power_of_ten(int exponent)
{
    decimal_digits power = 1;
    while (exponent-- > 0)
        power *= 10;
    return power;
}

static const char *take_decimal(struct value *out, decimal_digits digits, const struct column *column)
{
    int shift = column->type->scale - column->scale;
    decimal_digits limit = power_of_ten(column->type->precision - shift);
    if (digits >= limit || digits <= -limit)
        return OUT_OF_RANGE;
    out->decimal = digits * power_of_ten(shift);
    return NULL;
}

static const char *read_scalar(struct value *out, const struct column *column, uint64_t row,
                               struct arena *arena)
{
    const struct flintop_type *type = column->type;
    switch (type->id) {
    case FLINTOP_BOOLEAN:
        out->integer = STORED(uint8_t) != 0;
        return NULL;
    case FLINTOP_TINYINT:
        return take_integer(out, read_digits(column, row), INT8_MAX);
    case FLINTOP_SMALLINT:
        return take_integer(out, read_digits(column, row), INT16_MAX);
    case FLINTOP_INT:
        return take_integer(out, read_digits(column, row), INT32_MAX);
    case FLINTOP_BIGINT:
        return take_integer(out, read_digits(column, row), INT64_MAX);
    case FLINTOP_DECIMAL:
        return take_decimal(out, read_digits(column, row), column);
    case FLINTOP_FLOAT:
    case FLINTOP_DOUBLE:
        out->real = column->stored == DUCK_FLOAT ? STORED(float) : STORED(double);
        return isfinite(out->real) ? NULL
                                   : "it is NaN or infinite, and OpenSearch stores only finite numbers";
    case FLINTOP_DATE:
        out->integer = STORED(int32_t);
        return llabs(out->integer) < INT64_MAX / MICROS_PER_DAY &&
                       calendar_holds(out->integer * MICROS_PER_DAY)
                   ? NULL
                   : BAD_YEAR;
    case FLINTOP_TIMESTAMP:
    case FLINTOP_TIMESTAMP_NTZ:
        out->integer = STORED(int64_t);
        if (column->stored == DUCK_TIMESTAMP_NS)
            out->integer = out->integer / 1000 - (out->integer % 1000 < 0);
        return calendar_holds(out->integer) ? NULL : BAD_YEAR;
    default:
        out->text = duck_text(column->values, row);
        /* DuckDB has checked the UTF-8 of what the file calls text. */
        if (column->stored == DUCK_VARCHAR && !type->precision)
            return NULL;
        return value_parse(out, type, out->text, NULL, arena) ? "it is not UTF-8; make the column binary"
                                                              : NULL;
    }
}

static bool read_members(struct value *out, const struct column *column, uint64_t row, struct arena *arena,
                         size_t *nested, struct column_fault *fault)
{
    size_t width = column->type->member_count;
    struct duck_list list =
        column->stored == DUCK_STRUCT ? (struct duck_list){row, 1} : STORED(struct duck_list);
    out->count = list.length * width;
    *nested += out->count;
    if (*nested > JSON_MOST_ITEMS) {
        *fault = (struct column_fault){column, TOO_MANY};
        return false;
    }
    out->items = arena_alloc(arena, out->count * sizeof *out->items);
    for (size_t i = 0; i < out->count; i++)
        if (!column_read(&out->items[i], &column->members[i % width], list.offset + i / width, arena, nested,
                         fault))
            return false;
    return true;
}

bool column_read(struct value *out, const struct column *column, uint64_t row, struct arena *arena,
                 size_t *nested, struct column_fault *fault)
{
    out->present = column->type && !duck_is_null(column->values, row);
    if (!out->present)
        return true;
    if (column->members)
        return read_members(out, column, row, arena, nested, fault);
    *fault = (struct column_fault){column, column->fits ? read_scalar(out, column, row, arena) : NULL};
    return column->fits && !fault->why;
}

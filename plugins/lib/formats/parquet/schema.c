#include "lib/formats/parquet/schema.h"

static enum flintop_type_id spark_type_of(enum duck_type_id id)
{
    static const struct {
        enum duck_type_id stored;
        enum flintop_type_id id;
    } types[] = {
        {DUCK_BOOLEAN, FLINTOP_BOOLEAN},
        {DUCK_TINYINT, FLINTOP_TINYINT},
        {DUCK_SMALLINT, FLINTOP_SMALLINT},
        {DUCK_UTINYINT, FLINTOP_SMALLINT},
        {DUCK_INTEGER, FLINTOP_INT},
        {DUCK_USMALLINT, FLINTOP_INT},
        {DUCK_BIGINT, FLINTOP_BIGINT},
        {DUCK_UINTEGER, FLINTOP_BIGINT},
        {DUCK_UBIGINT, FLINTOP_DECIMAL},
        {DUCK_DECIMAL, FLINTOP_DECIMAL},
        {DUCK_FLOAT, FLINTOP_FLOAT},
        {DUCK_DOUBLE, FLINTOP_DOUBLE},
        {DUCK_DATE, FLINTOP_DATE},
        {DUCK_TIMESTAMP, FLINTOP_TIMESTAMP},
        {DUCK_TIMESTAMP_NS, FLINTOP_TIMESTAMP},
        {DUCK_TIMESTAMP_TZ, FLINTOP_TIMESTAMP},
        {DUCK_BLOB, FLINTOP_BINARY},
        {DUCK_LIST, FLINTOP_ARRAY},
        {DUCK_MAP, FLINTOP_MAP},
        {DUCK_STRUCT, FLINTOP_STRUCT},
    };
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (types[i].stored == id)
            return types[i].id;
    return FLINTOP_STRING;
}

static void add_type(struct shape *shape, struct duck_type *type);

/* Takes both of DuckDB's. */
static void add_field(struct shape *outer, char *name, struct duck_type *type)
{
    add_type(shape_field(outer, slice_of(name)), type);
    duckdb.free(name);
}

static void add_members(struct shape *shape, struct duck_type *type)
{
    if (shape->id == FLINTOP_ARRAY) {
        add_type(shape_member(shape, 0), duckdb.list_type_child_type(type));
    } else if (shape->id == FLINTOP_MAP) {
        struct duck_type *entry = duckdb.list_type_child_type(type);
        for (uint64_t i = 0; i < 2; i++)
            add_type(shape_member(shape, i), duckdb.struct_type_child_type(entry, i));
        duckdb.destroy_logical_type(&entry);
    } else if (shape->id == FLINTOP_STRUCT) {
        for (uint64_t i = 0; i < duckdb.struct_type_child_count(type); i++)
            add_field(shape, duckdb.struct_type_child_name(type, i), duckdb.struct_type_child_type(type, i));
    } else if (shape->id == FLINTOP_DECIMAL) {
        int precision = duckdb.get_type_id(type) == DUCK_UBIGINT ? 20 : duckdb.decimal_width(type);
        if (precision > shape->precision) {
            shape->precision = precision;
            shape->scale = duckdb.decimal_scale(type);
        }
    }
}

static void add_type(struct shape *shape, struct duck_type *type)
{
    if (shape_add(shape, spark_type_of(duckdb.get_type_id(type))))
        add_members(shape, type);
    duckdb.destroy_logical_type(&type);
}

void schema_add(struct shape *columns, const struct duck_query *query)
{
    for (uint64_t i = 0; i < duckdb.prepared_statement_column_count(query->statement); i++)
        add_field(columns, duckdb.prepared_statement_column_name(query->statement, i),
                  duckdb.prepared_statement_column_logical_type(query->statement, i));
}

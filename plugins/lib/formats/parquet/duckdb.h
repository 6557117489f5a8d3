/* The part of DuckDB's C API that reading Parquet takes. The library is loaded when it is first needed, so
 * flintop builds and runs without it. */
#ifndef FLINTOP_PLUGINS_DUCKDB_H
#define FLINTOP_PLUGINS_DUCKDB_H

#include "core/base/error.h"
#include "core/base/slice.h"

/* The values of duckdb_type. */
enum duck_type_id {
    DUCK_BOOLEAN = 1,
    DUCK_TINYINT,
    DUCK_SMALLINT,
    DUCK_INTEGER,
    DUCK_BIGINT,
    DUCK_UTINYINT,
    DUCK_USMALLINT,
    DUCK_UINTEGER,
    DUCK_UBIGINT,
    DUCK_FLOAT,
    DUCK_DOUBLE,
    DUCK_TIMESTAMP,
    DUCK_DATE,
    DUCK_HUGEINT = 16,
    DUCK_VARCHAR,
    DUCK_BLOB,
    DUCK_DECIMAL,
    DUCK_TIMESTAMP_NS = 22,
    DUCK_LIST = 24,
    DUCK_STRUCT,
    DUCK_MAP,
    DUCK_TIMESTAMP_TZ = 31,
};

struct duck_chunk;
struct duck_config;
struct duck_connection;
struct duck_database;
struct duck_statement;
struct duck_type;
struct duck_vector;

/* The layout of duckdb_result, which is passed by value. Only DuckDB looks inside. */
struct duck_result {
    uint64_t counts[3];
    void *pointers[3];
};

/* Each is duckdb_NAME. Those that return a state give 0 for success. */
#define DUCKDB_FUNCTIONS(F)                                                                          \
    F(int, create_config, struct duck_config **)                                                     \
    F(int, set_config, struct duck_config *, const char *, const char *)                             \
    F(void, destroy_config, struct duck_config **)                                                   \
    F(int, open_ext, const char *, struct duck_database **, struct duck_config *, char **)           \
    F(void, close, struct duck_database **)                                                          \
    F(int, connect, struct duck_database *, struct duck_connection **)                               \
    F(void, disconnect, struct duck_connection **)                                                   \
    F(void, free, void *)                                                                            \
    F(int, query, struct duck_connection *, const char *, struct duck_result *)                      \
    F(int, prepare, struct duck_connection *, const char *, struct duck_statement **)                \
    F(const char *, prepare_error, struct duck_statement *)                                          \
    F(void, destroy_prepare, struct duck_statement **)                                               \
    F(uint64_t, prepared_statement_column_count, struct duck_statement *)                            \
    F(char *, prepared_statement_column_name, struct duck_statement *, uint64_t)                     \
    F(struct duck_type *, prepared_statement_column_logical_type, struct duck_statement *, uint64_t) \
    F(int, execute_prepared_streaming, struct duck_statement *, struct duck_result *)                \
    F(const char *, result_error, struct duck_result *)                                              \
    F(void, destroy_result, struct duck_result *)                                                    \
    F(struct duck_chunk *, fetch_chunk, struct duck_result)                                          \
    F(void, destroy_data_chunk, struct duck_chunk **)                                                \
    F(uint64_t, data_chunk_get_size, struct duck_chunk *)                                            \
    F(struct duck_vector *, data_chunk_get_vector, struct duck_chunk *, uint64_t)                    \
    F(const void *, vector_get_data, struct duck_vector *)                                           \
    F(const uint64_t *, vector_get_validity, struct duck_vector *)                                   \
    F(struct duck_vector *, list_vector_get_child, struct duck_vector *)                             \
    F(struct duck_vector *, struct_vector_get_child, struct duck_vector *, uint64_t)                 \
    F(enum duck_type_id, get_type_id, struct duck_type *)                                            \
    F(uint8_t, decimal_width, struct duck_type *)                                                    \
    F(uint8_t, decimal_scale, struct duck_type *)                                                    \
    F(enum duck_type_id, decimal_internal_type, struct duck_type *)                                  \
    F(struct duck_type *, list_type_child_type, struct duck_type *)                                  \
    F(uint64_t, struct_type_child_count, struct duck_type *)                                         \
    F(char *, struct_type_child_name, struct duck_type *, uint64_t)                                  \
    F(struct duck_type *, struct_type_child_type, struct duck_type *, uint64_t)                      \
    F(void, destroy_logical_type, struct duck_type **)

/* NOLINTNEXTLINE(bugprone-macro-parentheses): these are parts of a declaration */
#define DUCKDB_POINTER(result, name, ...) result (*name)(__VA_ARGS__);

/* Filled by duckdb_load. */
extern struct duckdb_functions {
    DUCKDB_FUNCTIONS(DUCKDB_POINTER)
} duckdb;

/* ERROR_USAGE, saying what to install, if the library is missing or too old. */
MUST_CHECK int duckdb_load(struct error *err);

/* One statement at a time, whose rows come in chunks. It does its work on the caller's thread. Start from
 * {0}, and call duck_query_close even after a failure. */
struct duck_query {
    struct duck_connection *connection;
    struct duck_statement *statement;
    struct duck_result result;
    struct duck_chunk *chunk;
    uint64_t row_count; /* of the chunk */
};

/* Starts the query's only statement, and reads no further than its chunks are asked for. */
MUST_CHECK int duck_query_start(struct duck_query *query, const char *sql, struct error *err);
/* These two are for statements about a footer, and may follow each other. They go without the optimiser,
 * which would take longer than the work. The first runs its statement to the end. The second only makes the
 * column names and types known. */
MUST_CHECK int duck_query_run(struct duck_query *query, const char *sql, struct error *err);
MUST_CHECK int duck_query_describe(struct duck_query *query, const char *sql, struct error *err);
/* Replaces the chunk. At the end its `row_count` is 0. */
MUST_CHECK int duck_query_next(struct duck_query *query, struct error *err);
void duck_query_close(struct duck_query *query);

/* The values of one column in a chunk. */
struct duck_values {
    const void *data;
    const uint64_t *validity;
};

static inline struct duck_values duck_values_of(struct duck_vector *vector)
{
    return (struct duck_values){duckdb.vector_get_data(vector), duckdb.vector_get_validity(vector)};
}

static inline bool duck_is_null(struct duck_values values, uint64_t row)
{
    return values.validity && !(values.validity[row / 64] >> row % 64 & 1);
}

/* The layout of duckdb_string_t: up to 12 bytes lie in place, from `prefix` on. */
struct duck_string {
    uint32_t length;
    char prefix[4];
    const char *pointer;
};

static inline struct slice duck_text(struct duck_values values, uint64_t row)
{
    const struct duck_string *text = (const struct duck_string *)values.data + row;
    const char *in_place = (const char *)text + offsetof(struct duck_string, prefix);
    return (struct slice){text->length <= 12 ? in_place : text->pointer, text->length};
}

#endif

#include "lib/formats/parquet/footer.h"

#include <stdlib.h>

/* Only plain columns: DuckDB would plan each expression again for every file. */
#define QUERY                                                                                    \
    "SELECT row_group_id, row_group_num_rows, path_in_schema, type, dictionary_page_offset, "    \
    "index_page_offset, data_page_offset, total_compressed_size, num_values, stats_null_count, " \
    "min_is_exact, "                                                                             \
    "max_is_exact, stats_min_value, stats_max_value FROM parquet_metadata('%s')"

enum field {
    GROUP,
    GROUP_ROWS,
    PATH,
    TYPE,
    DICTIONARY_START,
    INDEX_START,
    DATA_START,
    SIZE,
    VALUES,
    NULLS,
    LEAST_IS_EXACT,
    GREATEST_IS_EXACT,
    LEAST,
    GREATEST,
    FIELD_COUNT
};

static uint64_t number_at(struct duck_values values, uint64_t row)
{
    return duck_is_null(values, row) ? 0 : ((const uint64_t *)values.data)[row];
}

static bool flag_at(struct duck_values values, uint64_t row, bool otherwise)
{
    return duck_is_null(values, row) ? otherwise : ((const uint8_t *)values.data)[row];
}

static struct slice text_at(struct footer *footer, struct duck_values values, uint64_t row)
{
    if (duck_is_null(values, row))
        return (struct slice){0};
    struct slice text = duck_text(values, row);
    return (struct slice){memcpy(arena_alloc(&footer->arena, text.length + 1), text.data, text.length),
                          text.length};
}

/* An offset of 0 stands for a page that the chunk does not have. */
static uint64_t first_page(const struct duck_values *fields, uint64_t row)
{
    uint64_t first = 0;
    for (enum field field = DICTIONARY_START; field <= DATA_START; field++) {
        uint64_t start = number_at(fields[field], row);
        if (start && (!first || start < first))
            first = start;
    }
    return first;
}

static bool holds_only_nulls(const struct duck_values *fields, uint64_t row)
{
    return !number_at(fields[GROUP_ROWS], row) ||
           (!duck_is_null(fields[NULLS], row) &&
            number_at(fields[NULLS], row) == number_at(fields[VALUES], row));
}

/* Statistics are not exact for INT96, which has no defined order; for floats, where they leave out NaN; and
 * for text, which a writer may have cut short unless it says otherwise. */
static bool has_exact_bounds(const struct duck_values *fields, uint64_t row)
{
    if (duck_is_null(fields[TYPE], row))
        return false;
    struct slice type = duck_text(fields[TYPE], row);
    bool usually = !slice_is(type, "BYTE_ARRAY");
    return !slice_is(type, "INT96") && !slice_is(type, "FLOAT") && !slice_is(type, "DOUBLE") &&
           flag_at(fields[LEAST_IS_EXACT], row, usually) && flag_at(fields[GREATEST_IS_EXACT], row, usually);
}

static void add_chunk(struct footer *footer, const struct duck_values *fields, uint64_t row)
{
    if (number_at(fields[GROUP], row) >= footer->group_count) {
        footer->group_count++;
        footer->row_count += number_at(fields[GROUP_ROWS], row);
    }
    struct column_chunk *chunk = ARRAY_PUSH(footer->chunks, footer->chunk_count);
    chunk->path = text_at(footer, fields[PATH], row);
    chunk->start = first_page(fields, row);
    chunk->end = chunk->start + number_at(fields[SIZE], row);
    chunk->all_null = holds_only_nulls(fields, row);
    if (has_exact_bounds(fields, row)) {
        chunk->least = text_at(footer, fields[LEAST], row);
        chunk->greatest = text_at(footer, fields[GREATEST], row);
    }
}

int footer_read(struct footer *footer, struct duck_query *query, const char *path, struct error *err)
{
    char *sql = xasprintf(QUERY, path);
    int result = duck_query_run(query, sql, err);
    while (result == 0 && (result = duck_query_next(query, err)) == 0 && query->row_count) {
        struct duck_values fields[FIELD_COUNT];
        for (size_t i = 0; i < FIELD_COUNT; i++)
            fields[i] = duck_values_of(duckdb.data_chunk_get_vector(query->chunk, i));
        for (uint64_t row = 0; row < query->row_count; row++)
            add_chunk(footer, fields, row);
    }
    free(sql);
    return result;
}

void footer_release(struct footer *footer)
{
    free(footer->chunks);
    arena_free(&footer->arena);
}

bool footer_chunk_is_of(const struct column_chunk *chunk, const char *column)
{
    size_t length = strlen(column);
    return chunk->path.length >= length && memcmp(chunk->path.data, column, length) == 0 &&
           (chunk->path.length == length || chunk->path.data[length] == FOOTER_PATH_SEPARATOR[0]);
}

static bool parse_bound(struct value *out, struct footer *footer, struct slice text,
                        const struct flintop_type *type)
{
    const struct time_style iso = {0};
    return text.data && !value_parse(out, type, text, &iso, &footer->arena) && out->present;
}

bool footer_bounds(struct value *least, struct value *greatest, struct footer *footer, struct slice path,
                   const struct flintop_type *type)
{
    uint64_t groups = 0;
    *least = *greatest = (struct value){0};
    for (size_t i = 0; i < footer->chunk_count; i++) {
        const struct column_chunk *chunk = &footer->chunks[i];
        struct value low, high;
        if (!slice_equals(chunk->path, path))
            continue;
        groups++;
        if (chunk->all_null)
            continue;
        if (!parse_bound(&low, footer, chunk->least, type) ||
            !parse_bound(&high, footer, chunk->greatest, type) || value_compare(&low, &high, type) > 0)
            return false;
        if (!least->present || value_compare(&low, least, type) < 0)
            *least = low;
        if (!greatest->present || value_compare(&high, greatest, type) > 0)
            *greatest = high;
    }
    return groups == footer->group_count;
}

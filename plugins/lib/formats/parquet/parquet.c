/* Parquet, decoded by DuckDB. Columns are matched by name in any case, and one that a file lacks is null.
 *
 * Where an index needs only a column's least and greatest value and the footer proves them, that column is
 * not read: it has the least in the first row, and the greatest in the others. */
#include <endian.h>
#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

#include "lib/formats/parquet/column.h"
#include "lib/formats/parquet/footer.h"
#include "lib/formats/parquet/schema.h"
#include "lib/formats/parquet/spool.h"
#include "lib/table/field_path.h"
#include "lib/table/reader.h"

#define MAGIC "PAR1"
#define SCAN "read_parquet('%s', hive_partitioning = false)"

enum {
    USUAL_FOOTER = 16 << 10, /* this much of the end is fetched first */
    LONGEST_FOOTER = 64 << 20,
    NEAR = 64 << 10,   /* a shorter gap between two ranges costs less than another request */
    CHUNK_SLACK = 100, /* old writers left the header of the dictionary out of a chunk's size */
    ROW_WEIGHT = 64,   /* stands for a row's bytes, in `consumed` */
};

struct ending {
    uint32_t footer_length;
    char magic[4];
};

struct parquet {
    struct spool spool;
    struct footer footer;
    /* By column of the table: */
    struct column *columns;
    bool *scanned;
    struct value *bounds[2]; /* the least and the greatest, of those that are not scanned */
    struct arena arena;

    struct duck_query scan;
    uint64_t row_count, rows_read, chunk_row;
};

/* DuckDB knows the file only by the spool's path. */
static enum read_result report_damage(struct reader *reader)
{
    const char *alias = ((struct parquet *)reader->state)->spool.path, *rest = reader->err.message;
    struct buffer why = {0};
    for (const char *found = NULL; (found = strstr(rest, alias)); rest = found + strlen(alias))
        buffer_printf(&why, "%.*s%s", (int)(found - rest), rest, strrchr(reader->file.path, '/') + 1);
    buffer_add(&why, rest);
    error_set(&reader->err, reader->err.kind, "%s cannot be read as Parquet (%s); replace or remove the file",
              reader->file.path, buffer_text(&why));
    buffer_free(&why);
    return READ_FAILED;
}

static enum read_result fetch_footer(struct reader *reader, struct spool *spool)
{
    struct ending ending = {0};
    uint64_t size = reader->file.size;
    if (spool_open(spool, &reader->file, &reader->err) < 0 ||
        (size > sizeof ending &&
         spool_fetch_tail(spool, USUAL_FOOTER, &ending, sizeof ending, &reader->err) < 0))
        return READ_FAILED;
    uint64_t length = le32toh(ending.footer_length) + sizeof ending;
    if (memcmp(ending.magic, "PARE", sizeof ending.magic) == 0) {
        error_set(&reader->err, ERROR_MALFORMED, "%s is encrypted, so it needs Spark", reader->file.path);
    } else if (memcmp(ending.magic, MAGIC, sizeof ending.magic) != 0 || length > size) {
        reader->incomplete = true;
        error_set(&reader->err, ERROR_MALFORMED,
                  "%s does not end with a Parquet footer, so it is cut short or of another format; replace "
                  "it, remove it, or leave it out with pathGlobFilter",
                  reader->file.path);
    } else if (length > LONGEST_FOOTER) {
        error_set(&reader->err, ERROR_MALFORMED, "%s: its footer is longer than the limit of %d MiB",
                  reader->file.path, LONGEST_FOOTER >> 20);
    } else if (spool_fetch_tail(spool, length, &ending, sizeof ending, &reader->err) == 0) {
        return READ_ROW;
    }
    return READ_FAILED;
}

MUST_CHECK static int match_columns(struct reader *reader, struct parquet *file, struct duck_query *query,
                                    struct error *err)
{
    const struct source *source = reader->source;
    char *sql = xasprintf("SELECT * FROM " SCAN, file->spool.path);
    int result = duck_query_describe(query, sql, err);
    uint64_t count = result == 0 ? duckdb.prepared_statement_column_count(query->statement) : 0, known = 0;
    for (uint64_t position = 0; position < count; position++) {
        char *name = duckdb.prepared_statement_column_name(query->statement, position);
        size_t i = 0;
        while (i < source->stored_count && strcasecmp(source->table->columns[i].name, name) != 0)
            i++;
        known += i < source->stored_count;
        if (i == source->stored_count || !source->wanted[i] || file->columns[i].type) {
            duckdb.free(name);
            continue;
        }
        column_open(&file->columns[i], &source->table->columns[i], name, position,
                    duckdb.prepared_statement_column_logical_type(query->statement, position));
        file->scanned[i] = true;
    }
    if (count && !known)
        reader_warn(reader, "the file has none of the table's columns, so its rows are all null");
    free(sql);
    return result;
}

/* Makes the structs that lead to a field, and returns its place. */
static struct value *place_of(struct value *row, const struct field_path *path,
                              const struct flintop_type *columns, struct arena *arena)
{
    struct value *value = &row[path->steps[0]];
    const struct flintop_type *type = &columns[path->steps[0]];
    for (size_t depth = 1; depth < path->depth; depth++) {
        size_t size = type->member_count * sizeof *value;
        if (!value->present)
            *value = (struct value){.present = true,
                                    .items = memset(arena_alloc(arena, size), 0, size),
                                    .count = type->member_count};
        value = &value->items[path->steps[depth]];
        type = &type->members[path->steps[depth]];
    }
    return value;
}

/* The statistics of bytes come escaped, and char(n) is ordered after padding. */
static bool has_plain_statistics(const struct column *column)
{
    return !value_is_text(column->type) || (column->stored == DUCK_VARCHAR && !column->type->precision);
}

static bool take_bounds(struct parquet *file, const struct field_path *path,
                        const struct flintop_table *table)
{
    const struct column *column = &file->columns[path->steps[0]];
    struct buffer name = {0};
    buffer_add(&name, column->name);
    for (size_t depth = 1; depth < path->depth && column->fits; depth++) {
        column = &column->members[path->steps[depth]];
        buffer_printf(&name, FOOTER_PATH_SEPARATOR "%s", column->type ? column->name : "");
    }
    bool known =
        !column->type || (column->fits && has_plain_statistics(column) &&
                          footer_bounds(place_of(file->bounds[0], path, table->columns, &file->arena),
                                        place_of(file->bounds[1], path, table->columns, &file->arena),
                                        &file->footer, buffer_slice(&name), path->type));
    buffer_free(&name);
    return known;
}

static void use_statistics(struct parquet *file, const struct source *source)
{
    for (size_t i = 0; i < source->stored_count; i++) {
        bool asked = false, known = file->scanned[i];
        for (size_t j = 0; j < source->bound_count && known; j++) {
            if (source->bounds[j].steps[0] == i) {
                asked = true;
                known = take_bounds(file, &source->bounds[j], source->table);
            }
        }
        file->scanned[i] &= !(asked && known);
    }
}

MUST_CHECK static int fetch_columns(struct parquet *file, size_t column_count, struct error *err)
{
    uint64_t start = 0, end = 0;
    for (size_t i = 0; i < file->footer.chunk_count; i++) {
        const struct column_chunk *chunk = &file->footer.chunks[i];
        bool needed = false;
        for (size_t j = 0; j < column_count && !needed; j++)
            needed = file->scanned[j] && footer_chunk_is_of(chunk, file->columns[j].name);
        if (!needed)
            continue;
        if (!end || chunk->start < start || chunk->start > end + NEAR) {
            if (spool_fetch(&file->spool, start, end, err) < 0)
                return -1;
            start = end = chunk->start;
        }
        if (end < chunk->end + CHUNK_SLACK)
            end = chunk->end + CHUNK_SLACK;
    }
    return spool_fetch(&file->spool, start, end, err);
}

static enum read_result start_scan(struct reader *reader, struct parquet *file)
{
    size_t column_count = reader->source->stored_count;
    struct buffer sql = {0};
    for (size_t i = 0; i < column_count; i++)
        if (file->scanned[i])
            buffer_printf(&sql, "%s #%" PRIu64, sql.length ? "," : "SELECT", file->columns[i].position + 1);
    file->row_count = file->footer.row_count;
    if (!sql.length) {
        if (reader->source->summarised && file->row_count > COUNT_OF(file->bounds))
            file->row_count = COUNT_OF(file->bounds);
        return READ_ROW;
    }
    buffer_printf(&sql, " FROM " SCAN, file->spool.path);
    enum read_result result = READ_ROW;
    if (fetch_columns(file, column_count, &reader->err) < 0)
        result = READ_FAILED;
    else if (duck_query_start(&file->scan, sql.data, &reader->err) < 0)
        result = report_damage(reader);
    buffer_free(&sql);
    return result;
}

static enum read_result infer(struct reader *reader, struct shape *columns)
{
    struct parquet *file = reader->state;
    if (fetch_footer(reader, &file->spool) != READ_ROW)
        return READ_FAILED;
    char *sql = xasprintf("SELECT * FROM " SCAN, file->spool.path);
    int result = duck_query_describe(&file->scan, sql, &reader->err);
    free(sql);
    if (result < 0)
        return report_damage(reader);
    schema_add(columns, &file->scan);
    return READ_END;
}

static enum read_result read_header(struct reader *reader)
{
    struct parquet *file = reader->state;
    const struct source *source = reader->source;
    /* Writers leave empty files as markers, and Spark passes over them. One that had rows is cut short. */
    if (!reader->file.size && !reader->had_rows)
        return READ_END;
    if (fetch_footer(reader, &file->spool) != READ_ROW)
        return READ_FAILED;
    file->columns = xcalloc(source->stored_count, sizeof *file->columns);
    file->scanned = xcalloc(source->stored_count, sizeof *file->scanned);
    for (size_t i = 0; i < COUNT_OF(file->bounds); i++)
        file->bounds[i] = xcalloc(source->stored_count, sizeof(struct value));
    reader->record_line = 1;
    struct duck_query query = {0};
    bool sound = footer_read(&file->footer, &query, file->spool.path, &reader->err) == 0 &&
                 match_columns(reader, file, &query, &reader->err) == 0;
    duck_query_close(&query);
    if (!sound)
        return report_damage(reader);
    /* A dropped row could take a bound with it. */
    if (!source->drop_malformed)
        use_statistics(file, source);
    return start_scan(reader, file);
}

static enum read_result next_chunk(struct reader *reader, struct parquet *file)
{
    if (duck_query_next(&file->scan, &reader->err) < 0)
        return report_damage(reader);
    uint64_t count = file->scan.row_count, left = file->row_count - file->rows_read;
    if (count > left || (left && !count)) {
        error_set(&reader->err, ERROR_MALFORMED,
                  "it does not hold the %" PRIu64 " rows that its footer counts", file->row_count);
        return report_damage(reader);
    }
    if (!count)
        return READ_END;
    file->chunk_row = 0;
    for (size_t i = 0, vector = 0; i < reader->source->stored_count; i++)
        if (file->scanned[i])
            column_attach(&file->columns[i], duckdb.data_chunk_get_vector(file->scan.chunk, vector++));
    /* For the progress, which is in bytes of the file. */
    reader->file.bytes_read =
        (uint64_t)((double)reader->file.size * (double)file->rows_read / (double)file->row_count);
    return READ_ROW;
}

static enum read_result reject(struct reader *reader, const char *name, struct column_fault fault)
{
    if (fault.why)
        return reader_reject(reader, 0, name, "%s", fault.why);
    reader_reject(reader, 0, name, "the file holds %s where the table has %s; change the column's type",
                  column_describe(fault.column), fault.column->type->text);
    return READ_FAILED;
}

static enum read_result read_row(struct reader *reader)
{
    struct parquet *file = reader->state;
    const struct source *source = reader->source;
    if (!file->scan.connection && file->rows_read == file->row_count)
        return READ_END;
    if (file->scan.connection && file->chunk_row == file->scan.row_count) {
        enum read_result result = next_chunk(reader, file);
        if (result != READ_ROW)
            return result;
    }
    const struct value *bounds = file->bounds[file->rows_read > 0];
    uint64_t row = file->chunk_row++;
    reader->record_line = ++file->rows_read;
    reader->consumed += ROW_WEIGHT;
    size_t nested = 0;
    for (size_t i = 0; i < source->stored_count; i++) {
        struct column_fault fault;
        if (!file->scanned[i])
            reader->row[i] = bounds[i];
        else if (!column_read(&reader->row[i], &file->columns[i], row, &reader->arena, &nested, &fault))
            return reject(reader, source->table->columns[i].name, fault);
    }
    return READ_ROW;
}

static void close_file(struct reader *reader)
{
    struct parquet *file = reader->state;
    duck_query_close(&file->scan);
    for (size_t i = 0; file->columns && i < reader->source->stored_count; i++)
        column_close(&file->columns[i]);
    free(file->columns);
    free(file->scanned);
    free(file->bounds[0]);
    free(file->bounds[1]);
    arena_free(&file->arena);
    footer_release(&file->footer);
    spool_close(&file->spool);
}

static const char *ignore_option(void *field, const char *text)
{
    (void)field;
    (void)text;
    return NULL;
}

/* The first is about writing, and the second about inferring the columns. */
static const struct table_option options[] = {
    {.name = "compression", .alias = "parquet.compression", .set = ignore_option},
    {.name = "mergeSchema", .set = ignore_option},
    {0},
};

MUST_CHECK static int prepare(struct source *source, struct error *err)
{
    (void)source;
    return duckdb_load(err);
}

const struct format parquet_format = {
    .name = "parquet",
    .title = "Parquet",
    .options = options,
    .prepare = prepare,
    .state_size = sizeof(struct parquet),
    .close = close_file,
    .read_header = read_header,
    .read_row = read_row,
    .infer = infer,
};

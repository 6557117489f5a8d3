/* The quick way through CSV: runs of plain records, a column at a time. It stops before any record that is in
 * the least unusual, and csv.c reads that one. */
#include <limits.h>

#include "lib/formats/csv_reader.h"
#include "lib/formats/csv_scan.h"

enum {
    LEAST_BUDGET = 1024,
    PAUSE_ROWS = 32 /* after a try that gave nothing */
};

struct csv_batch {
    struct csv_scan scan;
    size_t budget; /* bytes to scan: about what the last batch took, so that little is scanned twice */
    size_t pause;
    csv_scanner *scanner;
    bool odd_start[UCHAR_MAX + 1]; /* by a record's first byte: whether it may need care */
    int16_t trimmed[BATCH_ROWS][2];
    struct value **columns;
    struct value values[];
};

static struct csv_batch *batch_new(const struct csv_reader *csv)
{
    size_t values_size = csv->wanted_count * BATCH_ROWS * sizeof(struct value);
    size_t columns_size = csv->reader->source->table->column_count * sizeof(struct value *);
    struct csv_batch *batch = xmalloc(sizeof *batch + values_size + columns_size);
    batch->budget = batch->pause = 0;
    batch->scanner = csv_scanner_from(CSV_SCAN_AVX512);
    for (size_t byte = 0; byte < COUNT_OF(batch->odd_start); byte++) {
        char c = (char)byte;
        batch->odd_start[byte] = byte <= ' ' || c == csv->dialect.comment || c == BYTE_ORDER_MARK[0] ||
                                 c == csv->dialect.separator.data[0] ||
                                 (csv->header.length && c == csv->header.data[0]);
    }
    batch->columns = memset((char *)batch->values + values_size, 0, columns_size);
    for (size_t i = 0; i < csv->wanted_count; i++)
        batch->columns[csv->wanted[i]] = batch->values + i * BATCH_ROWS;
    return batch;
}

/* How many records, from the first, have `width` fields. */
static size_t count_regular(const struct csv_scan *scan, const char *text, size_t width)
{
    size_t rows = 0, most = scan->count / width;
    while (rows < most && text[scan->marks[(rows + 1) * width]] == '\n')
        rows++;
    if (rows == scan->lines)
        return rows;
    /* Two short records may together have the fields of one. */
    size_t field = 0;
    while (field < rows * width && (text[scan->marks[field + 1]] == '\n') == (field % width == width - 1))
        field++;
    return field / width;
}

/* Whether the record might be blank, an empty row, a comment or a repeated header. */
static inline bool needs_care(const struct csv_reader *csv, const char *start, const char *end)
{
    char separator = csv->dialect.separator.data[0];
    if (*start == csv->dialect.comment || *start == BYTE_ORDER_MARK[0] ||
        ((size_t)(end - start) - csv->header.length <= 1 && csv->header.length &&
         memcmp(start, csv->header.data, csv->header.length) == 0))
        return true;
    while (start < end && (*start == separator || (unsigned char)*start <= ' '))
        start++;
    return start == end;
}

static size_t count_plain(const struct csv_reader *csv, const char *text, size_t rows)
{
    const struct csv_batch *batch = csv->batch;
    const int16_t *marks = batch->scan.marks;
    size_t row = 0;
    for (size_t width = csv->field_count; row < rows; row++, marks += width) {
        const char *start = text + (*marks + 1);
        if (batch->odd_start[(unsigned char)*start] && needs_care(csv, start, text + marks[width]))
            break;
    }
    return row;
}

/* A field's texts, without the CR of a line's end. The table's word for null becomes an empty one. */
static struct column_texts texts_of(const struct csv_reader *csv, const char *text, size_t field, size_t rows)
{
    struct csv_batch *batch = csv->batch;
    struct column_texts texts = {text, batch->scan.marks + field, csv->field_count, batch->scan.ascii};
    struct slice null = slice_of(text_or(csv->reader->source->null_text, ""));
    bool has_returns = batch->scan.has_returns && field == csv->field_count - 1;
    if (!has_returns && !null.length)
        return texts;
    for (size_t row = 0; row < rows; row++) {
        struct slice value = column_text(texts, row);
        value.length -= has_returns && value.length && value.data[value.length - 1] == '\r';
        if (null.length && slice_equals(value, null))
            value.length = 0;
        batch->trimmed[row][0] = (int16_t)(value.data - text - 1);
        batch->trimmed[row][1] = (int16_t)(value.data + value.length - text);
    }
    return (struct column_texts){text, (const int16_t *)batch->trimmed, 2, texts.ascii};
}

static size_t convert(struct csv_reader *csv, const char *text, size_t rows)
{
    const struct source *source = csv->reader->source;
    for (size_t i = 0; i < csv->wanted_count; i++) {
        size_t column = csv->wanted[i];
        if (csv->field_of[column] >= csv->field_count)
            return 0;
        rows = column_parse(csv->batch->columns[column], texts_of(csv, text, csv->field_of[column], rows),
                            rows, &source->table->columns[column], &source->time);
    }
    return rows;
}

struct row_batch csv_read_batch(struct reader *reader)
{
    struct csv_reader *csv = reader->state;
    struct slice window = input_window(&reader->input);
    if (!csv->dialect.simple || window.length < LEAST_BUDGET)
        return (struct row_batch){0};
    struct csv_batch *batch = csv->batch = csv->batch ? csv->batch : batch_new(csv);
    if (batch->pause) {
        batch->pause--;
        return (struct row_batch){0};
    }
    size_t length = batch->budget + LEAST_BUDGET, room = window.length - BATCH_SLACK;
    length = length < CSV_SCAN_MOST ? length : CSV_SCAN_MOST;
    length = (length < room ? length : room) / CSV_SCAN_BLOCK * CSV_SCAN_BLOCK;
    batch->scanner(&batch->scan, (struct slice){window.data, length}, csv->dialect.separator.data[0],
                   csv->dialect.quote);
    size_t rows = count_regular(&batch->scan, window.data, csv->field_count);
    rows = convert(csv, window.data, count_plain(csv, window.data, rows < BATCH_ROWS ? rows : BATCH_ROWS));
    size_t taken = (size_t)(batch->scan.marks[rows * csv->field_count] + 1);
    /* The end of the window cuts a batch short through no fault of the file. */
    if (room >= CSV_SCAN_MOST)
        batch->budget = rows == BATCH_ROWS ? taken : 2 * taken;
    batch->pause = rows ? 0 : PAUSE_ROWS;
    reader->input.start += taken;
    reader->line += rows;
    reader->consumed = input_offset(&reader->input);
    return (struct row_batch){batch->columns, rows};
}

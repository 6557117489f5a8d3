/* The quick way through CSV: runs of plain records, a column at a time. It stops before any record that is in
 * the least unusual, and csv.c reads that one. */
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
    struct value **columns;
    struct value values[];
};

static struct csv_batch *batch_new(const struct csv_reader *csv)
{
    size_t values_size = csv->wanted_count * BATCH_ROWS * sizeof(struct value);
    size_t columns_size = csv->reader->source->table->column_count * sizeof(struct value *);
    struct csv_batch *batch = xmalloc(sizeof *batch + values_size + columns_size);
    batch->budget = batch->pause = 0;
    batch->columns = memset((char *)batch->values + values_size, 0, columns_size);
    for (size_t i = 0; i < csv->wanted_count; i++)
        batch->columns[csv->wanted[i]] = batch->values + i * BATCH_ROWS;
    return batch;
}

/* How many records, from the first, have `width` fields. */
static size_t count_regular(const struct csv_scan *scan, const char *text, size_t width)
{
    size_t rows = 0, most = scan->count / width;
    while (rows < most && text[scan->ends[rows * width + width - 1]] == '\n')
        rows++;
    if (rows == scan->lines)
        return rows;
    /* Two short records may together have the fields of one. */
    size_t field = 0;
    while (field < rows * width && (text[scan->ends[field]] == '\n') == (field % width == width - 1))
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
    const uint16_t *last = csv->batch->scan.ends + csv->field_count - 1;
    const char *start = text;
    size_t row = 0;
    for (; row < rows && !needs_care(csv, start, text + *last); row++, last += csv->field_count)
        start = text + *last + 1;
    return row;
}

static void cut_column(struct value *out, const struct csv_reader *csv, const char *text, size_t field,
                       size_t rows)
{
    size_t width = csv->field_count;
    const uint16_t *ends = csv->batch->scan.ends;
    for (size_t row = 0, at = field; row < rows; row++, at += width) {
        size_t start = at ? ends[at - 1] + 1U : 0, length = ends[at] - start;
        out[row].text = (struct slice){text + start, length};
    }
    for (size_t row = 0; field == width - 1 && row < rows; row++)
        out[row].text.length -= out[row].text.data[(ptrdiff_t)out[row].text.length - 1] == '\r';
    const char *null_text = csv->reader->source->null_text;
    struct slice null = slice_of(null_text ? null_text : "");
    for (size_t row = 0; null.length && row < rows; row++)
        if (slice_equals(out[row].text, null))
            out[row].text.length = 0;
}

static size_t convert(struct csv_reader *csv, const char *text, size_t rows)
{
    const struct source *source = csv->reader->source;
    for (size_t i = 0; i < csv->wanted_count; i++) {
        size_t column = csv->wanted[i];
        if (csv->field_of[column] >= csv->field_count)
            return 0;
        cut_column(csv->batch->columns[column], csv, text, csv->field_of[column], rows);
        rows = column_parse(csv->batch->columns[column], rows, &source->table->columns[column], &source->time,
                            csv->batch->scan.ascii);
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
    csv_scan(&batch->scan, (struct slice){window.data, length}, csv->dialect.separator.data[0],
             csv->dialect.quote);
    size_t rows = count_regular(&batch->scan, window.data, csv->field_count);
    rows = convert(csv, window.data, count_plain(csv, window.data, rows < BATCH_ROWS ? rows : BATCH_ROWS));
    size_t taken = rows ? batch->scan.ends[rows * csv->field_count - 1] + 1U : 0;
    /* The end of the window cuts a batch short through no fault of the file. */
    if (room >= CSV_SCAN_MOST)
        batch->budget = rows == BATCH_ROWS ? taken : 2 * taken;
    batch->pause = rows ? 0 : PAUSE_ROWS;
    reader->input.start += taken;
    reader->line += rows;
    reader->consumed = input_offset(&reader->input);
    return (struct row_batch){batch->columns, rows};
}

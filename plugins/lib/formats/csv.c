/* CSV: its options and rows, and advice for a row that does not fit the table. */
#include <stdlib.h>

#include "lib/formats/csv_reader.h"

static const char *set_character(void *field, const char *text)
{
    bool none = !text[0] || strcmp(text, "\\u0000") == 0;
    *(int *)field = none ? CSV_NONE : text[0];
    bool fits = none || (!text[1] && text_is_ascii(text) && !strchr("\r\n", text[0]));
    return fits ? NULL : "one ASCII character other than a line break, or '' for none";
}

static const char *set_separator(void *field, const char *text)
{
    /* Spark undoes these escapes a second time, after SQL has. */
    static const char *const escapes[][2] = {
        {"\\t", "\t"}, {"\\b", "\b"}, {"\\f", "\f"}, {"\\u0001", "\x01"}};
    for (size_t i = 0; i < COUNT_OF(escapes); i++)
        text = text_equal(text, escapes[i][0]) ? escapes[i][1] : text;
    *(struct slice *)field = slice_of(text);
    return text[0] && !strpbrk(text, "\r\n") ? NULL : "one or more characters, and no line break";
}

static const char *set_count(void *field, const char *text)
{
    int64_t *count = field;
    return text_to_int64(count, text) && *count >= 0 && *count <= 1000 ? NULL
                                                                       : "a number of lines, up to 1000";
}

#define AT(field) .offset = offsetof(struct csv_settings, field)

static const struct table_option options[] = {
    {"header", NULL, source_set_flag, AT(header)},
    {"enforceSchema", NULL, source_set_flag, AT(by_position)},
    {"inferSchema", NULL, source_set_flag, AT(infers_types)},
    {"sep", "delimiter", set_separator, AT(dialect.separator)},
    {"quote", NULL, set_character, AT(dialect.quote)},
    {"escape", NULL, set_character, AT(dialect.escape)},
    {"comment", NULL, set_character, AT(dialect.comment)},
    {"multiLine", NULL, source_set_flag, AT(dialect.multi_line)},
    {"ignoreLeadingWhiteSpace", NULL, source_set_flag, AT(dialect.trim_start)},
    {"ignoreTrailingWhiteSpace", NULL, source_set_flag, AT(dialect.trim_end)},
    {"skip.header.line.count", NULL, set_count, AT(skipped_lines)},
    {0},
};

static const struct csv_settings defaults = {
    .dialect = {.separator = {",", 1}, .quote = '"', .escape = '\\', .comment = CSV_NONE},
    .infers_types = true};

MUST_CHECK static int prepare(struct source *source, struct error *err)
{
    struct csv_settings *settings = source->settings;
    struct csv_dialect *dialect = &settings->dialect;
    settings->separator_given = source_has_option(source, "sep") || source_has_option(source, "delimiter");
    settings->header_given = source_has_option(source, "header");
    settings->trim_given = source_has_option(source, "ignoreLeadingWhiteSpace") ||
                           source_has_option(source, "ignoreTrailingWhiteSpace");
    if (dialect->quote != CSV_NONE &&
        memchr(dialect->separator.data, dialect->quote, dialect->separator.length))
        return error_set(err, ERROR_USAGE, "the table options sep and quote must not share a character");
    csv_dialect_prepare(dialect);
    return 0;
}

struct slice csv_record_text(const struct csv_reader *csv)
{
    const struct csv_field *first = &csv->record.fields[0];
    const struct csv_field *last = &csv->record.fields[csv->record.count - 1];
    const char *start = first->text.data - first->quoted;
    return (struct slice){start, (size_t)(last->text.data + last->text.length - start)};
}

static const char *column_at(const struct csv_reader *csv, size_t field)
{
    for (size_t i = 0; i < csv->reader->source->stored_count; i++)
        if (csv->field_of[i] == field)
            return csv->reader->source->table->columns[i].name;
    return NULL;
}

const char *csv_likely_separator(const struct csv_reader *csv)
{
    static const struct {
        char separator;
        const char *option;
    } candidates[] = {{';', "sep ';'"}, {'\t', "sep '\\t'"}, {'|', "sep '|'"}, {',', "sep ','"}};
    struct slice text = csv_record_text(csv);
    const char *best = NULL;
    size_t most = csv->record.count - 1;
    for (size_t i = 0; i < COUNT_OF(candidates); i++) {
        size_t count = 0;
        for (size_t at = 0; at < text.length; at++)
            count += text.data[at] == candidates[i].separator;
        if (count > most && candidates[i].separator != csv->dialect.separator.data[0]) {
            most = count;
            best = candidates[i].option;
        }
    }
    return best;
}

RARELY enum read_result csv_reject_flaw(struct csv_reader *csv)
{
    const struct csv_record *record = &csv->record;
    size_t column = record->flawed_field + 1;
    const char *name = column_at(csv, record->flawed_field);
    if (record->flaw == CSV_TOO_WIDE)
        return reader_reject(csv->reader, 0, NULL, "the record has more than %d fields", CSV_MOST_FIELDS);
    if (record->flaw == CSV_TEXT_AFTER_QUOTE) {
        const struct csv_field *field = &record->fields[record->flawed_field];
        char next = field->text.data[field->text.length + 1];
        csv->reader->incomplete = csv->reader->unterminated && next == csv->dialect.separator.data[0];
        if (next == ';' || next == '|' || next == ',' || next == '\t')
            return reader_reject(csv->reader, column, name,
                                 "another separator follows the closing quote; set sep '%s'",
                                 next == '\t' ? "\\t" : (char[]){next, '\0'});
        return reader_reject(
            csv->reader, column, name,
            "text follows the closing quote; double the quotes inside a "
            "value, or set escape '\"' if a backslash is plain text, or quote '' if quotes are");
    }
    csv->reader->incomplete = csv->reader->unterminated;
    reader_reject(csv->reader, column, name,
                  "the quote is not closed; set %sescape '\"' if a backslash is plain text, or "
                  "quote '' if quotes are",
                  csv->dialect.multi_line ? "" : "multiLine 'true' if values hold line breaks, ");
    /* Dropping it would drop every row that it swallowed. */
    return record->inner_breaks ? READ_FAILED : READ_MALFORMED;
}

RARELY static enum read_result check_width(struct csv_reader *csv)
{
    const struct csv_record *record = &csv->record;
    size_t count = record->count, expected = csv->field_count;
    while (count > expected && !record->fields[count - 1].text.length)
        count--; /* spreadsheets pad rows with empty cells */
    if (count == expected)
        return READ_ROW;
    const char *separator = csv_likely_separator(csv);
    const char *advice = count > expected
                             ? "quote values that hold the separator, or set mode 'PERMISSIVE'"
                             : "write a separator for each empty value, or set mode 'PERMISSIVE'";
    csv->reader->incomplete = csv->reader->unterminated && count < expected;
    return reader_reject(csv->reader, (count < expected ? count : expected) + 1,
                         count < expected ? column_at(csv, count) : NULL,
                         "'%s' has %zu field%s, but %s %zu; %s%s", slice_excerpt(csv_record_text(csv)).text,
                         count, count == 1 ? "" : "s", csv->width_owner, expected, separator ? "set " : "",
                         separator ? separator : advice);
}

static bool is_null(const struct csv_reader *csv, const struct csv_field *field, struct slice text)
{
    return (!text.length && !field->quoted) || slice_equals(text, slice_of(csv->reader->source->null_text));
}

/* Whether a value that does not fit could be the start of one that does. */
static bool could_grow_to_fit(struct slice text, const struct flintop_type *type)
{
    switch (type->id) {
    case FLINTOP_TINYINT:
    case FLINTOP_SMALLINT:
    case FLINTOP_INT:
    case FLINTOP_BIGINT:
    case FLINTOP_FLOAT:
    case FLINTOP_DOUBLE:
    case FLINTOP_DECIMAL:
        return strchr("+-.eE", text.data[text.length - 1]) != NULL;
    default:
        return true;
    }
}

RARELY static enum read_result reject_value(struct csv_reader *csv, size_t column, struct slice text,
                                            const char *cause)
{
    const struct flintop_type *type = &csv->reader->source->table->columns[column];
    const char *null_text = csv->reader->source->null_text;
    size_t index = csv->field_of[column];
    bool open_ended = index + 1 == csv->record.count && !csv->record.fields[index].quoted;
    bool starts_null = null_text && strncmp(null_text, text.data, text.length) == 0;
    csv->reader->incomplete =
        csv->reader->unterminated && open_ended && (starts_null || could_grow_to_fit(text, type));
    if (slice_is_loosely(text, type->name))
        cause = csv->header.length ? "it looks like a second header; remove it"
                                   : "it looks like a header; set header 'true'";
    return reader_reject(csv->reader, index + 1, type->name, "'%s' does not fit %s: %s",
                         slice_excerpt(text).text, type->text, cause);
}

/* As Spark does, takes a field whose quotes are wrong as it stands. */
RARELY static enum read_result mend_flaw(struct csv_reader *csv)
{
    struct csv_record *record = &csv->record;
    if (!csv->reader->source->permissive || record->flaw == CSV_TOO_WIDE ||
        (record->flaw == CSV_OPEN_QUOTE && record->inner_breaks))
        return csv_reject_flaw(csv);
    reader_warn(csv->reader, "its quotes are not in pairs, so the field is taken as it stands");
    if (record->flaw == CSV_TEXT_AFTER_QUOTE) {
        struct csv_field *field = &record->fields[record->flawed_field];
        const char *start = field->text.data - 1;
        const char *end = csv_field_end(&csv->dialect, field->text.data + field->text.length,
                                        csv->reader->input.data + csv->reader->input.end);
        *field = (struct csv_field){.text = {start, (size_t)(end - start)}};
    }
    return READ_ROW;
}

/* In mode PERMISSIVE, missing fields are null and further ones are dropped. */
RARELY static enum read_result mend_width(struct csv_reader *csv)
{
    if (check_width(csv) == READ_ROW)
        return READ_ROW;
    if (!csv->reader->source->permissive)
        return READ_MALFORMED;
    if (csv->record.count > csv->field_count)
        reader_note(csv->reader, NOTE_MORE_FIELDS,
                    "the row has %zu fields, and those after the first %zu are ignored", csv->record.count,
                    csv->field_count);
    for (size_t i = 0; i < csv->wanted_count; i++)
        reader_count_nulled(csv->reader, csv->field_of[csv->wanted[i]] >= csv->record.count);
    return READ_ROW;
}

RARELY static enum read_result mend_value(struct csv_reader *csv, size_t column, struct slice text,
                                          const char *cause)
{
    struct reader *reader = csv->reader;
    struct time_guess guess;
    if (value_guess_time(&reader->row[column], &reader->source->table->columns[column], text,
                         &reader->source->time, &guess)) {
        reader_note_time_pattern(reader, guess);
        return READ_ROW;
    }
    reject_value(csv, column, text, cause);
    if (!reader->source->permissive)
        return READ_MALFORMED;
    reader->row[column].present = false;
    reader_count_nulled(reader, 1);
    return READ_ROW;
}

static enum read_result convert_fields(struct csv_reader *csv)
{
    const struct source *source = csv->reader->source;
    enum read_result result = csv->record.flaw == CSV_SOUND ? READ_ROW : mend_flaw(csv);
    if (result != READ_ROW)
        return result;
    if (!csv->reader->begun && !source->permissive && csv_reject_stray_header(csv))
        return READ_MALFORMED;
    if (csv->record.count != csv->field_count && mend_width(csv) != READ_ROW)
        return READ_MALFORMED;
    const struct flintop_type *columns = source->table->columns;
    bool has_null_text = source->null_text != NULL, ascii = csv->record.ascii;
    for (const size_t *next = csv->wanted, *end = next + csv->wanted_count; next < end; next++) {
        struct value *value = &csv->reader->row[*next];
        size_t index = csv->field_of[*next];
        value->present = false;
        if (index >= csv->record.count)
            continue;
        struct slice text = csv_field_text(csv, index);
        if ((has_null_text ? is_null(csv, &csv->record.fields[index], text) : !text.length) ||
            value_parse_plain(value, &columns[*next], text, ascii))
            continue;
        const char *cause = value_parse(value, &columns[*next], text, &source->time, &csv->reader->arena);
        if (cause && mend_value(csv, *next, text, cause) != READ_ROW)
            return READ_MALFORMED;
    }
    return READ_ROW;
}

static struct record_extent measure(struct reader *reader, struct slice window)
{
    struct csv_reader *csv = reader->state;
    if (window.data[0] == csv->dialect.comment)
        return reader_measure_line(reader, window);
    csv_split(&csv->record, &csv->dialect, window);
    return (struct record_extent){csv->record.length, csv->record.inner_breaks,
                                  csv->record.flaw == CSV_OPEN_QUOTE};
}

enum read_result csv_next_record(struct csv_reader *csv, struct slice *text)
{
    for (;;) {
        enum read_result result = reader_next_record(csv->reader, text, measure);
        if (result != READ_ROW)
            return result;
        if (text->data[0] == csv->dialect.comment)
            continue;
        if (csv->inserted || !csv_is_empty_row(&csv->record))
            return READ_ROW;
        reader_note(csv->reader, NOTE_EMPTY_ROW,
                    "rows that have only separators are skipped; Spark would take them as rows of nulls");
    }
}

/* Files that were joined end to end repeat the header, perhaps with a byte order mark before it. */
static bool repeats_header(const struct csv_reader *csv, struct slice text)
{
    if (text.length == csv->header.length + strlen(BYTE_ORDER_MARK) && text.data[0] == BYTE_ORDER_MARK[0])
        return memcmp(text.data, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0 &&
               memcmp(text.data + strlen(BYTE_ORDER_MARK), csv->header.data, csv->header.length) == 0;
    return slice_equals(text, buffer_slice(&csv->header));
}

static enum read_result read_row(struct reader *reader)
{
    struct csv_reader *csv = reader->state;
    struct slice text;
    enum read_result result = csv_next_record(csv, &text);
    if (result == READ_ROW)
        result = convert_fields(csv);
    if (result == READ_ROW && csv->header.length && repeats_header(csv, text))
        reader_warn(reader, "it repeats the header, and is taken as a row as Spark would; remove it");
    return result;
}

static void close_reader(struct reader *reader)
{
    struct csv_reader *csv = reader->state;
    buffer_free(&csv->header);
    free(csv->record.fields);
    free(csv->field_of);
    free(csv->wanted);
    free(csv->batch);
}

/* With a NULL `row`, it prints the names of the columns. */
MUST_CHECK static int print_row(struct buffer *out, const struct source *source, const struct value *row,
                                struct error *err)
{
    const struct csv_dialect *dialect = &((const struct csv_settings *)source->settings)->dialect;
    /* Empty rows are skipped, so in a row of nulls the first field is written in quotes. */
    bool could_be_blank = true;
    for (size_t i = 0; row && i < source->stored_count; i++)
        could_be_blank &= !row[i].present;
    struct buffer text = {0};
    int result = 0;
    for (size_t i = 0; i < source->stored_count && result == 0; i++) {
        const struct flintop_type *column = &source->table->columns[i];
        buffer_reset(&text);
        if (!row)
            buffer_add(&text, column->name);
        else if (row[i].present)
            value_print(&text, &row[i], column, &source->time);
        else if (source->null_text)
            buffer_add(&text, source->null_text);
        buffer_append(out, dialect->separator.data, i ? dialect->separator.length : 0);
        if (row && !row[i].present && !text.length && (i || !could_be_blank))
            continue;
        const char *cause = csv_write_field(out, dialect, buffer_slice(&text));
        result = cause ? error_set(err, ERROR_USAGE, "column %s: %s", column->name, cause) : 0;
    }
    buffer_add_char(out, '\n');
    buffer_free(&text);
    return result;
}

MUST_CHECK static int print_header(struct buffer *out, const struct source *source, struct error *err)
{
    const struct csv_settings *settings = source->settings;
    /* Any line will do for one that the table skips. */
    for (int64_t n = 0; n < settings->skipped_lines || n < settings->header; n++)
        if (print_row(out, source, NULL, err) < 0)
            return -1;
    return 0;
}

const struct format csv_format = {
    .name = "csv",
    .title = "CSV",
    .is_text = true,
    .is_flat = true,
    .options = options,
    .defaults = &defaults,
    .settings_size = sizeof defaults,
    .prepare = prepare,
    .state_size = sizeof(struct csv_reader),
    .close = close_reader,
    .read_header = csv_read_layout,
    .read_row = read_row,
    .infer = csv_infer,
    .read_batch = csv_read_batch,
    .print_header = print_header,
    .print_row = print_row,
};

/* CSV: its options, headers and rows, and advice for a file that does not fit the table. */
#include <ctype.h>
#include <stdlib.h>

#include "lib/formats/csv_syntax.h"
#include "lib/table/reader.h"

#define NO_FIELD SIZE_MAX

struct csv_settings {
    struct csv_dialect dialect;
    bool header, by_position;
};

struct csv_reader {
    struct reader *reader;
    const struct csv_settings *settings;
    struct buffer header;
    struct csv_record record;
    size_t *field_of; /* by column: its place in a record */
    size_t field_count;
    size_t *wanted, wanted_count; /* the stored columns to convert */
};

static const char *set_character(void *field, const char *text)
{
    bool none = !text[0] || strcmp(text, "\\u0000") == 0;
    *(int *)field = none ? CSV_NONE : text[0];
    return none || (!text[1] && text[0] >= ' ' && text[0] <= '~') ? NULL
                                                                  : "one ASCII character, or '' for none";
}

static const char *set_separator(void *field, const char *text)
{
    *(struct slice *)field = slice_of(strcmp(text, "\\t") == 0 ? "\t" : text);
    return text[0] && !strpbrk(text, "\r\n") ? NULL : "one or more characters, and no line break";
}

#define AT(field) .offset = offsetof(struct csv_settings, field)

static const struct table_option options[] = {
    {"header", NULL, source_set_flag, AT(header)},
    {"enforceSchema", NULL, source_set_flag, AT(by_position)},
    {"sep", "delimiter", set_separator, AT(dialect.separator)},
    {"quote", NULL, set_character, AT(dialect.quote)},
    {"escape", NULL, set_character, AT(dialect.escape)},
    {"comment", NULL, set_character, AT(dialect.comment)},
    {"multiLine", NULL, source_set_flag, AT(dialect.multi_line)},
    {"ignoreLeadingWhiteSpace", NULL, source_set_flag, AT(dialect.trim_start)},
    {"ignoreTrailingWhiteSpace", NULL, source_set_flag, AT(dialect.trim_end)},
    {0},
};

static const struct csv_settings defaults = {
    .dialect = {.separator = {",", 1}, .quote = '"', .escape = '\\', .comment = CSV_NONE}};

MUST_CHECK static int prepare(struct source *source, struct error *err)
{
    struct csv_dialect *dialect = &((struct csv_settings *)source->settings)->dialect;
    if (dialect->quote != CSV_NONE &&
        memchr(dialect->separator.data, dialect->quote, dialect->separator.length))
        return error_set(err, ERROR_USAGE, "the table options sep and quote must not share a character");
    csv_dialect_prepare(dialect);
    return 0;
}

static struct slice field_text(struct csv_reader *csv, size_t index)
{
    const struct csv_field *field = &csv->record.fields[index];
    return field->escaped ? csv_unescape(field, &csv->settings->dialect, &csv->reader->arena) : field->text;
}

static struct slice record_text(const struct csv_reader *csv)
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

/* The option that names the separator this record seems to have, if that is not the table's. */
static const char *likely_separator(const struct csv_reader *csv)
{
    static const struct {
        char separator;
        const char *option;
    } candidates[] = {{';', "sep ';'"}, {'\t', "sep '\\t'"}, {'|', "sep '|'"}, {',', "sep ','"}};
    struct slice text = record_text(csv);
    const char *best = NULL;
    size_t most = csv->record.count - 1;
    for (size_t i = 0; i < COUNT_OF(candidates); i++) {
        size_t count = 0;
        for (size_t at = 0; at < text.length; at++)
            count += text.data[at] == candidates[i].separator;
        if (count > most && candidates[i].separator != csv->settings->dialect.separator.data[0]) {
            most = count;
            best = candidates[i].option;
        }
    }
    return best;
}

RARELY static enum read_result reject_flaw(struct csv_reader *csv)
{
    const struct csv_record *record = &csv->record;
    size_t column = record->flawed_field + 1;
    const char *name = column_at(csv, record->flawed_field);
    if (record->flaw == CSV_TOO_WIDE)
        return reader_reject(csv->reader, 0, NULL, "the record has more than %d fields", CSV_MOST_FIELDS);
    if (record->flaw == CSV_TEXT_AFTER_QUOTE) {
        const struct csv_field *field = &record->fields[record->flawed_field];
        char next = field->text.data[field->text.length + 1];
        csv->reader->incomplete =
            csv->reader->unterminated && next == csv->settings->dialect.separator.data[0];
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
                  csv->settings->dialect.multi_line ? "" : "multiLine 'true' if values hold line breaks, ");
    /* Dropping it would drop every row that it swallowed. */
    return record->inner_breaks ? READ_FAILED : READ_MALFORMED;
}

/* "Client IP" names the column client_ip. */
static bool names_loosely(struct slice title, const char *name)
{
    size_t at = 0;
    for (;; at++, name++) {
        while (at < title.length && title.data[at] && strchr(" _-", title.data[at]))
            at++;
        name += strspn(name, " _-");
        if (at == title.length || !*name)
            return at == title.length && !*name;
        if (tolower((unsigned char)title.data[at]) != tolower((unsigned char)*name))
            return false;
    }
}

/* The field that names a column. `twin` is set to a second one that does so as well. */
static size_t find_title(struct csv_reader *csv, const char *name, size_t *twin)
{
    size_t found = *twin = NO_FIELD;
    for (int loosely = 0; loosely < 2 && found == NO_FIELD; loosely++) {
        for (size_t i = 0; i < csv->record.count; i++) {
            struct slice title = slice_trim(field_text(csv, i));
            if (loosely ? names_loosely(title, name) : slice_is(title, name))
                *(found == NO_FIELD ? &found : twin) = i;
        }
    }
    return found;
}

static void reject_header(struct csv_reader *csv, const char *missing, size_t matches)
{
    struct excerpt header = slice_excerpt(record_text(csv));
    const char *separator = likely_separator(csv);
    if (separator && !matches)
        reader_reject(csv->reader, 1, NULL, "the header '%s' has another separator; set %s", header.text,
                      separator);
    else if (!slice_is_utf8(record_text(csv)))
        reader_reject(csv->reader, 1, NULL,
                      "the header '%s' is not UTF-8; set encoding, such as 'windows-1252'", header.text);
    else if (!matches)
        reader_reject(
            csv->reader, 1, NULL,
            "'%s' names none of the table's columns. If it is a title, remove it or set "
            "comment to its first character; if it is a row, set header 'false'; to take columns by "
            "position, set enforceSchema 'true'",
            header.text);
    else
        reader_reject(csv->reader, 0, missing,
                      "the header '%s' lacks this column; rename one of the two, or set "
                      "enforceSchema 'true' to take columns by position",
                      header.text);
}

static enum read_result match_header(struct csv_reader *csv)
{
    const struct source *source = csv->reader->source;
    if (csv->record.flaw != CSV_SOUND) {
        reject_flaw(csv);
        return READ_FAILED;
    }
    if (csv->settings->by_position)
        return READ_ROW;
    const char *missing = NULL;
    size_t matches = 0, twin = NO_FIELD;
    for (size_t i = 0; i < source->stored_count; i++) {
        const char *name = source->table->columns[i].name;
        csv->field_of[i] = find_title(csv, name, &twin);
        matches += csv->field_of[i] != NO_FIELD;
        if (source->wanted[i] && twin != NO_FIELD) {
            reader_reject(csv->reader, twin + 1, name,
                          "the header names this column twice; rename one, or set "
                          "enforceSchema 'true' to take columns by position");
            return READ_FAILED;
        }
        if (source->wanted[i] && csv->field_of[i] == NO_FIELD && !missing)
            missing = name;
    }
    if (missing || !matches) {
        csv->reader->incomplete = csv->reader->unterminated;
        reject_header(csv, missing, matches);
        return READ_FAILED;
    }
    csv->field_count = csv->record.count;
    while (!slice_trim(field_text(csv, csv->field_count - 1)).length && csv->field_count > 1)
        csv->field_count--;
    return READ_ROW;
}

RARELY static bool looks_like_header(struct csv_reader *csv)
{
    size_t twin = NO_FIELD;
    for (size_t i = 0; i < csv->reader->source->stored_count; i++)
        if (find_title(csv, csv->reader->source->table->columns[i].name, &twin) == NO_FIELD)
            return false;
    return true;
}

RARELY static enum read_result check_width(struct csv_reader *csv)
{
    const struct csv_record *record = &csv->record;
    size_t count = record->count, expected = csv->field_count;
    while (count > expected && !record->fields[count - 1].text.length)
        count--; /* spreadsheets pad rows with empty cells */
    if (count == expected)
        return READ_ROW;
    const char *separator = likely_separator(csv);
    const char *advice =
        count > expected ? "quote values that hold the separator" : "write a separator for each empty value";
    csv->reader->incomplete = csv->reader->unterminated && count < expected;
    return reader_reject(csv->reader, (count < expected ? count : expected) + 1,
                         count < expected ? column_at(csv, count) : NULL,
                         "'%s' has %zu field%s, but the %s has %zu; %s%s",
                         slice_excerpt(record_text(csv)).text, count, count == 1 ? "" : "s",
                         csv->settings->header && !csv->settings->by_position ? "header" : "table", expected,
                         separator ? "set " : "", separator ? separator : advice);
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
    if (names_loosely(text, type->name))
        cause = csv->settings->header ? "it looks like a second header; remove it"
                                      : "it looks like a header; set header 'true'";
    return reader_reject(csv->reader, index + 1, type->name, "'%s' does not fit %s: %s",
                         slice_excerpt(text).text, type->text, cause);
}

static enum read_result convert_fields(struct csv_reader *csv)
{
    const struct source *source = csv->reader->source;
    if (csv->record.flaw != CSV_SOUND)
        return reject_flaw(csv);
    if (!csv->reader->begun && (!csv->settings->header || csv->settings->by_position) &&
        looks_like_header(csv))
        return reader_reject(csv->reader, 1, NULL, "the first row holds the names of the columns; %s",
                             csv->settings->header
                                 ? "if a title is above them, remove it or set comment to its "
                                   "first character"
                                 : "set header 'true'");
    if (csv->record.count != csv->field_count && check_width(csv) != READ_ROW)
        return READ_MALFORMED;
    const struct flintop_type *columns = source->table->columns;
    bool has_null_text = source->null_text != NULL, ascii = csv->record.ascii;
    for (const size_t *next = csv->wanted, *end = next + csv->wanted_count; next < end; next++) {
        const struct csv_field *field = &csv->record.fields[csv->field_of[*next]];
        struct value *value = &csv->reader->row[*next];
        struct slice text = field->escaped ? field_text(csv, csv->field_of[*next]) : field->text;
        if (has_null_text ? is_null(csv, field, text) : !text.length) {
            value->present = false;
        } else if (!value_parse_plain(value, &columns[*next], text, ascii)) {
            const char *cause = value_parse(value, &columns[*next], text, &source->time, &csv->reader->arena);
            if (cause)
                return reject_value(csv, *next, text, cause);
        }
    }
    return READ_ROW;
}

static struct record_extent measure(struct reader *reader, struct slice window)
{
    struct csv_reader *csv = reader->state;
    if (window.data[0] == csv->settings->dialect.comment)
        return reader_measure_line(reader, window);
    csv_split(&csv->record, &csv->settings->dialect, window);
    return (struct record_extent){csv->record.length, csv->record.inner_breaks,
                                  csv->record.flaw == CSV_OPEN_QUOTE};
}

/* Leaves the fields of the next record that is not a comment in `csv->record`. */
static enum read_result next_record(struct csv_reader *csv, struct slice *text)
{
    for (;;) {
        enum read_result result = reader_next_record(csv->reader, text, measure);
        if (result != READ_ROW || text->data[0] != csv->settings->dialect.comment)
            return result;
    }
}

static enum read_result read_header(struct reader *reader)
{
    const struct source *source = reader->source;
    struct csv_reader *csv = reader->state;
    *csv = (struct csv_reader){.reader = reader, .settings = source->settings};
    for (size_t i = 0; i < source->stored_count; i++) {
        *ARRAY_PUSH(csv->field_of, csv->field_count) = i;
        if (source->wanted[i])
            *ARRAY_PUSH(csv->wanted, csv->wanted_count) = i;
    }
    if (!csv->settings->header)
        return READ_ROW;
    struct slice text;
    enum read_result result = next_record(csv, &text);
    if (result != READ_ROW)
        return result;
    buffer_append(&csv->header, text.data, text.length);
    return match_header(csv);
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
    enum read_result result = next_record(csv, &text);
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
}

/* With a NULL `row`, it prints the names of the columns. */
MUST_CHECK static int print_row(struct buffer *out, const struct source *source, const struct value *row,
                                struct error *err)
{
    const struct csv_dialect *dialect = &((const struct csv_settings *)source->settings)->dialect;
    /* Blank lines are skipped. Where a row of nulls would be one, its first field is written in quotes. */
    bool could_be_blank = source->stored_count == 1 || !slice_trim(dialect->separator).length;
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
    return ((const struct csv_settings *)source->settings)->header ? print_row(out, source, NULL, err) : 0;
}

const struct format csv_format = {
    .name = "csv",
    .title = "CSV",
    .is_text = true,
    .is_flat = true,
    .options = options,
    .defaults = &defaults,
    .settings_size = sizeof defaults,
    .ignored_if_false = "inferSchema",
    .prepare = prepare,
    .state_size = sizeof(struct csv_reader),
    .close = close_reader,
    .read_header = read_header,
    .read_row = read_row,
    .print_header = print_header,
    .print_row = print_row,
};

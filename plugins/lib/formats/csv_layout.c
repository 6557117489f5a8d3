/* What the start of a CSV file says about the rest: its separator, its header, and how many fields it has. */
#include <stdlib.h>

#include "lib/formats/csv_reader.h"
#include "lib/table/insertion_file.h"

enum {
    MOST_TITLE_LINES = 10,
    MOST_SAMPLES = 200
};

/* The field that names a column. `twin` is set to a second one that does so as well. */
static size_t find_title(struct csv_reader *csv, const char *name, size_t *twin)
{
    size_t found = *twin = NO_FIELD;
    for (int loosely = 0; loosely < 2 && found == NO_FIELD; loosely++) {
        for (size_t i = 0; i < csv->record.count; i++) {
            struct slice title = slice_trim(csv_field_text(csv, i));
            if (loosely ? slice_is_loosely(title, name) : slice_is(title, name))
                *(found == NO_FIELD ? &found : twin) = i;
        }
    }
    return found;
}

static void reject_header(struct csv_reader *csv, const char *missing, size_t matches)
{
    struct excerpt header = slice_excerpt(csv_record_text(csv));
    const char *separator = csv_likely_separator(csv);
    if (separator && !matches)
        reader_reject(csv->reader, 1, NULL, "the header '%s' has another separator; set %s", header.text,
                      separator);
    else if (!slice_is_utf8(csv_record_text(csv)))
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
        csv_reject_flaw(csv);
        return READ_FAILED;
    }
    if (csv->settings->by_position)
        return READ_ROW;
    csv->width_owner = "the header has";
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
    while (!slice_trim(csv_field_text(csv, csv->field_count - 1)).length && csv->field_count > 1)
        csv->field_count--;
    return READ_ROW;
}

static bool names_every_column(struct csv_reader *csv)
{
    size_t twin = NO_FIELD;
    for (size_t i = 0; i < csv->reader->source->stored_count; i++)
        if (find_title(csv, csv->reader->source->table->columns[i].name, &twin) == NO_FIELD)
            return false;
    return true;
}

bool csv_reject_stray_header(struct csv_reader *csv)
{
    if ((csv->header.length && !csv->settings->by_position) || !names_every_column(csv))
        return false;
    if (csv->inserted) {
        reader_warn(csv->reader, "it names the columns, but INSERT wrote it, so it is taken as a row");
        return false;
    }
    reader_reject(csv->reader, 1, NULL, "the first row holds the names of the columns; %s",
                  csv->settings->header
                      ? "if a title is above them, remove it or set comment to its first character"
                      : "set header 'true'");
    return true;
}

bool csv_look_ahead(struct csv_reader *csv, struct slice *rest, bool open_ended)
{
    while (rest->length) {
        bool comment = rest->data[0] == csv->dialect.comment;
        csv_split(&csv->record, &csv->dialect, *rest);
        struct slice text = {rest->data,
                             comment ? reader_measure_line(csv->reader, *rest).length : csv->record.length};
        bool whole = text.length < rest->length;
        *rest = (struct slice){text.data + text.length + whole, rest->length - text.length - whole};
        if (!comment && slice_trim(text).length && (csv->inserted || !csv_is_empty_row(&csv->record)))
            return whole || (open_ended && csv->reader->input.ended);
    }
    return false;
}

void csv_use_separator(struct csv_reader *csv, char separator)
{
    csv->separator = separator;
    csv->dialect.separator = (struct slice){&csv->separator, 1};
    csv_dialect_prepare(&csv->dialect);
}

static void use_trimming(struct csv_reader *csv, bool start, bool end)
{
    csv->dialect.trim_start = start;
    csv->dialect.trim_end = end;
    csv_dialect_prepare(&csv->dialect);
}

static void note_separator(struct csv_reader *csv)
{
    if (!slice_equals(csv->dialect.separator, csv->settings->dialect.separator))
        reader_note(csv->reader, NOTE_SEPARATOR, "the file has another separator; Spark would need sep '%s'",
                    csv->separator == '\t' ? "\\t" : (char[]){csv->separator, '\0'});
}

/* Excel's way to name the separator, perhaps in quotes. */
static enum read_result take_separator_line(struct csv_reader *csv, bool *taken)
{
    struct slice line = input_window(&csv->reader->input);
    line.length = reader_measure_line(csv->reader, line).length;
    if (line.length == strlen("\"sep=;\"") && line.data[0] == '"')
        line = (struct slice){line.data + 1, line.length - 2};
    *taken = line.length == strlen("sep=;") && slice_is((struct slice){line.data, 4}, "sep=") &&
             (!csv->settings->separator_given ||
              slice_equals((struct slice){line.data + 4, 1}, csv->dialect.separator));
    if (!*taken)
        return READ_ROW;
    csv_use_separator(csv, line.data[4]);
    enum read_result result = reader_skip_line(csv->reader);
    reader_note(csv->reader, NOTE_TITLE,
                "the line sep= is skipped; Spark would take it for a header or a row");
    note_separator(csv);
    return result;
}

size_t csv_count_filled(const struct csv_record *record)
{
    size_t count = 0;
    for (size_t i = 0; i < record->count; i++)
        count += slice_trim(record->fields[i].text).length > 0;
    return count;
}

/* Unless the table says that there is a header, only a line that names every column is taken for one. */
static bool is_header(struct csv_reader *csv)
{
    const struct source *source = csv->reader->source;
    if (!csv->settings->header) /* a lone string may well be a value that equals the column's name */
        return (source->stored_count > 1 || !value_is_text(source->table->columns)) &&
               names_every_column(csv);
    size_t matches = 0, twin = NO_FIELD;
    for (size_t i = 0; i < source->stored_count; i++) {
        bool found = find_title(csv, source->table->columns[i].name, &twin) != NO_FIELD;
        if (!found && source->wanted[i])
            return false;
        matches += found;
    }
    return matches > 0;
}

/* Whether the current dialect shows a header. Lines above it must be too narrow to be rows. */
static bool find_header(struct csv_reader *csv, size_t *titles)
{
    struct slice rest = input_window(&csv->reader->input);
    size_t widest = 0;
    for (*titles = 0; *titles <= MOST_TITLE_LINES && csv_look_ahead(csv, &rest, true); ++*titles) {
        size_t width = csv_count_filled(&csv->record);
        if (is_header(csv))
            return widest < width || (widest == 1 && csv->settings->header);
        widest = width > widest ? width : widest;
    }
    return false;
}

/* Returns whether there is a header, below so many `titles`, and leaves the dialect that shows it. */
static bool discover_header(struct csv_reader *csv, bool separator_known, size_t *titles)
{
    struct csv_dialect own = csv->dialect;
    if (find_header(csv, titles))
        return true;
    for (const char *other = ";\t|"; *other && !separator_known; other++) {
        csv_use_separator(csv, *other);
        if (find_header(csv, titles))
            return true;
    }
    csv->dialect = own;
    *titles = 0;
    return false;
}

static enum read_result take_header(struct csv_reader *csv, size_t titles)
{
    struct slice text;
    enum read_result result = csv_next_record(csv, &text);
    if (titles)
        reader_note(csv->reader, NOTE_TITLE,
                    "%zu line%s above the header %s skipped; Spark would need them to be comments", titles,
                    titles == 1 ? "" : "s", titles == 1 ? "is" : "are");
    for (; titles && result == READ_ROW; titles--)
        result = csv_next_record(csv, &text);
    if (result != READ_ROW)
        return result;
    note_separator(csv);
    if (!csv->settings->header)
        reader_note(csv->reader, NOTE_HEADER, "it is taken for a header; Spark would need header 'true'");
    buffer_append(&csv->header, text.data, text.length);
    return match_header(csv);
}

/* Spaces belong to a value, unless every separator of the first rows has one on that side. An empty or quoted
 * value needs none. */
static void discover_padding(struct csv_reader *csv)
{
    struct slice rest = input_window(&csv->reader->input);
    size_t separators = 0, after = 0, before = 0;
    use_trimming(csv, true, false);
    for (int n = 0; n < MOST_SAMPLES && 2 * after >= separators && csv_look_ahead(csv, &rest, !n); n++) {
        for (const struct csv_field *field = csv->record.fields + 1;
             field < csv->record.fields + csv->record.count; field++) {
            const char *start = field->text.data - field->quoted, *at = start;
            while (at[-1] == ' ')
                at--;
            if (at == start && (!field->text.length || field->quoted))
                continue;
            separators++;
            after += at < start;
            at -= csv->dialect.separator.length;
            before += at > input_window(&csv->reader->input).data && at[-1] == ' ';
        }
    }
    bool padded = separators && after == separators;
    use_trimming(csv, padded, padded && before == separators);
    if (padded)
        reader_note(
            csv->reader, NOTE_PADDING,
            "the space after each separator is left out; Spark would need ignoreLeadingWhiteSpace 'true'%s",
            csv->dialect.trim_end ? " and ignoreTrailingWhiteSpace 'true'" : "");
    else if (2 * after > separators)
        reader_warn(csv->reader, "most values begin with a space, which strings keep; to leave it out, set "
                                 "ignoreLeadingWhiteSpace 'true'");
}

/* A log gains and loses fields at the end of its rows as the years go by. If the first rows agree on their
 * number, it is the file's. A stray row of yet another width does not count against that. */
static void discover_width(struct csv_reader *csv)
{
    struct slice rest = input_window(&csv->reader->input);
    size_t expected = csv->field_count,
           needed = csv->wanted_count ? csv->wanted[csv->wanted_count - 1] + 1 : 1;
    if (!csv_look_ahead(csv, &rest, true))
        return;
    size_t width = csv->record.count, samples = 0, agreeing = 0;
    bool differs = width < expected,
         may_grow = !rest.length && rest.data[-1] != '\n' && rest.data[-1] != '\r';
    if (width < needed || (differs && (may_grow || csv_likely_separator(csv))))
        return;
    do {
        if (csv->record.count == expected)
            return;
        agreeing += csv->record.count == width && csv->record.flaw == CSV_SOUND;
        for (size_t i = expected; i < csv->record.count; i++)
            differs |= csv->record.fields[i].text.length > 0;
    } while (++samples < MOST_SAMPLES && csv_look_ahead(csv, &rest, false));
    if (!differs || 2 * agreeing <= samples)
        return;
    csv->field_count = width;
    csv->width_owner = "the first rows have";
    if (width > expected)
        reader_note(
            csv->reader, NOTE_MORE_FIELDS,
            "the rows have %zu fields and the table has %zu columns, so the last %zu of each row %s ignored",
            width, expected, width - expected, width - expected == 1 ? "is" : "are");
    else
        reader_note(
            csv->reader, NOTE_FEWER_FIELDS,
            "the rows have only %zu field%s, and lack the columns from %s on, which the index does not use",
            width, width == 1 ? "" : "s", csv->reader->source->table->columns[width].name);
}

enum read_result csv_open_file(struct reader *reader, bool *named)
{
    const struct source *source = reader->source;
    const struct csv_settings *settings = source->settings;
    struct csv_reader *csv = reader->state;
    *csv = (struct csv_reader){
        .reader = reader, .settings = settings, .dialect = settings->dialect, .width_owner = "the table has"};
    csv->inserted = insertion_wrote(reader->file.path);
    for (size_t i = 0; i < source->stored_count; i++) {
        *ARRAY_PUSH(csv->field_of, csv->field_count) = i;
        if (source->wanted[i])
            *ARRAY_PUSH(csv->wanted, csv->wanted_count) = i;
    }
    /* Hive counts the header among these lines. */
    for (int64_t n = settings->header; n < settings->skipped_lines && !reader->unterminated; n++)
        if (reader_skip_line(reader) != READ_ROW)
            return READ_FAILED;
    return csv->inserted ? READ_ROW : take_separator_line(csv, named);
}

enum read_result csv_read_layout(struct reader *reader)
{
    const struct csv_settings *settings = reader->source->settings;
    struct csv_reader *csv = reader->state;
    bool named = false, searched = !settings->by_position && (settings->header || !settings->header_given);
    size_t titles = 0;
    enum read_result result = csv_open_file(reader, &named);
    if (result != READ_ROW)
        return result;
    searched &= !csv->inserted;
    use_trimming(csv, true, settings->dialect.trim_end);
    if ((searched && discover_header(csv, named || settings->separator_given, &titles)) || settings->header)
        result = take_header(csv, titles);
    use_trimming(csv, settings->dialect.trim_start, settings->dialect.trim_end);
    if (result != READ_ROW)
        return result;
    reader->record_line = reader->line;
    if (csv->inserted)
        return READ_ROW;
    if (!settings->trim_given && slice_trim(csv->dialect.separator).length == csv->dialect.separator.length)
        discover_padding(csv);
    if (!csv->header.length || settings->by_position)
        discover_width(csv);
    return READ_ROW;
}

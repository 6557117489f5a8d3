#include "lib/table/reader.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/base/memory.h"

int reader_open(struct reader *reader, const struct source *source, struct table_file file)
{
    *reader = (struct reader){
        .source = source,
        .file = file,
        .row = xcalloc(source->table->column_count, sizeof *reader->row),
        .line = 1,
        .state = xcalloc(1, source->format->state_size),
    };
    if (!source->format->is_text)
        return 0;
    return input_open(&reader->input, &reader->file, source->encoding, source->fingerprint, &reader->err);
}

void reader_close(struct reader *reader)
{
    if (reader->source->format->close)
        reader->source->format->close(reader);
    input_close(&reader->input);
    arena_free(&reader->arena);
    findings_release(&reader->findings);
    free(reader->state);
    free(reader->row);
}

enum read_result reader_reject(struct reader *reader, size_t column, const char *name, const char *format,
                               ...)
{
    char *cause = NULL, place[48] = "";
    FORMAT_ARGUMENTS(cause, format);
    if (column)
        (void)snprintf(place, sizeof place, " %zu", column);
    error_set(&reader->err, ERROR_MALFORMED, "%s, %s %" PRIu64 "%s%s%s%s%s: %s", reader->file.path,
              format_unit(reader->source->format), reader->record_line, column || name ? ", column" : "",
              place, name ? " (" : "", name ? name : "", name ? ")" : "", cause);
    free(cause);
    return READ_MALFORMED;
}

enum read_result reader_reject_cut(struct reader *reader)
{
    reader->unterminated = reader->incomplete = true;
    reader_reject(reader, 0, NULL, "the file is cut short, in the middle of %s",
                  reader->input.decompressor ? "its compressed data" : "a character");
    return READ_FAILED;
}

enum read_result reader_reject_long(struct reader *reader, const char *advice)
{
    reader_reject(reader, 0, NULL, "the record is longer than the limit of %d MiB%s",
                  READER_LONGEST_RECORD >> 20, advice);
    return READ_FAILED;
}

struct record_extent reader_measure_line(struct reader *reader, struct slice window)
{
    (void)reader;
    size_t length = strcspn(window.data, "\r\n");
    while (!window.data[length])
        length += 1 + strcspn(window.data + length + 1, "\r\n");
    return (struct record_extent){.length = length};
}

/* Finds the next record, even a blank one, and consumes it if a line break follows. */
static enum read_result frame(struct reader *reader, struct slice *text, record_measure *measure)
{
    struct input_stream *input = &reader->input;
    reader->record_line = reader->line;
    for (;;) {
        struct slice window = input_window(input);
        struct record_extent extent = measure(reader, window);
        size_t length = extent.length;
        *text = (struct slice){window.data, length};
        if (length > READER_LONGEST_RECORD)
            return reader_reject_long(
                reader,
                extent.open_quote ? "; a quote is not closed: check the options quote and escape" : "");
        /* One byte beyond the break must be there, to tell CR from CRLF. */
        if (length + 1 < window.length || (input->ended && length < window.length)) {
            bool crlf =
                window.data[length] == '\r' && length + 1 < window.length && window.data[length + 1] == '\n';
            input->start += length + 1 + crlf;
            reader->line += 1 + extent.inner_breaks;
            reader->consumed = input_offset(input);
            return READ_ROW;
        }
        if (input->ended) {
            reader->unterminated = true;
            return READ_ROW;
        }
        if (input_more(input, &reader->err) < 0)
            return READ_FAILED;
    }
}

/* Blanks, or the end-of-file mark of DOS. A line of tabs that separate fields is blank too, as in Spark. */
static bool is_blank(struct slice text)
{
    if (text.length && (unsigned char)text.data[0] > ' ')
        return false;
    text = slice_trim(text);
    return !text.length || (text.length == 1 && text.data[0] == '\x1a');
}

enum read_result reader_next_record(struct reader *reader, struct slice *text, record_measure *measure)
{
    while (!reader->unterminated) {
        if (frame(reader, text, measure) == READ_FAILED)
            return READ_FAILED;
        if (reader->unterminated && reader->input.cut_short)
            return reader_reject_cut(reader);
        if (!is_blank(*text))
            return READ_ROW;
    }
    return READ_END;
}

enum read_result reader_skip_line(struct reader *reader)
{
    struct slice text;
    return reader->unterminated ? READ_ROW : frame(reader, &text, reader_measure_line);
}

void reader_count_nulled(struct reader *reader, size_t count)
{
    if (count && !reader->findings.nulled)
        reader->findings.first_nulled = xstrdup(reader->err.message);
    reader->findings.nulled += count;
}

void reader_note(struct reader *reader, enum note_kind kind, const char *format, ...)
{
    if (reader->findings.notes[kind].files)
        return;
    char *text = NULL;
    FORMAT_ARGUMENTS(text, format);
    reader->findings.notes[kind] =
        (struct note){xasprintf("%s, line %" PRIu64 ": %s", reader->file.path, reader->record_line, text), 1};
    free(text);
}

void reader_note_time_pattern(struct reader *reader, struct time_guess guess)
{
    reader_note(reader, NOTE_TIME_PATTERN, "dates are read as %s; Spark would need the option %s",
                guess.pattern, guess.option);
}

void reader_warn(struct reader *reader, const char *what)
{
    if (!reader->warning.what)
        reader->warning = (struct read_warning){reader->record_line, what};
}

static enum read_result pass_header(struct reader *reader)
{
    bool needed = !reader->past_header && reader->source->format->read_header;
    reader->past_header = true;
    return needed ? reader->source->format->read_header(reader) : READ_ROW;
}

enum read_result reader_next(struct reader *reader)
{
    if (reader->arena.block)
        arena_reset(&reader->arena);
    enum read_result result = pass_header(reader);
    if (result == READ_ROW)
        result = reader->source->format->read_row(reader);
    reader->begun = true;
    return result;
}

struct read_position reader_position(struct reader *reader)
{
    if (!reader->source->format->is_text)
        return (struct read_position){0};
    return (struct read_position){input_offset(&reader->input), reader->line, input_digest(&reader->input)};
}

bool reader_skip_to(struct reader *reader, const struct read_position *position)
{
    return reader->source->format->is_text &&
           input_skip(&reader->input, position->offset, &reader->err) == 0 &&
           input_offset(&reader->input) == position->offset &&
           input_digest(&reader->input) == position->digest;
}

bool reader_resume(struct reader *reader, const struct read_position *position)
{
    if (pass_header(reader) != READ_ROW)
        return false;
    reader->begun = position->offset > input_offset(&reader->input);
    if (!reader_skip_to(reader, position))
        return false;
    reader->line = position->line;
    return true;
}

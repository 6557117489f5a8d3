/* What csv.c, which reads the rows of a file, shares with csv_layout.c, csv_batch.c and csv_infer.c. */
#ifndef FLINTOP_PLUGINS_CSV_READER_H
#define FLINTOP_PLUGINS_CSV_READER_H

#include "lib/formats/csv_syntax.h"
#include "lib/table/reader.h"
#include "lib/table/shape.h"

#define NO_FIELD SIZE_MAX

struct csv_settings {
    struct csv_dialect dialect;
    bool header, by_position, infers_types;
    int64_t skipped_lines;
    bool separator_given, header_given, trim_given; /* what the table does not say, a file may */
};

struct csv_reader {
    struct reader *reader;
    const struct csv_settings *settings;
    struct csv_dialect dialect; /* of this file */
    char separator;             /* holds one that is not the table's */
    bool inserted;              /* by INSERT, so nothing about its layout is guessed */
    struct buffer header;
    struct csv_record record;
    size_t *field_of; /* by column: its place in a record */
    size_t field_count;
    const char *width_owner;      /* where `field_count` comes from, for messages */
    size_t *wanted, wanted_count; /* the stored columns to convert */
    struct csv_batch *batch;      /* one allocation; NULL until it is needed */
};

/* The format's `infer`, `read_batch` and `read_header`. */
enum read_result csv_infer(struct reader *reader, struct shape *columns);
struct row_batch csv_read_batch(struct reader *reader);
enum read_result csv_read_layout(struct reader *reader);
/* Sets up the state, and passes the lines that the table skips and a line `sep=`, which sets `named`. */
enum read_result csv_open_file(struct reader *reader, bool *named);
void csv_use_separator(struct csv_reader *csv, char separator);
/* Splits the next record of `rest`, a part of the window, without consuming anything. It passes what reading
 * would. A record that may still grow is given only if `open_ended`. */
bool csv_look_ahead(struct csv_reader *csv, struct slice *rest, bool open_ended);
size_t csv_count_filled(const struct csv_record *record);
/* Rejects the current record, and returns true, if it is a header that the table's options do not expect. */
bool csv_reject_stray_header(struct csv_reader *csv);

/* Leaves the fields of the next record that is neither a comment nor empty in `csv->record`. */
enum read_result csv_next_record(struct csv_reader *csv, struct slice *text);
struct slice csv_record_text(const struct csv_reader *csv);
/* The option that names the separator this record seems to have, if that is not the one in use. */
const char *csv_likely_separator(const struct csv_reader *csv);
enum read_result csv_reject_flaw(struct csv_reader *csv);

static inline struct slice csv_field_text(struct csv_reader *csv, size_t index)
{
    const struct csv_field *field = &csv->record.fields[index];
    return field->escaped ? csv_unescape(field, &csv->dialect, &csv->reader->arena) : field->text;
}

#endif

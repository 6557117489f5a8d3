/* Reads the rows of one file, in its table's format. It needs no host, so any thread may use one. */
#ifndef FLINTOP_PLUGINS_READER_H
#define FLINTOP_PLUGINS_READER_H

#include "lib/table/findings.h"
#include "lib/table/input_stream.h"
#include "lib/table/source.h"

enum {
    READER_LONGEST_RECORD = 8 << 20
};

/* The place after the last record that is known to be whole. */
struct read_position {
    uint64_t offset, line;
    uint64_t digest; /* of the text before it */
};

/* A row that is taken as Spark takes it, although it is probably a mistake. */
struct read_warning {
    uint64_t line;
    const char *what; /* a constant; NULL when there is none */
};

struct reader {
    /* A value per table column, valid until the next read; partition columns are left alone. */
    struct value *row;
    /* About the last result: */
    uint64_t record_line;
    bool unterminated; /* no line break follows the record, so it may yet grow */
    bool incomplete;   /* more bytes could mend what is wrong */
    struct error err;
    struct read_warning warning; /* the first */
    struct findings findings;

    const struct source *source;
    struct table_file file;
    bool had_rows;             /* an earlier version of the file gave the index some */
    struct input_stream input; /* for a text format */
    struct arena arena;        /* reset before each row */
    uint64_t line;
    uint64_t consumed; /* how many bytes the rows so far have taken, after unzipping */
    bool past_header;
    bool begun;  /* the first record after any header has been read */
    void *state; /* the format's own */
};

/* Call reader_close even if this fails. */
int reader_open(struct reader *reader, const struct source *source, struct table_file file);
void reader_close(struct reader *reader);
enum read_result reader_next(struct reader *reader);

struct read_position reader_position(struct reader *reader);
/* Moves a new reader to `position`, to read on from there. If the text before it has changed, or the format
 * is not text, the result is false and the reader can only be closed. */
bool reader_resume(struct reader *reader, const struct read_position *position);
/* Makes the same test of a new reader, which can afterwards only be closed. */
bool reader_skip_to(struct reader *reader, const struct read_position *position);

/* The rest is for formats. */

struct record_extent {
    size_t length; /* up to the line break that ends it, or to the end of the window */
    size_t inner_breaks;
    bool open_quote;
};

/* Finds the end of the record that starts `window`. A '\n' can be read just after the window. */
typedef struct record_extent record_measure(struct reader *reader, struct slice window);
/* The measure of a record that is one line. */
record_measure reader_measure_line;
/* Lends the next record of a text format, passing over blank ones. */
enum read_result reader_next_record(struct reader *reader, struct slice *text, record_measure *measure);
/* Says what is wrong with the last record, and returns READ_MALFORMED. `column` counts from 1: fields in CSV,
 * bytes in JSON. It may be 0, and `name` may be NULL. */
enum read_result reader_reject(struct reader *reader, size_t column, const char *name, const char *format,
                               ...) PRINTF_LIKE(4, 5);
/* These two return READ_FAILED: the compressed data is cut short, or a record is above the limit. */
enum read_result reader_reject_cut(struct reader *reader);
enum read_result reader_reject_long(struct reader *reader, const char *advice);
/* Passes one line, even a blank one. */
enum read_result reader_skip_line(struct reader *reader);
/* Counts values that mode PERMISSIVE made null, for the cause that reader_reject has just been given. */
void reader_count_nulled(struct reader *reader, size_t count);
/* Only a file's first note of each kind is kept. */
void reader_note(struct reader *reader, enum note_kind kind, const char *format, ...) PRINTF_LIKE(3, 4);
void reader_note_time_pattern(struct reader *reader, struct time_guess guess);
/* Only a file's first warning is kept. */
void reader_warn(struct reader *reader, const char *what);

#endif

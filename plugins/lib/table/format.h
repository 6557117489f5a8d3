/* The interface of a file format. Each is one file in lib/formats, and a row of the table in formats.c.
 *
 * A text format takes records from reader_next_record, and so gets decompression, encodings and files that
 * grow. Any other format reads ranges of `reader->file`, and a file of it that has changed is read again from
 * its start. */
#ifndef FLINTOP_PLUGINS_FORMAT_H
#define FLINTOP_PLUGINS_FORMAT_H

#include "core/base/error.h"
#include "lib/values/column.h"

struct reader;
struct shape;
struct source;

enum read_result {
    READ_ROW,
    READ_END,
    READ_MALFORMED, /* this record is bad; the next can be read */
    READ_FAILED,    /* the file cannot be read further */
};

/* One of the OPTIONS of CREATE TABLE. */
struct table_option {
    const char *name, *alias;
    /* Stores the option's text in `field`. Returns NULL, or a description of the values that it takes. */
    const char *(*set)(void *field, const char *text);
    size_t offset;  /* of `field` */
    bool text_only; /* among the options that formats share: only text formats have it */
};

struct format {
    const char *name;  /* the word after USING */
    const char *title; /* for messages */
    bool is_text;
    bool is_flat; /* it cannot hold arrays, maps or structs */

    /* Optional: its own options, ended by an empty row. They go to `source->settings`, a copy of `defaults`.
     */
    const struct table_option *options;
    const void *defaults;
    size_t settings_size;
    /* Optional: checks the options together, once all have been read. */
    int (*prepare)(struct source *source, struct error *err);

    /* `reader->state` is this many bytes, zeroed for each file. The optional `close` frees what they own. */
    size_t state_size;
    void (*close)(struct reader *reader);
    /* Optional: reads what describes the rows, such as a header or a footer. READ_ROW means success. */
    enum read_result (*read_header)(struct reader *reader);
    /* Fills the wanted columns of `reader->row`. A format that is not text also raises `reader->consumed`. */
    enum read_result (*read_row)(struct reader *reader);
    /* Optional: after a row, lends any number of further sound rows at once. None leaves the next to
     * read_row. */
    struct row_batch (*read_batch)(struct reader *reader);

    /* Optional: in place of reading, adds the file's columns to the members of `columns`. */
    enum read_result (*infer)(struct reader *reader, struct shape *columns);

    /* For INSERT, both optional. Each appends UTF-8 to `out`; an error starts with "column NAME: ". */
    int (*print_header)(struct buffer *out, const struct source *source, struct error *err);
    int (*print_row)(struct buffer *out, const struct source *source, const struct value *row,
                     struct error *err);
};

/* What a message counts in such a file. */
static inline const char *format_unit(const struct format *format)
{
    return format->is_text ? "line" : "row";
}

#endif

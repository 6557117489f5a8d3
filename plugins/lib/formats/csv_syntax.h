/* CSV's separators and quotes: splitting a record in memory, without changing its bytes, and writing a field.
 */
#ifndef FLINTOP_PLUGINS_CSV_SYNTAX_H
#define FLINTOP_PLUGINS_CSV_SYNTAX_H

#include "core/base/arena.h"
#include "core/base/slice.h"

enum {
    CSV_NONE = 256,
    CSV_MOST_FIELDS = 20480
};

struct csv_dialect {
    struct slice separator;
    int quote, escape, comment; /* a character, or CSV_NONE */
    bool multi_line, trim_start, trim_end;
    /* Filled by csv_dialect_prepare: */
    bool ends_field[256];
    bool simple; /* without quotes, a field is exactly what lies between two separator bytes */
};

struct csv_field {
    struct slice text; /* without its quotes */
    bool quoted, escaped;
};

enum csv_flaw {
    CSV_SOUND,
    CSV_OPEN_QUOTE,
    CSV_TEXT_AFTER_QUOTE,
    CSV_TOO_WIDE,
};

/* All zeroes to begin with; free `fields` at the end. */
struct csv_record {
    struct csv_field *fields;
    size_t count, capacity;
    size_t length;       /* up to the line break or the end of the data */
    size_t inner_breaks; /* line breaks inside quotes */
    enum csv_flaw flaw;  /* the first, with the index of its field */
    size_t flawed_field;
    bool ascii; /* the record is known to be ASCII, without quotes */
};

void csv_dialect_prepare(struct csv_dialect *dialect);
/* The byte after `data` must be a '\n' that can be read. */
void csv_split(struct csv_record *record, const struct csv_dialect *dialect, struct slice data);
/* The next separator or line break. `*end` must be a '\n'. */
const char *csv_field_end(const struct csv_dialect *dialect, const char *at, const char *end);
/* Whether the record has nothing but separators and blanks. */
static inline bool csv_is_empty_row(const struct csv_record *record)
{
    for (size_t i = 0; i < record->count; i++)
        if (slice_trim(record->fields[i].text).length || record->fields[i].quoted)
            return false;
    return true;
}

/* The text of a field that is `escaped`. */
struct slice csv_unescape(const struct csv_field *field, const struct csv_dialect *dialect,
                          struct arena *arena);
/* Appends a field that the same dialect reads back. Returns NULL, or why CSV cannot hold the text. */
const char *csv_write_field(struct buffer *out, const struct csv_dialect *dialect, struct slice text);

#endif

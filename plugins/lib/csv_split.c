#include "lib/csv_split.h"

void csv_dialect_prepare(struct csv_dialect *dialect)
{
    memset(dialect->ends_field, 0, sizeof dialect->ends_field);
    dialect->ends_field['\n'] = dialect->ends_field['\r'] = true;
    dialect->ends_field[(unsigned char)dialect->separator.data[0]] = true;
}

static inline bool is_break(char c)
{
    return c == '\n' || c == '\r';
}

static bool is_padding(const struct csv_dialect *dialect, char c)
{
    return (c == ' ' || c == '\t') && c != dialect->separator.data[0];
}

static void note_flaw(struct csv_record *record, enum csv_flaw flaw)
{
    if (record->flaw == CSV_SOUND) {
        record->flaw = flaw;
        record->flawed_field = record->count - 1;
    }
}

/* The next separator or line break. */
static inline const char *field_end(const struct csv_dialect *dialect, const char *at, const char *end)
{
    struct slice separator = dialect->separator;
    for (;; at++) {
        while (!dialect->ends_field[(unsigned char)*at])
            at++;
        if (separator.length == 1 || is_break(*at) ||
            ((size_t)(end - at) >= separator.length && memcmp(at, separator.data, separator.length) == 0))
            return at;
    }
}

/* Whether the first of two bytes only says that the second is meant literally. */
static inline bool opens_pair(const struct csv_dialect *dialect, const char *at)
{
    return (at[0] == dialect->escape && (at[1] == dialect->quote || at[1] == dialect->escape)) ||
           (at[0] == dialect->quote && at[1] == dialect->quote);
}

static const char *split_quoted(struct csv_record *record, struct csv_field *field,
                                const struct csv_dialect *dialect, const char *at, const char *end)
{
    *field = (struct csv_field){.text = {at, 0}, .quoted = true};
    for (;; at++) {
        if (at < end && opens_pair(dialect, at)) {
            field->escaped = true;
            at++;
        } else if (*at == dialect->quote) {
            break;
        } else if (is_break(*at)) {
            if (at == end || !dialect->multi_line) {
                note_flaw(record, CSV_OPEN_QUOTE);
                field->text.length = (size_t)(at - field->text.data);
                return at;
            }
            record->inner_breaks += *at == '\n' || at[1] != '\n';
        }
    }
    field->text.length = (size_t)(at - field->text.data);
    for (at++; is_padding(dialect, *at);)
        at++;
    const char *stop = field_end(dialect, at, end);
    if (stop != at)
        note_flaw(record, CSV_TEXT_AFTER_QUOTE);
    return stop;
}

static struct csv_field *add_field(struct csv_record *record)
{
    if (record->count == record->capacity) {
        if (record->count >= CSV_MOST_FIELDS) {
            note_flaw(record, CSV_TOO_WIDE);
            return &record->fields[record->count - 1];
        }
        record->capacity += record->capacity < 64 ? 16 : 64;
        record->fields = heap_resize(record->fields, record->capacity * sizeof *record->fields);
    }
    return &record->fields[record->count++];
}

void csv_split(struct csv_record *record, const struct csv_dialect *dialect, struct slice data)
{
    const char *at = data.data, *end = at + data.length;
    record->count = record->inner_breaks = 0;
    record->flaw = CSV_SOUND;
    for (;; at += dialect->separator.length) {
        struct csv_field *field = add_field(record);
        while (dialect->trim_start && is_padding(dialect, *at))
            at++;
        if (*at == dialect->quote) {
            at = split_quoted(record, field, dialect, at + 1, end);
        } else {
            const char *first = at;
            at = field_end(dialect, at, end);
            *field = (struct csv_field){.text = {first, (size_t)(at - first)}};
            while (dialect->trim_end && field->text.length &&
                   is_padding(dialect, first[field->text.length - 1]))
                field->text.length--;
        }
        if (is_break(*at))
            break;
    }
    record->length = (size_t)(at - data.data);
}

struct slice csv_unescape(const struct csv_field *field, const struct csv_dialect *dialect,
                          struct scratch *scratch)
{
    char *text = scratch_take(scratch, field->text.length);
    size_t length = 0;
    for (const char *at = field->text.data, *end = at + field->text.length; at < end; at++) {
        at += at + 1 < end && opens_pair(dialect, at);
        text[length++] = *at;
    }
    return (struct slice){text, length};
}

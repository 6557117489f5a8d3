#include "lib/formats/csv_syntax.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum {
    BLOCK = 64
};

_Static_assert(CSV_MOST_FIELDS % (2 * BLOCK) == 0, "the fields grow to exactly the limit");

void csv_dialect_prepare(struct csv_dialect *dialect)
{
    dialect->simple = dialect->separator.length == 1 && !dialect->trim_start && !dialect->trim_end;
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

const char *csv_field_end(const struct csv_dialect *dialect, const char *at, const char *end)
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
    const char *stop = csv_field_end(dialect, at, end);
    if (stop != at)
        note_flaw(record, CSV_TEXT_AFTER_QUOTE);
    return stop;
}

static struct csv_field *add_field(struct csv_record *record)
{
    if (record->count == CSV_MOST_FIELDS) {
        note_flaw(record, CSV_TOO_WIDE);
        return &record->fields[record->count - 1];
    }
    if (record->count + BLOCK >= record->capacity && record->capacity < CSV_MOST_FIELDS) {
        record->capacity += 2 * BLOCK;
        record->fields = xreallocarray(record->fields, record->capacity, sizeof *record->fields);
    }
    return &record->fields[record->count++];
}

#ifdef __SSE2__
/* A bit for each byte of a block. */
struct marks {
    uint64_t separators, stops, wide; /* a stop is a line break or a quote; wide is above ASCII */
};

static inline struct marks mark_block(const char *block, char separator, char quote)
{
    struct marks marks = {0};
#pragma GCC unroll 4
    for (int at = 0; at < BLOCK; at += (int)sizeof(__m128i)) {
        __m128i bytes = _mm_loadu_si128((const void *)(block + at));
        __m128i breaks = _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('\n')),
                                      _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\r')));
        marks.separators |= (uint64_t)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(separator)))
                            << at;
        marks.stops |=
            (uint64_t)_mm_movemask_epi8(_mm_or_si128(breaks, _mm_cmpeq_epi8(bytes, _mm_set1_epi8(quote))))
            << at;
        marks.wide |= (uint64_t)_mm_movemask_epi8(bytes) << at;
    }
    return marks;
}

/* Splits a record without quotes a block at a time, since a loop over bytes mispredicts at every field's end.
 * False leaves the record to the general way. */
static bool split_unquoted(struct csv_record *record, const struct csv_dialect *dialect, struct slice data)
{
    char separator = dialect->separator.data[0],
         quote = (char)(dialect->quote == CSV_NONE ? '\n' : dialect->quote);
    struct csv_field *field = record->fields;
    const char *first = data.data;
    uint64_t wide = 0;
    for (size_t at = 0;
         at + BLOCK <= data.length && (size_t)(field - record->fields) + BLOCK < record->capacity;
         at += BLOCK) {
        struct marks marks = mark_block(data.data + at, separator, quote);
        uint64_t stop = marks.stops & -marks.stops, inside = stop - 1;
        wide |= marks.wide & inside;
        for (uint64_t ends = (marks.separators & inside) | stop; ends; ends &= ends - 1) {
            const char *end = data.data + at + __builtin_ctzll(ends);
            *field++ = (struct csv_field){.text = {first, (size_t)(end - first)}};
            first = end + 1;
        }
        if (stop) {
            record->count = (size_t)(field - record->fields);
            record->length = (size_t)(first - 1 - data.data);
            record->ascii = !wide;
            return is_break(first[-1]);
        }
    }
    return false;
}
#endif

void csv_split(struct csv_record *record, const struct csv_dialect *dialect, struct slice data)
{
    const char *at = data.data, *end = at + data.length;
    record->inner_breaks = 0;
    record->flaw = CSV_SOUND;
#ifdef __SSE2__
    if (dialect->simple && record->fields && split_unquoted(record, dialect, data))
        return;
#endif
    record->count = 0;
    record->ascii = false;
    for (;; at += dialect->separator.length) {
        struct csv_field *field = add_field(record);
        while (dialect->trim_start && is_padding(dialect, *at))
            at++;
        if (*at == dialect->quote) {
            at = split_quoted(record, field, dialect, at + 1, end);
        } else {
            const char *first = at;
            at = csv_field_end(dialect, at, end);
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
                          struct arena *arena)
{
    char *text = arena_alloc(arena, field->text.length);
    size_t length = 0;
    for (const char *at = field->text.data, *end = at + field->text.length; at < end; at++) {
        at += at + 1 < end && opens_pair(dialect, at);
        text[length++] = *at;
    }
    return (struct slice){text, length};
}

static bool needs_quotes(const struct csv_dialect *dialect, struct slice text)
{
    if (!text.length || slice_trim(text).length != text.length || text.data[0] == dialect->comment)
        return true;
    for (size_t i = 0; i < text.length; i++)
        if (dialect->ends_field[(unsigned char)text.data[i]] || text.data[i] == dialect->quote)
            return true;
    return false;
}

const char *csv_write_field(struct buffer *out, const struct csv_dialect *dialect, struct slice text)
{
    bool breaks = memchr(text.data, '\n', text.length) || memchr(text.data, '\r', text.length);
    if (breaks && !dialect->multi_line)
        return "the text holds a line break, which needs the table option multiLine 'true'";
    if (dialect->quote == CSV_NONE &&
        (breaks || memmem(text.data, text.length, dialect->separator.data, dialect->separator.length)))
        return "the text holds a separator, which needs the table option quote";
    if (dialect->quote == CSV_NONE || !needs_quotes(dialect, text)) {
        buffer_append(out, text.data, text.length);
        return NULL;
    }
    buffer_add_char(out, (char)dialect->quote);
    for (size_t i = 0; i < text.length; i++) {
        if (text.data[i] == dialect->quote || text.data[i] == dialect->escape)
            buffer_add_char(out, (char)(dialect->escape == CSV_NONE ? dialect->quote : dialect->escape));
        buffer_add_char(out, text.data[i]);
    }
    buffer_add_char(out, (char)dialect->quote);
    return NULL;
}

#include "lib/values/json_parser.h"

#include <endian.h>
#include <openssl/evp.h>
#include <stdio.h>

#include "core/base/text.h"
#include "lib/values/calendar.h"

/* The syntax comes first, and then the types. A function that returns false has recorded the cause. */

static bool skip_value(struct json_parser *parser);
static bool read_value(struct json_parser *parser, struct value *out, const struct flintop_type *type);

/* Skips blanks and shows the next byte, or 0 at the end. */
static inline char peek(struct json_parser *parser)
{
    for (; parser->at < parser->end; parser->at++) {
        char c = *parser->at;
        if (c > ' ' || (c != ' ' && c != '\t' && c != '\n' && c != '\r'))
            return c;
        parser->passed_break |= c == '\n' || c == '\r';
    }
    return '\0';
}

/* Consumes `c` if it comes next. Its absence is no failure. */
static inline bool accept_byte(struct json_parser *parser, char c)
{
    bool found = peek(parser) == c;
    parser->at += found;
    return found;
}

PRINTF_LIKE(2, 3) static bool fail(struct json_parser *parser, const char *format, ...)
{
    if (parser->nulled)
        return false;
    parser->flaw = parser->at;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(parser->cause, sizeof parser->cause, format, arguments);
    va_end(arguments);
    return false;
}

static bool expected(struct json_parser *parser, const char *what)
{
    struct slice rest = {parser->at, (size_t)(parser->end - parser->at)};
    parser->ran_out = !rest.length;
    if (parser->ran_out)
        return fail(parser, "the JSON ends where %s should follow", what);
    return fail(parser, "this is not JSON: expected %s, found '%s'", what, slice_excerpt(rest).text);
}

static bool take_hex(const char **at, const char *end, uint32_t *code)
{
    *code = 0;
    for (int i = 0; i < 4; i++) {
        int digit = *at < end ? hex_digit_value(*(*at)++) : -1;
        if (digit < 0)
            return false;
        *code = *code << 4 | (uint32_t)digit;
    }
    return true;
}

/* Reads what follows \u, a surrogate pair as one. */
static bool take_code(const char **at, const char *end, uint32_t *code)
{
    if (!take_hex(at, end, code))
        return false;
    if (*code < 0xd800 || *code > 0xdfff)
        return true;
    uint32_t low = 0;
    if (*code > 0xdbff || end - *at < 2 || memcmp(*at, "\\u", 2) != 0)
        return false;
    *at += 2;
    if (!take_hex(at, end, &low) || low < 0xdc00 || low > 0xdfff)
        return false;
    *code = 0x10000 + ((*code - 0xd800) << 10) + (low - 0xdc00);
    return true;
}

__attribute__((noinline)) static bool unescape(struct json_parser *parser, struct slice *text)
{
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    char *first = arena_alloc(parser->arena, text->length), *out = first;
    for (const char *at = text->data, *end = at + text->length; at < end;) {
        if (*at != '\\') {
            *out++ = *at++;
            continue;
        }
        const char *escape = at, *known = memchr(letters, at[1], sizeof letters - 1);
        uint32_t code = 0;
        at += 2;
        if (known) {
            *out++ = meanings[known - letters];
        } else if (escape[1] == 'u' && take_code(&at, end, &code)) {
            out = text_encode_utf8(out, code);
        } else {
            parser->at = escape;
            return expected(parser, "a whole character's escape");
        }
    }
    *text = (struct slice){first, (size_t)(out - first)};
    return true;
}

/* Passes bytes that are no quote, backslash or control character, eight at a time; it may stop early. */
static inline const char *pass_plain(const char *at, const char *end)
{
    const uint64_t each = UINT64_C(0x0101010101010101);
    for (uint64_t word = 0; end - at >= (ptrdiff_t)sizeof word; at += sizeof word) {
        memcpy(&word, at, sizeof word);
        word = le64toh(word);
        uint64_t borrows = ((word ^ '"' * each) - each) | ((word ^ '\\' * each) - each) | (word - ' ' * each);
        uint64_t stops = borrows & ~word & 0x80 * each;
        if (stops)
            return at + __builtin_ctzll(stops) / 8;
    }
    return at;
}

/* Passes the string that opens at the cursor. */
static inline bool pass_string(struct json_parser *parser, struct slice *raw, bool *escaped)
{
    const char *first = parser->at + 1, *end = parser->end, *at = pass_plain(first, end);
    for (; at < end && *at != '"' && (unsigned char)*at >= ' '; at++) {
        if (*at == '\\' && at + 1 < end) {
            *escaped = true;
            at++;
        }
    }
    *raw = (struct slice){first, (size_t)(at - first)};
    parser->at = at;
    if (at == end || *at != '"')
        return expected(parser, "a closing quote");
    parser->at++;
    return true;
}

static bool read_string(struct json_parser *parser, struct slice *out)
{
    bool escaped = false;
    return pass_string(parser, out, &escaped) && (!escaped || unescape(parser, out));
}

static bool is_word_byte(char c)
{
    return (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '-' || c == '+' ||
           c == '.';
}

__attribute__((noinline)) static bool is_word(struct slice text)
{
    /* The last three are not JSON, but Python writes them and Spark takes them. */
    static const char *const words[] = {"null", "true", "false", "NaN", "Infinity", "-Infinity"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (slice_equals(text, slice_of(words[i])))
            return true;
    double number = 0;
    return number_parse_real(&number, text, false) != NUMBER_MALFORMED;
}

/* A number, true, false or null. */
static bool read_word(struct json_parser *parser, struct slice *out)
{
    const char *at = parser->at;
    while (at < parser->end && *at >= '0' && *at <= '9')
        at++;
    const char *after_digits = at;
    while (at < parser->end && is_word_byte(*at))
        at++;
    *out = (struct slice){parser->at, (size_t)(at - parser->at)};
    bool sound = (out->length && at == after_digits) || is_word(*out);
    if (sound || at == parser->end)
        parser->at = at;
    return sound || expected(parser, "a value");
}

/* A member's name and its colon. */
static bool read_key(struct json_parser *parser, struct slice *out)
{
    if (peek(parser) != '"')
        return expected(parser, "a name in double quotes");
    return read_string(parser, out) && (accept_byte(parser, ':') || expected(parser, "':'"));
}

static bool skip_members(struct json_parser *parser, char closer)
{
    struct slice key = {"", 0};
    if (accept_byte(parser, closer))
        return true;
    do {
        if ((closer == '}' && !read_key(parser, &key)) || !skip_value(parser))
            return false;
    } while (accept_byte(parser, ','));
    return accept_byte(parser, closer) || expected(parser, closer == '}' ? "',' or '}'" : "',' or ']'");
}

static bool skip_value(struct json_parser *parser)
{
    struct slice text = {"", 0};
    bool escaped = false;
    char first = peek(parser);
    if (first == '"')
        return pass_string(parser, &text, &escaped);
    if (first != '{' && first != '[')
        return read_word(parser, &text);
    if (++parser->depth > JSON_DEEPEST)
        return fail(parser, "the JSON is nested more than %d deep", JSON_DEEPEST);
    parser->at++;
    bool sound = skip_members(parser, first == '{' ? '}' : ']');
    parser->depth--;
    return sound;
}

void json_parser_start(struct json_parser *parser, struct slice text, const struct time_style *style,
                       struct arena *arena)
{
    /* This runs for every row, so the two message buffers are not cleared whole. */
    memset(parser, 0, offsetof(struct json_parser, field));
    parser->at = text.data;
    parser->end = text.data + text.length;
    parser->style = style;
    parser->arena = arena;
    parser->field[0] = parser->cause[0] = '\0';
}

/* Rejects the value that began at `first` and ends at the cursor. */
RARELY static bool reject_value(struct json_parser *parser, const char *first,
                                const struct flintop_type *type, const char *cause)
{
    struct slice text = {first, (size_t)(parser->at - first)};
    parser->ran_out = parser->at == parser->end;
    parser->at = first;
    return fail(parser, "%s does not fit %s: %s", slice_excerpt(text).text, type->text, cause);
}

/* Names are put in front as the failure travels outwards. */
RARELY static bool blame(struct json_parser *parser, const char *name)
{
    if (parser->nulled)
        return false;
    char inner[sizeof parser->field];
    memcpy(inner, parser->field, strlen(parser->field) + 1);
    (void)snprintf(parser->field, sizeof parser->field, "%.62s%s%.63s", name, inner[0] ? "." : "", inner);
    return false;
}

static struct value *take_items(struct json_parser *parser, size_t count)
{
    return memset(arena_alloc(parser->arena, count * sizeof(struct value)), 0, count * sizeof(struct value));
}

static bool count_items(struct json_parser *parser, size_t count)
{
    parser->items += count;
    return parser->items <= JSON_MOST_ITEMS ||
           fail(parser, "the record holds more than the limit of %d nested values", JSON_MOST_ITEMS);
}

static inline bool is_named(const struct flintop_type *member, struct slice key)
{
    size_t same = 0;
    while (same < key.length && member->name[same] && member->name[same] == key.data[same])
        same++;
    return same == key.length && !member->name[same];
}

/* Keys mostly come in the table's order, so the search starts at `likely`. */
static size_t find_member(const struct flintop_type *members, size_t count, struct slice key, size_t likely,
                          bool *exact)
{
    *exact = true;
    for (size_t tried = 0, i = likely; tried < count; tried++, i++) {
        i = i == count ? 0 : i;
        if (is_named(&members[i], key))
            return i;
    }
    *exact = false;
    size_t i = 0;
    while (i < count && !slice_is(key, members[i].name))
        i++;
    return i;
}

RARELY static void report_near_key(struct json_parser *parser, const struct flintop_type *members,
                                   size_t count, struct slice key)
{
    for (size_t i = 0; i < count; i++)
        if (slice_is_loosely(key, members[i].name))
            parser->on_near_key(parser->context, &members[i], key);
}

/* After the value at `first` has failed: whether it is sound JSON that may become null. */
RARELY static bool pass_misfit(struct json_parser *parser, const char *first, struct value *out,
                               const char *name)
{
    blame(parser, name);
    if (!parser->permissive)
        return false;
    parser->nulled++;
    parser->at = first;
    parser->ran_out = out->present = false;
    return skip_value(parser);
}

static bool read_fields(struct json_parser *parser, struct value *items, const struct flintop_type *members,
                        size_t count, const bool *wanted)
{
    if (accept_byte(parser, '}'))
        return true;
    size_t likely = 0;
    do {
        struct slice key = {"", 0};
        bool exact = false;
        if (!read_key(parser, &key))
            return false;
        size_t i = find_member(members, count, key, likely, &exact);
        if (i == count && parser->literal)
            return fail(parser, "the struct has no field '%s'", slice_excerpt(key).text);
        if (i == count && parser->on_near_key)
            report_near_key(parser, members, count, key);
        likely = i < count ? i + 1 : likely;
        /* A key in another case only stands in for one that is missing. */
        bool taken = i < count && (!wanted || wanted[i]) && (exact || !items[i].present);
        const char *first = parser->at;
        if (taken ? !read_value(parser, &items[i], &members[i]) &&
                        !pass_misfit(parser, first, &items[i], members[i].name)
                  : !skip_value(parser))
            return false;
    } while (accept_byte(parser, ','));
    if (wanted) {
        parser->known_key = likely;
        parser->other_key = !likely;
    }
    return accept_byte(parser, '}') || expected(parser, "',' or '}'");
}

static bool read_fields_in_order(struct json_parser *parser, struct value *items,
                                 const struct flintop_type *type)
{
    for (size_t i = 0; i < type->member_count; i++) {
        if (!read_value(parser, &items[i], &type->members[i]))
            return blame(parser, type->members[i].name);
        if (!accept_byte(parser, i + 1 < type->member_count ? ',' : ']'))
            return fail(parser, "%s needs %zu values", type->text, type->member_count);
    }
    return true;
}

static struct value *add_item(struct json_parser *parser, struct value *list)
{
    if ((list->count & (list->count - 1)) == 0) {
        struct value *items = take_items(parser, list->count ? 2 * list->count : 1);
        if (list->count)
            memcpy(items, list->items, list->count * sizeof *items);
        list->items = items;
    }
    return &list->items[list->count++];
}

static bool read_map_key(struct json_parser *parser, struct value *out, const struct flintop_type *type)
{
    const char *first = parser->at;
    struct slice key = {"", 0};
    if (!read_key(parser, &key))
        return false;
    const char *cause = value_parse(out, type, key, parser->style, parser->arena);
    return !cause || reject_value(parser, first, type, cause);
}

/* An array's elements or a map's entries. */
static bool read_list(struct json_parser *parser, struct value *out, const struct flintop_type *type)
{
    bool is_map = type->id == FLINTOP_MAP;
    char closer = is_map ? '}' : ']';
    *out = (struct value){.present = true, .items = NULL, .count = 0};
    if (accept_byte(parser, closer))
        return true;
    do {
        if (!count_items(parser, type->member_count) ||
            (is_map && !read_map_key(parser, add_item(parser, out), &type->members[0])) ||
            !read_value(parser, add_item(parser, out), &type->members[is_map]))
            return false;
    } while (accept_byte(parser, ','));
    return accept_byte(parser, closer) || expected(parser, is_map ? "',' or '}'" : "',' or ']'");
}

/* Spark keeps an object or array that is in a string column as its JSON, without blanks. */
static struct slice compact(struct json_parser *parser, const char *first)
{
    char *text = arena_alloc(parser->arena, (size_t)(parser->at - first));
    size_t length = 0;
    bool in_string = false;
    for (const char *at = first; at < parser->at; at++) {
        in_string ^= *at == '"';
        if (*at == '\\')
            text[length++] = *at++;
        if (in_string || (unsigned char)*at > ' ')
            text[length++] = *at;
    }
    return (struct slice){text, length};
}

static bool read_nested(struct json_parser *parser, struct value *out, const struct flintop_type *type)
{
    const char *first = parser->at;
    bool is_object = *first == '{';
    if (type->id == FLINTOP_STRUCT && (is_object || parser->literal)) {
        parser->at++;
        struct value *items = take_items(parser, type->member_count);
        *out = (struct value){.present = true, .items = items, .count = type->member_count};
        return count_items(parser, type->member_count) &&
               (is_object ? read_fields(parser, items, type->members, type->member_count, NULL)
                          : read_fields_in_order(parser, items, type));
    }
    if (type->id == (is_object ? FLINTOP_MAP : FLINTOP_ARRAY)) {
        parser->at++;
        return read_list(parser, out, type);
    }
    if (!skip_value(parser))
        return false;
    const char *cause =
        is_object ? "it is an object; change the column's type" : "it is an array; change the column's type";
    if (type->id == FLINTOP_STRING)
        cause = value_parse(out, type, compact(parser, first), parser->style, parser->arena);
    return !cause || reject_value(parser, first, type, cause);
}

static const char *decode_base64(struct json_parser *parser, struct value *out, struct slice text)
{
    unsigned char *data = arena_alloc(parser->arena, text.length);
    int length =
        text.length % 4 ? -1 : EVP_DecodeBlock(data, (const unsigned char *)text.data, (int)text.length);
    for (size_t i = 1; i <= 2 && length > 0 && text.data[text.length - i] == '='; i++)
        length--;
    if (length < 0)
        return "it is not base64";
    *out = (struct value){.present = true, .text = {(const char *)data, (size_t)length}};
    return NULL;
}

static const char *convert_seconds(struct value *out, struct slice text)
{
    decimal_digits micros = 0;
    if (number_parse_decimal(&micros, text, 18, 6) != NUMBER_OK || !calendar_holds((int64_t)micros))
        return "a number is taken as seconds since 1970, up to the year 9999; for another unit use bigint";
    *out = (struct value){.present = true, .integer = (int64_t)micros};
    return NULL;
}

static bool read_value(struct json_parser *parser, struct value *out, const struct flintop_type *type)
{
    char opener = peek(parser);
    if (opener == '{' || opener == '[')
        return read_nested(parser, out, type);
    const char *first = parser->at, *cause = NULL;
    bool quoted = opener == '"';
    struct slice text = {"", 0};
    if (!(quoted ? read_string(parser, &text) : read_word(parser, &text)))
        return false;
    if (opener == 'n' || (parser->null_text && slice_equals(text, slice_of(parser->null_text))))
        out->present = false;
    else if (type->id == FLINTOP_BINARY && !parser->literal)
        cause = decode_base64(parser, out, text);
    else if (type->id == FLINTOP_TIMESTAMP && !quoted && !parser->style->timestamp)
        cause = convert_seconds(out, text);
    else if (!value_parse_plain(out, type, text, false))
        cause = value_parse(out, type, text, parser->style, parser->arena);
    return !cause ||
           (!parser->literal && value_guess_time(out, type, text, parser->style, &parser->guessed)) ||
           reject_value(parser, first, type, cause);
}

static bool at_end(struct json_parser *parser)
{
    peek(parser);
    return parser->at == parser->end || expected(parser, "the end of the value");
}

bool json_parse_row(struct json_parser *parser, struct value *row, const struct flintop_type *columns,
                    size_t count, const bool *wanted)
{
    for (size_t i = 0; i < count; i++)
        row[i].present = false;
    if (!accept_byte(parser, '{'))
        return expected(parser, "an object");
    return read_fields(parser, row, columns, count, wanted);
}

bool json_parse_value(struct json_parser *parser, struct value *out, const struct flintop_type *type)
{
    return read_value(parser, out, type) && at_end(parser);
}

char json_peek(struct json_parser *parser)
{
    return peek(parser);
}

bool json_accept(struct json_parser *parser, char c)
{
    return accept_byte(parser, c);
}

bool json_skip_value(struct json_parser *parser)
{
    return skip_value(parser);
}

bool json_sees_list_go_on(struct json_parser *parser)
{
    char next = peek(parser);
    if (next == ',' || next == ']')
        return true;
    parser->nulled = 0;
    return expected(parser, "',' or ']'");
}

bool json_enter_wrapper(struct json_parser *parser, const char *key, struct slice *found)
{
    if (!accept_byte(parser, '{'))
        return expected(parser, "an object");
    for (bool more = peek(parser) != '}'; more; more = accept_byte(parser, ',')) {
        struct slice name = {"", 0};
        if (!read_key(parser, &name))
            return false;
        const char *value = parser->at;
        if (key && slice_is(name, key))
            return accept_byte(parser, '[') || expected(parser, "the list that recordsKey names");
        if (!key && accept_byte(parser, '[') && peek(parser) == '{') {
            *found = name;
            return true;
        }
        parser->at = value;
        if (!skip_value(parser))
            return false;
    }
    if (peek(parser) != '}')
        return expected(parser, "',' or '}'");
    return fail(parser,
                "the object lacks the key '%s' that recordsKey names; choose files with pathGlobFilter",
                text_or(key, ""));
}

bool json_leave_wrapper(struct json_parser *parser)
{
    if (accept_byte(parser, ','))
        return skip_members(parser, '}');
    return accept_byte(parser, '}') || expected(parser, "',' or '}'");
}

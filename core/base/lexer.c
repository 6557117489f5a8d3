#include "core/base/lexer.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/base/decoder.h"

#define BLANKS " \t\r\n\f\v"
#define DIGITS "0123456789"
#define WORD_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_" DIGITS

static bool is_one_of(char c, const char *set)
{
    return c && strchr(set, c);
}

/* Each end_of_ function gives NULL if the text ends first. Block comments nest, as in Spark. */
static const char *end_of_comment(const char *at)
{
    for (size_t depth = 0; *at;) {
        bool opens = text_has_prefix(at, "/*"), closes = text_has_prefix(at, "*/");
        at += opens || closes ? 2 : 1;
        depth += opens;
        if (closes && --depth == 0)
            return at;
    }
    return NULL;
}

static const char *end_of_quoted(const char *at, bool escapes)
{
    char quote = *at++;
    for (; *at; at++) {
        if ((escapes && *at == '\\' && at[1]) || (*at == quote && at[1] == quote))
            at++;
        else if (*at == quote)
            return at + 1;
    }
    return NULL;
}

static const char *skip_blanks(const char *at)
{
    for (;;) {
        at += strspn(at, BLANKS);
        const char *end = text_has_prefix(at, "--")   ? at + strcspn(at, "\r\n")
                          : text_has_prefix(at, "/*") ? end_of_comment(at)
                                                      : NULL;
        if (!end)
            return at;
        at = end;
    }
}

/* 0 if it is no number. A name may start with digits, as in 2024_logs. */
static size_t number_length(const char *start)
{
    const char *at = start + strspn(start, DIGITS);
    if (*at == '.' && (at > start || is_one_of(at[1], DIGITS)))
        at += 1 + strspn(at + 1, DIGITS);
    if (at == start)
        return 0;
    if (is_one_of(*at, "eE")) {
        const char *exponent = at + 1 + is_one_of(at[1], "+-");
        if (is_one_of(*exponent, DIGITS))
            at = exponent + strspn(exponent, DIGITS);
    }
    at += strncasecmp(at, "BD", 2) == 0 ? 2 : is_one_of(*at, "LlSsYyDdFf");
    return is_one_of(*at, WORD_CHARACTERS) ? 0 : (size_t)(at - start);
}

static struct lexeme lexeme_until(enum lexeme_kind kind, const char *start, const char *end)
{
    if (!end)
        return (struct lexeme){LEXEME_UNCLOSED, start, strlen(start)};
    return (struct lexeme){kind, start, (size_t)(end - start)};
}

static struct lexeme lexeme_at(const char *at)
{
    if (!*at)
        return (struct lexeme){LEXEME_END, at, 0};
    if (text_has_prefix(at, "/*"))
        return lexeme_until(LEXEME_UNCLOSED, at, NULL);
    if (*at == '`')
        return lexeme_until(LEXEME_QUOTED_NAME, at, end_of_quoted(at, false));
    bool raw = is_one_of(*at, "rR");
    if (is_one_of(at[raw], "'\""))
        return lexeme_until(LEXEME_STRING, at, end_of_quoted(at + raw, !raw));
    size_t length = number_length(at);
    if (length)
        return (struct lexeme){LEXEME_NUMBER, at, length};
    length = strspn(at, WORD_CHARACTERS);
    if (length)
        return (struct lexeme){LEXEME_WORD, at, length};
    return (struct lexeme){LEXEME_SYMBOL, at, text_decode_utf8(NULL, at)};
}

void lexer_advance(struct lexer *lexer)
{
    lexer->previous_end = lexer->token.start + lexer->token.length;
    lexer->token = lexeme_at(skip_blanks(lexer->previous_end));
    lexer->expected_count = 0;
}

int lexer_start(struct lexer *lexer, const char *text, struct error *err)
{
    if (text_has_prefix(text, BYTE_ORDER_MARK))
        text += strlen(BYTE_ORDER_MARK);
    *lexer = (struct lexer){.text = text, .token = {LEXEME_END, text, 0}, .err = err};
    while (*text) {
        size_t length = text_decode_utf8(NULL, text);
        if (length == 0)
            return lexer_fail_at(lexer, text, "the text is not UTF-8");
        text += length;
    }
    lexer_advance(lexer);
    return 0;
}

/* Takes as many of `words` as are there, and gives the rest. */
static const char *take_words(struct lexer *lexer, const char *words)
{
    while (*words) {
        size_t length = strcspn(words, " ");
        if (lexer->token.length != length || strncasecmp(lexer->token.start, words, length) != 0)
            break;
        lexer_advance(lexer);
        words += length + (words[length] == ' ');
    }
    return words;
}

bool lexer_sees(const struct lexer *lexer, const char *words)
{
    struct lexer ahead = *lexer;
    return !*take_words(&ahead, words);
}

void lexer_note_expected(struct lexer *lexer, const char *what)
{
    for (size_t i = 0; i < lexer->expected_count; i++)
        if (text_equal(lexer->expected[i], what))
            return;
    if (what && lexer->expected_count < COUNT_OF(lexer->expected))
        lexer->expected[lexer->expected_count++] = what;
}

bool lexer_accept(struct lexer *lexer, const char *words)
{
    bool seen = lexer_sees(lexer, words);
    if (seen)
        take_words(lexer, words);
    else
        lexer_note_expected(lexer, words);
    return seen;
}

int lexer_expect(struct lexer *lexer, const char *words)
{
    const char *missing = take_words(lexer, words);
    return *missing ? lexer_fail(lexer, missing) : 0;
}

int lexer_name(char **out, struct lexer *lexer, const char *what)
{
    struct lexeme token = lexer->token;
    if (token.kind != LEXEME_WORD && token.kind != LEXEME_QUOTED_NAME)
        return lexer_fail(lexer, what);
    size_t quoted = token.kind == LEXEME_QUOTED_NAME;
    if (token.length == 2 * quoted)
        return lexer_fail_at(lexer, token.start, "%s cannot be empty", what);
    struct buffer name = {0};
    for (size_t i = quoted; i < token.length - quoted; i += token.start[i] == '`' ? 2 : 1)
        buffer_add_char(&name, token.start[i]);
    *out = buffer_take(&name);
    lexer_advance(lexer);
    return 0;
}

static bool take_digits(uint32_t *value, const char **at, const char *prefix, size_t count, int base)
{
    if (!text_has_prefix(*at, prefix))
        return false;
    char digits[9] = "";
    const char *first = *at + strlen(prefix);
    memcpy(digits, first, strnlen(first, count));
    if (strspn(digits, base == 8 ? "01234567" : DIGITS "abcdefABCDEF") != count)
        return false;
    *value = (uint32_t)strtoul(digits, NULL, base);
    *at = first + count;
    return true;
}

/* \uXXXX or a surrogate pair of them, \UXXXXXXXX, or \000 to \177. */
static bool take_numeric_escape(uint32_t *c, const char **at)
{
    uint32_t low = 0;
    if (!take_digits(c, at, "\\u", 4, 16))
        return take_digits(c, at, "\\U", 8, 16) ||
               (is_one_of((*at)[1], "01") && take_digits(c, at, "\\", 3, 8));
    if (*c >> 10 == 0xd800 >> 10 && take_digits(&low, at, "\\u", 4, 16) && low >> 10 == 0xdc00 >> 10)
        *c = 0x10000 + ((*c & 0x3ff) << 10 | (low & 0x3ff));
    return true;
}

/* False if it stands for no character. */
static bool take_escape(struct buffer *out, const char **at)
{
    static const char letters[] = "0bnrtZ", meanings[] = "\0\b\n\r\t\x1a";
    uint32_t c = 0;
    if (!take_numeric_escape(&c, at)) {
        const char *letter = strchr(letters, (*at)[1]);
        *at += 1 + text_decode_utf8(&c, *at + 1);
        if (letter)
            c = (uint32_t)meanings[letter - letters];
        else if (c == '%' || c == '_') /* Spark keeps these whole, for LIKE */
            buffer_add_char(out, '\\');
    }
    if (c > 0x10ffff || (c >= 0xd800 && c <= 0xdfff))
        return false;
    char bytes[4];
    size_t length = (size_t)(text_encode_utf8(bytes, c) - bytes);
    buffer_append(out, bytes, length);
    return true;
}

int lexer_string_with_nul(struct buffer *out, struct lexer *lexer, const char *what)
{
    if (lexer->token.kind != LEXEME_STRING)
        return lexer_fail(lexer, what);
    const char *at = lexer->token.start, *end = at + lexer->token.length - 1;
    bool raw = is_one_of(*at, "rR");
    for (at += 1 + raw; at < end;) {
        const char *start = at;
        if (raw || *at != '\\') {
            buffer_add_char(out, *at);
            at += *at == *end ? 2 : 1;
        } else if (!take_escape(out, &at)) {
            buffer_free(out);
            return lexer_fail_at(lexer, start, "this escape gives no character");
        }
    }
    lexer_advance(lexer);
    return 0;
}

int lexer_string(char **out, struct lexer *lexer, const char *what)
{
    const char *where = lexer->token.start;
    struct buffer value = {0};
    if (lexer_string_with_nul(&value, lexer, what) < 0)
        return -1;
    if (strlen(buffer_text(&value)) < value.length) {
        buffer_free(&value);
        return lexer_fail_at(lexer, where,
                             "this text holds NUL, which plugins and paths cannot; id_expression can");
    }
    *out = buffer_take(&value);
    return 0;
}

int lexer_integer(int *out, struct lexer *lexer, const char *what, int least, int most)
{
    struct lexeme token = lexer->token;
    if (token.kind != LEXEME_NUMBER)
        return lexer_fail(lexer, what);
    char *end = NULL;
    long long value = strtoll(token.start, &end, 10);
    if (end != token.start + token.length || value < least || value > most)
        return lexer_fail_at(lexer, token.start, "%s must be a whole number from %d to %d", what, least,
                             most);
    *out = (int)value;
    lexer_advance(lexer);
    return 0;
}

bool lexer_is_word(const char *name)
{
    return *name && !name[strspn(name, WORD_CHARACTERS)] && !number_length(name);
}

void lexer_quote_name(struct buffer *out, const char *name)
{
    buffer_add_char(out, '`');
    for (; *name; name++)
        buffer_append(out, *name == '`' ? "``" : name, *name == '`' ? 2 : 1);
    buffer_add_char(out, '`');
}

void lexer_quote_string(struct buffer *out, const char *text, size_t length)
{
    buffer_add_char(out, '"');
    for (const char *end = text + length; text < end; text++) {
        if (*text == '"' || *text == '\\')
            buffer_printf(out, "\\%c", *text);
        else if ((unsigned char)*text < ' ')
            buffer_printf(out, "\\u%04x", (unsigned)*text);
        else
            buffer_add_char(out, *text);
    }
    buffer_add_char(out, '"');
}

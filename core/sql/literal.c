#include "core/sql/literal.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"

#define DIGITS "0123456789"

static bool sees_any(const struct lexer *lexer, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count && lexer->token.kind == LEXEME_WORD; i++)
        if (lexer_sees(lexer, words[i]))
            return true;
    return false;
}

/* In JSON's spelling: no plus, no suffix, no zeros in front, and digits on both sides of a point. */
static int parse_number(char **out, struct lexer *lexer)
{
    bool negative = lexer_sees(lexer, "-"), has_sign = negative || lexer_sees(lexer, "+");
    if (has_sign)
        lexer_advance(lexer);
    if (lexer->token.kind != LEXEME_NUMBER)
        return lexer_fail(lexer, has_sign ? "a number" : "a value (text in quotes, a number, TRUE, FALSE)");
    const char *at = lexer->token.start, *end = at + lexer->token.length;
    while (!strchr(DIGITS ".", end[-1]))
        end--;
    at += strspn(at, "0");
    size_t whole = strspn(at, DIGITS);
    const char *rest = at + whole;
    if (rest < end && *rest == '.' && strspn(rest + 1, DIGITS) == 0)
        rest++;
    *out = xasprintf("%s%s%.*s%.*s", negative ? "-" : "", whole ? "" : "0", (int)whole, at, (int)(end - rest),
                     rest);
    lexer_advance(lexer);
    return 0;
}

static bool sees_text(const struct lexer *lexer)
{
    static const char *const typed[] = {"DATE", "TIMESTAMP", "TIMESTAMP_LTZ", "TIMESTAMP_NTZ"};
    return lexer->token.kind == LEXEME_STRING || sees_any(lexer, typed, COUNT_OF(typed));
}

int parse_scalar(char **out, struct lexer *lexer)
{
    static const char *const booleans[] = {"true", "false"};
    if (sees_text(lexer)) {
        if (lexer->token.kind == LEXEME_WORD)
            lexer_advance(lexer);
        return lexer_string(out, lexer, "text in quotes");
    }
    if (!sees_any(lexer, booleans, COUNT_OF(booleans)))
        return parse_number(out, lexer);
    *out = xstrndup(lexer->token.start, lexer->token.length);
    text_lower(*out);
    lexer_advance(lexer);
    return 0;
}

static bool sees_collection(const struct lexer *lexer)
{
    static const char *const makers[] = {"array", "named_struct", "map"};
    return sees_any(lexer, makers, COUNT_OF(makers));
}

static int add_scalar(struct buffer *json, struct lexer *lexer, bool is_key)
{
    bool quoted = is_key || sees_text(lexer);
    char *text = NULL;
    if (parse_scalar(&text, lexer) < 0)
        return -1;
    /* Its escapes are JSON's too. */
    if (quoted)
        lexer_quote_string(json, text, strlen(text));
    else
        buffer_add(json, text);
    free(text);
    return 0;
}

static int add_value(struct buffer *json, struct lexer *lexer, int depth);

static int add_collection(struct buffer *json, struct lexer *lexer, int depth)
{
    if (depth > LEXER_DEPTH_LIMIT)
        return lexer_fail_at(lexer, lexer->token.start, "values can nest at most %d deep", LEXER_DEPTH_LIMIT);
    bool keyed = !lexer_sees(lexer, "array");
    lexer_advance(lexer);
    if (lexer_expect(lexer, "(") < 0)
        return -1;
    buffer_add_char(json, keyed ? '{' : '[');
    for (bool more = !lexer_sees(lexer, ")"); more;) {
        if (keyed && (add_scalar(json, lexer, true) < 0 || lexer_expect(lexer, ",") < 0))
            return -1;
        buffer_add(json, keyed ? ":" : "");
        if (add_value(json, lexer, depth) < 0)
            return -1;
        more = lexer_accept(lexer, ",");
        buffer_add(json, more ? "," : "");
    }
    buffer_add_char(json, keyed ? '}' : ']');
    return lexer_expect(lexer, ")");
}

static int add_value(struct buffer *json, struct lexer *lexer, int depth)
{
    if (sees_collection(lexer))
        return add_collection(json, lexer, depth + 1);
    if (!lexer_accept(lexer, "NULL"))
        return add_scalar(json, lexer, false);
    buffer_add(json, "null");
    return 0;
}

int parse_value(char **out, struct lexer *lexer)
{
    *out = NULL;
    if (!sees_collection(lexer))
        return lexer_accept(lexer, "NULL") ? 0 : parse_scalar(out, lexer);
    struct buffer json = {0};
    if (add_value(&json, lexer, 0) < 0) {
        buffer_free(&json);
        return -1;
    }
    *out = buffer_take(&json);
    return 0;
}

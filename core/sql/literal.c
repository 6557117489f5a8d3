#include "core/sql/literal.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "core/sql/cast.h"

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
    static const char *const makers[] = {"array", "struct", "named_struct", "map"};
    return sees_any(lexer, makers, COUNT_OF(makers));
}

static int parse_literal(struct literal *out, struct lexer *lexer, int depth);

static int add_value(struct buffer *json, struct lexer *lexer, int depth, bool is_key)
{
    const char *where = lexer->token.start;
    struct literal value = {0};
    int rc = parse_literal(&value, lexer, depth);
    if (rc == 0 && is_key && (!value.text || value.kind == LITERAL_COLLECTION))
        rc = lexer_fail_at(lexer, where, "expected a key that is text, a number, TRUE or FALSE");
    /* Its escapes are JSON's too. */
    if (rc == 0 && value.text && (is_key || value.kind == LITERAL_TEXT))
        lexer_quote_string(json, value.text, strlen(value.text));
    else if (rc == 0)
        buffer_add(json, value.text ? value.text : "null");
    free(value.text);
    return rc;
}

/* INSERT fills a struct in order, whatever STRUCT(1 AS a) calls its fields. */
static int skip_alias(struct lexer *lexer)
{
    char *name = NULL;
    int rc =
        lexer_sees(lexer, "AS") && lexer_accept(lexer, "AS") ? lexer_name(&name, lexer, "a field name") : 0;
    free(name);
    return rc;
}

static int add_collection(struct buffer *json, struct lexer *lexer, int depth)
{
    bool is_struct = lexer_sees(lexer, "struct"), keyed = !is_struct && !lexer_sees(lexer, "array");
    lexer_advance(lexer);
    if (lexer_expect(lexer, "(") < 0)
        return -1;
    buffer_add_char(json, keyed ? '{' : '[');
    for (bool more = !lexer_sees(lexer, ")"); more;) {
        if (keyed && (add_value(json, lexer, depth, true) < 0 || lexer_expect(lexer, ",") < 0))
            return -1;
        buffer_add(json, keyed ? ":" : "");
        if (add_value(json, lexer, depth, false) < 0 || (is_struct && skip_alias(lexer) < 0))
            return -1;
        more = lexer_accept(lexer, ",");
        buffer_add(json, more ? "," : "");
    }
    buffer_add_char(json, keyed ? '}' : ']');
    return lexer_expect(lexer, ")");
}

static int parse_cast(struct literal *out, struct lexer *lexer, int depth)
{
    const char *where = lexer->token.start;
    struct flintop_type type = {0};
    if (lexer_expect(lexer, "CAST (") < 0 || parse_literal(out, lexer, depth) < 0 ||
        lexer_expect(lexer, "AS") < 0 || type_scan(&type, NULL, lexer) < 0)
        return -1;
    int rc = literal_cast(out, &type) ? lexer_expect(lexer, ")")
                                      : lexer_fail_at(lexer, where,
                                                      "flintop cannot cast this value to %.200s: write "
                                                      "it as a value of that type",
                                                      type.text);
    type_clear(&type);
    return rc;
}

/* The caller frees `out->text`, even after a failure. */
static int parse_literal(struct literal *out, struct lexer *lexer, int depth)
{
    bool is_cast = lexer->token.kind == LEXEME_WORD && lexer_sees(lexer, "CAST");
    if (!is_cast && !sees_collection(lexer)) {
        out->kind = sees_text(lexer) ? LITERAL_TEXT : LITERAL_BARE;
        return lexer_accept(lexer, "NULL") ? 0 : parse_scalar(&out->text, lexer);
    }
    if (depth > LEXER_DEPTH_LIMIT)
        return lexer_fail_at(lexer, lexer->token.start, "values can nest at most %d deep", LEXER_DEPTH_LIMIT);
    if (is_cast)
        return parse_cast(out, lexer, depth + 1);
    struct buffer json = {0};
    int rc = add_collection(&json, lexer, depth + 1);
    *out = (struct literal){LITERAL_COLLECTION, buffer_take(&json)};
    return rc;
}

int parse_value(char **out, struct lexer *lexer)
{
    struct literal value = {0};
    int rc = parse_literal(&value, lexer, 0);
    *out = rc == 0 ? value.text : NULL;
    if (rc < 0)
        free(value.text);
    return rc;
}

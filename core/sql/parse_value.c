/* Literals. Numbers stay text throughout, so that no digit is lost. */
#include <stdlib.h>
#include <string.h>

#include "core/sql/grammar.h"

#define DIGITS "0123456789"

static bool sees_any(const struct scanner *scanner, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (scanner_sees(scanner, words[i]))
            return true;
    return false;
}

/* In JSON's spelling: no plus, no suffix, no zeros in front, and digits on both sides of a point. */
static int parse_number(char **out, struct scanner *scanner)
{
    bool negative = scanner_sees(scanner, "-"), has_sign = negative || scanner_sees(scanner, "+");
    if (has_sign)
        scanner_advance(scanner);
    if (scanner->token.kind != TOKEN_NUMBER)
        return scanner_fail(scanner,
                            has_sign ? "a number" : "a value (text in quotes, a number, TRUE, FALSE)");
    const char *at = scanner->token.start, *end = at + scanner->token.length;
    while (!strchr(DIGITS ".", end[-1]))
        end--;
    at += strspn(at, "0");
    size_t whole = strspn(at, DIGITS);
    const char *rest = at + whole;
    if (rest < end && *rest == '.' && strspn(rest + 1, DIGITS) == 0)
        rest++;
    *out = xasprintf("%s%s%.*s%.*s", negative ? "-" : "", whole ? "" : "0", (int)whole, at, (int)(end - rest),
                     rest);
    scanner_advance(scanner);
    return 0;
}

static bool sees_text(const struct scanner *scanner)
{
    static const char *const typed[] = {"DATE", "TIMESTAMP", "TIMESTAMP_LTZ", "TIMESTAMP_NTZ"};
    return scanner->token.kind == TOKEN_STRING || sees_any(scanner, typed, COUNT_OF(typed));
}

int parse_scalar(char **out, struct scanner *scanner)
{
    static const char *const booleans[] = {"true", "false"};
    if (sees_text(scanner)) {
        if (scanner->token.kind == TOKEN_WORD)
            scanner_advance(scanner);
        return scanner_string(out, scanner, "text in quotes");
    }
    if (!sees_any(scanner, booleans, COUNT_OF(booleans)))
        return parse_number(out, scanner);
    *out = xstrndup(scanner->token.start, scanner->token.length);
    text_lower(*out);
    scanner_advance(scanner);
    return 0;
}

static bool sees_collection(const struct scanner *scanner)
{
    static const char *const makers[] = {"array", "named_struct", "map"};
    return sees_any(scanner, makers, COUNT_OF(makers));
}

static int add_scalar(struct buffer *json, struct scanner *scanner, bool is_key)
{
    bool quoted = is_key || sees_text(scanner);
    char *text = NULL;
    if (parse_scalar(&text, scanner) < 0)
        return -1;
    /* Its escapes are JSON's too. */
    if (quoted)
        scanner_quote_string(json, text);
    else
        buffer_add(json, text);
    free(text);
    return 0;
}

static int add_value(struct buffer *json, struct scanner *scanner, int depth);

static int add_collection(struct buffer *json, struct scanner *scanner, int depth)
{
    if (depth > SCANNER_DEPTH_LIMIT)
        return scanner_fail_at(scanner, scanner->token.start, "values can nest at most %d deep",
                               SCANNER_DEPTH_LIMIT);
    bool keyed = !scanner_sees(scanner, "array");
    scanner_advance(scanner);
    if (scanner_expect(scanner, "(") < 0)
        return -1;
    buffer_add_char(json, keyed ? '{' : '[');
    for (bool more = !scanner_sees(scanner, ")"); more;) {
        if (keyed && (add_scalar(json, scanner, true) < 0 || scanner_expect(scanner, ",") < 0))
            return -1;
        buffer_add(json, keyed ? ":" : "");
        if (add_value(json, scanner, depth) < 0)
            return -1;
        more = scanner_accept(scanner, ",");
        buffer_add(json, more ? "," : "");
    }
    buffer_add_char(json, keyed ? '}' : ']');
    return scanner_expect(scanner, ")");
}

static int add_value(struct buffer *json, struct scanner *scanner, int depth)
{
    if (sees_collection(scanner))
        return add_collection(json, scanner, depth + 1);
    if (!scanner_accept(scanner, "NULL"))
        return add_scalar(json, scanner, false);
    buffer_add(json, "null");
    return 0;
}

int parse_value(json_t **out, struct scanner *scanner)
{
    char *text = NULL;
    int rc = 0;
    if (sees_collection(scanner)) {
        struct buffer json = {0};
        rc = add_value(&json, scanner, 0);
        text = buffer_take(&json);
    } else if (!scanner_accept(scanner, "NULL")) {
        rc = parse_scalar(&text, scanner);
    }
    if (rc == 0)
        *out = json_text(text);
    free(text);
    return rc;
}

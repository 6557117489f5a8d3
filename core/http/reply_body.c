/* The body of an answer, as JSON or as an excerpt. */
#include "core/base/scan.h"
#include "core/http/reply.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define REPLACEMENT "\\ufffd"

void http_reply_free(struct http_reply *reply)
{
    buffer_free(&reply->body);
}

void reply_excerpt(char out[REPLY_EXCERPT_SIZE], const char *body)
{
    const char *title = strcasestr(body, "<title>");
    const char *start = title ? title + strlen("<title>") : body;
    start += strspn(start, " \t\r\n");
    char *line = xstrndup(start, strcspn(start, title ? "<\r\n" : "\r\n"));
    text_repair_utf8(line);
    text_copy(out, REPLY_EXCERPT_SIZE, line);
    free(line);
}

static bool is_too_deep(const char *text)
{
    int depth = 0;
    bool in_string = false;
    for (; *text && depth <= REPLY_DEPTH_LIMIT; text++) {
        if (*text == '\\' && text[1])
            text++;
        else if (*text == '"')
            in_string = !in_string;
        else if (!in_string)
            depth += (*text == '[' || *text == '{') - (*text == ']' || *text == '}');
    }
    return depth > REPLY_DEPTH_LIMIT;
}

static const char *mend_escape(struct buffer *out, const char *at)
{
    long unit = scan_code_unit(at);
    size_t length = at[1] ? 2 : 1;
    if (unit >= 0xd800 && unit < 0xdc00 && (scan_code_unit(at + 6) & ~0x3ffL) == 0xdc00) {
        length = 12;
    } else if (unit == 0 || (unit >= 0xd800 && unit < 0xe000)) {
        buffer_add(out, REPLACEMENT);
        return at + 6;
    }
    buffer_append(out, at, length);
    return at + length;
}

static const char *mend_number(struct buffer *out, const char *at)
{
    size_t length = strspn(at, "+-.eE0123456789");
    char *number = xstrndup(at, length);
    json_error_t why;
    json_t *parsed = json_loads(number, JSON_DECODE_ANY, &why);
    bool too_big = !parsed && json_error_code(&why) == json_error_numeric_overflow;
    if (too_big)
        parsed = json_loads(number, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, NULL);
    if (!too_big)
        buffer_add(out, number);
    else if (parsed)
        buffer_printf(out, "%s.0", number);
    else
        buffer_add(out, "null");
    json_decref(parsed);
    free(number);
    return at + length;
}

/* OpenSearch hands back whatever was stored, and one odd document must not hide all the others. A NUL or half
 * a surrogate pair becomes U+FFFD, an integer past 64 bits a real, and a real past a double's range null. */
static char *mend(const char *at)
{
    struct buffer out = {0};
    bool in_string = false;
    while (*at) {
        if (in_string && *at == '\\') {
            at = mend_escape(&out, at);
        } else if (!in_string && (*at == '-' || isdigit((unsigned char)*at))) {
            at = mend_number(&out, at);
        } else {
            in_string ^= *at == '"';
            buffer_add_char(&out, *at++);
        }
    }
    char *text = buffer_take(&out);
    text_repair_utf8(text);
    return text;
}

static json_t *parse(const char *text, size_t length, json_error_t *why)
{
    json_t *root = json_loadb(text, length, 0, why);
    if (root || memchr(text, '\0', length))
        return root;
    char *whole = xstrndup(text, length);
    char *mended = mend(whole);
    root = json_loads(mended, 0, why);
    free(mended);
    free(whole);
    return root;
}

json_t *http_reply_part_json(const char *text, size_t length)
{
    return parse(text, length, NULL);
}

int http_reply_json(json_t **out, const struct http_reply *reply, struct error *err)
{
    const char *text = buffer_text(&reply->body);
    char first = text[strspn(text, " \t\r\n")];
    if (first != '{' && first != '[') {
        char excerpt[REPLY_EXCERPT_SIZE];
        reply_excerpt(excerpt, text);
        return error_set(err, ERROR_MALFORMED, "the reply is not JSON: %s", text_or(excerpt, "it is empty"));
    }
    if (is_too_deep(text))
        return error_set(err, ERROR_MALFORMED, "the reply is nested more than %d levels deep",
                         REPLY_DEPTH_LIMIT);
    json_error_t why;
    json_t *root = parse(text, reply->body.length, &why);
    if (!root)
        return error_set(err, ERROR_MALFORMED, "the reply is cut short or is not JSON: %s", why.text);
    *out = root;
    return 0;
}

#include "core/http/reply.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define EXCERPT_SIZE 200
#define REPLACEMENT "\\ufffd"

void http_reply_free(struct http_reply *reply)
{
    buffer_free(&reply->body);
}

/* A page's title, or else the first line. */
static void excerpt_of(char out[EXCERPT_SIZE], const char *body)
{
    const char *title = strcasestr(body, "<title>");
    const char *start = title ? title + strlen("<title>") : body;
    start += strspn(start, " \t\r\n");
    char *line = xstrndup(start, strcspn(start, title ? "<\r\n" : "\r\n"));
    text_repair_utf8(line);
    text_copy(out, EXCERPT_SIZE, line);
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

/* The value of a \uXXXX escape, or -1. */
static long code_unit_at(const char *at)
{
    char digits[5] = {0};
    if (!text_has_prefix(at, "\\u"))
        return -1;
    for (size_t i = 0; i < 4; i++) {
        if (!isxdigit((unsigned char)at[2 + i]))
            return -1;
        digits[i] = at[2 + i];
    }
    return strtol(digits, NULL, 16);
}

static const char *mend_escape(struct buffer *out, const char *at)
{
    long unit = code_unit_at(at);
    size_t length = at[1] ? 2 : 1;
    if (unit >= 0xd800 && unit < 0xdc00 && (code_unit_at(at + 6) & ~0x3ffL) == 0xdc00) {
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

int http_reply_json(json_t **out, const struct http_reply *reply, struct error *err)
{
    const char *text = buffer_text(&reply->body);
    char first = text[strspn(text, " \t\r\n")];
    if (first != '{' && first != '[') {
        char excerpt[EXCERPT_SIZE];
        excerpt_of(excerpt, text);
        return error_set(err, ERROR_MALFORMED, "the reply is not JSON: %s", text_or(excerpt, "it is empty"));
    }
    if (is_too_deep(text))
        return error_set(err, ERROR_MALFORMED, "the reply is nested more than %d levels deep",
                         REPLY_DEPTH_LIMIT);
    json_error_t why;
    json_t *root = json_loadb(text, reply->body.length, 0, &why);
    if (!root && strlen(text) == reply->body.length) {
        char *mended = mend(text);
        root = json_loads(mended, 0, &why);
        free(mended);
    }
    if (!root)
        return error_set(err, ERROR_MALFORMED, "the reply is cut short or is not JSON: %s", why.text);
    *out = root;
    return 0;
}

static const json_t *root_cause_of(const json_t *holder)
{
    const json_t *error = json_object_get(holder, "error");
    const json_t *first = json_array_get(json_object_get(error, "root_cause"), 0);
    return first ? first : error;
}

/* OpenSearch gives a type and a reason, the SQL plugin puts the useful text in `details`, and AWS's front end
 * has only a message. */
static void add_cause(struct buffer *text, const json_t *holder)
{
    const json_t *cause = root_cause_of(holder);
    const json_t *deepest = json_at(holder, "error.caused_by");
    while (json_at(deepest, "caused_by"))
        deepest = json_at(deepest, "caused_by");
    const char *const parts[] = {
        json_text_at(cause, "type"),
        text_or(json_text_at(cause, "details"), json_text_at(cause, "reason")),
        json_text_at(deepest, "reason"),
        json_string_value(cause),
        text_or(json_text_at(holder, "message"), json_text_at(holder, "Message")),
        json_text_at(holder, "result"),
    };
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (!text_is_empty(parts[i]) && !strstr(buffer_text(text), parts[i]))
            buffer_printf(text, "%s%s", text->length ? ": " : "", parts[i]);
}

static enum error_kind kind_of(int status, const char *type)
{
    if ((status == 403 || status == 429) && text_equal(type, "cluster_block_exception"))
        return ERROR_FAILED;
    if (status == 401 || status == 403)
        return ERROR_FORBIDDEN;
    if (status == 404 && text_equal(type, "index_not_found_exception"))
        return ERROR_NOT_FOUND;
    if (status == 409)
        return ERROR_CONFLICT;
    return status == 429 || status >= 500 ? ERROR_UNREACHABLE : ERROR_FAILED;
}

static void explain(struct error *err, int status, const json_t *holder, const char *body)
{
    struct buffer cause = {0};
    char excerpt[EXCERPT_SIZE];
    add_cause(&cause, holder);
    excerpt_of(excerpt, body);
    const char *text = text_or(cause.data, excerpt);
    error_set(err, kind_of(status, json_text_at(root_cause_of(holder), "type")), "HTTP %d%s%s", status,
              *text ? ": " : "", text);
    buffer_free(&cause);
}

void reply_explain_json(struct error *err, int status, const json_t *holder)
{
    explain(err, status, holder, "");
}

void reply_explain(struct http_reply *reply)
{
    json_t *root = NULL;
    http_reply_json(&root, reply, NULL);
    text_copy(reply->type, sizeof reply->type, text_or(json_text_at(root_cause_of(root), "type"), ""));
    explain(&reply->error, reply->status, root, buffer_text(&reply->body));
    json_decref(root);
}

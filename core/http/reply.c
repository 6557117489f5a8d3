#include "core/http/reply.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/scan.h"

#define REPLY_EXCERPT_SIZE 200
#define REPLACEMENT "\\ufffd"

void http_reply_free(struct http_reply *reply)
{
    buffer_free(&reply->body);
}

/* A page's title, or else the first line. */
static void reply_excerpt(char out[REPLY_EXCERPT_SIZE], const char *body)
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
        return ERROR_BLOCKED;
    if (text_equal(type, "resource_already_exists_exception"))
        return ERROR_EXISTS;
    if (text_equal(type, "aliases_not_found_exception"))
        return ERROR_NO_ALIAS;
    if (status == 401 || status == 403)
        return ERROR_FORBIDDEN;
    if (status == 404 && text_equal(type, "index_not_found_exception"))
        return ERROR_NOT_FOUND;
    if (status == 409)
        return ERROR_CONFLICT;
    return status == 429 || status >= 500 ? ERROR_UNREACHABLE : ERROR_FAILED;
}

const char *reply_advice(const char *reason)
{
    if (strstr(reason, "no permissions for []"))
        return "; it is a protected system index, and flintop doctor says what to change";
    if (strstr(reason, "explicit index in ") && strstr(reason, " is not allowed"))
        return "; flintop needs rest.action.multi.allow_explicit_index: true in each node's opensearch.yml";
    return "";
}

/* AWS's front end says so in plain text or in a message, and without OpenSearch's error type. */
static bool is_throttling(int status, const char *type, const char *text)
{
    return status == 403 && !type && strstr(text, "Request throttled");
}

/* Returns the status that the answer amounts to. */
MUST_CHECK static int explain(struct error *err, int status, const json_t *holder, const char *body)
{
    struct buffer cause = {0};
    char excerpt[REPLY_EXCERPT_SIZE];
    add_cause(&cause, holder);
    reply_excerpt(excerpt, body);
    const char *text = text_or(cause.data, excerpt);
    const char *type = json_text_at(root_cause_of(holder), "type");
    int meant = is_throttling(status, type, text) ? 429 : status;
    error_set(err, kind_of(meant, type), "HTTP %d%s%s%s", status, *text ? ": " : "", text,
              reply_advice(text));
    buffer_free(&cause);
    return meant;
}

void reply_explain_json(struct error *err, int status, const json_t *holder)
{
    IGNORE_FAILURE(explain(err, status, holder, "")); /* it gives a status */
}

/* OpenSearch, AWS and nginx have no codes for these, so this is the one place that knows their words. */
static enum http_fault fault_of(int status, const char *body)
{
    if (strstr(body, "no handler found"))
        return FAULT_NO_HANDLER;
    if (strstr(body, "Signature expired") || strstr(body, "Signature not yet current"))
        return FAULT_SIGNATURE_TIME;
    if (status == 400 && strstr(body, "certificate"))
        return FAULT_CLIENT_CERTIFICATE;
    return status == 400 && strstr(body, "HTTPS port") ? FAULT_NEEDS_TLS : FAULT_OTHER;
}

void reply_explain(struct http_reply *reply)
{
    json_t *root = NULL;
    IGNORE_FAILURE(http_reply_json(&root, reply, NULL)); /* the body may be plain text */
    text_copy(reply->type, sizeof reply->type, text_or(json_text_at(root_cause_of(root), "type"), ""));
    reply->fault = fault_of(reply->status, buffer_text(&reply->body));
    reply->status = explain(&reply->error, reply->status, root, buffer_text(&reply->body));
    json_decref(root);
}

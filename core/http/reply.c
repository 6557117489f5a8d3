#include "core/http/reply.h"

#include <stdlib.h>
#include <string.h>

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
static int explain(struct error *err, int status, const json_t *holder, const char *body)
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
    explain(err, status, holder, "");
}

void reply_explain(struct http_reply *reply)
{
    json_t *root = NULL;
    http_reply_json(&root, reply, NULL);
    text_copy(reply->type, sizeof reply->type, text_or(json_text_at(root_cause_of(root), "type"), ""));
    reply->status = explain(&reply->error, reply->status, root, buffer_text(&reply->body));
    json_decref(root);
}

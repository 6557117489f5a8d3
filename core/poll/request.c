#include "core/poll/request.h"

#include <stdlib.h>

struct http_request poll_request(struct poll_client client, const char *path, const char *body)
{
    return (struct http_request){
        .method = body ? "POST" : "GET", .path = path, .body = body, .once = client.watching};
}

int poll_send(struct http_reply *reply, struct poll_client client, const char *path, const char *body)
{
    struct http_request request = poll_request(client, path, body);
    return http_send(reply, client.http, &request);
}

int poll_check_reply(const struct http_reply *reply, struct error *err)
{
    return reply->status / 100 == 2 || reply->status == 403 ? 0 : error_copy(err, &reply->error);
}

int poll_explain_malformed(const struct http_reply *reply, struct error *err)
{
    json_t *parsed = NULL;
    struct error why;
    if (err->kind == ERROR_MALFORMED && http_reply_json(&parsed, reply, &why) < 0)
        return error_set(err, ERROR_MALFORMED, "%s: %s", err->message, why.message);
    json_decref(parsed);
    return -1;
}

void poll_set_problem(char **problem, const struct http_reply *reply)
{
    free(*problem);
    *problem = reply->status / 100 == 2 ? NULL : xstrdup(reply->error.message);
}

struct token item_root_cause(struct token error)
{
    struct scanner causes = scan_start(token_at(error, "root_cause").at);
    return scan_array(&causes) && scan_item(&causes) ? scan_value(&causes) : error;
}

char *item_describe_failure(struct token error)
{
    struct token cause = item_root_cause(error);
    char *type = token_text(token_at(cause, "type")), *reason = token_text(token_at(cause, "reason"));
    char *text = xasprintf("%s%s%s", text_or(type, "error"), reason ? ": " : "", text_or(reason, ""));
    free(type);
    free(reason);
    return text;
}

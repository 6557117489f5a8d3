/* How a poll sends its requests, and how it treats their failures. */
#ifndef FLINTOP_POLL_REQUEST_H
#define FLINTOP_POLL_REQUEST_H

#include "core/base/scan.h"
#include "core/http/client.h"

struct poll_client {
    struct http_client *http;
    bool watching; /* the next poll comes soon, so a failed request is not tried again */
};

/* A POST if there is a body, and otherwise a GET. */
struct http_request poll_request(struct poll_client client, const char *path, const char *body);
int poll_send(struct http_reply *reply, struct poll_client client, const char *path, const char *body);
/* A 403 passes, since it only leaves a part unknown. Any other failure ends the poll. */
MUST_CHECK int poll_check_reply(const struct http_reply *reply, struct error *err);
/* The scanner cannot say what is wrong with a reply. This adds the parser's reason to `err`, and gives -1. */
MUST_CHECK int poll_explain_malformed(const struct http_reply *reply, struct error *err);
/* Replaces `problem` with the reply's error, or with NULL after a 2xx. */
void poll_set_problem(char **problem, const struct http_reply *reply);

/* The root cause in the `error` object of one item of an _msearch or _mget. */
struct token item_root_cause(struct token error);
/* The same as "type: reason". The caller frees it. */
char *item_describe_failure(struct token error);

#endif

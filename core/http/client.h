/* Requests to the cluster. All leave through here, so here is the one read-only gate: it judges by method and
 * path, and refuses with ERROR_READ_ONLY. A client serves one thread at a time and keeps its connections. */
#ifndef FLINTOP_HTTP_CLIENT_H
#define FLINTOP_HTTP_CLIENT_H

#include "core/config/settings.h"
#include "core/http/gate.h"
#include "core/http/reply.h"

struct http_client;

/* Sets up libcurl early; otherwise the first client does. Starts no thread. */
void http_start(void);
/* Makes no request. `settings` must outlive the client. */
MUST_CHECK int http_client_new(struct http_client **out, const struct settings *settings, struct error *err);
void http_client_free(struct http_client *http);
const struct settings *http_settings(const struct http_client *http);
/* Makes this one client read-only, whatever the settings say. */
void http_forbid_changes(struct http_client *http);
/* From any thread: this and every later request ends with ERROR_CANCELLED. */
void http_cancel(struct http_client *http);
/* `stopping` is asked several times a second while a request waits; true ends it with ERROR_CANCELLED. */
void http_stop_when(struct http_client *http, bool (*stopping)(void *context), void *context);
/* Who logs in and how, and whether through a proxy, without secrets. The caller frees it. */
char *http_describe(const struct http_client *http);

/* 0 for a 2xx. Fills the reply either way; free it either way. The error's kind: ERROR_FORBIDDEN for 401 and
 * 403; ERROR_NOT_FOUND only for a 404 with index_not_found_exception; ERROR_CONFLICT for 409;
 * ERROR_UNREACHABLE for no answer, 429 and 5xx; but ERROR_FAILED for a 403 or 429 that is an index block. */
int http_send(struct http_reply *reply, struct http_client *http, const struct http_request *request);
/* The same, all at once. 0 if each gave a 2xx. */
int http_send_all(struct http_reply *replies, struct http_client *http, const struct http_request *requests,
                  size_t count);
/* The same, and tells `hook` of each 2xx as it comes, so that it can be read while the others are awaited.
 * The hook must not use the client. */
struct http_hook {
    void (*answered)(size_t position, void *context);
    void *context;
};
int http_send_each(struct http_reply *replies, struct http_client *http, const struct http_request *requests,
                   size_t count, struct http_hook hook);
/* Sends, and parses a 2xx, even if `out` is NULL: a gateway's login page is no success. `body` may be NULL.
 */
MUST_CHECK int http_json(json_t **out, struct http_client *http, const char *method, const char *path,
                         const json_t *body, struct error *err);

#endif

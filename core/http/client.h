/* Requests to the cluster. All leave through here, so here is the one read-only gate: it judges by method and
 * path, and refuses with ERROR_READ_ONLY. A client serves one thread at a time and keeps its connections. */
#ifndef FLINTOP_HTTP_CLIENT_H
#define FLINTOP_HTTP_CLIENT_H

#include "core/base/buffer.h"
#include "core/base/json.h"
#include "core/config/settings.h"

struct http_client;

struct http_request {
    const char *method;
    const char *path; /* from the cluster's root, escaped, with any query */
    const char *body; /* JSON; NDJSON for _bulk and _msearch; or NULL */
    size_t length;    /* 0: the body is a C string */
    /* Reads are tried again, with back-off, after 429, 502, 503, 504 or a lost connection. A change is sent
     * again only if it is known not to have been applied, unless it is marked as harmless to repeat. */
    bool repeatable;
    bool once;          /* the caller has its own rhythm: try again only with renewed credentials */
    int64_t timeout_ms; /* 0: cluster.timeout */
};

struct http_reply {
    int status; /* 0: no whole answer came, and `error` says why. 429 also for AWS's "403 Request throttled"
                 */
    struct buffer body;
    bool maybe_applied; /* a change failed, yet may have taken effect: a lost reply, or a 5xx */
    char type[80];      /* of OpenSearch's root cause, such as "index_closed_exception"; or "" */
    struct error error; /* set unless the status is 2xx: OpenSearch's root cause, with its type */
};

/* What the first client would do, for a process that has time to spare before then. Starts no thread. */
void http_start(void);
/* Makes no request. `settings` must outlive the client. */
int http_client_new(struct http_client **out, const struct settings *settings, struct error *err);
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
/* The pause before try number `tries` + 1: it doubles up to a few seconds, with jitter. */
int64_t http_backoff_ms(int tries);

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
void http_reply_free(struct http_reply *reply);

/* Parses the body, whatever the status; ERROR_MALFORMED for HTML, or JSON that is cut short or too deep.
 * \u0000 is read as U+FFFD, and an integer past 64 bits as a real. */
int http_reply_json(json_t **out, const struct http_reply *reply, struct error *err);
/* The same reading of one object or array inside a body; NULL if it is not JSON. */
json_t *http_reply_part_json(const char *text, size_t length);
/* Sends, and parses a 2xx, even if `out` is NULL: a gateway's login page is no success. `body` may be NULL.
 */
int http_json(json_t **out, struct http_client *http, const char *method, const char *path,
              const json_t *body, struct error *err);

#endif

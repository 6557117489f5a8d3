/* A request, and the read-only gate, which judges it by its method and path alone. */
#ifndef FLINTOP_HTTP_GATE_H
#define FLINTOP_HTTP_GATE_H

#include "core/base/error.h"
#include "core/base/text.h"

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

/* False for anything not known to be harmless. */
bool gate_is_read(const char *method, const char *path);
/* Refuses a malformed method or path, and with `read_only` every change. */
MUST_CHECK int gate_check(const struct http_request *request, bool read_only, struct error *err);
/* Whether the endpoint takes NDJSON. */
bool gate_takes_lines(const char *path);

#endif

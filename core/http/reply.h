/* An answer from the cluster: its body as JSON, and what it means if it is not a 2xx. */
#ifndef FLINTOP_HTTP_REPLY_H
#define FLINTOP_HTTP_REPLY_H

#include "core/base/buffer.h"
#include "core/base/json.h"

#define REPLY_DEPTH_LIMIT 256

/* Failures that have advice of their own, and that neither the status nor the type tells apart. */
enum http_fault {
    FAULT_OTHER,
    FAULT_NO_CONNECTION, /* and the message gives no advice */
    FAULT_NO_HANDLER,    /* the plugin that has this endpoint is not installed */
    FAULT_SIGNATURE_TIME,
    FAULT_CLIENT_CERTIFICATE,
    FAULT_NEEDS_TLS,
};

struct http_reply {
    /* 0 if no whole answer came, and `error` then says why. AWS's "403 Request throttled" counts as 429. */
    int status;
    struct buffer body;
    bool maybe_applied; /* a change failed, yet may have taken effect: a lost reply, or a 5xx */
    char type[80];      /* of OpenSearch's root cause, such as "index_closed_exception"; or "" */
    enum http_fault fault;
    struct error error; /* set unless the status is 2xx: OpenSearch's root cause, with its type */
};

void http_reply_free(struct http_reply *reply);
/* Parses the body, whatever the status; ERROR_MALFORMED for HTML, or JSON that is cut short or too deep.
 * \u0000 is read as U+FFFD, and an integer past 64 bits as a real. */
MUST_CHECK int http_reply_json(json_t **out, const struct http_reply *reply, struct error *err);
/* The same reading of one object or array inside a body; NULL if it is not JSON. */
json_t *http_reply_part_json(const char *text, size_t length);

/* What to add to a refusal whose own words do not say what to change: "; ..." or "". */
const char *reply_advice(const char *reason);

/* Fills `type`, `fault` and `error` from the status and the body. */
void reply_explain(struct http_reply *reply);
/* The same for an object with an "error" member, such as an item of a bulk reply. */
void reply_explain_json(struct error *err, int status, const json_t *holder);

#endif

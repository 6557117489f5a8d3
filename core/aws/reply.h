/* An answer from a service, and what it means if it is not a 2xx. */
#ifndef FLINTOP_AWS_REPLY_H
#define FLINTOP_AWS_REPLY_H

#include "core/base/buffer.h"
#include "core/base/json.h"

struct aws_reply {
    int status; /* 0 if no whole answer came */
    struct buffer body;
    struct text_list headers; /* see aws_reply_header */
    char code[80];            /* AWS's name for the error, such as "NoSuchKey"; or "" */
    bool throttled;
    bool maybe_applied; /* a change failed, yet may have taken effect: a lost reply, or a 5xx */
    /* ERROR_FORBIDDEN for a denial or bad credentials; ERROR_NOT_FOUND only if `code` says so, since any
     * proxy can answer 404; ERROR_CONFLICT for 409 and 412; ERROR_UNREACHABLE for no answer, throttling and
     * 5xx. */
    struct error error;
};

void aws_reply_free(struct aws_reply *reply);
/* Lends a header's value, or gives NULL. */
const char *aws_reply_header(const struct aws_reply *reply, const char *name);
/* ERROR_MALFORMED unless the body is a JSON object. The message quotes none of it. */
MUST_CHECK int aws_reply_json(json_t **out, const struct aws_reply *reply, struct error *err);

/* Fills `code`, `throttled` and `error` from the status, headers and body. `who` answered; `action` may be
 * NULL. */
void aws_reply_explain(struct aws_reply *reply, const char *who, const char *action);
/* Whether newer credentials might be accepted. */
bool aws_reply_blames_credentials(const struct aws_reply *reply);

/* ISO 8601, to the second. */
bool aws_parse_time(int64_t *out_ms, const char *text);
/* Overwrites each copy of a secret, which an error reply may echo. */
void aws_blank_out(struct buffer *text, const char *secret);

#endif

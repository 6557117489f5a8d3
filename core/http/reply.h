/* What an answer that is not a 2xx means. */
#ifndef FLINTOP_HTTP_REPLY_H
#define FLINTOP_HTTP_REPLY_H

#include "core/http/client.h"

#define REPLY_DEPTH_LIMIT 256
#define REPLY_EXCERPT_SIZE 200

/* A page's title, or else the first line. */
void reply_excerpt(char out[REPLY_EXCERPT_SIZE], const char *body);

/* What to add to a refusal whose own words do not say what to change: "; ..." or "". */
const char *reply_advice(const char *reason);

/* Fills `type` and `error` from the status and the body. AWS's 403 for throttling becomes a 429. */
void reply_explain(struct http_reply *reply);
/* The same for an object with an "error" member, such as an item of a bulk reply. */
void reply_explain_json(struct error *err, int status, const json_t *holder);

#endif

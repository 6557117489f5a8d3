/* One try of one request, as a libcurl handle. */
#ifndef FLINTOP_HTTP_TRANSFER_H
#define FLINTOP_HTTP_TRANSFER_H

#include <curl/curl.h>

#include "core/http/login.h"

/* What every transfer of a client shares. */
struct route {
    const struct settings *settings;
    struct endpoint endpoint;
    struct login *login;
};

struct transfer {
    /* Set by the caller; `length` and `timeout_ms` are filled in. */
    struct http_request request;
    struct http_reply *reply;
    bool at_most_once; /* a change that is not harmless to repeat */

    CURL *easy; /* NULL unless it is under way */
    struct curl_slist *headers;
    size_t reply_limit;
    bool sent, too_large;
    CURLcode code;
    int64_t retry_after_ms;
    char detail[CURL_ERROR_SIZE];
};

/* The proxy that applies unless no_proxy exempts the host, or NULL. It may hold a password. */
const char *route_proxy(const struct route *route);
/* Refuses TLS files that cannot be read. */
MUST_CHECK int transfer_check_settings(const struct route *route, struct error *err);
/* Makes `easy`, or fills the reply's error. */
int transfer_begin(struct transfer *transfer, const struct route *route);
/* Fills the reply, and frees `easy`, which must have left its multi handle. */
void transfer_end(struct transfer *transfer, const struct route *route, CURLcode code);

#endif

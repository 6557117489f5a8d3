/* One try of one request, whose body is pulled from libcurl as it is wanted. */
#ifndef FLINTOP_AWS_EXCHANGE_H
#define FLINTOP_AWS_EXCHANGE_H

#include <curl/curl.h>
#include <stdatomic.h>

#include "core/aws/reply.h"

/* Lent to aws_exchange_begin; the body must last until the exchange ends. */
struct aws_message {
    const char *method, *url;
    struct text_list headers;
    const char *body;
    size_t length;
    const char *ca_file; /* or NULL */
    bool direct;
};

struct aws_exchange {
    /* Set by the caller. */
    CURLM *multi; /* holds the connections */
    const char *who;
    const atomic_bool *cancelled; /* or NULL */
    int64_t timeout_ms;           /* for each wait */
    bool at_most_once;

    CURL *easy;
    struct curl_slist *request_headers;
    struct text_list headers;
    struct buffer body; /* what has come, and has not been taken away */
    int status;         /* 0 until the headers are whole */
    bool sent, ended;
    CURLcode code;
    char detail[CURL_ERROR_SIZE];
};

/* End it either way. */
MUST_CHECK int aws_exchange_begin(struct aws_exchange *exchange, const struct aws_message *message,
                                  struct error *err);
/* Waits until there is a status and `body` holds `wanted` bytes, or the reply has ended. A failure is
 * reported only if that cannot be met. */
MUST_CHECK int aws_exchange_await(struct aws_exchange *exchange, size_t wanted, struct error *err);
/* After a failure: whether it is of a kind that passes. */
bool aws_exchange_may_pass(const struct aws_exchange *exchange);
void aws_exchange_end(struct aws_exchange *exchange);

#endif

/* AWS Signature Version 4. libcurl has its own, but before 8.14 it signs escaped paths wrongly. */
#ifndef FLINTOP_AWS_SIGV4_H
#define FLINTOP_AWS_SIGV4_H

#include "core/base/text.h"

struct sigv4_request {
    const char *method, *host;
    const char *target;         /* path and query exactly as sent; see sigv4_target */
    const char *const *headers; /* the request's other lines, then NULL; or NULL */
    const char *body;
    size_t length;
    const char *region, *service;
    const char *key_id, *secret, *token; /* `token` may be NULL */
    int64_t now_ms;
};

/* The path with its query in canonical form, so that what is sent is what was signed. The caller frees it. */
char *sigv4_target(const char *target);
/* Adds the header lines to send beside those of the request. */
void sigv4_sign(struct text_list *headers, const struct sigv4_request *request);

#endif

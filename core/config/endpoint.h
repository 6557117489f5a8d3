/* A cluster's URL, taken apart. Errors never quote it, since it may hold a password. */
#ifndef FLINTOP_CONFIG_ENDPOINT_H
#define FLINTOP_CONFIG_ENDPOINT_H

#include <stdbool.h>

#include "core/base/error.h"

/* Owns its text. */
struct endpoint {
    char *url;             /* without credentials, a default port or a last slash */
    char *host;            /* as in a Host header */
    char *prefix;          /* "" or "/path" */
    char *user, *password; /* unescaped; NULL when the URL has none */
    bool tls, loopback;
};

MUST_CHECK int endpoint_parse(struct endpoint *out, const char *url, struct error *err);
void endpoint_clear(struct endpoint *endpoint);
/* A proxy's URL, or "none". */
MUST_CHECK int endpoint_check_proxy(const char *url, struct error *err);
/* Whether a URL, even a malformed one, has "user:password@". */
bool endpoint_has_password(const char *url);

#endif

/* Where a service is. Nothing here makes a request. The caller frees every `char *` returned. */
#ifndef FLINTOP_AWS_ENDPOINT_H
#define FLINTOP_AWS_ENDPOINT_H

#include "core/aws/options.h"
#include "core/aws/profile.h"

/* From the options, the environment or the profile; NULL if there is none that is well formed. */
char *aws_region(const struct aws_options *options, const struct aws_profile *profile);
/* Whether it can stand in a host name, as a region or a service's name must. */
bool aws_is_label(const char *text);

/* From AWS_ENDPOINT_URL_<SERVICE>, AWS_ENDPOINT_URL or the profile, without a last slash; or NULL. */
char *aws_configured_endpoint(const struct aws_profile *profile, const char *service);
/* AWS's own host for it. */
char *aws_service_host(const struct aws_profile *profile, const char *service, const char *region) NEVER_NULL;

/* A URL, taken apart. Owns its text. */
struct aws_url {
    char *host;      /* an IPv6 address keeps its brackets */
    char *authority; /* as in a Host header */
    char *target;    /* the path and query */
    bool tls, loopback;
};

/* For http and https. The message quotes none of it. */
MUST_CHECK int aws_url_parse(struct aws_url *out, const char *url, struct error *err);
void aws_url_clear(struct aws_url *url);

#endif

/* Finding AWS credentials and the region. No metadata service is ever asked. */
#ifndef FLINTOP_HTTP_AWS_H
#define FLINTOP_HTTP_AWS_H

#include <stdatomic.h>

#include "core/config/settings.h"

/* Owns its text. */
struct aws_credentials {
    char *key_id, *secret;
    char *token;        /* or NULL */
    int64_t expires_ms; /* 0: not known to expire */
    bool fixed;         /* from the environment, so reading them again gives the same */
    char *source;       /* safe to show */
};

/* The first of: cluster.credential_process; cluster.aws_profile; the environment; AWS_PROFILE or "default" in
 * the shared files. `cancelled` may be NULL. */
MUST_CHECK int aws_credentials_find(struct aws_credentials *out, const struct settings *settings,
                                    const atomic_bool *cancelled, struct error *err);
/* From a credential_process's output. */
MUST_CHECK int aws_credentials_parse(struct aws_credentials *out, const char *output, struct error *err);
void aws_credentials_clear(struct aws_credentials *credentials);

/* cluster.region, else the one in an AWS host name, the environment or the shared config file; or NULL. The
 * caller frees it. */
char *aws_region(const struct settings *settings, const char *host);

#endif

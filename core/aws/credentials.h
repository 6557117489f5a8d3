/* AWS credentials, and the formats that they come in. */
#ifndef FLINTOP_AWS_CREDENTIALS_H
#define FLINTOP_AWS_CREDENTIALS_H

#include "core/aws/profile.h"

/* Owns its text. */
struct aws_credentials {
    char *key_id, *secret;
    char *token;        /* or NULL */
    int64_t expires_ms; /* 0: not known to expire */
    bool fixed;         /* from the environment, so reading them again gives the same */
    char *source;       /* safe to show: "the AWS profile prod" */
};

/* What a source gave. Any of it may be NULL. */
struct aws_credential_fields {
    const char *key_id, *secret, *token;
    const char *expiration; /* ISO 8601 */
};

/* Checks and copies the fields. The format names their source. No message quotes them. */
MUST_CHECK int aws_credentials_make(struct aws_credentials *out, struct aws_credential_fields fields,
                                    struct error *err, const char *source_format, ...) PRINTF_LIKE(4, 5);
/* From a credential_process's output. */
MUST_CHECK int aws_credentials_parse(struct aws_credentials *out, const char *output, struct error *err);
struct aws_credentials aws_credentials_copy(const struct aws_credentials *credentials);
bool aws_credentials_equal(const struct aws_credentials *a, const struct aws_credentials *b);
void aws_credentials_clear(struct aws_credentials *credentials);

#endif

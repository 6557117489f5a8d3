/* The Security Token Service: assuming a role, and asking who one is. */
#ifndef FLINTOP_AWS_STS_H
#define FLINTOP_AWS_STS_H

#include "core/aws/client.h"

/* All but `arn` may be NULL. */
struct sts_role {
    const char *arn, *session_name, *external_id, *seconds;
};

MUST_CHECK int sts_assume_role(struct aws_credentials *out, struct aws_client *client,
                               const struct sts_role *role, const struct aws_credentials *caller,
                               struct error *err);
/* Reads the web identity's token anew, since whoever provides it rotates it. */
MUST_CHECK int sts_assume_role_with_token(struct aws_credentials *out, struct aws_client *client,
                                          const struct sts_role *role, const char *token_file,
                                          struct error *err);
/* The ARN that the client's credentials belong to, which the caller frees. It needs no permission. */
MUST_CHECK int sts_caller_identity(char **arn, struct aws_client *client, struct error *err);

#endif

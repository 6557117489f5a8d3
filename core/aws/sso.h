/* Credentials from IAM Identity Center, with the token that `aws sso login` left in its cache. */
#ifndef FLINTOP_AWS_SSO_H
#define FLINTOP_AWS_SSO_H

#include "core/aws/client.h"

bool sso_is_set_up(const struct aws_profile *profile);
/* A token that is about to expire is renewed if it can be, and saved to the cache as the AWS CLI would. */
MUST_CHECK int sso_credentials(struct aws_credentials *out, struct aws_client *client,
                               const struct aws_profile *profile, struct error *err);

#endif

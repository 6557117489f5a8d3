/* Credentials that a container's or an EC2 instance's own service hands out. */
#ifndef FLINTOP_AWS_METADATA_H
#define FLINTOP_AWS_METADATA_H

#include "core/aws/client.h"

bool container_is_set_up(void);
MUST_CHECK int container_credentials(struct aws_credentials *out, struct aws_client *client,
                                     struct error *err);
/* By IMDSv2 alone. */
MUST_CHECK int instance_credentials(struct aws_credentials *out, struct aws_client *client,
                                    const struct aws_profile *profile, struct error *err);

/* The addresses that those two would ask, which the caller frees. Neither makes a request. */
MUST_CHECK int container_url(char **out, struct error *err);
char *instance_url(const struct aws_profile *profile) NEVER_NULL;

#endif

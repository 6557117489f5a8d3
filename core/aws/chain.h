/* Looking for credentials where the AWS CLI does, in its order. docs/configuration.md lists it. */
#ifndef FLINTOP_AWS_CHAIN_H
#define FLINTOP_AWS_CHAIN_H

#include "core/aws/client.h"

/* Reads the shared files anew. `client` carries the requests that a source makes, without its own
 * credentials. A source that is set up and fails ends the search, so that nobody acts as another identity by
 * accident. */
MUST_CHECK int aws_chain_find(struct aws_credentials *out, struct aws_client *client,
                              const struct aws_options *options, struct error *err);

#endif

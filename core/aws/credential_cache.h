/* A client's credentials, shared by its threads and renewed before they expire. */
#ifndef FLINTOP_AWS_CREDENTIAL_CACHE_H
#define FLINTOP_AWS_CREDENTIAL_CACHE_H

#include "core/aws/client.h"

struct credential_cache;

/* Both must outlive it, but for `process_output`, which is read at once. */
struct credential_cache *credential_cache_new(struct aws_client *client,
                                              const struct aws_options *options) NEVER_NULL;
void credential_cache_free(struct credential_cache *cache);
/* See aws_client_credentials and aws_client_renew. */
MUST_CHECK int credential_cache_get(struct aws_credentials *out, struct credential_cache *cache,
                                    struct error *err);
void credential_cache_renew(struct credential_cache *cache);

/* How long to keep credentials that have `left_ms` to live before looking for newer ones. */
int64_t credential_cache_keep_ms(int64_t left_ms);

#endif

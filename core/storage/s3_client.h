/* Requests about a bucket: where they go, and in which region they are signed. Threads may share it. */
#ifndef FLINTOP_STORAGE_S3_CLIENT_H
#define FLINTOP_STORAGE_S3_CLIENT_H

#include "core/aws/client.h"

struct s3_client;

struct s3_client *s3_client_new(const struct aws_options *options) NEVER_NULL;
void s3_client_free(struct s3_client *s3);

/* As aws_send, or aws_stream_open if `stream` is given. `path` is "BUCKET" or "BUCKET/KEY", not escaped;
 * `query` is escaped, or NULL. It fills in the request's service, region, URL and path, and follows a bucket
 * to its own region. */
int s3_send(struct aws_stream **stream, struct aws_reply *reply, struct s3_client *s3, const char *path,
            const char *query, struct aws_request request);
/* The bucket's URL, without a last slash. The caller frees it. */
char *s3_bucket_url(const struct aws_profile *profile, const char *bucket, const char *region) NEVER_NULL;

#endif

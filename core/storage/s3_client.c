#include "core/storage/s3_client.h"

#include <pthread.h>
#include <stdlib.h>

#include "core/aws/endpoint.h"
#include "core/base/encoding.h"

struct s3_client {
    struct aws_client *aws;
    pthread_mutex_t lock;
    json_t *regions; /* by bucket, where S3 has said that it is another */
};

struct s3_client *s3_client_new(const struct aws_options *options)
{
    struct s3_client *s3 = xcalloc(1, sizeof *s3);
    s3->aws = aws_client_new(options);
    s3->regions = json_object();
    pthread_mutex_init(&s3->lock, NULL);
    return s3;
}

void s3_client_free(struct s3_client *s3)
{
    if (!s3)
        return;
    pthread_mutex_destroy(&s3->lock);
    json_decref(s3->regions);
    aws_client_free(s3->aws);
    free(s3);
}

/* The bucket goes in the path for another server, and where a dot in it would not match AWS's certificate. */
char *s3_bucket_url(const struct aws_profile *profile, const char *bucket, const char *region)
{
    char *endpoint = aws_configured_endpoint(profile, "s3");
    char *host = aws_service_host(profile, "s3", region);
    bool fits_a_host = !bucket[strspn(bucket, "abcdefghijklmnopqrstuvwxyz0123456789-")];
    char *url = endpoint      ? xasprintf("%s/%s", endpoint, bucket)
                : fits_a_host ? xasprintf("https://%s.%s", bucket, host)
                              : xasprintf("https://%s/%s", host, bucket);
    free(host);
    free(endpoint);
    return url;
}

static char *region_of(struct s3_client *s3, const char *bucket)
{
    pthread_mutex_lock(&s3->lock);
    const char *known = json_string_value(json_object_get(s3->regions, bucket));
    char *region = xstrdup(text_or(known, text_or(aws_client_region(s3->aws), AWS_FALLBACK_REGION)));
    pthread_mutex_unlock(&s3->lock);
    return region;
}

static bool learn_region(struct s3_client *s3, const char *bucket, const char *tried,
                         const struct aws_reply *reply)
{
    const char *region = aws_reply_header(reply, "x-amz-bucket-region");
    if (reply->maybe_applied || !aws_is_label(region) || text_equal(region, tried))
        return false;
    pthread_mutex_lock(&s3->lock);
    json_set_text(s3->regions, bucket, region);
    pthread_mutex_unlock(&s3->lock);
    return true;
}

/* `key` is empty, or starts with its slash. */
static char *target_of(const char *key, const char *query)
{
    struct buffer target = {0};
    for (const char *at = text_or(key, "/"); *at == '/';) {
        size_t length = strcspn(++at, "/");
        char *segment = xstrndup(at, length);
        char *escaped = url_escape(segment);
        buffer_printf(&target, "/%s", escaped);
        free(escaped);
        free(segment);
        at += length;
    }
    if (query)
        buffer_printf(&target, "?%s", query);
    return buffer_take(&target);
}

int s3_send(struct aws_stream **stream, struct aws_reply *reply, struct s3_client *s3, const char *path,
            const char *query, struct aws_request request)
{
    char *bucket = xstrndup(path, strcspn(path, "/"));
    char *target = target_of(path + strlen(bucket), query);
    request.service = "s3";
    request.path = target;
    int rc = 0;
    for (bool first = true, moved = true; moved; first = false) {
        char *region = region_of(s3, bucket);
        char *url = s3_bucket_url(aws_client_profile(s3->aws), bucket, region);
        request.region = region;
        request.url = url;
        rc = stream ? aws_stream_open(stream, reply, s3->aws, &request) : aws_send(reply, s3->aws, &request);
        moved = rc < 0 && first && learn_region(s3, bucket, region, reply);
        if (moved)
            aws_reply_free(reply);
        free(url);
        free(region);
    }
    free(target);
    free(bucket);
    return rc;
}

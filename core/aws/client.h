/* Requests to services other than the cluster, signed for AWS or plain. Any number of threads may share a
 * client, which keeps its connections and credentials. A forked child makes its own. */
#ifndef FLINTOP_AWS_CLIENT_H
#define FLINTOP_AWS_CLIENT_H

#include <sys/types.h>

#include "core/aws/credentials.h"
#include "core/aws/options.h"
#include "core/aws/reply.h"

/* For STS and S3, which can be used without naming a region. */
#define AWS_FALLBACK_REGION "us-east-1"

struct aws_request {
    /* The signing name: "emr-serverless", "logs", "s3", "glue", "sts". NULL makes a plain request to `url`.
     */
    const char *service;
    const char *url;    /* what comes before `path`; NULL for the service's endpoint */
    const char *region; /* NULL: the client's */
    const char *method;
    const char *path;           /* escaped, with any query; NULL if `url` is whole */
    const char *const *headers; /* "Name: value" lines, then NULL; may be NULL */
    const char *body;
    size_t length;      /* 0: the body is a C string */
    const char *action; /* such as "s3:GetObject", which a refusal then names; may be NULL */

    bool changes; /* the read-only gate refuses it with ERROR_READ_ONLY */
    /* Throttling, a 5xx and a lost connection are tried again, with back-off, until the time-out. A change is
     * sent again only if it is known not to have been applied, unless it is harmless to repeat. */
    bool repeatable;
    bool once;          /* no second try */
    int64_t timeout_ms; /* 0: the client's */

    bool anonymous;                            /* goes to the service unsigned */
    bool direct;                               /* never through a proxy */
    const struct aws_credentials *credentials; /* to sign with; NULL for the client's */
};

struct aws_client;

/* Sets up libcurl early; otherwise the first client does. Starts no thread. */
void aws_start(void);
/* Makes no request and runs no command. */
struct aws_client *aws_client_new(const struct aws_options *options) NEVER_NULL;
void aws_client_free(struct aws_client *client);
/* From the options, AWS_REGION, AWS_DEFAULT_REGION or the profile; or NULL. */
const char *aws_client_region(const struct aws_client *client);
/* The profile that was in use when the client was made. */
const struct aws_profile *aws_client_profile(const struct aws_client *client);
/* A copy of the credentials, which are found at first use and renewed before they expire. */
MUST_CHECK int aws_client_credentials(struct aws_credentials *out, struct aws_client *client,
                                      struct error *err);
/* After a refusal: looks for credentials again, unless that was just done. */
void aws_client_renew(struct aws_client *client);

/* 0 for a 2xx. Fills the reply either way; free it either way. */
int aws_send(struct aws_reply *reply, struct aws_client *client, const struct aws_request *request);
/* Sends `body`, which may be NULL, as JSON and parses a 2xx. `target` is the X-Amz-Target of a JSON 1.1
 * service such as Glue, or NULL for a REST service. The request's own headers and body are not used. */
MUST_CHECK int aws_send_json(json_t **out, struct aws_client *client, const struct aws_request *request,
                             const char *target, const json_t *body, struct error *err);

/* A body of any size, read piece by piece. The time-out then limits each silence, not the whole. */
struct aws_stream;

/* As aws_send, but returns once a 2xx has begun, and leaves its body to be read. */
int aws_stream_open(struct aws_stream **out, struct aws_reply *reply, struct aws_client *client,
                    const struct aws_request *request);
/* At least one byte, or 0 at the end. A body that is cut short is ERROR_UNREACHABLE. */
ssize_t aws_stream_read(struct aws_stream *stream, void *bytes, size_t room, struct error *err);
void aws_stream_close(struct aws_stream *stream);

#endif

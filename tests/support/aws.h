/* Servers on loopback in place of AWS: moto, and MinIO as a real S3 server. Each starts when a test program
 * first asks for it, and ends with that program. Both calls put the keys below and AWS_REGION in the
 * environment, and a test may use both. */
#ifndef TESTS_SUPPORT_AWS_H
#define TESTS_SUPPORT_AWS_H

#include "tests/support/sandbox.h"

#define TEST_AWS_KEY_ID "AKIAFLINTOPTESTS0000"
#define TEST_AWS_SECRET "flintop-tests-secret"
#define TEST_AWS_REGION "us-east-1"
#define TEST_AWS_ACCOUNT "123456789012"

/* Empties moto, points AWS_ENDPOINT_URL at it, and returns that URL. */
const char *moto_start(struct sandbox *box);
/* Calls moto through boto3, and returns the result: moto_call(box, "glue", "CreateDatabase", "{...}"). These
 * calls are not recorded. */
json_t *moto_call(struct sandbox *box, const char *service, const char *operation, const char *format, ...)
    TEST_PRINTF(4, 5);
/* Answers the next `times` requests for an operation with this error. With status 0, moto acts on them and
 * the reply is lost. */
void moto_fail(struct sandbox *box, const char *operation, int times, int status, const char *code);
/* The requests so far, as an array of {"service", "operation", "params", "key_id"}. Fails the test if
 * botocore finds one that breaks AWS's API model, or that is wrongly signed with the keys above. */
json_t *moto_requests(struct sandbox *box);
/* The same check and result for one request that another server received, as canned_request gives it. */
json_t *botocore_check(struct sandbox *box, const char *service, const char *request);
/* What botocore's chain finds in this process's environment: {"key_id", "method"}, or {"error"}. `profile` is
 * as --profile, and may be NULL. */
json_t *botocore_credentials(struct sandbox *box, const char *profile);

/* Points AWS_ENDPOINT_URL_S3 at MinIO, makes an empty bucket, and returns "s3://BUCKET". */
const char *s3_start(struct sandbox *box);
/* MinIO's own URL, for a proxy to be put in front of. */
const char *s3_url(void);
/* These take "s3://BUCKET/KEY", not escaped. */
void s3_put(const char *uri, const char *text);
void s3_put_bytes(const char *uri, const void *bytes, size_t length);
/* NULL if there is no such object. */
const char *s3_get(struct sandbox *box, const char *uri);
void s3_delete(const char *uri);

#endif

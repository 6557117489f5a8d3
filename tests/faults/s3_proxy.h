/* The proxy, between flintop and MinIO. */
#ifndef TESTS_FAULTS_S3_PROXY_H
#define TESTS_FAULTS_S3_PROXY_H

#include "tests/faults/proxy.h"
#include "tests/support/aws.h"

struct s3_proxy;

/* After s3_start. Points AWS_ENDPOINT_URL_S3 at it; s3_put and its kin go around it. */
struct s3_proxy *s3_proxy_start(struct sandbox *box);
/* Gives the fault to the next `times` requests whose path holds `part`. */
void s3_proxy_harm(struct s3_proxy *proxy, const char *method, const char *part, enum fault fault, int times);
int s3_proxy_faults_left(struct s3_proxy *proxy);
/* Lets a held request go on. */
void s3_proxy_release(struct s3_proxy *proxy);
/* Ends the harm, and counts from zero again. */
void s3_proxy_reset(struct s3_proxy *proxy);
/* Of requests whose path holds `part`. */
int s3_proxy_count(struct s3_proxy *proxy, const char *part);
/* In the bodies of all replies. */
size_t s3_proxy_bytes(struct s3_proxy *proxy);

#endif

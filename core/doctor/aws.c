#include "core/doctor/aws.h"

#include <stdlib.h>

#include "core/aws/sts.h"

/* The bundled plugin that signs its requests, however the cluster is logged in to. */
#define AWS_PLUGIN "emr-serverless"

void check_aws_identity(struct diagnosis *diagnosis, const struct settings *settings)
{
    if (!text_equal(settings->cluster.auth, "sigv4") &&
        !text_equal(settings->cluster.spark_plugin, AWS_PLUGIN) &&
        !text_equal(settings->cluster.job_plugin, AWS_PLUGIN))
        return;
    struct aws_options options = settings_aws(settings);
    options.timeout_ms = settings->cluster.connect_timeout;
    struct aws_client *client = aws_client_new(&options);
    char *arn = NULL;
    struct error err;
    /* Only a problem if the cluster finds it one: a private network may have no way to STS. */
    if (sts_caller_identity(&arn, client, &err) < 0)
        diagnosis_add(diagnosis, FINDING_UNKNOWN, "aws", NULL, "the identity is not known: %s", err.message);
    else
        diagnosis_add(diagnosis, FINDING_OK, "aws", NULL, "the identity is %s", arn);
    free(arn);
    aws_client_free(client);
}

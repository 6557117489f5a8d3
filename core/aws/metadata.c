#include "core/aws/metadata.h"

#include <stdlib.h>

#include "core/aws/endpoint.h"
#include "core/base/clock.h"
#include "core/base/files.h"

#define RELATIVE_URI "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI"
#define FULL_URI "AWS_CONTAINER_CREDENTIALS_FULL_URI"
#define ECS_HOST "169.254.170.2"
#define CONTAINER_TIMEOUT_MS (6 * SECOND_MS)
#define TOKEN_LIMIT 65536
#define ROLES_PATH "/latest/meta-data/iam/security-credentials/"

MUST_CHECK static int read_credentials(struct aws_credentials *out, const char *text, const char *source,
                                       struct error *err)
{
    json_t *root = json_loads(text, 0, NULL);
    const struct aws_credential_fields fields = {
        json_text_at(root, "AccessKeyId"),
        json_text_at(root, "SecretAccessKey"),
        json_text_at(root, "Token"),
        json_text_at(root, "Expiration"),
    };
    int rc = aws_credentials_make(out, fields, err, "%s", source);
    json_decref(root);
    return rc;
}

/* Gives the body, which the caller frees. `header` may be NULL. */
MUST_CHECK static int fetch(char **out, struct aws_client *client, struct aws_request request,
                            const char *header, struct error *err)
{
    request.headers = (const char *const[]){header, NULL};
    request.direct = true;
    struct aws_reply reply;
    int rc = aws_send(&reply, client, &request);
    if (rc < 0)
        error_copy(err, &reply.error);
    else
        *out = buffer_take(&reply.body);
    aws_reply_free(&reply);
    return rc;
}

bool container_is_set_up(void)
{
    return !text_is_empty(getenv(RELATIVE_URI)) || !text_is_empty(getenv(FULL_URI));
}

/* Without TLS, the token and the credentials must not leave the machine. */
static bool is_safe(const struct aws_url *url)
{
    return url->tls || url->loopback || text_equal(url->host, ECS_HOST) ||
           text_equal(url->host, "169.254.170.23") || text_equal(url->host, "[fd00:ec2::23]");
}

int container_url(char **out, struct error *err)
{
    if (!container_is_set_up())
        return error_set(err, ERROR_USAGE, "neither " RELATIVE_URI " nor " FULL_URI " is set");
    const char *relative = text_or(getenv(RELATIVE_URI), NULL);
    char *text = relative ? xasprintf("http://" ECS_HOST "%s", relative) : xstrdup(getenv(FULL_URI));
    struct aws_url url = {0};
    int rc = aws_url_parse(&url, text, err);
    if (rc == 0 && !is_safe(&url))
        rc = error_set(err, ERROR_USAGE, "%s needs https://, as it is not this machine or its agent",
                       url.host);
    aws_url_clear(&url);
    if (rc < 0) {
        free(text);
        return error_prefix(err, "%s", relative ? RELATIVE_URI : FULL_URI);
    }
    *out = text;
    return 0;
}

/* Leaves `out` alone if there is no token. */
MUST_CHECK static int container_authorization(char **out, struct error *err)
{
    const char *path = text_or(getenv("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE"), NULL);
    struct buffer text = {0};
    if (path && file_read(&text, path, TOKEN_LIMIT, err) < 0)
        return -1;
    const char *token = path ? buffer_text(&text) : getenv("AWS_CONTAINER_AUTHORIZATION_TOKEN");
    if (token && *token)
        *out = xasprintf("Authorization: %.*s", (int)strcspn(token, "\r\n"), token);
    buffer_free(&text);
    return 0;
}

int container_credentials(struct aws_credentials *out, struct aws_client *client, struct error *err)
{
    char *url = NULL;
    char *authorization = NULL;
    char *text = NULL;
    int rc = container_url(&url, err) < 0 ? -1 : container_authorization(&authorization, err);
    const struct aws_request request = {.method = "GET", .url = url, .timeout_ms = CONTAINER_TIMEOUT_MS};
    if (rc == 0)
        rc = fetch(&text, client, request, authorization, err);
    if (rc == 0)
        rc = read_credentials(out, text, "the container", err);
    free(text);
    free(authorization);
    free(url);
    return rc < 0 ? error_prefix(err, "the container's AWS credentials") : 0;
}

char *instance_url(const struct aws_profile *profile)
{
    const char *mode = aws_profile_setting(profile, "AWS_EC2_METADATA_SERVICE_ENDPOINT_MODE",
                                           "ec2_metadata_service_endpoint_mode");
    const char *usual =
        strcasecmp(text_or(mode, ""), "IPv6") == 0 ? "http://[fd00:ec2::254]" : "http://169.254.169.254";
    const char *url = text_or(
        aws_profile_setting(profile, "AWS_EC2_METADATA_SERVICE_ENDPOINT", "ec2_metadata_service_endpoint"),
        usual);
    return xstrndup(url, strlen(url) - text_has_suffix(url, "/"));
}

/* Off EC2 nothing answers, so the usual wait is short. */
static int64_t instance_timeout_ms(const struct aws_profile *profile)
{
    const char *text =
        aws_profile_setting(profile, "AWS_METADATA_SERVICE_TIMEOUT", "metadata_service_timeout");
    int64_t seconds = 0;
    return text && text_to_int64(&seconds, text) && seconds > 0 && seconds <= 3600 ? seconds * SECOND_MS
                                                                                   : SECOND_MS;
}

MUST_CHECK static int ask_for_role(struct aws_credentials *out, struct aws_client *client,
                                   struct aws_request request, const char *session, struct error *err)
{
    char *role = NULL;
    request.method = "GET";
    request.path = ROLES_PATH;
    if (fetch(&role, client, request, session, err) < 0)
        return error_prefix(err, "no role");
    role[strcspn(role, "\r\n")] = '\0';
    char *path = xasprintf(ROLES_PATH "%s", role);
    char *source = xasprintf("the instance's role %s", role);
    char *text = NULL;
    request.path = path;
    int rc = fetch(&text, client, request, session, err) < 0 ? -1 : read_credentials(out, text, source, err);
    free(text);
    free(source);
    free(path);
    free(role);
    return rc;
}

int instance_credentials(struct aws_credentials *out, struct aws_client *client,
                         const struct aws_profile *profile, struct error *err)
{
    if (strcasecmp(text_or(getenv("AWS_EC2_METADATA_DISABLED"), ""), "true") == 0)
        return error_set(err, ERROR_USAGE, "AWS_EC2_METADATA_DISABLED turns the instance's role off");
    char *url = instance_url(profile);
    const struct aws_request request = {
        .method = "PUT", .url = url, .path = "/latest/api/token", .timeout_ms = instance_timeout_ms(profile)};
    char *token = NULL;
    int rc = fetch(&token, client, request, "x-aws-ec2-metadata-token-ttl-seconds: 21600", err);
    if (rc == 0) {
        char *session = xasprintf("x-aws-ec2-metadata-token: %s", token);
        rc = ask_for_role(out, client, request, session, err);
        free(session);
    }
    free(token);
    free(url);
    return rc < 0 ? error_prefix(err, "the instance metadata service") : 0;
}

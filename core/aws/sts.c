#include "core/aws/sts.h"

#include <stdlib.h>

#include "core/aws/xml.h"
#include "core/base/clock.h"
#include "core/base/encoding.h"
#include "core/base/files.h"

#define TOKEN_LIMIT 65536

static void add_field(struct buffer *form, const char *name, const char *value)
{
    if (!value)
        return;
    char *escaped = url_escape(value);
    buffer_printf(form, "&%s=%s", name, escaped);
    free(escaped);
}

/* `request` says how to sign. */
MUST_CHECK static int call(struct xml **out, struct aws_client *client, const char *action,
                           const char *fields, struct aws_request request, struct error *err)
{
    char *form = xasprintf("Action=%s&Version=2011-06-15%s", action, fields);
    char *iam_action = xasprintf("sts:%s", action);
    request.service = "sts";
    request.region = text_or(aws_client_region(client), AWS_FALLBACK_REGION);
    request.method = "POST";
    request.path = "/";
    request.headers = (const char *const[]){"Content-Type: application/x-www-form-urlencoded", NULL};
    request.body = form;
    request.action = iam_action;
    struct aws_reply reply;
    int rc = aws_send(&reply, client, &request) < 0 ? error_copy(err, &reply.error)
                                                    : xml_parse(out, &reply.body, err);
    aws_reply_free(&reply);
    free(iam_action);
    free(form);
    return rc;
}

/* With either the caller's credentials or a web identity's token. */
MUST_CHECK static int assume(struct aws_credentials *out, struct aws_client *client,
                             const struct sts_role *role, const struct aws_credentials *caller,
                             const char *token, struct error *err)
{
    char *usual_name = xasprintf("flintop-%lld", (long long)(clock_now_ms() / SECOND_MS));
    struct buffer form = {0};
    add_field(&form, "RoleArn", role->arn);
    add_field(&form, "RoleSessionName", text_or(role->session_name, usual_name));
    add_field(&form, "ExternalId", role->external_id);
    add_field(&form, "DurationSeconds", role->seconds);
    add_field(&form, "WebIdentityToken", token);
    struct xml *root = NULL;
    int rc = call(&root, client, caller ? "AssumeRole" : "AssumeRoleWithWebIdentity", buffer_text(&form),
                  (struct aws_request){.credentials = caller, .anonymous = !caller}, err);
    const struct xml *given =
        xml_at(root, caller ? "AssumeRoleResult.Credentials" : "AssumeRoleWithWebIdentityResult.Credentials");
    const struct aws_credential_fields fields = {
        xml_text_at(given, "AccessKeyId"),
        xml_text_at(given, "SecretAccessKey"),
        xml_text_at(given, "SessionToken"),
        xml_text_at(given, "Expiration"),
    };
    if (rc == 0)
        rc = aws_credentials_make(out, fields, err, "the role %s", role->arn);
    xml_free(root);
    buffer_free(&form);
    free(usual_name);
    return rc < 0 ? error_prefix(err, "cannot assume the role %s", role->arn) : 0;
}

int sts_assume_role(struct aws_credentials *out, struct aws_client *client, const struct sts_role *role,
                    const struct aws_credentials *caller, struct error *err)
{
    return assume(out, client, role, caller, NULL, err);
}

int sts_assume_role_with_token(struct aws_credentials *out, struct aws_client *client,
                               const struct sts_role *role, const char *token_file, struct error *err)
{
    struct buffer text = {0};
    if (file_read(&text, token_file, TOKEN_LIMIT, err) < 0)
        return error_prefix(err, "the web identity token");
    char *token = xstrndup(buffer_text(&text), strcspn(buffer_text(&text), "\r\n"));
    int rc = assume(out, client, role, NULL, token, err);
    free(token);
    buffer_free(&text);
    return rc;
}

int sts_caller_identity(char **arn, struct aws_client *client, struct error *err)
{
    struct xml *root = NULL;
    if (call(&root, client, "GetCallerIdentity", "", (struct aws_request){0}, err) < 0)
        return -1;
    *arn = xstrdup(xml_text_at(root, "GetCallerIdentityResult.Arn"));
    xml_free(root);
    return *arn ? 0 : error_set(err, ERROR_MALFORMED, "STS's reply names no identity");
}

#include "core/aws/credentials.h"

#include <stdlib.h>

#include "core/aws/reply.h"

static bool fits_a_header(const char *text)
{
    for (; text && *text; text++)
        if (*text <= ' ' || *text > '~')
            return false;
    return true;
}

MUST_CHECK static int check_fields(int64_t *expires_ms, struct aws_credential_fields fields,
                                   const char *source, struct error *err)
{
    if (text_is_empty(fields.key_id) || text_is_empty(fields.secret))
        return error_set(err, ERROR_USAGE, "%s gives no %s", source,
                         text_is_empty(fields.key_id) ? "access key id" : "secret access key");
    if (!fits_a_header(fields.key_id) || !fits_a_header(fields.secret) || !fits_a_header(fields.token))
        return error_set(err, ERROR_USAGE, "%s gives credentials with white space or odd characters", source);
    if (strchr("\"'", *fields.key_id) || strchr("\"'", *fields.secret))
        return error_set(err, ERROR_USAGE, "%s gives a key in quotes, which AWS would refuse: remove them",
                         source);
    if (fields.expiration && !aws_parse_time(expires_ms, fields.expiration))
        return error_set(err, ERROR_USAGE, "%s gives an Expiration that is not ISO 8601", source);
    return 0;
}

int aws_credentials_make(struct aws_credentials *out, struct aws_credential_fields fields, struct error *err,
                         const char *source_format, ...)
{
    char *source = NULL;
    FORMAT_ARGUMENTS(source, source_format);
    int64_t expires_ms = 0;
    if (check_fields(&expires_ms, fields, source, err) < 0) {
        free(source);
        return -1;
    }
    *out = (struct aws_credentials){
        .key_id = xstrdup(fields.key_id),
        .secret = xstrdup(fields.secret),
        .token = xstrdup(text_or(fields.token, NULL)),
        .expires_ms = expires_ms,
        .source = source,
    };
    return 0;
}

int aws_credentials_parse(struct aws_credentials *out, const char *output, struct error *err)
{
    json_t *root = json_loads(output, 0, NULL); /* jansson's own message would quote the secret */
    const struct aws_credential_fields fields = {
        json_text_at(root, "AccessKeyId"),
        json_text_at(root, "SecretAccessKey"),
        json_text_at(root, "SessionToken"),
        json_text_at(root, "Expiration"),
    };
    int rc =
        json_int_at(root, "Version", 0) == 1
            ? aws_credentials_make(out, fields, err, "the credential process")
            : error_set(err, ERROR_USAGE, "the credential process did not print JSON with \"Version\": 1");
    json_decref(root);
    return rc;
}

struct aws_credentials aws_credentials_copy(const struct aws_credentials *credentials)
{
    struct aws_credentials copy = *credentials;
    copy.key_id = xstrdup(copy.key_id);
    copy.secret = xstrdup(copy.secret);
    copy.token = xstrdup(copy.token);
    copy.source = xstrdup(copy.source);
    return copy;
}

bool aws_credentials_equal(const struct aws_credentials *a, const struct aws_credentials *b)
{
    return text_equal(a->key_id, b->key_id) && text_equal(a->secret, b->secret) &&
           text_equal(a->token, b->token);
}

void aws_credentials_clear(struct aws_credentials *credentials)
{
    free(credentials->key_id);
    free(credentials->secret);
    free(credentials->token);
    free(credentials->source);
    *credentials = (struct aws_credentials){0};
}

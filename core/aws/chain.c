#include "core/aws/chain.h"

#include <stdlib.h>

#include "core/aws/metadata.h"
#include "core/aws/sso.h"
#include "core/aws/sts.h"
#include "core/base/command.h"

#define MOST_ROLES 16

/* A source gives 0, -1, or this if it is not set up. */
#define NOT_SET_UP 1

struct search {
    struct aws_client *client;
    const struct aws_options *options;
    struct aws_profile profile;
    bool with_environment;
    struct error *err;
};

static int from_command(struct aws_credentials *out, const char *command, const struct search *search)
{
    char *output = NULL;
    if (command_read_secret(&output, command, search->options->cancelled, search->err) < 0)
        return error_prefix(search->err, "credential_process");
    int rc = aws_credentials_parse(out, output, search->err);
    free(output);
    return rc;
}

MUST_CHECK static int from_environment(struct aws_credentials *out, struct error *err)
{
    const struct aws_credential_fields fields = {
        .key_id = getenv("AWS_ACCESS_KEY_ID"),
        .secret = getenv("AWS_SECRET_ACCESS_KEY"),
        .token = text_or(getenv("AWS_SESSION_TOKEN"), getenv("AWS_SECURITY_TOKEN")),
    };
    const char *expiration = getenv("AWS_CREDENTIAL_EXPIRATION");
    int64_t expires_ms = 0;
    if (!text_is_empty(expiration) && !aws_parse_time(&expires_ms, expiration))
        return error_set(err, ERROR_USAGE, "AWS_CREDENTIAL_EXPIRATION is not a time in ISO 8601");
    if (aws_credentials_make(out, fields, err, "the environment") < 0)
        return -1;
    out->expires_ms = expires_ms;
    out->fixed = true;
    return 0;
}

static int from_keys_in(struct aws_credentials *out, const json_t *file, const struct search *search)
{
    const json_t *section = aws_profile_in(&search->profile, file);
    const struct aws_credential_fields fields = {
        .key_id = json_text_at(section, "aws_access_key_id"),
        .secret = json_text_at(section, "aws_secret_access_key"),
        .token =
            text_or(json_text_at(section, "aws_session_token"), json_text_at(section, "aws_security_token")),
    };
    if (!fields.key_id)
        return NOT_SET_UP;
    return aws_credentials_make(out, fields, search->err, "the AWS profile %s", search->profile.name);
}

static const char *setting(const struct search *search, const char *variable, const char *key)
{
    return search->with_environment ? aws_profile_setting(&search->profile, variable, key)
                                    : aws_profile_value(&search->profile, key);
}

static int from_web_identity(struct aws_credentials *out, const struct search *search)
{
    const char *token_file = setting(search, "AWS_WEB_IDENTITY_TOKEN_FILE", "web_identity_token_file");
    const struct sts_role role = {
        .arn = setting(search, "AWS_ROLE_ARN", "role_arn"),
        .session_name = setting(search, "AWS_ROLE_SESSION_NAME", "role_session_name"),
    };
    if (!token_file)
        return NOT_SET_UP;
    if (!role.arn)
        return error_set(search->err, ERROR_USAGE, "a web identity token needs AWS_ROLE_ARN or role_arn");
    return sts_assume_role_with_token(out, search->client, &role, token_file, search->err);
}

static int needs_the_cli(const struct search *search, const char *what)
{
    const char *name = search->profile.name;
    return error_set(search->err, ERROR_USAGE,
                     "the AWS profile %s needs %s: set cluster.credential_process to "
                     "aws configure export-credentials --profile %s",
                     name, what, name);
}

/* All that a profile can give without another one's help. */
static int from_profile(struct aws_credentials *out, const struct search *search)
{
    const struct aws_profile *profile = &search->profile;
    int rc = from_web_identity(out, search);
    if (rc == NOT_SET_UP && sso_is_set_up(profile))
        rc = sso_credentials(out, search->client, profile, search->err);
    if (rc == NOT_SET_UP)
        rc = from_keys_in(out, profile->credentials, search);
    if (rc == NOT_SET_UP && aws_profile_value(profile, "login_session"))
        rc = needs_the_cli(search, "a console login");
    if (rc == NOT_SET_UP && aws_profile_value(profile, "credential_process"))
        rc = from_command(out, aws_profile_value(profile, "credential_process"), search);
    return rc == NOT_SET_UP ? from_keys_in(out, profile->config, search) : rc;
}

static bool exists(const struct aws_profile *profile)
{
    return aws_profile_in(profile, profile->config) || aws_profile_in(profile, profile->credentials);
}

static bool assumes_role(const struct aws_profile *profile)
{
    return aws_profile_value(profile, "role_arn") && !aws_profile_value(profile, "web_identity_token_file");
}

static int from_credential_source(struct aws_credentials *out, const char *source,
                                  const struct search *search)
{
    if (strcasecmp(source, "Environment") == 0)
        return from_environment(out, search->err);
    if (strcasecmp(source, "EcsContainer") == 0)
        return container_credentials(out, search->client, search->err);
    if (strcasecmp(source, "Ec2InstanceMetadata") == 0)
        return instance_credentials(out, search->client, &search->profile, search->err);
    return error_set(search->err, ERROR_USAGE,
                     "credential_source in the AWS profile %s should be Environment, EcsContainer or "
                     "Ec2InstanceMetadata",
                     search->profile.name);
}

struct roles {
    struct aws_profile profiles[MOST_ROLES]; /* each is assumed with the credentials of the next */
    size_t count;
};

/* Follows source_profile to credentials that are no role's, and notes the roles on the way. */
static int find_origin(struct aws_credentials *out, struct roles *roles, struct search search)
{
    struct aws_profile *profile = &search.profile;
    search.with_environment = false;
    do {
        const char *next = aws_profile_value(profile, "source_profile");
        const char *source = aws_profile_value(profile, "credential_source");
        if (roles->count == MOST_ROLES)
            return error_set(search.err, ERROR_USAGE,
                             "source_profile leads in a circle from the AWS profile %s",
                             roles->profiles[0].name);
        if (!next == !source)
            return error_set(search.err, ERROR_USAGE,
                             "the AWS profile %s has role_arn, so it needs either source_profile or "
                             "credential_source",
                             profile->name);
        if (aws_profile_value(profile, "mfa_serial"))
            return needs_the_cli(&search, "an MFA code");
        roles->profiles[roles->count++] = *profile;
        if (source)
            return from_credential_source(out, source, &search);
        profile->name = next;
    } while (assumes_role(profile) && !aws_profile_value(profile, "aws_access_key_id"));
    int rc = from_profile(out, &search);
    if (rc == NOT_SET_UP)
        return error_set(search.err, ERROR_USAGE, "the source_profile %s %s", profile->name,
                         exists(profile) ? "has no credentials" : "is not in the shared AWS files");
    return rc;
}

static int from_role(struct aws_credentials *out, const struct search *search)
{
    struct roles roles = {0};
    struct aws_credentials held = {0};
    int rc = find_origin(&held, &roles, *search);
    while (rc == 0 && roles.count) {
        const struct aws_profile *profile = &roles.profiles[--roles.count];
        const struct sts_role role = {
            .arn = aws_profile_value(profile, "role_arn"),
            .session_name = aws_profile_value(profile, "role_session_name"),
            .external_id = aws_profile_value(profile, "external_id"),
            .seconds = aws_profile_value(profile, "duration_seconds"),
        };
        struct aws_credentials assumed = {0};
        rc = sts_assume_role(&assumed, search->client, &role, &held, search->err);
        aws_credentials_clear(&held);
        held = assumed;
    }
    if (rc == 0)
        *out = held;
    return rc;
}

static int from_machine(struct aws_credentials *out, const struct search *search)
{
    const struct aws_profile *profile = &search->profile;
    if (container_is_set_up())
        return container_credentials(out, search->client, search->err);
    struct error why;
    if (instance_credentials(out, search->client, profile, &why) == 0)
        return 0;
    return error_set(search->err, why.kind == ERROR_CANCELLED ? why.kind : ERROR_USAGE,
                     "no AWS credentials for the profile %s: add them to the shared credentials file, or set "
                     "cluster.credential_process, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY (%s)",
                     profile->name, why.message);
}

static int from_files_or_machine(struct aws_credentials *out, const struct search *search)
{
    const struct aws_profile *profile = &search->profile;
    if (profile->chosen && !exists(profile))
        return error_set(search->err, ERROR_USAGE,
                         "no AWS credentials for the profile %s: it is not in the shared AWS files",
                         profile->name);
    int rc = assumes_role(profile) ? from_role(out, search) : from_profile(out, search);
    return rc == NOT_SET_UP ? from_machine(out, search) : rc;
}

int aws_chain_find(struct aws_credentials *out, struct aws_client *client, const struct aws_options *options,
                   struct error *err)
{
    struct search search = {
        .client = client, .options = options, .with_environment = !options->profile, .err = err};
    if (options->credential_process)
        return from_command(out, options->credential_process, &search);
    if (search.with_environment && !text_is_empty(getenv("AWS_ACCESS_KEY_ID")))
        return from_environment(out, err);
    int rc = aws_profile_read(&search.profile, options->profile, err);
    if (rc == 0)
        rc = from_files_or_machine(out, &search);
    aws_profile_clear(&search.profile);
    return rc;
}

#include "core/http/aws.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "core/base/clock.h"
#include "core/config/command.h"
#include "core/config/ini_file.h"
#include "core/config/path.h"

/* One profile's keys from both shared files. */
struct shared_profile {
    const char *name;
    json_t *keys;
};

void aws_credentials_clear(struct aws_credentials *credentials)
{
    free(credentials->key_id);
    free(credentials->secret);
    free(credentials->token);
    free(credentials->source);
    *credentials = (struct aws_credentials){0};
}

static bool fits_a_header(const char *text)
{
    for (; text && *text; text++)
        if (*text <= ' ' || *text > '~')
            return false;
    return true;
}

/* `found` lends its text. */
MUST_CHECK static int adopt(struct aws_credentials *out, const char *const found[3], const char *source,
                            struct error *err)
{
    if (text_is_empty(found[0]) || text_is_empty(found[1]))
        return error_set(err, ERROR_USAGE, "%s gives no %s", source,
                         text_is_empty(found[0]) ? "access key id" : "secret access key");
    if (!fits_a_header(found[0]) || !fits_a_header(found[1]) || !fits_a_header(found[2]))
        return error_set(err, ERROR_USAGE, "%s gives credentials with white space or odd characters", source);
    *out = (struct aws_credentials){
        .key_id = xstrdup(found[0]),
        .secret = xstrdup(found[1]),
        .token = xstrdup(text_or(found[2], NULL)),
        .source = xstrdup(source),
    };
    return 0;
}

static bool parse_expiration(int64_t *out_ms, const char *text)
{
    struct tm parts = {0};
    const char *rest = strptime(text, "%Y-%m-%d", &parts);
    rest = rest && *rest ? strptime(rest + 1, "%H:%M:%S", &parts) : NULL;
    if (rest && *rest == '.')
        rest += 1 + strspn(rest + 1, "0123456789");
    if (rest && *rest && strcmp(rest, "UTC") != 0) {
        rest = strptime(rest, "%z", &parts);
        rest = rest && !*rest ? rest : NULL;
    }
    long offset = parts.tm_gmtoff;
    *out_ms = (timegm(&parts) - offset) * SECOND_MS;
    return rest != NULL;
}

int aws_credentials_parse(struct aws_credentials *out, const char *output, struct error *err)
{
    json_t *root = json_loads(output, 0, NULL); /* jansson's own message would quote the secret */
    const char *expiration = json_text_at(root, "Expiration");
    const char *const found[] = {json_text_at(root, "AccessKeyId"), json_text_at(root, "SecretAccessKey"),
                                 json_text_at(root, "SessionToken")};
    int64_t expires_ms = 0;
    int rc = 0;
    if (json_int_at(root, "Version", 0) != 1)
        rc = error_set(err, ERROR_USAGE, "the credential process did not print JSON with \"Version\": 1");
    else if (expiration && !parse_expiration(&expires_ms, expiration))
        rc = error_set(err, ERROR_USAGE, "the credential process gave an Expiration that is not ISO 8601");
    else
        rc = adopt(out, found, "the credential process", err);
    if (rc == 0)
        out->expires_ms = expires_ms;
    json_decref(root);
    return rc;
}

MUST_CHECK static int from_process(struct aws_credentials *out, const char *command,
                                   const atomic_bool *cancelled, struct error *err)
{
    char *output = NULL;
    if (command_read_secret(&output, command, cancelled, err) < 0)
        return error_prefix(err, "credential_process");
    int rc = aws_credentials_parse(out, output, err);
    free(output);
    return rc;
}

MUST_CHECK static int read_shared_file(struct shared_profile *profile, const char *variable,
                                       const char *usual, struct error *err)
{
    char *path = path_absolute(text_or(getenv(variable), usual), NULL);
    char *heading = xasprintf("profile %s", profile->name);
    struct ini_file file = {0};
    struct error why;
    int rc = 0;
    if (ini_file_read(&file, path, INI_AWS, &why) < 0 && why.kind != ERROR_NOT_FOUND)
        rc = error_set(err, ERROR_USAGE, "%s", why.message);
    for (size_t i = 0; i < file.count; i++) {
        const struct ini_item *item = &file.items[i];
        if (item->key && (text_equal(item->section, profile->name) || text_equal(item->section, heading))) {
            text_lower(item->key);
            json_set_text(profile->keys, item->key, item->value);
        }
    }
    ini_file_free(&file);
    free(heading);
    free(path);
    return rc;
}

/* The caller releases `keys` either way. */
MUST_CHECK static int read_shared_profile(struct shared_profile *out, const struct settings *settings,
                                          struct error *err)
{
    out->name = text_or(settings->cluster.aws_profile, text_or(getenv("AWS_PROFILE"), "default"));
    out->keys = json_object();
    if (read_shared_file(out, "AWS_CONFIG_FILE", "~/.aws/config", err) < 0)
        return -1;
    return read_shared_file(out, "AWS_SHARED_CREDENTIALS_FILE", "~/.aws/credentials", err);
}

MUST_CHECK static int from_profile(struct aws_credentials *out, const struct shared_profile *profile,
                                   const atomic_bool *cancelled, struct error *err)
{
    const json_t *keys = profile->keys;
    const char *const found[] = {json_text_at(keys, "aws_access_key_id"),
                                 json_text_at(keys, "aws_secret_access_key"),
                                 json_text_at(keys, "aws_session_token")};
    if (json_at(keys, "role_arn") || json_at(keys, "sso_session") || json_at(keys, "sso_start_url"))
        return error_set(err, ERROR_USAGE,
                         "the AWS profile %s needs a role or SSO: set cluster.credential_process to "
                         "aws configure export-credentials --profile %s",
                         profile->name, profile->name);
    if (!found[0] && json_at(keys, "credential_process"))
        return from_process(out, json_text_at(keys, "credential_process"), cancelled, err);
    if (!found[0])
        return error_set(err, ERROR_USAGE,
                         "no AWS credentials for the profile %s: add them to the shared credentials file, or "
                         "set cluster.credential_process, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY",
                         profile->name);
    char *source = xasprintf("the AWS profile %s", profile->name);
    int rc = adopt(out, found, source, err);
    free(source);
    return rc;
}

MUST_CHECK static int from_environment(struct aws_credentials *out, struct error *err)
{
    const char *const found[] = {getenv("AWS_ACCESS_KEY_ID"), getenv("AWS_SECRET_ACCESS_KEY"),
                                 getenv("AWS_SESSION_TOKEN")};
    const char *expiration = getenv("AWS_CREDENTIAL_EXPIRATION");
    int64_t expires_ms = 0;
    if (!text_is_empty(expiration) && !parse_expiration(&expires_ms, expiration))
        return error_set(err, ERROR_USAGE, "AWS_CREDENTIAL_EXPIRATION is not a time in ISO 8601");
    if (adopt(out, found, "the environment", err) < 0)
        return -1;
    out->expires_ms = expires_ms;
    out->fixed = true;
    return 0;
}

int aws_credentials_find(struct aws_credentials *out, const struct settings *settings,
                         const atomic_bool *cancelled, struct error *err)
{
    const char *command = settings->cluster.credential_process;
    if (command)
        return from_process(out, command, cancelled, err);
    if (!settings->cluster.aws_profile && !text_is_empty(getenv("AWS_ACCESS_KEY_ID")))
        return from_environment(out, err);
    struct shared_profile profile;
    int rc =
        read_shared_profile(&profile, settings, err) < 0 ? -1 : from_profile(out, &profile, cancelled, err);
    json_decref(profile.keys);
    return rc;
}

/* NAME.REGION.es.amazonaws.com, ID.REGION.aoss.amazonaws.com */
static char *region_in_host(const char *host)
{
    const char *end = strstr(host, ".es.amazonaws.com");
    if (!end)
        end = strstr(host, ".aoss.amazonaws.com");
    const char *dot = end ? memrchr(host, '.', (size_t)(end - host)) : NULL;
    return dot ? xstrndup(dot + 1, (size_t)(end - dot - 1)) : NULL;
}

char *aws_region(const struct settings *settings, const char *host)
{
    char *region = xstrdup(settings->cluster.region);
    if (!region)
        region = region_in_host(host);
    if (!region)
        region = xstrdup(text_or(getenv("AWS_REGION"), text_or(getenv("AWS_DEFAULT_REGION"), NULL)));
    if (!region) {
        struct shared_profile profile;
        if (read_shared_profile(&profile, settings, NULL) == 0)
            region = xstrdup(text_or(json_text_at(profile.keys, "region"), NULL));
        json_decref(profile.keys);
    }
    if (fits_a_header(region))
        return region;
    free(region);
    return NULL;
}

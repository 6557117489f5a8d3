#include "core/aws/sso.h"

#include <openssl/sha.h>
#include <stdlib.h>

#include "core/base/clock.h"
#include "core/base/encoding.h"
#include "core/base/files.h"

#define CACHE_LIMIT ((size_t)1 << 20)
#define RENEW_BEFORE_MS (15 * MINUTE_MS)

struct sso {
    struct aws_client *client;
    const char *profile, *region, *account, *role;
    char *cache_path;
    json_t *cache;
};

bool sso_is_set_up(const struct aws_profile *profile)
{
    return aws_profile_value(profile, "sso_account_id") || aws_profile_value(profile, "sso_role_name");
}

static void read_cache(struct sso *sso, const char *key)
{
    unsigned char digest[SHA_DIGEST_LENGTH];
    char name[2 * sizeof digest + 1];
    SHA1((const unsigned char *)key, strlen(key), digest);
    hex_encode(name, digest, sizeof digest);
    char *folder = aws_home_path("~/.aws/sso/cache");
    sso->cache_path = xasprintf("%s/%s.json", folder, name);
    struct buffer text = {0};
    if (file_read(&text, sso->cache_path, CACHE_LIMIT, NULL) == 0)
        sso->cache = json_loads(buffer_text(&text), 0, NULL);
    buffer_free(&text);
    free(folder);
}

static bool lasts_for(const struct sso *sso, const char *key, int64_t span_ms)
{
    int64_t end_ms = 0;
    return aws_parse_time(&end_ms, json_text_at(sso->cache, key)) && end_ms > clock_now_ms() + span_ms;
}

/* A refresh token works once, so the AWS CLI needs the new one too. */
MUST_CHECK static int save_token(struct sso *sso, const json_t *granted, struct error *err)
{
    int64_t seconds = json_int_at(granted, "expiresIn", 0);
    if (!json_text_at(granted, "accessToken") || seconds <= 0 || seconds > INT32_MAX)
        return error_set(err, ERROR_MALFORMED, "the reply holds no token");
    json_set_text(sso->cache, "accessToken", json_text_at(granted, "accessToken"));
    json_set_text(sso->cache, "expiresAt", timestamp_text(clock_now_ms() + seconds * SECOND_MS).text);
    if (json_text_at(granted, "refreshToken"))
        json_set_text(sso->cache, "refreshToken", json_text_at(granted, "refreshToken"));
    char *text = json_compact(sso->cache);
    int rc = file_replace(sso->cache_path, text, strlen(text), err);
    free(text);
    return rc;
}

MUST_CHECK static int renew_token(struct sso *sso, struct error *err)
{
    json_t *body = json_pack("{ss ss ss ss}", "grantType", "refresh_token", "clientId",
                             json_text_at(sso->cache, "clientId"), "clientSecret",
                             json_text_at(sso->cache, "clientSecret"), "refreshToken",
                             json_text_at(sso->cache, "refreshToken"));
    const struct aws_request request = {
        .service = "sso-oidc", .region = sso->region, .method = "POST", .path = "/token", .anonymous = true};
    json_t *granted = NULL;
    int rc = 0;
    if (body && lasts_for(sso, "registrationExpiresAt", 0))
        rc = aws_send_json(&granted, sso->client, &request, NULL, body, err) < 0
                 ? -1
                 : save_token(sso, granted, err);
    json_decref(granted);
    json_decref(body);
    return rc;
}

/* Not ERROR_USAGE: a job that is running should wait for the login, rather than end. */
MUST_CHECK static int ask_for_login(const struct sso *sso, struct error *err)
{
    return error_set(err, ERROR_FAILED,
                     "the SSO login is missing or has expired: run aws sso login --profile %s", sso->profile);
}

MUST_CHECK static int read_role(struct aws_credentials *out, const struct sso *sso,
                                const struct aws_reply *reply, struct error *err)
{
    json_t *root = NULL;
    if (aws_reply_json(&root, reply, err) < 0)
        return -1;
    const struct aws_credential_fields fields = {
        .key_id = json_text_at(root, "roleCredentials.accessKeyId"),
        .secret = json_text_at(root, "roleCredentials.secretAccessKey"),
        .token = json_text_at(root, "roleCredentials.sessionToken"),
    };
    int rc = aws_credentials_make(out, fields, err, "SSO, as %s in %s", sso->role, sso->account);
    if (rc == 0)
        out->expires_ms = json_int_at(root, "roleCredentials.expiration", 0);
    json_decref(root);
    return rc;
}

MUST_CHECK static int get_role(struct aws_credentials *out, const struct sso *sso, struct error *err)
{
    char *account = url_escape(sso->account);
    char *role = url_escape(sso->role);
    char *path = xasprintf("/federation/credentials?account_id=%s&role_name=%s", account, role);
    char *bearer = xasprintf("x-amz-sso_bearer_token: %s", json_text_at(sso->cache, "accessToken"));
    const struct aws_request request = {
        .service = "sso",
        .region = sso->region,
        .method = "GET",
        .path = path,
        .headers = (const char *const[]){bearer, NULL},
        .anonymous = true,
    };
    struct aws_reply reply;
    int rc = aws_send(&reply, sso->client, &request);
    if (rc == 0)
        rc = read_role(out, sso, &reply, err);
    else if (reply.status == 401)
        rc = ask_for_login(sso, err);
    else
        error_set(err, reply.error.kind, "SSO does not give the role %s: %s", sso->role, reply.error.message);
    aws_reply_free(&reply);
    free(bearer);
    free(path);
    free(role);
    free(account);
    return rc;
}

MUST_CHECK static int use_token(struct aws_credentials *out, struct sso *sso, struct error *err)
{
    struct error why = {0};
    bool failed = !lasts_for(sso, "expiresAt", RENEW_BEFORE_MS) && renew_token(sso, &why) < 0;
    if (json_text_at(sso->cache, "accessToken") && lasts_for(sso, "expiresAt", 0))
        return get_role(out, sso, err);
    if (failed && (why.kind == ERROR_UNREACHABLE || why.kind == ERROR_CANCELLED))
        return error_set(err, why.kind, "cannot renew the SSO login: %s", why.message);
    return ask_for_login(sso, err);
}

int sso_credentials(struct aws_credentials *out, struct aws_client *client, const struct aws_profile *profile,
                    struct error *err)
{
    const char *session_name = aws_profile_value(profile, "sso_session");
    const json_t *session = aws_profile_section(profile, "sso-session", session_name);
    if (session_name && !session)
        return error_set(err, ERROR_USAGE, "the AWS config file has no [sso-session %s]", session_name);
    const char *cache_key = text_or(session_name, aws_profile_value(profile, "sso_start_url"));
    struct sso sso = {
        .client = client,
        .profile = profile->name,
        .region = text_or(json_text_at(session, "sso_region"), aws_profile_value(profile, "sso_region")),
        .account = aws_profile_value(profile, "sso_account_id"),
        .role = aws_profile_value(profile, "sso_role_name"),
    };
    if (!cache_key || !sso.region || !sso.account || !sso.role)
        return error_set(err, ERROR_USAGE,
                         "for SSO, the AWS profile %s needs sso_account_id, sso_role_name, sso_region, and "
                         "sso_session or sso_start_url",
                         profile->name);
    read_cache(&sso, cache_key);
    int rc = use_token(out, &sso, err);
    json_decref(sso.cache);
    free(sso.cache_path);
    return rc;
}

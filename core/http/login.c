#include "core/http/login.h"

#include <stdlib.h>
#include <string.h>

#include "core/aws/client.h"
#include "core/aws/sigv4.h"
#include "core/base/clock.h"
#include "core/base/command.h"
#include "core/base/encoding.h"

/* A lasting refusal must not run the command at every poll. */
#define RENEW_GAP_MS (30 * SECOND_MS)
/* A shorter password, such as "admin", is also a word in messages, and blanking that would give it away. */
#define SHORTEST_REDACTED 8

enum scheme {
    SCHEME_NONE,
    SCHEME_BASIC,
    SCHEME_SIGV4,
};

struct login {
    const struct settings *settings;
    const struct endpoint *endpoint;
    const atomic_bool *cancelled;
    enum scheme scheme;
    char *basic_token;
    struct aws_client *aws_client; /* finds and renews the credentials */
    struct aws_credentials aws;    /* those last used */
    struct text_list secrets;      /* present and past */
    unsigned generation;
    int64_t renew_after_ms;
    struct error failure; /* of the last reading of the password */
};

static void remember_secret(struct login *login, const char *secret)
{
    if (secret && strlen(secret) >= SHORTEST_REDACTED && !text_list_has(&login->secrets, secret))
        text_list_add(&login->secrets, secret);
}

/* Only the first line counts, since password managers print notes after it. */
static void use_password(struct login *login, const char *output)
{
    char *password = xstrndup(output, strcspn(output, "\r\n"));
    char *pair = xasprintf("%s:%s", login->settings->cluster.user, password);
    char *token = base64_encode(pair, strlen(pair));
    login->generation += !text_equal(token, login->basic_token);
    remember_secret(login, password);
    remember_secret(login, token);
    free(login->basic_token);
    login->basic_token = token;
    free(pair);
    free(password);
}

MUST_CHECK static int update_aws(struct login *login, struct error *err)
{
    struct aws_credentials fresh;
    if (aws_client_credentials(&fresh, login->aws_client, err) < 0)
        return -1;
    login->generation += !aws_credentials_equal(&fresh, &login->aws);
    remember_secret(login, fresh.secret);
    remember_secret(login, fresh.token);
    aws_credentials_clear(&login->aws);
    login->aws = fresh;
    return 0;
}

MUST_CHECK static int read_password(struct login *login, struct error *err)
{
    const char *command = login->settings->cluster.password_command;
    char *output = NULL;
    if (command && command_read_secret(&output, command, login->cancelled, err) < 0)
        return error_prefix(err, "cluster.password_command");
    bool blank = output && strchr("\r\n", *output);
    if (output && !blank)
        use_password(login, output);
    free(output);
    return blank ? error_set(err, ERROR_FAILED, "cluster.password_command printed no password") : 0;
}

static void read_password_if_due(struct login *login, int64_t gap_ms)
{
    if (clock_steady_ms() < login->renew_after_ms)
        return;
    login->failure.kind = ERROR_NONE;
    IGNORE_FAILURE(read_password(login, &login->failure)); /* kept for the next request that needs it */
    login->renew_after_ms = clock_steady_ms() + gap_ms;
}

MUST_CHECK static int begin_basic(struct login *login, struct error *err)
{
    const struct settings *settings = login->settings;
    const char *secret = settings->secret;
    if (!settings->cluster.user)
        return error_set(err, ERROR_USAGE, "basic auth needs a user: set cluster.user or FLINTOP_USER");
    if (secret && !strchr("\r\n", *secret))
        use_password(login, secret);
    else if (!settings->cluster.password_command)
        return error_set(err, ERROR_USAGE, "basic auth needs a password: set %s or cluster.password_command",
                         settings->cluster.password_env);
    return 0;
}

MUST_CHECK static int begin_sigv4(struct login *login, struct error *err)
{
    struct aws_options options = settings_aws(login->settings);
    options.cancelled = login->cancelled;
    login->aws_client = aws_client_new(&options);
    if (!aws_client_region(login->aws_client))
        return error_set(err, ERROR_USAGE, "SigV4 needs a region such as us-east-1: set cluster.region");
    return 0;
}

int login_new(struct login **out, const struct settings *settings, const struct endpoint *endpoint,
              const atomic_bool *cancelled, struct error *err)
{
    struct login *login = xcalloc(1, sizeof *login);
    login->settings = settings;
    login->endpoint = endpoint;
    login->cancelled = cancelled;
    const char *auth = settings->cluster.auth;
    int rc = 0;
    if (text_equal(auth, "basic")) {
        login->scheme = SCHEME_BASIC;
        rc = begin_basic(login, err);
    } else if (text_equal(auth, "sigv4")) {
        login->scheme = SCHEME_SIGV4;
        rc = begin_sigv4(login, err);
    }
    if (rc < 0)
        login_free(login);
    else
        *out = login;
    return rc;
}

void login_free(struct login *login)
{
    if (!login)
        return;
    free(login->basic_token);
    aws_client_free(login->aws_client);
    aws_credentials_clear(&login->aws);
    text_list_free(&login->secrets);
    free(login);
}

MUST_CHECK static int ensure_credentials(struct login *login, struct error *err)
{
    if (login->scheme == SCHEME_SIGV4)
        return update_aws(login, err);
    if (login->scheme == SCHEME_NONE || login->basic_token)
        return 0;
    read_password_if_due(login, login->failure.kind == ERROR_NONE ? 0 : 2 * SECOND_MS);
    if (login->basic_token)
        return 0;
    /* A command that fails now may work later, so a running job should wait rather than end. */
    enum error_kind kind = login->failure.kind == ERROR_FAILED ? ERROR_UNREACHABLE : login->failure.kind;
    return error_set(err, kind, "%s", login->failure.message);
}

int login_prepare(char **target, struct text_list *headers, struct login *login,
                  const struct http_request *request, struct error *err)
{
    if (ensure_credentials(login, err) < 0)
        return -1;
    char *path = xasprintf("%s%s", login->endpoint->prefix, request->path);
    if (login->scheme == SCHEME_BASIC)
        text_list_take(headers, xasprintf("Authorization: Basic %s", login->basic_token));
    if (login->scheme != SCHEME_SIGV4) {
        *target = path;
        return 0;
    }
    *target = sigv4_target(path);
    free(path);
    const struct sigv4_request signing = {
        .method = request->method,
        .host = login->endpoint->host,
        .target = *target,
        .body = request->body,
        .length = request->length,
        .region = aws_client_region(login->aws_client),
        .service = login->settings->cluster.aws_service,
        .key_id = login->aws.key_id,
        .secret = login->aws.secret,
        .token = login->aws.token,
        .now_ms = clock_now_ms(),
    };
    sigv4_sign(headers, &signing);
    return 0;
}

unsigned login_generation(const struct login *login)
{
    return login->generation;
}

void login_renew(struct login *login, const struct http_reply *refusal)
{
    /* AWS turns a stale token down with a 403 of its own, which unlike OpenSearch's has no error type. */
    if (login->scheme == SCHEME_SIGV4 &&
        (refusal->status == 401 || (refusal->status == 403 && !*refusal->type))) {
        aws_client_renew(login->aws_client);
        IGNORE_FAILURE(update_aws(login, NULL)); /* the refusal stands */
    } else if (login->scheme == SCHEME_BASIC && refusal->status == 401) {
        read_password_if_due(login, RENEW_GAP_MS);
    }
}

void login_redact(const struct login *login, struct buffer *text)
{
    for (size_t i = 0; i < login->secrets.count; i++)
        aws_blank_out(text, login->secrets.items[i]);
}

char *login_describe(const struct login *login)
{
    if (login->scheme == SCHEME_BASIC)
        return xasprintf("basic auth as %s", login->settings->cluster.user);
    if (login->scheme == SCHEME_SIGV4) {
        bool ends = login->aws.fixed && login->aws.expires_ms;
        return xasprintf("SigV4 for %s in %s, with credentials from %s%s%s",
                         login->settings->cluster.aws_service, aws_client_region(login->aws_client),
                         text_or(login->aws.source, "nowhere"), ends ? ", which end for good at " : "",
                         ends ? timestamp_text(login->aws.expires_ms).text : "");
    }
    return xstrdup(login->settings->cluster.client_cert ? "a client certificate" : "no credentials");
}

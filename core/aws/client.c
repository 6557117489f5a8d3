#include "core/aws/client.h"

#include <pthread.h>
#include <stdlib.h>

#include "core/aws/credential_cache.h"
#include "core/aws/endpoint.h"
#include "core/aws/exchange.h"
#include "core/aws/sigv4.h"
#include "core/base/backoff.h"
#include "core/base/clock.h"

#define USUAL_TIMEOUT_MS (30 * SECOND_MS)
#define REPLY_LIMIT ((size_t)32 << 20)
#define MOST_IDLE 16
/* Throttling is waited out for as long as the time-out allows; other faults should be heard of soon. */
#define TRIES_AFTER_FAULT 4
#define CANCEL_CHECK_MS 50

struct aws_client {
    struct aws_options options; /* with `texts` as its text */
    struct text_list texts;
    struct aws_profile profile;
    struct error profile_error;
    char *region;
    struct credential_cache *credentials;
    pthread_mutex_t lock;
    CURLM *idle[MOST_IDLE]; /* each keeps its connections open */
    size_t idle_count;
};

/* A request through all its tries. */
struct aws_stream {
    struct aws_client *client;
    struct aws_exchange exchange;
    char *address;
    struct aws_url url;
    char *who;
    const char *region;
    struct aws_credentials signer; /* of the last try */
    size_t taken;                  /* of the exchange's body */
};

static void start_libcurl(void)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
}

void aws_start(void)
{
    static pthread_once_t started = PTHREAD_ONCE_INIT;
    pthread_once(&started, start_libcurl);
}

static const char *keep_text(struct aws_client *client, const char *text)
{
    if (text_is_empty(text))
        return NULL;
    text_list_add(&client->texts, text);
    return client->texts.items[client->texts.count - 1];
}

struct aws_client *aws_client_new(const struct aws_options *options)
{
    aws_start();
    struct aws_client *client = xcalloc(1, sizeof *client);
    client->options = (struct aws_options){
        .profile = keep_text(client, options->profile),
        .credential_process = keep_text(client, options->credential_process),
        .process_output = keep_text(client, options->process_output),
        .region = keep_text(client, options->region),
        .cluster_url = keep_text(client, options->cluster_url),
        .read_only = options->read_only,
        .timeout_ms = options->timeout_ms > 0 ? options->timeout_ms : USUAL_TIMEOUT_MS,
        .cancelled = options->cancelled,
    };
    /* The first request to a service reports it. */
    IGNORE_FAILURE(aws_profile_read(&client->profile, client->options.profile, &client->profile_error));
    client->profile.name = keep_text(client, client->profile.name);
    client->region = aws_region(&client->options, &client->profile);
    client->credentials = credential_cache_new(client, &client->options);
    pthread_mutex_init(&client->lock, NULL);
    return client;
}

void aws_client_free(struct aws_client *client)
{
    if (!client)
        return;
    while (client->idle_count)
        curl_multi_cleanup(client->idle[--client->idle_count]);
    pthread_mutex_destroy(&client->lock);
    credential_cache_free(client->credentials);
    free(client->region);
    aws_profile_clear(&client->profile);
    text_list_free(&client->texts);
    free(client);
}

const char *aws_client_region(const struct aws_client *client)
{
    return client->region;
}

const struct aws_profile *aws_client_profile(const struct aws_client *client)
{
    return &client->profile;
}

int aws_client_credentials(struct aws_credentials *out, struct aws_client *client, struct error *err)
{
    return credential_cache_get(out, client->credentials, err);
}

void aws_client_renew(struct aws_client *client)
{
    credential_cache_renew(client->credentials);
}

static struct aws_stream *stream_new(struct aws_client *client)
{
    struct aws_stream *stream = xcalloc(1, sizeof *stream);
    stream->client = client;
    pthread_mutex_lock(&client->lock);
    stream->exchange.multi = client->idle_count ? client->idle[--client->idle_count] : curl_multi_init();
    pthread_mutex_unlock(&client->lock);
    return stream;
}

void aws_stream_close(struct aws_stream *stream)
{
    if (!stream)
        return;
    struct aws_client *client = stream->client;
    aws_exchange_end(&stream->exchange);
    pthread_mutex_lock(&client->lock);
    if (stream->exchange.multi && client->idle_count < MOST_IDLE)
        client->idle[client->idle_count++] = stream->exchange.multi;
    else
        curl_multi_cleanup(stream->exchange.multi);
    pthread_mutex_unlock(&client->lock);
    aws_credentials_clear(&stream->signer);
    aws_url_clear(&stream->url);
    free(stream->address);
    free(stream->who);
    free(stream);
}

MUST_CHECK static int check_request(const struct aws_client *client, const struct aws_request *request,
                                    struct error *err)
{
    if (!aws_is_label(request->method))
        return error_set(err, ERROR_USAGE, "a request needs an HTTP method");
    if (request->service ? !aws_is_label(request->service) : !request->url)
        return error_set(err, ERROR_USAGE, "a request needs the name of an AWS service, or a URL");
    if (request->path && *request->path != '/')
        return error_set(err, ERROR_USAGE, "a request's path must start with a slash");
    for (const char *const *header = request->headers; header && *header; header++)
        if (!strchr(*header, ':') || strpbrk(*header, "\r\n"))
            return error_set(err, ERROR_USAGE, "a request's header must be one line, with a colon");
    if (client->options.read_only && request->changes)
        return error_set(err, ERROR_READ_ONLY, "read-only mode: %s was not sent",
                         text_or(request->action, request->method));
    /* The unread file may name another endpoint. */
    if (request->service && client->profile_error.kind != ERROR_NONE)
        return error_copy(err, &client->profile_error);
    return 0;
}

MUST_CHECK static int find_address(struct aws_stream *stream, const struct aws_request *request,
                                   struct error *err)
{
    const struct aws_profile *profile = &stream->client->profile;
    const char *service = request->service;
    stream->region = text_or(request->region, stream->client->region);
    if (service && !aws_is_label(stream->region))
        return error_set(err, ERROR_USAGE,
                         "%s needs an AWS region such as us-east-1: set cluster.region or AWS_REGION",
                         service);
    char *base = request->url ? xstrdup(request->url) : aws_configured_endpoint(profile, service);
    char *host = base ? NULL : aws_service_host(profile, service, stream->region);
    stream->address =
        xasprintf("%s%s%s", base ? base : "https://", text_or(host, ""), text_or(request->path, ""));
    free(host);
    free(base);
    if (aws_url_parse(&stream->url, stream->address, err) < 0)
        return service ? error_prefix(err, "the endpoint of %s", service) : -1;
    stream->who =
        service ? xasprintf("%s at %s", service, stream->url.authority) : xstrdup(stream->url.authority);
    return 0;
}

/* Gives the URL to send it to, which the caller frees. */
static char *sign(struct aws_message *message, const struct aws_stream *stream,
                  const struct aws_request *request, const struct aws_credentials *signer)
{
    char *target = sigv4_target(stream->url.target);
    const struct sigv4_request signing = {
        .method = request->method,
        .host = stream->url.authority,
        .target = target,
        .headers = request->headers,
        .body = message->body,
        .length = message->length,
        .region = stream->region,
        .service = request->service,
        .key_id = signer->key_id,
        .secret = signer->secret,
        .token = signer->token,
        .now_ms = clock_now_ms(),
    };
    sigv4_sign(&message->headers, &signing);
    char *url = xasprintf("%s://%s%s", stream->url.tls ? "https" : "http", stream->url.authority, target);
    free(target);
    return url;
}

MUST_CHECK static int begin(struct aws_stream *stream, const struct aws_request *request, struct error *err)
{
    struct aws_client *client = stream->client;
    bool is_signed = request->service && !request->anonymous;
    aws_credentials_clear(&stream->signer);
    if (is_signed && request->credentials)
        stream->signer = aws_credentials_copy(request->credentials);
    else if (is_signed && aws_client_credentials(&stream->signer, client, err) < 0)
        return -1;
    struct aws_message message = {
        .method = request->method,
        .body = request->body,
        .length = request->length || !request->body ? request->length : strlen(request->body),
        .ca_file = aws_profile_setting(&client->profile, "AWS_CA_BUNDLE", "ca_bundle"),
        .direct = request->direct || stream->url.loopback,
    };
    for (const char *const *header = request->headers; header && *header; header++)
        text_list_add(&message.headers, *header);
    char *url = is_signed ? sign(&message, stream, request, &stream->signer) : xstrdup(stream->address);
    message.url = url;
    struct aws_exchange *exchange = &stream->exchange;
    aws_exchange_end(exchange);
    exchange->who = stream->who;
    exchange->cancelled = client->options.cancelled;
    exchange->timeout_ms = request->timeout_ms > 0 ? request->timeout_ms : client->options.timeout_ms;
    exchange->at_most_once = request->changes && !request->repeatable;
    int rc = aws_exchange_begin(exchange, &message, err);
    text_list_free(&message.headers);
    free(url);
    return rc;
}

/* With `whole`, or for an error, the body goes to the reply. */
static int receive(struct aws_reply *reply, struct aws_stream *stream, const char *action, bool whole)
{
    struct aws_exchange *exchange = &stream->exchange;
    if (aws_exchange_await(exchange, 0, &reply->error) < 0)
        return -1;
    bool success = exchange->status / 100 == 2;
    if (whole || !success) {
        if (aws_exchange_await(exchange, REPLY_LIMIT, &reply->error) < 0)
            return -1;
        if (exchange->body.length >= REPLY_LIMIT)
            return error_set(&reply->error, ERROR_MALFORMED, "the reply of %s is larger than %zu MB",
                             stream->who, REPLY_LIMIT >> 20);
        reply->body = exchange->body;
        exchange->body = (struct buffer){0};
    }
    reply->status = exchange->status;
    reply->headers = exchange->headers;
    exchange->headers = (struct text_list){0};
    if (success)
        return 0;
    aws_blank_out(&reply->body, stream->signer.token);
    aws_reply_explain(reply, stream->who, action);
    return -1;
}

/* A refused request was not applied, so with other credentials any may go out once more. */
static bool has_new_credentials(const struct aws_stream *stream, const struct aws_request *request,
                                const struct aws_reply *reply)
{
    if (!stream->signer.key_id || request->credentials || !aws_reply_blames_credentials(reply))
        return false;
    aws_client_renew(stream->client);
    struct aws_credentials now = {0};
    bool renewed = aws_client_credentials(&now, stream->client, NULL) == 0 &&
                   !aws_credentials_equal(&now, &stream->signer);
    aws_credentials_clear(&now);
    return renewed;
}

/* False if there is no time for another try. A cancel cuts it short, and the next try reports that. */
static bool pause_for_retry(const struct aws_exchange *exchange, const struct aws_reply *reply, int tries,
                            int64_t began_ms)
{
    int64_t seconds = 0;
    const char *retry_after = aws_reply_header(reply, "Retry-After");
    if (!retry_after || !text_to_int64(&seconds, retry_after) || seconds < 0 || seconds > INT32_MAX)
        seconds = 0;
    int64_t due_ms = clock_steady_ms() + seconds * SECOND_MS + backoff_ms(tries);
    if (due_ms >= began_ms + exchange->timeout_ms)
        return false;
    while (clock_steady_ms() < due_ms && !(exchange->cancelled && atomic_load(exchange->cancelled)))
        clock_sleep_ms(CANCEL_CHECK_MS);
    return true;
}

static int perform(struct aws_reply *reply, struct aws_stream *stream, const struct aws_request *request,
                   bool whole)
{
    *reply = (struct aws_reply){0};
    if (check_request(stream->client, request, &reply->error) < 0 ||
        find_address(stream, request, &reply->error) < 0)
        return -1;
    const struct aws_exchange *exchange = &stream->exchange;
    int64_t began_ms = clock_steady_ms();
    bool renewed = false;
    for (int tries = 1, faults = 0; begin(stream, request, &reply->error) == 0; tries++) {
        if (receive(reply, stream, request->action, whole) == 0) {
            reply->maybe_applied = false;
            return 0;
        }
        if (request->changes && exchange->sent && !reply->throttled &&
            (reply->status == 0 || reply->status >= 500))
            reply->maybe_applied = true;
        if (exchange->at_most_once && reply->maybe_applied)
            break;
        faults += !reply->throttled;
        bool passing = reply->error.kind == ERROR_UNREACHABLE && aws_exchange_may_pass(exchange) &&
                       faults < TRIES_AFTER_FAULT && !request->once;
        if (!renewed && has_new_credentials(stream, request, reply))
            renewed = true;
        else if (!passing || !pause_for_retry(exchange, reply, tries, began_ms))
            break;
        aws_reply_free(reply);
        *reply = (struct aws_reply){.maybe_applied = reply->maybe_applied};
    }
    return -1;
}

int aws_send(struct aws_reply *reply, struct aws_client *client, const struct aws_request *request)
{
    struct aws_stream *stream = stream_new(client);
    int rc = perform(reply, stream, request, true);
    aws_stream_close(stream);
    return rc;
}

int aws_send_json(json_t **out, struct aws_client *client, const struct aws_request *request,
                  const char *target, const json_t *body, struct error *err)
{
    char *text = body ? json_compact(body) : NULL;
    char *target_header = target ? xasprintf("X-Amz-Target: %s", target) : NULL;
    const char *const headers[] = {target ? "Content-Type: application/x-amz-json-1.1"
                                          : "Content-Type: application/json",
                                   target_header, NULL};
    struct aws_request whole = *request;
    whole.headers = body ? headers : headers + 1;
    whole.body = text;
    whole.length = 0;
    struct aws_reply reply;
    int rc = aws_send(&reply, client, &whole) < 0 ? error_copy(err, &reply.error)
                                                  : aws_reply_json(out, &reply, err);
    aws_reply_free(&reply);
    free(target_header);
    free(text);
    return rc;
}

int aws_stream_open(struct aws_stream **out, struct aws_reply *reply, struct aws_client *client,
                    const struct aws_request *request)
{
    struct aws_stream *stream = stream_new(client);
    if (perform(reply, stream, request, false) < 0) {
        aws_stream_close(stream);
        return -1;
    }
    *out = stream;
    return 0;
}

ssize_t aws_stream_read(struct aws_stream *stream, void *bytes, size_t room, struct error *err)
{
    struct buffer *body = &stream->exchange.body;
    if (stream->taken == body->length) {
        buffer_reset(body);
        stream->taken = 0;
        if (aws_exchange_await(&stream->exchange, 1, err) < 0)
            return -1;
    }
    size_t length = body->length - stream->taken < room ? body->length - stream->taken : room;
    memcpy(bytes, buffer_text(body) + stream->taken, length);
    stream->taken += length;
    return (ssize_t)length;
}

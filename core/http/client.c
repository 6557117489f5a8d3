#include "core/http/client.h"

#include <stdlib.h>
#include <string.h>

#include "core/aws/client.h"
#include "core/base/backoff.h"
#include "core/base/clock.h"
#include "core/http/transfer.h"

#define MOST_AT_ONCE 8
#define STOP_CHECK_MS 100
/* Nobody is listening: the operator should hear that at once. */
#define TRIES_WHEN_REFUSED 3

struct http_client {
    struct route route;
    CURLM *multi;
    bool read_only;
    atomic_bool cancelled;
    bool (*stopping)(void *context);
    void *stopping_context;
};

/* A request through all its tries. */
struct call {
    struct transfer transfer;
    bool is_read, finished, renewed;
    int tries;
    unsigned generation; /* of the credentials it was sent with */
    int64_t first_ms, due_ms;
};

void http_start(void)
{
    aws_start();
}

int http_client_new(struct http_client **out, const struct settings *settings, struct error *err)
{
    http_start();
    struct http_client *http = xcalloc(1, sizeof *http);
    struct route *route = &http->route;
    route->settings = settings;
    http->read_only = settings->cluster.read_only;
    http->multi = curl_multi_init();
    if (!http->multi) {
        free(http);
        return error_errno(err, "cannot set up libcurl");
    }
    curl_multi_setopt(http->multi, CURLMOPT_MAXCONNECTS, (long)MOST_AT_ONCE);
    if (endpoint_parse(&route->endpoint, settings->cluster.url, err) < 0 ||
        transfer_check_settings(route, err) < 0 ||
        login_new(&route->login, settings, &route->endpoint, &http->cancelled, err) < 0) {
        http_client_free(http);
        return -1;
    }
    *out = http;
    return 0;
}

void http_client_free(struct http_client *http)
{
    if (!http)
        return;
    curl_multi_cleanup(http->multi);
    login_free(http->route.login);
    endpoint_clear(&http->route.endpoint);
    free(http);
}

const struct settings *http_settings(const struct http_client *http)
{
    return http->route.settings;
}

void http_forbid_changes(struct http_client *http)
{
    http->read_only = true;
}

void http_cancel(struct http_client *http)
{
    atomic_store(&http->cancelled, true);
    curl_multi_wakeup(http->multi);
}

void http_stop_when(struct http_client *http, bool (*stopping)(void *context), void *context)
{
    http->stopping = stopping;
    http->stopping_context = context;
}

char *http_describe(const struct http_client *http)
{
    char *login = login_describe(http->route.login);
    char *text = xasprintf("%s%s", login, route_proxy(&http->route) ? "; a proxy is set" : "");
    free(login);
    return text;
}

static bool is_passing_fault(const struct call *call)
{
    int status = call->transfer.reply->status;
    if (call->transfer.reply->error.kind != ERROR_UNREACHABLE)
        return false;
    switch (call->transfer.code) {
    case CURLE_OK:
        return status == 429 || (status >= 502 && status <= 504);
    case CURLE_COULDNT_CONNECT:
        return call->tries < TRIES_WHEN_REFUSED;
    case CURLE_GOT_NOTHING:
    case CURLE_PARTIAL_FILE:
    case CURLE_RECV_ERROR:
    case CURLE_SEND_ERROR:
    case CURLE_SEND_FAIL_REWIND:
        return call->transfer.sent; /* before that, it was a proxy or TLS saying no */
    default:
        return false;
    }
}

/* A refused request was not applied, so with other credentials any may go out once more. */
static bool has_new_credentials(struct http_client *http, struct call *call)
{
    if (call->transfer.reply->error.kind != ERROR_FORBIDDEN || call->renewed)
        return false;
    if (login_generation(http->route.login) == call->generation)
        login_renew(http->route.login, call->transfer.reply);
    call->renewed = login_generation(http->route.login) != call->generation;
    return call->renewed;
}

/* Finishes the call, or sets the time of its next try. */
static void decide_on_retry(struct http_client *http, struct call *call)
{
    const struct transfer *transfer = &call->transfer;
    struct http_reply *reply = transfer->reply;
    call->finished = true;
    if (reply->error.kind == ERROR_NONE) {
        reply->maybe_applied = false;
        return;
    }
    if (!call->is_read && transfer->sent && (reply->status == 0 || reply->status >= 500))
        reply->maybe_applied = true;
    bool renewed = has_new_credentials(http, call);
    if ((transfer->request.once && !renewed) || (transfer->at_most_once && reply->maybe_applied))
        return;
    int64_t pause_ms = renewed ? 0 : transfer->retry_after_ms + backoff_ms(call->tries);
    call->due_ms = clock_steady_ms() + pause_ms;
    bool has_tries = call->tries <= http->route.settings->cluster.retries;
    bool has_time = call->due_ms < call->first_ms + transfer->request.timeout_ms;
    call->finished = !renewed && !(is_passing_fault(call) && has_tries && has_time);
}

static void prepare(struct call *call, struct http_reply *reply, const struct http_client *http,
                    const struct http_request *request)
{
    *reply = (struct http_reply){0};
    struct transfer *transfer = &call->transfer;
    transfer->reply = reply;
    transfer->request = *request;
    if (!request->length && request->body)
        transfer->request.length = strlen(request->body);
    if (request->timeout_ms <= 0)
        transfer->request.timeout_ms = http->route.settings->cluster.timeout;
    call->finished = gate_check(request, http->read_only, &reply->error) < 0;
    call->is_read = !call->finished && gate_is_read(request->method, request->path);
    transfer->at_most_once = !call->is_read && !request->repeatable;
}

static void launch(struct http_client *http, struct call *call)
{
    if (transfer_begin(&call->transfer, &http->route) < 0) {
        call->finished = true;
        return;
    }
    if (call->tries++ == 0)
        call->first_ms = clock_steady_ms();
    call->generation = login_generation(http->route.login);
    curl_easy_setopt(call->transfer.easy, CURLOPT_PRIVATE, call);
    curl_multi_add_handle(http->multi, call->transfer.easy);
}

static void finish_transfer(struct http_client *http, struct call *call, CURLcode code)
{
    curl_multi_remove_handle(http->multi, call->transfer.easy);
    transfer_end(&call->transfer, &http->route, code);
    decide_on_retry(http, call);
}

/* Starts what is due. Gives how long there is nothing more to start, or -1 once every call is finished. */
static int64_t launch_due(struct http_client *http, struct call *calls, size_t count)
{
    size_t under_way = 0;
    for (size_t i = 0; i < count; i++)
        under_way += calls[i].transfer.easy != NULL;
    int64_t wait_ms = http->stopping ? STOP_CHECK_MS : SECOND_MS;
    bool open = false;
    for (struct call *call = calls; call < calls + count; call++) {
        if (!call->finished && !call->transfer.easy && under_way < MOST_AT_ONCE) {
            int64_t left_ms = call->due_ms - clock_steady_ms();
            if (left_ms <= 0)
                launch(http, call);
            else if (left_ms < wait_ms)
                wait_ms = left_ms;
            under_way += call->transfer.easy != NULL;
        }
        open |= !call->finished;
    }
    return open ? wait_ms : -1;
}

/* Whether any transfer ended. */
static bool advance(struct http_client *http, const struct call *calls, struct http_hook hook)
{
    int left = 0;
    bool any = false;
    curl_multi_perform(http->multi, &left);
    for (const CURLMsg *message; (message = curl_multi_info_read(http->multi, &left)); any = true) {
        void *private = NULL;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &private);
        struct call *call = private;
        finish_transfer(http, call, message->data.result);
        if (hook.answered && call->transfer.reply->error.kind == ERROR_NONE)
            hook.answered((size_t)(call - calls), hook.context);
    }
    return any;
}

static void cancel_open(struct http_client *http, struct call *calls, size_t count)
{
    for (struct call *call = calls; call < calls + count; call++) {
        if (call->finished)
            continue;
        if (call->transfer.easy)
            finish_transfer(http, call, CURLE_ABORTED_BY_CALLBACK);
        call->transfer.reply->status = 0;
        error_set(&call->transfer.reply->error, ERROR_CANCELLED, "the request was cancelled");
    }
}

static bool must_stop(struct http_client *http)
{
    return atomic_load(&http->cancelled) || (http->stopping && http->stopping(http->stopping_context));
}

int http_send_each(struct http_reply *replies, struct http_client *http, const struct http_request *requests,
                   size_t count, struct http_hook hook)
{
    struct call *calls = xcalloc(count + 1, sizeof *calls);
    for (size_t i = 0; i < count; i++)
        prepare(&calls[i], &replies[i], http, &requests[i]);
    for (int64_t wait_ms; !must_stop(http) && (wait_ms = launch_due(http, calls, count)) >= 0;)
        if (!advance(http, calls, hook))
            curl_multi_poll(http->multi, NULL, 0, (int)wait_ms, NULL);
    cancel_open(http, calls, count);
    free(calls);
    for (size_t i = 0; i < count; i++)
        if (replies[i].error.kind != ERROR_NONE)
            return -1;
    return 0;
}

int http_send_all(struct http_reply *replies, struct http_client *http, const struct http_request *requests,
                  size_t count)
{
    return http_send_each(replies, http, requests, count, (struct http_hook){0});
}

int http_send(struct http_reply *reply, struct http_client *http, const struct http_request *request)
{
    return http_send_all(reply, http, request, 1);
}

int http_json(json_t **out, struct http_client *http, const char *method, const char *path,
              const json_t *body, struct error *err)
{
    char *text = body ? json_compact(body) : NULL;
    json_t *unwanted = NULL;
    struct http_reply reply;
    int rc = http_send(&reply, http, &(struct http_request){.method = method, .path = path, .body = text});
    if (rc < 0)
        error_copy(err, &reply.error);
    else
        rc = http_reply_json(out ? out : &unwanted, &reply, err);
    json_decref(unwanted);
    http_reply_free(&reply);
    free(text);
    return rc;
}

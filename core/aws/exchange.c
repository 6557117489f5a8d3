#include "core/aws/exchange.h"

#include <stdlib.h>

#include "core/base/clock.h"

#define CONNECT_LIMIT_MS (10 * SECOND_MS)
#define CANCEL_CHECK_MS 100
#define RECEIVE_BYTES (128L << 10)

/* NOLINTNEXTLINE(readability-non-const-parameter): libcurl's signature */
static size_t on_header(char *bytes, size_t size, size_t count, void *context)
{
    struct aws_exchange *exchange = context;
    char *line = xstrndup(bytes, size * count);
    line[strcspn(line, "\r\n")] = '\0';
    long status = 0;
    if (*line)
        text_list_add(&exchange->headers, line);
    else if (curl_easy_getinfo(exchange->easy, CURLINFO_RESPONSE_CODE, &status) == CURLE_OK && status >= 200)
        exchange->status = (int)status;
    free(line);
    return size * count;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libcurl's signature */
static size_t on_body(char *bytes, size_t size, size_t count, void *context)
{
    buffer_append(&((struct aws_exchange *)context)->body, bytes, size * count);
    return size * count;
}

/* When a reused connection dies, libcurl sends the request again, although it may have been acted on. */
/* NOLINTNEXTLINE(readability-non-const-parameter): libcurl's signature */
static int on_sending(void *context, char *peer_ip, char *own_ip, int peer_port, int own_port)
{
    (void)peer_ip, (void)own_ip, (void)peer_port, (void)own_port;
    struct aws_exchange *exchange = context;
    bool again = exchange->sent;
    exchange->sent = true;
    return again && exchange->at_most_once ? CURL_PREREQFUNC_ABORT : CURL_PREREQFUNC_OK;
}

static void set_connection(CURL *easy, const struct aws_message *message)
{
    curl_easy_setopt(easy, CURLOPT_URL, message->url);
    curl_easy_setopt(easy, CURLOPT_PATH_AS_IS, 1L);
    if (message->direct)
        curl_easy_setopt(easy, CURLOPT_PROXY, "");
    if (message->ca_file)
        curl_easy_setopt(easy, CURLOPT_CAINFO, message->ca_file);
    curl_easy_setopt(easy, CURLOPT_SSLVERSION, (long)CURL_SSLVERSION_TLSv1_2);
    curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT_MS, (long)CONNECT_LIMIT_MS);
    curl_easy_setopt(easy, CURLOPT_BUFFERSIZE, RECEIVE_BYTES);
    curl_easy_setopt(easy, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
#if CURL_AT_LEAST_VERSION(7, 87, 0)
    curl_easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L); /* else a cancel waits for a slow resolver */
#endif
    curl_easy_setopt(easy, CURLOPT_USERAGENT, "flintop/" FLINTOP_VERSION);
}

static void set_message(struct aws_exchange *exchange, const struct aws_message *message)
{
    CURL *easy = exchange->easy;
    curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, message->method);
    if (text_equal(message->method, "HEAD")) {
        curl_easy_setopt(easy, CURLOPT_NOBODY, 1L);
    } else if (message->length || text_equal(message->method, "POST") || text_equal(message->method, "PUT")) {
        curl_easy_setopt(easy, CURLOPT_POSTFIELDS, message->length ? message->body : "");
        curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)message->length);
    }
    exchange->request_headers = curl_slist_append(NULL, "Expect:");
    for (size_t i = 0; i < message->headers.count; i++)
        exchange->request_headers = curl_slist_append(exchange->request_headers, message->headers.items[i]);
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, exchange->request_headers);
}

int aws_exchange_begin(struct aws_exchange *exchange, const struct aws_message *message, struct error *err)
{
    CURL *easy = exchange->easy = curl_easy_init();
    if (!easy)
        return error_set(err, ERROR_FAILED, "cannot set up libcurl");
    set_connection(easy, message);
    set_message(exchange, message);
    if (exchange->at_most_once)
        curl_easy_setopt(easy, CURLOPT_MAXAGE_CONN, 1L); /* an idle connection may have been closed */
    curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(easy, CURLOPT_HEADERDATA, exchange);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, exchange);
    curl_easy_setopt(easy, CURLOPT_PREREQFUNCTION, on_sending);
    curl_easy_setopt(easy, CURLOPT_PREREQDATA, exchange);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, exchange->detail);
    if (curl_multi_add_handle(exchange->multi, easy) != CURLM_OK)
        return error_set(err, ERROR_FAILED, "cannot set up libcurl");
    return 0;
}

static void advance(struct aws_exchange *exchange)
{
    int left = 0;
    bool broken = curl_multi_perform(exchange->multi, &left) != CURLM_OK;
    const CURLMsg *message = curl_multi_info_read(exchange->multi, &left);
    if (message || broken) {
        exchange->ended = true;
        exchange->code = message ? message->data.result : CURLE_FAILED_INIT;
    }
}

MUST_CHECK static int explain_failure(const struct aws_exchange *exchange, struct error *err)
{
    /* libcurl quotes a proxy's URL whole, password and all. */
    bool fit = *exchange->detail && !strchr(exchange->detail, '@') && !strstr(exchange->detail, "://");
    const char *detail = fit ? exchange->detail : curl_easy_strerror(exchange->code);
    const char *what = exchange->status ? "the reply was cut short by"
                       : exchange->sent ? "no answer from"
                                        : "cannot connect to";
    return error_set(
        err, ERROR_UNREACHABLE, "%s %s: %s%s", what, exchange->who,
        exchange->code == CURLE_ABORTED_BY_CALLBACK ? "the connection was lost" : detail,
        exchange->code == CURLE_PEER_FAILED_VERIFICATION ? "; for a private CA, set AWS_CA_BUNDLE" : "");
}

int aws_exchange_await(struct aws_exchange *exchange, size_t wanted, struct error *err)
{
    int64_t deadline_ms = clock_steady_ms() + exchange->timeout_ms;
    for (bool idle = false;; idle = true) {
        if (exchange->cancelled && atomic_load(exchange->cancelled))
            return error_set(err, ERROR_CANCELLED, "the request was cancelled");
        if (exchange->status && exchange->body.length >= wanted)
            return 0;
        if (exchange->ended)
            return exchange->code == CURLE_OK && exchange->status ? 0 : explain_failure(exchange, err);
        if (clock_steady_ms() >= deadline_ms) {
            exchange->code = CURLE_OPERATION_TIMEDOUT;
            return error_set(err, ERROR_UNREACHABLE, "no answer from %s: timed out after %lld ms",
                             exchange->who, (long long)exchange->timeout_ms);
        }
        if (idle)
            curl_multi_poll(exchange->multi, NULL, 0, CANCEL_CHECK_MS, NULL);
        advance(exchange);
    }
}

bool aws_exchange_may_pass(const struct aws_exchange *exchange)
{
    return exchange->sent || exchange->code == CURLE_COULDNT_CONNECT ||
           exchange->code == CURLE_COULDNT_RESOLVE_HOST || exchange->code == CURLE_OPERATION_TIMEDOUT;
}

void aws_exchange_end(struct aws_exchange *exchange)
{
    if (exchange->easy) {
        curl_multi_remove_handle(exchange->multi, exchange->easy);
        curl_easy_cleanup(exchange->easy);
    }
    curl_slist_free_all(exchange->request_headers);
    text_list_free(&exchange->headers);
    buffer_free(&exchange->body);
    *exchange = (struct aws_exchange){.multi = exchange->multi};
}

#include "core/http/transfer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/clock.h"

/* A change that cannot be repeated avoids a connection that has been idle long enough to have been closed. */
#define FRESH_CONNECTION_S 1L

static const struct {
    const char *key;
    size_t offset;
    CURLoption option;
} tls_files[] = {
    {"cluster.ca_file", offsetof(struct settings, cluster.ca_file), CURLOPT_CAINFO},
    {"cluster.client_cert", offsetof(struct settings, cluster.client_cert), CURLOPT_SSLCERT},
    {"cluster.client_key", offsetof(struct settings, cluster.client_key), CURLOPT_SSLKEY},
};

static const char *tls_file(const struct settings *settings, size_t i)
{
    return *(const char *const *)((const char *)settings + tls_files[i].offset);
}

int transfer_check_settings(const struct route *route, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(tls_files) && route->endpoint.tls; i++) {
        const char *path = tls_file(route->settings, i);
        if (path && access(path, R_OK) < 0)
            return error_set(err, ERROR_USAGE, "%s: cannot read %s: %s", tls_files[i].key, path,
                             strerror(errno));
    }
    return 0;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libcurl's signature */
static size_t on_body(char *bytes, size_t size, size_t count, void *context)
{
    struct transfer *transfer = context;
    transfer->too_large = transfer->reply->body.length + size * count > transfer->reply_limit;
    if (transfer->too_large)
        return 0;
    buffer_append(&transfer->reply->body, bytes, size * count);
    return size * count;
}

/* Runs each time the request is about to go out. When a reused connection dies before any answer, libcurl
 * sends the request again on a new one, although the server may have acted on it. */
/* NOLINTNEXTLINE(readability-non-const-parameter): libcurl's signature */
static int on_sending(void *context, char *peer_ip, char *own_ip, int peer_port, int own_port)
{
    (void)peer_ip, (void)own_ip, (void)peer_port, (void)own_port;
    struct transfer *transfer = context;
    if (transfer->sent && transfer->at_most_once)
        return CURL_PREREQFUNC_ABORT;
    transfer->sent = true;
    return CURL_PREREQFUNC_OK;
}

static void set_tls(CURL *easy, const struct settings *settings)
{
    for (size_t i = 0; i < COUNT_OF(tls_files); i++)
        if (tls_file(settings, i))
            curl_easy_setopt(easy, tls_files[i].option, tls_file(settings, i));
    if (settings->cluster.ca_file)
        curl_easy_setopt(easy, CURLOPT_CAPATH, NULL);
    /* Without one, OpenSSL would ask for an encrypted key's pass phrase on the dashboard's terminal. */
    curl_easy_setopt(easy, CURLOPT_KEYPASSWD, "");
    bool verify = settings->cluster.verify_tls;
    curl_easy_setopt(easy, CURLOPT_SSL_VERIFYPEER, verify ? 1L : 0L);
    curl_easy_setopt(easy, CURLOPT_SSL_VERIFYHOST, verify ? 2L : 0L);
    curl_easy_setopt(easy, CURLOPT_SSLVERSION, (long)CURL_SSLVERSION_TLSv1_2);
}

const char *route_proxy(const struct route *route)
{
    const char *proxy = route->settings->cluster.proxy;
    if (proxy || route->endpoint.loopback)
        return text_equal(proxy, "none") ? NULL : proxy;
    proxy =
        route->endpoint.tls ? text_or(getenv("https_proxy"), getenv("HTTPS_PROXY")) : getenv("http_proxy");
    return text_or(proxy, text_or(getenv("all_proxy"), text_or(getenv("ALL_PROXY"), NULL)));
}

static void set_connection(CURL *easy, const struct route *route)
{
    curl_easy_setopt(easy, CURLOPT_PROXY, text_or(route_proxy(route), ""));
    if (route->settings->cluster.proxy)
        curl_easy_setopt(easy, CURLOPT_NOPROXY, ""); /* the setting beats no_proxy */
    if (route->endpoint.tls)
        set_tls(easy, route->settings);
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT_MS, (long)route->settings->cluster.connect_timeout);
    curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(easy, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
#if CURL_AT_LEAST_VERSION(7, 87, 0)
    curl_easy_setopt(easy, CURLOPT_QUICK_EXIT,
                     1L); /* else a time-out or a cancel waits for a slow resolver */
#endif
    curl_easy_setopt(easy, CURLOPT_PATH_AS_IS, 1L);
    curl_easy_setopt(easy, CURLOPT_ACCEPT_ENCODING, "gzip");
    curl_easy_setopt(easy, CURLOPT_USERAGENT, "flintop/" FLINTOP_VERSION);
}

static void set_message(struct transfer *transfer, struct text_list *headers)
{
    const struct http_request *request = &transfer->request;
    CURL *easy = transfer->easy;
    if (request->length || text_equal(request->method, "POST") || text_equal(request->method, "PUT")) {
        curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->length);
        curl_easy_setopt(easy, CURLOPT_POSTFIELDS, request->length ? request->body : "");
        text_list_add(headers, gate_takes_lines(request->path) ? "Content-Type: application/x-ndjson"
                                                               : "Content-Type: application/json");
        text_list_add(headers, "Expect:");
    }
    if (text_equal(request->method, "HEAD"))
        curl_easy_setopt(easy, CURLOPT_NOBODY, 1L);
    curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, request->method);
    for (size_t i = 0; i < headers->count; i++)
        transfer->headers = curl_slist_append(transfer->headers, headers->items[i]);
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, transfer->headers);
    curl_easy_setopt(easy, CURLOPT_TIMEOUT_MS, (long)request->timeout_ms);
}

static void set_callbacks(struct transfer *transfer)
{
    CURL *easy = transfer->easy;
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(easy, CURLOPT_PREREQFUNCTION, on_sending);
    curl_easy_setopt(easy, CURLOPT_PREREQDATA, transfer);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, transfer->detail);
}

int transfer_begin(struct transfer *transfer, const struct route *route)
{
    struct http_reply *reply = transfer->reply;
    http_reply_free(reply);
    *reply = (struct http_reply){.maybe_applied = reply->maybe_applied};
    transfer->sent = transfer->too_large = false;
    transfer->detail[0] = '\0';
    transfer->reply_limit = (size_t)route->settings->cluster.max_reply;

    struct text_list headers = {0};
    char *target = NULL;
    if (login_prepare(&target, &headers, route->login, &transfer->request, &reply->error) < 0)
        return -1;
    char *url = xasprintf("%s://%s%s", route->endpoint.tls ? "https" : "http", route->endpoint.host, target);
    transfer->easy = curl_easy_init();
    if (!transfer->easy)
        abort(); /* out of memory */
    curl_easy_setopt(transfer->easy, CURLOPT_URL, url);
    if (transfer->at_most_once)
        curl_easy_setopt(transfer->easy, CURLOPT_MAXAGE_CONN, FRESH_CONNECTION_S);
    set_connection(transfer->easy, route);
    set_message(transfer, &headers);
    set_callbacks(transfer);
    text_list_free(&headers);
    free(url);
    free(target);
    return 0;
}

static const char *advice_for(CURLcode code, const char *detail, bool tls)
{
    if (code == CURLE_PEER_FAILED_VERIFICATION && strstr(detail, "subject name"))
        return "; use the host name that is in the certificate";
    if (code == CURLE_PEER_FAILED_VERIFICATION && !strstr(detail, "expired"))
        return "; for a private CA, set cluster.ca_file";
    if (code == CURLE_SSL_CERTPROBLEM || strstr(detail, "alert certificate required") ||
        strstr(detail, "alert bad certificate") || strstr(detail, "alert unknown ca"))
        return "; cluster.client_cert and cluster.client_key must be an accepted, unencrypted PEM pair";
    if (code == CURLE_SSL_CONNECT_ERROR && strstr(detail, "wrong version number"))
        return "; the server may want http://";
    if (code == CURLE_GOT_NOTHING && !tls)
        return "; if this always happens, the server may want https://";
    return "";
}

static void explain_no_answer(const struct transfer *transfer, const struct route *route, CURLcode code)
{
    struct error *err = &transfer->reply->error;
    const char *url = route->endpoint.url;
    /* libcurl quotes a proxy's URL whole, password and all. */
    const char *detail =
        strchr(transfer->detail, '@') || strstr(transfer->detail, "://") || !*transfer->detail
            ? curl_easy_strerror(code)
            : transfer->detail;
    const char *advice = advice_for(code, detail, route->endpoint.tls);
    if (!transfer->sent && !*advice)
        transfer->reply->fault = FAULT_NO_CONNECTION;
    long os_error = 0;
    curl_easy_getinfo(transfer->easy, CURLINFO_OS_ERRNO, &os_error);
    if (transfer->too_large)
        error_set(err, ERROR_MALFORMED, "the reply is larger than cluster.max_reply (%zu bytes)",
                  transfer->reply_limit);
    else if (code == CURLE_ABORTED_BY_CALLBACK)
        error_set(err, ERROR_UNREACHABLE, "no answer from %s: the connection was lost", url);
    else if (code == CURLE_OPERATION_TIMEDOUT && transfer->sent)
        error_set(err, ERROR_UNREACHABLE, "no answer from %s: timed out after %lld ms", url,
                  (long long)transfer->request.timeout_ms);
    else if (code == CURLE_COULDNT_CONNECT && os_error)
        error_set(err, ERROR_UNREACHABLE, "cannot connect to %s%s: %s", url,
                  route_proxy(route) ? " or its proxy" : "", strerror((int)os_error));
    else
        error_set(err, ERROR_UNREACHABLE, "%s %s: %s%s",
                  transfer->sent ? "no answer from" : "cannot connect to", url, detail, advice);
}

static void explain_redirect(const struct transfer *transfer)
{
    const char *location = NULL;
    curl_easy_getinfo(transfer->easy, CURLINFO_REDIRECT_URL, &location);
    location = location && !strchr(location, '@') ? location : "another address";
    error_set(&transfer->reply->error, ERROR_FAILED,
              "HTTP %d: redirected to %.*s, and flintop follows no redirect: check cluster.url",
              transfer->reply->status, (int)strcspn(location, "?#"), location);
}

static void read_answer(struct transfer *transfer, const struct route *route)
{
    struct http_reply *reply = transfer->reply;
    long status = 0;
    curl_off_t retry_after_s = 0;
    curl_easy_getinfo(transfer->easy, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_getinfo(transfer->easy, CURLINFO_RETRY_AFTER, &retry_after_s);
    reply->status = (int)status;
    if (status / 100 == 2)
        return;
    if (retry_after_s > 0)
        transfer->retry_after_ms = retry_after_s < 3600 ? retry_after_s * SECOND_MS : HOUR_MS;
    login_redact(route->login, &reply->body);
    if (status / 100 == 3)
        explain_redirect(transfer);
    else
        reply_explain(reply);
}

void transfer_end(struct transfer *transfer, const struct route *route, CURLcode code)
{
    transfer->code = code;
    transfer->retry_after_ms = 0;
    if (code == CURLE_OK) {
        read_answer(transfer, route);
    } else {
        explain_no_answer(transfer, route, code);
        http_reply_free(transfer->reply);
    }
    curl_easy_cleanup(transfer->easy);
    curl_slist_free_all(transfer->headers);
    transfer->easy = NULL;
    transfer->headers = NULL;
}

#include "tests/faults/proxy.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/encoding.h"
#include "tests/support/loopback.h"

#define TICK_MS 50
/* How long after its client left a delayed request lands: among the retries and the steps that follow. */
#define LATE_MS 300
#define HUGE_BYTES ((size_t)8 << 20)
#define DEEP_LEVELS ((size_t)100000)

#define ERROR_BODY(type)                                                                            \
    "{\"error\":{\"root_cause\":[{\"type\":\"" type "\",\"reason\":\"injected\"}],\"type\":\"" type \
    "\",\"reason\":\"injected\"}}"

static const struct {
    const char *name;
    bool applied;
    int status; /* of the answer that replaces the node's, or 0 */
    const char *body;
} faults[] = {
    [FAULT_NONE] = {"none", .applied = true},
    [FAULT_DROP_REQUEST] = {"drop-request", .applied = false},
    [FAULT_401] = {"401", false, 401, "Unauthorized"},
    [FAULT_403] = {"403", false, 403, ERROR_BODY("security_exception")},
    [FAULT_429] = {"429", false, 429, ERROR_BODY("rejected_execution_exception")},
    [FAULT_503] = {"503", false, 503, "<html><body>503 Service Unavailable</body></html>"},
    [FAULT_HTML] = {"html", false, 200, "<!DOCTYPE html><html><body>Please sign in</body></html>"},
    [FAULT_DROP_REPLY] = {"drop-reply", .applied = true},
    [FAULT_TRUNCATE] = {"truncate", .applied = true},
    [FAULT_500] = {"500", true, 500, ERROR_BODY("exception")},
    [FAULT_DELAY] = {"delay", .applied = true},
    [FAULT_SIGHUP] = {"sighup", .applied = true},
    [FAULT_SIGKILL] = {"sigkill", .applied = true},
    [FAULT_POWER_CUT] = {"power-cut", .applied = true},
    [FAULT_HOLD] = {"hold", .applied = true},
    [FAULT_LATE] = {"late", .applied = true},
    [FAULT_HUGE_REPLY] = {"huge-reply", .applied = true},
    [FAULT_DEEP_REPLY] = {"deep-reply", .applied = true},
};

const char *fault_name(enum fault fault)
{
    return faults[fault].name;
}

struct proxy {
    struct proxy_hooks hooks;
    int listener;
    pthread_t acceptor;
    atomic_bool stopping, released;
    atomic_int connections, harming, holding;
};

struct connection {
    struct proxy *proxy;
    int fd;
    struct exchange exchange;
};

static size_t collect(char *bytes, size_t size, size_t count, void *reply)
{
    buffer_append(reply, bytes, size * count);
    return size * count;
}

/* Takes over `headers`. */
static void forward(struct exchange *exchange, const char *server, struct curl_slist *headers)
{
    CURL *curl = exchange->upstream;
    char *url = xasprintf("%s%s", server, exchange->path);
    headers = curl_slist_append(headers, "Expect:");
    curl_easy_reset(curl);
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, 120L);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, exchange->method);
    curl_easy_setopt(curl, CURLOPT_NOBODY, (long)(strcmp(exchange->method, "HEAD") == 0));
    if (exchange->body.length > 0) {
        curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE, (long)exchange->body.length);
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, exchange->body.data);
    }
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, collect);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &exchange->reply);
    if (curl_easy_perform(curl) == CURLE_OK)
        curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &exchange->status);
    curl_slist_free_all(headers);
    free(url);
}

void exchange_forward(struct exchange *exchange)
{
    forward(exchange, test_node_url(), curl_slist_append(NULL, "Content-Type: application/json"));
}

void exchange_forward_to_s3(struct exchange *exchange, const char *url)
{
    static const char *const passed[] = {"ETag", "Last-Modified", "Content-Range"};
    struct curl_slist *headers = NULL;
    for (const char *line = exchange->head.data; (line = strchr(line, '\n'));) {
        line++;
        char *one = xstrndup(line, strcspn(line, "\r"));
        headers = curl_slist_append(headers, one);
        free(one);
    }
    forward(exchange, url, headers);
    for (size_t i = 0; i < COUNT_OF(passed); i++) {
        struct curl_header *found = NULL;
        if (curl_easy_header(exchange->upstream, passed[i], 0, CURLH_HEADER, -1, &found) == CURLHE_OK)
            buffer_printf(&exchange->reply_headers, "%s: %s\r\n", passed[i], found->value);
    }
}

long exchange_ask(json_t **reply, const struct exchange *beside, const char *path)
{
    struct exchange question = {.method = "GET", .upstream = beside->upstream};
    snprintf(question.path, sizeof question.path, "%s", path);
    exchange_forward(&question);
    *reply = json_loads(buffer_text(&question.reply), 0, NULL);
    buffer_free(&question.reply);
    return question.status;
}

static bool await(const struct proxy *proxy, int fd, short events)
{
    while (!atomic_load(&proxy->stopping))
        if (poll(&(struct pollfd){.fd = fd, .events = events}, 1, TICK_MS) > 0)
            return true;
    return false;
}

static bool receive_more(const struct connection *connection, struct buffer *bytes)
{
    char chunk[16384];
    ssize_t got =
        await(connection->proxy, connection->fd, POLLIN) ? read(connection->fd, chunk, sizeof chunk) : 0;
    if (got > 0)
        buffer_append(bytes, chunk, (size_t)got);
    return got > 0;
}

static const char *header(const char *head, const char *opening)
{
    const char *found = strcasestr(head, opening);
    return found ? found + strlen(opening) : "";
}

static int command_of(const char *head)
{
    const char *login = header(head, "\r\nAuthorization: Basic ");
    char *encoded = xstrndup(login, strcspn(login, "\r"));
    char *decoded = base64_decode_text(encoded);
    int command = decoded ? (int)strtol(header(decoded, "command"), NULL, 10) : 0;
    free(decoded);
    free(encoded);
    return command;
}

/* flintop neither pipelines nor sends chunks. */
static bool receive_request(struct connection *connection)
{
    struct exchange *exchange = &connection->exchange;
    struct buffer head = {0};
    char *end = NULL;
    while (!end && receive_more(connection, &head))
        end = strstr(head.data, "\r\n\r\n");
    bool whole = end && sscanf(head.data, "%15s %4095s", exchange->method, exchange->path) == 2;
    if (whole) {
        buffer_append(&exchange->body, end + 4, head.length - (size_t)(end + 4 - head.data));
        *end = '\0';
        buffer_add(&exchange->head, head.data);
        exchange->command = command_of(head.data);
        size_t length = strtoul(header(head.data, "\r\nContent-Length:"), NULL, 10);
        while (whole && exchange->body.length < length)
            whole = receive_more(connection, &exchange->body);
    }
    buffer_free(&head);
    return whole;
}

static bool answer(const struct connection *connection, long status, const char *body, size_t length)
{
    struct buffer whole = {0};
    buffer_printf(&whole, "HTTP/1.1 %ld Proxied\r\nContent-Type: %s\r\nContent-Length: %zu\r\n%s\r\n", status,
                  body[0] == '<' ? "text/html" : "application/json", length,
                  buffer_text(&connection->exchange.reply_headers));
    if (strcmp(connection->exchange.method, "HEAD") != 0)
        buffer_append(&whole, body, length);
    size_t done = 0;
    ssize_t sent = 0;
    while (done < whole.length && (sent >= 0 || errno == EINTR)) {
        sent = send(connection->fd, whole.data + done, whole.length - done, MSG_NOSIGNAL);
        done += sent > 0 ? (size_t)sent : 0;
    }
    bool complete = done == whole.length;
    buffer_free(&whole);
    return complete;
}

static void repeat(struct buffer *reply, char c, size_t count)
{
    for (size_t i = 0; i < count; i++)
        buffer_add_char(reply, c);
}

static void spoil(struct buffer *reply, enum fault fault)
{
    /* Under a Content-Length that fits, which is harder to notice than a connection cut short. */
    if (fault == FAULT_TRUNCATE) {
        reply->length /= 2;
    } else if (fault == FAULT_HUGE_REPLY) {
        repeat(reply, ' ', HUGE_BYTES);
    } else if (fault == FAULT_DEEP_REPLY && reply->length > 2) {
        char *real = buffer_take(reply);
        const char *opened = strchr(real, '{');
        buffer_printf(reply, "%.*s{\"deep\":", opened ? (int)(opened - real) : 0, real);
        repeat(reply, '[', DEEP_LEVELS);
        repeat(reply, ']', DEEP_LEVELS);
        buffer_printf(reply, ",%s", opened ? opened + 1 : real);
        free(real);
    }
}

static bool is_held(enum fault fault)
{
    return fault == FAULT_HOLD || fault == FAULT_LATE;
}

/* Returns whether the connection stays open. */
static bool serve(struct connection *connection, enum fault fault)
{
    struct proxy *proxy = connection->proxy;
    struct exchange *exchange = &connection->exchange;
    if (fault == FAULT_DELAY && await(proxy, connection->fd, POLLRDHUP))
        clock_sleep_ms(random_below(LATE_MS));
    if (fault == FAULT_LATE) {
        static const char page[] = "<html><body>504 Gateway Time-out</body></html>";
        answer(connection, 504, page, strlen(page));
        shutdown(connection->fd, SHUT_RDWR);
    }
    while (is_held(fault) && !atomic_load(&proxy->released) && !atomic_load(&proxy->stopping))
        clock_sleep_ms(5);
    if (faults[fault].applied)
        proxy->hooks.forward(proxy->hooks.context, exchange);
    if (fault == FAULT_SIGHUP || fault == FAULT_SIGKILL || fault == FAULT_POWER_CUT)
        proxy->hooks.strike(proxy->hooks.context, exchange, fault);
    if (faults[fault].status)
        return answer(connection, faults[fault].status, faults[fault].body, strlen(faults[fault].body));
    spoil(&exchange->reply, fault);
    return exchange->status != 0 && fault != FAULT_DROP_REPLY &&
           answer(connection, exchange->status, buffer_text(&exchange->reply), exchange->reply.length);
}

static void *converse(void *context)
{
    struct connection *connection = context;
    struct proxy *proxy = connection->proxy;
    struct exchange *exchange = &connection->exchange;
    exchange->upstream = curl_easy_init();
    for (bool open = true; open && receive_request(connection);) {
        enum fault fault = proxy->hooks.choose(proxy->hooks.context, exchange);
        bool harms = fault != FAULT_NONE && fault != FAULT_LATE;
        atomic_fetch_add(&proxy->harming, harms);
        atomic_fetch_add(&proxy->holding, is_held(fault));
        open = serve(connection, fault);
        atomic_fetch_sub(&proxy->holding, is_held(fault));
        atomic_fetch_sub(&proxy->harming, harms);
        exchange->status = 0;
        buffer_reset(&exchange->head);
        buffer_reset(&exchange->body);
        buffer_reset(&exchange->reply_headers);
        buffer_reset(&exchange->reply);
    }
    close(connection->fd);
    curl_easy_cleanup(exchange->upstream);
    buffer_free(&exchange->head);
    buffer_free(&exchange->body);
    buffer_free(&exchange->reply_headers);
    buffer_free(&exchange->reply);
    free(connection);
    atomic_fetch_sub(&proxy->connections, 1);
    return NULL;
}

static void *accept_all(void *context)
{
    struct proxy *proxy = context;
    while (await(proxy, proxy->listener, POLLIN)) {
        struct sockaddr_in peer = {0};
        int fd = accept4(proxy->listener, (struct sockaddr *)&peer, &(socklen_t){sizeof peer}, SOCK_CLOEXEC);
        if (fd < 0)
            continue;
        setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
        struct connection *connection = xmalloc(sizeof *connection);
        *connection = (struct connection){proxy, fd, {.client_port = ntohs(peer.sin_port)}};
        atomic_fetch_add(&proxy->connections, 1);
        pthread_t thread;
        if (pthread_create(&thread, NULL, converse, connection) == 0)
            pthread_detach(thread);
        else
            converse(connection);
    }
    return NULL;
}

static void stop(void *item)
{
    struct proxy *proxy = item;
    atomic_store(&proxy->stopping, true);
    pthread_join(proxy->acceptor, NULL);
    while (atomic_load(&proxy->connections) > 0)
        clock_sleep_ms(5);
    close(proxy->listener);
    free(proxy);
}

struct proxy *proxy_start(struct sandbox *box, struct proxy_hooks hooks)
{
    test_node_url(); /* fails the test here, if at all, and not on a thread */
    int port = 0;
    int listener = loopback_listen(&port);
    assert_int_equal(fcntl(listener, F_SETFL, O_NONBLOCK), 0);
    box->url = sandbox_text(box, "http://127.0.0.1:%d", port);
    struct proxy *proxy = xcalloc(1, sizeof *proxy);
    proxy->hooks = hooks;
    proxy->listener = listener;
    assert_int_equal(pthread_create(&proxy->acceptor, NULL, accept_all, proxy), 0);
    return sandbox_keep(box, proxy, stop);
}

bool proxy_is_harming(struct proxy *proxy)
{
    return atomic_load(&proxy->harming) > 0;
}

void proxy_release(struct proxy *proxy)
{
    atomic_store(&proxy->released, true);
}

void proxy_hold_again(struct proxy *proxy)
{
    WAIT_UNTIL(atomic_load(&proxy->holding) == 0);
    atomic_store(&proxy->released, false);
}

#include "core/supervise/listener.h"

#include <microhttpd.h>
#include <netdb.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/base/clock.h"

#define MOST_CONNECTIONS 64
#define LARGEST_REQUEST (16 << 10)
/* The library's own time-out starts again with each byte, so a trickle would never meet it. */
#define REQUEST_WITHIN_MS (2 * SECOND_MS)
#define ANSWER_WITHIN_MS (30 * SECOND_MS)
#define LOOK_EVERY_MS 250

struct visitor {
    struct MHD_Connection *connection; /* NULL for a free place */
    int64_t deadline_ms;
};

struct listener {
    struct MHD_Daemon *daemon;
    const struct supervisors *supervisors;
    char *address;
    struct visitor visitors[MOST_CONNECTIONS];
};

static struct visitor *find_visitor(struct listener *listener, const struct MHD_Connection *connection)
{
    for (size_t i = 0; i < MOST_CONNECTIONS; i++)
        if (listener->visitors[i].connection == connection)
            return &listener->visitors[i];
    return NULL;
}

static void on_connection(void *listener, struct MHD_Connection *connection, void **context,
                          enum MHD_ConnectionNotificationCode code)
{
    (void)context;
    bool started = code == MHD_CONNECTION_NOTIFY_STARTED;
    struct visitor *visitor = find_visitor(listener, started ? NULL : connection);
    if (visitor)
        *visitor = (struct visitor){started ? connection : NULL, clock_steady_ms() + REQUEST_WITHIN_MS};
}

static unsigned write_page(struct buffer *page, const struct listener *listener, const char *method,
                           const char *path)
{
    if (!text_equal(method, MHD_HTTP_METHOD_GET) && !text_equal(method, MHD_HTTP_METHOD_HEAD)) {
        buffer_add(page, "This port only reads: use GET.\n");
        return MHD_HTTP_METHOD_NOT_ALLOWED;
    }
    if (text_equal(path, "/metrics"))
        return page_metrics(page, listener->supervisors);
    if (text_equal(path, "/healthz"))
        return page_health(page, listener->supervisors);
    buffer_add(page, "This is flintop. It has /metrics and /healthz.\n");
    return MHD_HTTP_NOT_FOUND;
}

/* It answers as soon as the headers are in, so that no body is ever read. */
/* NOLINTBEGIN(readability-non-const-parameter): the library's signature */
static enum MHD_Result on_request(void *listener, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version, const char *upload,
                                  size_t *upload_size, void **context)
/* NOLINTEND(readability-non-const-parameter) */
{
    (void)version, (void)upload, (void)upload_size, (void)context;
    struct buffer page = {0};
    unsigned status = write_page(&page, listener, method, path);
    struct visitor *visitor = find_visitor(listener, connection);
    if (visitor)
        visitor->deadline_ms = clock_steady_ms() + ANSWER_WITHIN_MS;
    struct MHD_Response *response =
        MHD_create_response_from_buffer(page.length, page.data, MHD_RESPMEM_MUST_FREE);
    if (!response) {
        buffer_free(&page);
        return MHD_NO;
    }
    bool queued =
        MHD_add_response_header(response, "Content-Type", "text/plain; version=0.0.4; charset=utf-8") &&
        MHD_add_response_header(response, "Allow", "GET, HEAD") &&
        MHD_add_response_header(response, "Connection", "close") &&
        MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return queued ? MHD_YES : MHD_NO;
}

MUST_CHECK static int resolve(struct addrinfo **out, const char *address, struct error *err)
{
    const char *colon = strrchr(address, ':');
    int64_t port = 0;
    if (!colon || colon == address || !text_to_int64(&port, colon + 1) || port < 0 || port > UINT16_MAX)
        return error_set(err, ERROR_USAGE, "'%s' is not HOST:PORT, such as 127.0.0.1:9788", address);
    size_t brackets = address[0] == '[' && colon[-1] == ']';
    char *host = xstrndup(address + brackets, (size_t)(colon - address) - 2 * brackets);
    int code = getaddrinfo(host, colon + 1,
                           &(struct addrinfo){.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM}, out);
    free(host);
    return code ? error_set(err, ERROR_USAGE, "cannot listen on %s: %s", address, gai_strerror(code)) : 0;
}

/* The socket is made here, since the library does not say why it could not make one. */
MUST_CHECK static int open_socket(const char *address, struct error *err)
{
    struct addrinfo *found = NULL;
    if (resolve(&found, address, err) < 0)
        return -1;
    int fd = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) < 0 ||
        bind(fd, found->ai_addr, found->ai_addrlen) < 0 || listen(fd, SOMAXCONN) < 0) {
        error_format_errno(err, "cannot listen on %s", address);
        if (fd >= 0)
            close(fd);
        fd = -1;
    }
    freeaddrinfo(found);
    return fd;
}

int listener_open(struct listener **out, const char *address, const struct supervisors *supervisors,
                  struct error *err)
{
    int fd = open_socket(address, err);
    if (fd < 0)
        return -1;
    struct listener *listener = xcalloc(1, sizeof *listener);
    listener->supervisors = supervisors;
    listener->daemon = MHD_start_daemon(
        MHD_USE_EPOLL, 0, NULL, NULL, on_request, listener, MHD_OPTION_LISTEN_SOCKET, fd,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)MOST_CONNECTIONS, MHD_OPTION_CONNECTION_MEMORY_LIMIT,
        (size_t)LARGEST_REQUEST, MHD_OPTION_NOTIFY_CONNECTION, on_connection, listener, MHD_OPTION_END);
    if (!listener->daemon) {
        free(listener);
        return error_set(err, ERROR_FAILED, "cannot serve HTTP on %s", address);
    }
    listener->address = xasprintf("%.*s:%u", (int)(strrchr(address, ':') - address), address,
                                  MHD_get_daemon_info(listener->daemon, MHD_DAEMON_INFO_BIND_PORT)->port);
    *out = listener;
    return 0;
}

void listener_close(struct listener *listener)
{
    if (!listener)
        return;
    MHD_stop_daemon(listener->daemon);
    free(listener->address);
    free(listener);
}

const char *listener_address(const struct listener *listener)
{
    return listener->address;
}

int listener_fd(const struct listener *listener)
{
    return MHD_get_daemon_info(listener->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
}

int listener_work(struct listener *listener)
{
    int rest_ms = -1;
    MHD_run(listener->daemon);
    for (struct visitor *visitor = listener->visitors; visitor < listener->visitors + MOST_CONNECTIONS;
         visitor++) {
        if (!visitor->connection)
            continue;
        rest_ms = LOOK_EVERY_MS;
        if (clock_steady_ms() > visitor->deadline_ms)
            shutdown(
                MHD_get_connection_info(visitor->connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd,
                SHUT_RDWR);
    }
    MHD_UNSIGNED_LONG_LONG wanted_ms = 0;
    if (MHD_get_timeout(listener->daemon, &wanted_ms) == MHD_YES && wanted_ms < LOOK_EVERY_MS)
        return (int)wanted_ms;
    return rest_ms;
}

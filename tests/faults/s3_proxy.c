#include "tests/faults/s3_proxy.h"

#include <pthread.h>
#include <stdlib.h>

struct s3_proxy {
    struct proxy *proxy;
    const char *upstream;
    pthread_mutex_t lock;
    struct buffer paths; /* a line each */
    const char *method, *part;
    enum fault fault;
    _Atomic int faults_left;
    _Atomic size_t bytes;
};

static enum fault choose(void *context, const struct exchange *exchange)
{
    struct s3_proxy *proxy = context;
    pthread_mutex_lock(&proxy->lock);
    buffer_printf(&proxy->paths, "%s\n", exchange->path);
    bool hit = proxy->faults_left && strcmp(exchange->method, proxy->method) == 0 &&
               strstr(exchange->path, proxy->part);
    enum fault fault = hit ? proxy->fault : FAULT_NONE;
    proxy->faults_left -= hit;
    pthread_mutex_unlock(&proxy->lock);
    return fault;
}

static void forward(void *context, struct exchange *exchange)
{
    struct s3_proxy *proxy = context;
    exchange_forward_to_s3(exchange, proxy->upstream);
    proxy->bytes += exchange->reply.length;
}

static void release(void *proxy)
{
    buffer_free(&((struct s3_proxy *)proxy)->paths);
    free(proxy);
}

struct s3_proxy *s3_proxy_start(struct sandbox *box)
{
    struct s3_proxy *proxy = sandbox_keep(box, xcalloc(1, sizeof *proxy), release);
    const char *cluster = box->url;
    pthread_mutex_init(&proxy->lock, NULL);
    proxy->upstream = s3_url();
    proxy->proxy =
        proxy_start(box, (struct proxy_hooks){.choose = choose, .forward = forward, .context = proxy});
    setenv("AWS_ENDPOINT_URL_S3", box->url, 1);
    box->url = cluster;
    return proxy;
}

void s3_proxy_harm(struct s3_proxy *proxy, const char *method, const char *part, enum fault fault, int times)
{
    proxy_hold_again(proxy->proxy);
    pthread_mutex_lock(&proxy->lock);
    proxy->method = method;
    proxy->part = part;
    proxy->fault = fault;
    proxy->faults_left = times;
    pthread_mutex_unlock(&proxy->lock);
}

int s3_proxy_faults_left(struct s3_proxy *proxy)
{
    return proxy->faults_left;
}

void s3_proxy_release(struct s3_proxy *proxy)
{
    proxy_release(proxy->proxy);
}

void s3_proxy_reset(struct s3_proxy *proxy)
{
    pthread_mutex_lock(&proxy->lock);
    buffer_reset(&proxy->paths);
    proxy->faults_left = 0;
    proxy->bytes = 0;
    pthread_mutex_unlock(&proxy->lock);
}

int s3_proxy_count(struct s3_proxy *proxy, const char *part)
{
    pthread_mutex_lock(&proxy->lock);
    int count = count_in(buffer_text(&proxy->paths), part);
    pthread_mutex_unlock(&proxy->lock);
    return count;
}

size_t s3_proxy_bytes(struct s3_proxy *proxy)
{
    return proxy->bytes;
}

#include "core/store/cluster_clock.h"

#include <pthread.h>
#include <stdlib.h>

#include "core/base/clock.h"
#include "core/base/map.h"
#include "core/store/log.h"
#include "core/store/request.h"

#define READING_LASTS_MS (10 * MINUTE_MS)
#define RETRY_AFTER_MS (10 * SECOND_MS)
/* Further than any real clock is wrong, and small enough to add to a time. */
#define LATEST_TIME_MS 1e15

/* The last reading, for all threads. */
struct reading {
    uint64_t cluster; /* a hash of its URL */
    int64_t offset_ms;
    int64_t boot_ms;  /* this machine's clock less its steady clock: it moves when the clock is set */
    int64_t until_ms; /* steady */
};

static struct reading last;
static pthread_mutex_t last_lock = PTHREAD_MUTEX_INITIALIZER;

/* Tried once: it must not hold up the write that is waiting for it. */
MUST_CHECK static int ask(json_t **out, struct http_client *http, struct http_request request,
                          struct error *err)
{
    struct http_reply reply;
    request.once = true;
    int rc = http_send(&reply, http, &request) < 0 ? error_copy(err, &reply.error)
                                                   : http_reply_json(out, &reply, err);
    http_reply_free(&reply);
    return rc;
}

/* 0 if it cannot be told. */
static int64_t read_cluster_ms(struct http_client *http, const char *log)
{
    char *path = store_path(log, "/_search");
    struct http_request search = {
        .method = "POST", .path = path, .body = "{\"size\":0,\"aggs\":{" CLOCK_AGGREGATION "}}"};
    struct http_request health = {.method = "GET", .path = "/_cat/health?format=json&h=epoch"};
    json_t *reply = NULL;
    struct error err;
    double time_ms = 0;
    if (ask(&reply, http, search, &err) == 0) {
        const json_t *bucket = json_array_get(json_at(reply, "aggregations.clock.buckets"), 0);
        time_ms = json_number_value(json_at(bucket, "from"));
    } else if (err.kind == ERROR_NOT_FOUND && ask(&reply, http, health, &err) == 0) {
        /* Before a data source's first index there is no state log to search. This gives whole seconds. */
        time_ms = strtod(text_or(json_text_at(json_array_get(reply, 0), "epoch"), "0"), NULL) * SECOND_MS;
    }
    json_decref(reply);
    free(path);
    return time_ms > 0 && time_ms < LATEST_TIME_MS ? (int64_t)time_ms : 0;
}

static void measure(struct reading *reading, struct http_client *http, const char *log)
{
    int64_t sent_ms = clock_now_ms();
    int64_t cluster_ms = read_cluster_ms(http, log);
    int64_t answered_ms = clock_now_ms();
    reading->until_ms = clock_steady_ms() + (cluster_ms ? READING_LASTS_MS : RETRY_AFTER_MS);
    if (!cluster_ms)
        return;
    bool agrees = cluster_ms > sent_ms - NOTABLE_OFFSET_MS && cluster_ms < answered_ms + NOTABLE_OFFSET_MS;
    /* The least that it can be: an age that is too small only makes a plan more careful. */
    reading->offset_ms = agrees ? 0 : cluster_ms - answered_ms;
}

int64_t cluster_clock_offset_ms(struct http_client *http, const char *log)
{
    struct reading now = {.cluster = hash_text(0, http_settings(http)->cluster.url),
                          .boot_ms = clock_now_ms() - clock_steady_ms()};
    pthread_mutex_lock(&last_lock);
    if (last.cluster == now.cluster && llabs(last.boot_ms - now.boot_ms) < SECOND_MS)
        now = last;
    pthread_mutex_unlock(&last_lock);
    if (!log || clock_steady_ms() < now.until_ms)
        return now.offset_ms;
    measure(&now, http, log);
    pthread_mutex_lock(&last_lock);
    last = now;
    pthread_mutex_unlock(&last_lock);
    return now.offset_ms;
}

int64_t cluster_now_ms(struct http_client *http, const char *log)
{
    int64_t offset_ms = cluster_clock_offset_ms(http, log);
    return clock_now_ms() + offset_ms;
}

#include "core/store/bulk_connection.h"

#include <stdlib.h>

#include "core/base/backoff.h"
#include "core/base/clock.h"

/* A 500 or a garbled reply comes from a node that is going down, or from a fault that no wait will mend. */
#define MOST_ODD_REPLIES 4
#define STOP_CHECK_MS 50
#define LISTING_PAGE "5000"
#define LISTING_FILTER "filter_path=_scroll_id,timed_out,_shards,hits.total,hits.hits._id"

/* Tells the hook of the oldest stall among the connections. */
static void note_stall(const struct bulk_connection *connection, int64_t since_ms, const struct error *why)
{
    struct bulk_shared *shared = connection->shared;
    struct bulk_stall *own = &shared->stalls[connection->number];
    if (!shared->hooks.stalled || (!since_ms && !own->since_ms))
        return;
    pthread_mutex_lock(&shared->lock);
    own->since_ms = since_ms;
    if (why)
        own->why = *why;
    const struct bulk_stall *oldest = own;
    for (const struct bulk_stall *stall = shared->stalls; stall < shared->stalls + BULK_CONNECTIONS; stall++)
        if (stall->since_ms && (!oldest->since_ms || stall->since_ms < oldest->since_ms))
            oldest = stall;
    shared->hooks.stalled(shared->hooks.context, oldest->since_ms, &oldest->why);
    pthread_mutex_unlock(&shared->lock);
}

void bulk_end_stall(const struct bulk_connection *connection)
{
    note_stall(connection, 0, NULL);
}

int bulk_wait_to_retry(const struct bulk_connection *connection, struct bulk_retries *retries, int status,
                       struct error *err)
{
    if (err->kind != ERROR_UNREACHABLE && err->kind != ERROR_MALFORMED)
        return -1;
    if ((err->kind == ERROR_MALFORMED || status == 500) && ++retries->odd_replies > MOST_ODD_REPLIES)
        return -1;
    int64_t now = clock_steady_ms();
    if (retries->tries++ == 0)
        retries->since_ms = now;
    int64_t limit_ms = http_settings(connection->http)->monitor.give_up_after;
    if (now - retries->since_ms >= limit_ms)
        return error_prefix(err, "gave up after %s", duration_text(limit_ms).text);
    note_stall(connection, retries->since_ms, err);
    for (int64_t until = now + backoff_ms(retries->tries); now < until; now = clock_steady_ms()) {
        if (connection->stopping(connection->context))
            return error_set(err, ERROR_CANCELLED, "stopped while waiting for the cluster: %s", err->message);
        clock_sleep_ms(until - now < STOP_CHECK_MS ? until - now : STOP_CHECK_MS);
    }
    return 0;
}

MUST_CHECK static int check_whole(const json_t *answer, struct error *err)
{
    if (json_int_at(answer, "_shards.failed", -1) == 0 && !json_true_at(answer, "timed_out"))
        return 0;
    const json_t *failure = json_array_get(json_at(answer, "_shards.failures"), 0);
    return error_set(err, ERROR_MALFORMED, "not every shard answered: %s",
                     text_or(json_text_at(failure, "reason.reason"), "no reason was given"));
}

MUST_CHECK static int try_once(json_t **out, int *status, const struct bulk_connection *connection,
                               const char *path, const char *body, struct error *err)
{
    const struct http_request request = {
        .method = "POST", .path = path, .body = body, .repeatable = true, .once = true};
    struct http_reply reply;
    json_t *answer = NULL;
    int rc = http_send(&reply, connection->http, &request);
    *status = reply.status;
    if (rc < 0)
        *err = reply.error;
    else if (http_reply_json(&answer, &reply, err) < 0 || check_whole(answer, err) < 0)
        rc = -1;
    else
        *out = json_incref(answer);
    if (rc == 0)
        bulk_end_stall(connection);
    json_decref(answer);
    http_reply_free(&reply);
    return rc;
}

int bulk_post(json_t **out, const struct bulk_connection *connection, const char *endpoint, struct error *err)
{
    char *path = xasprintf("/%s/%s", connection->shared->alias, endpoint);
    struct bulk_retries retries = {0};
    int status = 0;
    int rc = 0;
    while (rc == 0 && try_once(out, &status, connection, path, NULL, err) < 0)
        rc = bulk_wait_to_retry(connection, &retries, status, err);
    free(path);
    return rc;
}

struct listing {
    const struct bulk_connection *connection;
    id_visitor *visit;
    void *context;
    char *cursor; /* the body that asks for the next page */
    int64_t seen, total;
    int status;
};

MUST_CHECK static int visit_hits(struct listing *listing, const json_t *hits, struct error *err)
{
    if (listing->total < 0 || (json_array_size(hits) == 0 && listing->seen < listing->total))
        return error_set(err, ERROR_MALFORMED, "the listing ended after %lld rows", (long long)listing->seen);
    for (size_t i = 0; i < json_array_size(hits); i++, listing->seen++) {
        const char *id = json_text_at(json_array_get(hits, i), "_id");
        if (!id)
            return error_set(err, ERROR_MALFORMED, "a listed row has no id");
        if (listing->visit(id, listing->context, err) < 0)
            return -1;
    }
    return 0;
}

MUST_CHECK static int read_page(struct listing *listing, const char *path, const char *body,
                                struct error *err)
{
    json_t *page = NULL;
    if (try_once(&page, &listing->status, listing->connection, path, body, err) < 0) {
        if (listing->cursor && listing->status == 404)
            err->kind = ERROR_MALFORMED; /* the scroll is gone, as after a restart */
        return -1;
    }
    if (!listing->cursor)
        listing->total = json_int_at(page, "hits.total.value", -1);
    json_t *cursor = json_pack("{s:s?}", "scroll_id", json_text_at(page, "_scroll_id"));
    free(listing->cursor);
    listing->cursor = json_compact(cursor);
    json_decref(cursor);
    int rc = visit_hits(listing, json_at(page, "hits.hits"), err);
    json_decref(page);
    return rc;
}

static void close_scroll(struct listing *listing)
{
    const struct http_request request = {
        .method = "DELETE", .path = "/_search/scroll", .body = listing->cursor, .once = true};
    struct http_reply reply;
    http_send(&reply, listing->connection->http, &request); /* it expires by itself otherwise */
    http_reply_free(&reply);
    free(listing->cursor);
    listing->cursor = NULL;
}

/* A page whose reply is lost cannot be asked for again, so any failure ends the pass. */
MUST_CHECK static int read_all(struct listing *listing, struct error *err)
{
    static const char query[] =
        "{\"size\":" LISTING_PAGE ",\"_source\":false,\"sort\":[\"_doc\"],\"track_total_hits\":true}";
    char *path = xasprintf("/%s/_search?scroll=5m&" LISTING_FILTER, listing->connection->shared->alias);
    listing->seen = 0;
    int rc = read_page(listing, path, query, err);
    while (rc == 0 && listing->seen < listing->total)
        rc = read_page(listing, "/_search/scroll?scroll=5m&" LISTING_FILTER, listing->cursor, err);
    if (listing->cursor)
        close_scroll(listing);
    free(path);
    return rc;
}

int bulk_visit_ids(const struct bulk_connection *connection, id_visitor *visit, void *context,
                   struct error *err)
{
    struct listing listing = {.connection = connection, .visit = visit, .context = context};
    struct bulk_retries retries = {0};
    while (read_all(&listing, err) < 0)
        if (bulk_wait_to_retry(connection, &retries, listing.status, err) < 0)
            return error_prefix(err, "cannot list the rows");
    return 0;
}

#include "core/store/bulk_link.h"

#include <stdlib.h>

#include "core/base/clock.h"

/* A 500 or a garbled reply comes from a node that is going down, or from a fault that no wait will mend. */
#define MOST_ODD_REPLIES 4
#define STOP_CHECK_MS 50

/* Tells the hook of the oldest stall among the links. */
static void note_stall(const struct bulk_link *link, int64_t since_ms, const struct error *why)
{
    struct bulk_shared *shared = link->shared;
    struct bulk_stall *own = &shared->stalls[link->number];
    if (!shared->hooks.stalled || (!since_ms && !own->since_ms))
        return;
    pthread_mutex_lock(&shared->lock);
    own->since_ms = since_ms;
    if (why)
        own->why = *why;
    const struct bulk_stall *oldest = own;
    for (const struct bulk_stall *stall = shared->stalls; stall < shared->stalls + BULK_LINKS; stall++)
        if (stall->since_ms && (!oldest->since_ms || stall->since_ms < oldest->since_ms))
            oldest = stall;
    shared->hooks.stalled(shared->hooks.context, oldest->since_ms, &oldest->why);
    pthread_mutex_unlock(&shared->lock);
}

void bulk_link_advance(const struct bulk_link *link)
{
    note_stall(link, 0, NULL);
}

int bulk_link_endure(const struct bulk_link *link, struct bulk_trouble *trouble, int status,
                     struct error *err)
{
    if (err->kind != ERROR_UNREACHABLE && err->kind != ERROR_MALFORMED)
        return -1;
    if ((err->kind == ERROR_MALFORMED || status == 500) && ++trouble->odd_replies > MOST_ODD_REPLIES)
        return -1;
    int64_t now = clock_steady_ms();
    if (trouble->tries++ == 0)
        trouble->since_ms = now;
    int64_t limit_ms = http_settings(link->http)->monitor.give_up_after;
    if (now - trouble->since_ms >= limit_ms)
        return error_prefix(err, "gave up after %s", duration_text(limit_ms).text);
    note_stall(link, trouble->since_ms, err);
    for (int64_t until = now + http_backoff_ms(trouble->tries); now < until; now = clock_steady_ms()) {
        if (link->stopping(link->context))
            return error_set(err, ERROR_CANCELLED, "stopped while waiting for the cluster: %s", err->message);
        clock_sleep_ms(until - now < STOP_CHECK_MS ? until - now : STOP_CHECK_MS);
    }
    return 0;
}

static int check_whole(const json_t *answer, struct error *err)
{
    if (json_int_at(answer, "_shards.failed", -1) == 0 && !json_true_at(answer, "timed_out"))
        return 0;
    const json_t *failure = json_array_get(json_at(answer, "_shards.failures"), 0);
    return error_set(err, ERROR_MALFORMED, "not every shard answered: %s",
                     text_or(json_text_at(failure, "reason.reason"), "no reason was given"));
}

int bulk_link_try(json_t **out, int *status, const struct bulk_link *link, const char *path, const char *body,
                  struct error *err)
{
    const struct http_request request = {
        .method = "POST", .path = path, .body = body, .repeatable = true, .once = true};
    struct http_reply reply;
    json_t *answer = NULL;
    int rc = http_send(&reply, link->http, &request);
    *status = reply.status;
    if (rc < 0)
        *err = reply.error;
    else if (http_reply_json(&answer, &reply, err) < 0 || check_whole(answer, err) < 0)
        rc = -1;
    else
        *out = json_incref(answer);
    if (rc == 0)
        bulk_link_advance(link);
    json_decref(answer);
    http_reply_free(&reply);
    return rc;
}

int bulk_link_ask(json_t **out, const struct bulk_link *link, const char *endpoint, struct error *err)
{
    char *path = xasprintf("/%s/%s", link->shared->alias, endpoint);
    struct bulk_trouble trouble = {0};
    int status = 0;
    int rc = 0;
    while (rc == 0 && bulk_link_try(out, &status, link, path, NULL, err) < 0)
        rc = bulk_link_endure(link, &trouble, status, err);
    free(path);
    return rc;
}

#include "core/store/bulk_batch.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/store/bulk_result.h"

#define LONGEST_ID 512 /* OpenSearch's limit */
/* A proxy may hang up on a large body without a word, and a slow link may never carry it in time. */
#define SILENT_TRIES_BEFORE_SPLIT 2
#define SMALL_BODY_BYTES ((size_t)128 << 10)
#define WRITE_ACTION "{\"index\":{\"_id\":\""
#define DELETE_ACTION "{\"delete\":{\"_id\":\""
#define ACTION_END "}}\n"
/* Equal versions pass, since one request may change a row twice. */
#define VERSIONED_END ",\"version\":%" PRId64 ",\"version_type\":\"external_gte\"" ACTION_END
#define VERSION_BYTES 54
/* A deletion with a version creates a missing index, and cannot demand an alias. A write in the same request
 * can. This one's condition never holds. */
#define ALIAS_GUARD                                                                   \
    WRITE_ACTION "-\",\"require_alias\":true,\"pipeline\":\"_none\",\"if_seq_no\":0," \
                 "\"if_primary_term\":9223372036854775807" ACTION_END "{}\n"
/* A row's version is above ours after the clock was set back. Going above it mends that at once. */
#define MOST_CONFLICTS 3
#define BULK_QUERY "require_alias=true&filter_path=errors,items.*._id,items.*.status,items.*.error"

static int check_id(const char *id, struct error *err)
{
    size_t length = id ? strlen(id) : 0;
    if (length == 0 || length > LONGEST_ID)
        return error_set(err, ERROR_FAILED, "a row's id must have 1 to %d bytes, not %zu", LONGEST_ID,
                         length);
    return text_is_utf8(id) ? 0 : error_set(err, ERROR_FAILED, "the row id %s is not UTF-8", id);
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

/* OpenSearch judges the JSON itself. What matters here is that the row cannot be taken for two lines. */
static int trim_row(const char **row, size_t *length, const char *id, struct error *err)
{
    while (*length && is_blank((*row)[*length - 1]))
        --*length;
    for (; *length && is_blank(**row); ++*row)
        --*length;
    if (*length < 2 || **row != '{' || (*row)[*length - 1] != '}' || memchr(*row, '\n', *length) ||
        memchr(*row, '\0', *length))
        return error_set(err, ERROR_FAILED, "the row %s is not one JSON object on one line", id);
    return 0;
}

static void add_escaped(struct buffer *body, const char *text)
{
    while (*text) {
        size_t plain = 0;
        while ((unsigned char)text[plain] >= ' ' && text[plain] != '"' && text[plain] != '\\')
            plain++;
        buffer_append(body, text, plain);
        text += plain;
        if (*text)
            buffer_printf(body, "\\u%04x", (unsigned)*text++);
    }
}

int bulk_batch_add(struct bulk_batch *batch, const char *id, const char *row, size_t length, bool fence_each,
                   struct error *err)
{
    if (check_id(id, err) < 0 || (row && trim_row(&row, &length, id, err) < 0))
        return -1;
    buffer_add(&batch->body, row ? WRITE_ACTION : DELETE_ACTION);
    add_escaped(&batch->body, id);
    buffer_add(&batch->body, row && fence_each ? "\",\"require_alias\":true" ACTION_END : "\"" ACTION_END);
    if (row) {
        buffer_append(&batch->body, row, length);
        buffer_add_char(&batch->body, '\n');
    }
    batch->items++;
    return 0;
}

size_t bulk_batch_bytes(const struct bulk_batch *batch)
{
    return batch->body.length + batch->items * VERSION_BYTES;
}

/* Whole items, within a batch's body. */
struct span {
    char *start;
    size_t length, items;
    bool unanswered; /* an earlier try may have been applied */
};

static bool is_write(const char *item)
{
    return text_has_prefix(item, WRITE_ACTION);
}

static size_t item_length(const char *item)
{
    const char *end = strchr(item, '\n');
    if (is_write(item))
        end = strchr(end + 1, '\n');
    return (size_t)(end + 1 - item);
}

/* The caller frees it. */
static char *item_id(const char *item)
{
    json_t *action = json_loadb(item, strcspn(item, "\n"), 0, NULL);
    char *id = xstrdup(json_text_at(action, is_write(item) ? "index._id" : "delete._id"));
    json_decref(action);
    return id;
}

static void raise_version(struct bulk_shared *shared, int64_t least)
{
    int64_t known = atomic_load(&shared->version);
    while (known < least && !atomic_compare_exchange_weak(&shared->version, &known, least))
        continue;
}

/* Versions follow the clock, so that a job's are above those of the jobs before it. Returns how many of the
 * items are writes. */
static size_t print_request(struct buffer *body, const struct span *span, struct bulk_shared *shared)
{
    char end[96];
    raise_version(shared, clock_now_ms());
    int end_length = snprintf(end, sizeof end, VERSIONED_END, atomic_fetch_add(&shared->version, 1) + 1);
    size_t writes = 0;
    for (const char *item = span->start, *next = NULL; item < span->start + span->length; item = next) {
        const char *row = strchr(item, '\n') + 1;
        next = item + item_length(item);
        buffer_append(body, item, (size_t)(row - item) - strlen(ACTION_END));
        buffer_append(body, end, (size_t)end_length);
        buffer_append(body, row, (size_t)(next - row));
        writes += next > row;
    }
    if (!writes)
        buffer_add(body, ALIAS_GUARD);
    return writes;
}

static int blame_item(struct error *err, const char *item)
{
    char *id = item_id(item);
    error_prefix(err, "row %s", id);
    free(id);
    return -1;
}

/* 0 if the job can do without the row. */
static int reject_item(const struct bulk_link *link, const char *item, struct error *err)
{
    const struct bulk_hooks *hooks = &link->shared->hooks;
    char *id = item_id(item);
    bool excused = is_write(item) && hooks->rejected && hooks->rejected(hooks->context, id, err);
    free(id);
    return excused ? 0 : blame_item(err, item);
}

/* Shrinks the span to the items that may yet succeed. -1 if any is left, or has failed for good. */
static int sift_items(struct span *span, int *status, struct bulk_results *results,
                      const struct bulk_link *link, struct error *err)
{
    struct bulk_shared *shared = link->shared;
    struct span left = {.start = span->start, .unanswered = span->unanswered};
    const char *item = span->start;
    for (size_t i = 0, length = 0; i < span->items; i++, item += length) {
        length = item_length(item);
        int done = bulk_results_success(results, i, is_write(item));
        if (done) {
            if (done != 404 || span->unanswered)
                atomic_fetch_add(is_write(item) ? &shared->written : &shared->deleted, 1);
            continue;
        }
        char *id = item_id(item);
        struct bulk_failure failure = bulk_results_failure(results, i, id);
        free(id);
        if (failure.row_at_fault && reject_item(link, item, &failure.why) == 0)
            continue;
        *status = failure.status;
        *err = failure.why;
        if (failure.row_at_fault || (err->kind != ERROR_UNREACHABLE && err->kind != ERROR_CONFLICT))
            return -1;
        raise_version(shared, failure.version);
        memmove(left.start + left.length, item, length);
        left.length += length;
        left.items++;
    }
    *span = left;
    return left.items ? -1 : 0;
}

static int read_reply(struct span *span, size_t writes, int *status, const struct http_reply *reply,
                      const struct bulk_link *link, struct error *err)
{
    if (writes && bulk_results_are_plain(buffer_text(&reply->body), span->items)) {
        atomic_fetch_add(&link->shared->written, writes);
        atomic_fetch_add(&link->shared->deleted, span->items - writes);
        return 0;
    }
    struct bulk_results results;
    int rc = bulk_results_open(&results, reply, span->items + !writes, err);
    if (rc == 0)
        rc = sift_items(span, status, &results, link, err);
    bulk_results_close(&results);
    return rc;
}

static int try_span(struct span *span, int *status, const struct bulk_link *link, struct error *err)
{
    char *path = xasprintf("/%s/_bulk?" BULK_QUERY, link->shared->alias);
    struct buffer body = {0};
    size_t writes = print_request(&body, span, link->shared);
    const struct http_request request = {.method = "POST",
                                         .path = path,
                                         .body = body.data,
                                         .length = body.length,
                                         .repeatable = true,
                                         .once = true};
    struct http_reply reply;
    int rc = http_send(&reply, link->http, &request);
    buffer_free(&body);
    *status = reply.status;
    if (rc < 0)
        *err = reply.error;
    else
        rc = read_reply(span, writes, status, &reply, link, err);
    if (rc < 0 && (reply.maybe_applied || err->kind == ERROR_MALFORMED)) {
        span->unanswered = true;
        if (writes)
            atomic_store(&link->shared->unanswered, true);
    }
    http_reply_free(&reply);
    free(path);
    return rc;
}

static struct span take_first_half(struct span *span)
{
    struct span half = {.start = span->start, .items = span->items / 2, .unanswered = span->unanswered};
    for (size_t i = 0; i < half.items; i++)
        half.length += item_length(half.start + half.length);
    span->start += half.length;
    span->length -= half.length;
    span->items -= half.items;
    return half;
}

/* NOLINTNEXTLINE(misc-no-recursion): each level halves the span */
static int send_span(struct span span, const struct bulk_link *link, struct error *err)
{
    struct bulk_trouble trouble = {0};
    for (int conflicts = 0;;) {
        size_t items_before = span.items;
        int status = 0;
        if (try_span(&span, &status, link, err) == 0) {
            bulk_link_advance(link);
            return 0;
        }
        if (span.items < items_before)
            trouble = (struct bulk_trouble){0};
        if (err->kind == ERROR_CONFLICT && ++conflicts <= MOST_CONFLICTS)
            continue;
        if (status == 413 && span.items == 1) {
            bulk_link_advance(link);
            error_prefix(err, "%zu bytes are more than the cluster or its proxy takes", span.length);
            return reject_item(link, span.start, err);
        }
        bool never_arrives = status == 0 && err->kind == ERROR_UNREACHABLE && span.items > 1 &&
                             span.length > SMALL_BODY_BYTES && trouble.tries >= SILENT_TRIES_BEFORE_SPLIT;
        int rc = status == 413 || never_arrives ? send_span(take_first_half(&span), link, err)
                                                : bulk_link_endure(link, &trouble, status, err);
        if (rc < 0)
            return -1;
    }
}

int bulk_batch_send(struct bulk_batch *batch, const struct bulk_link *link, struct error *err)
{
    int rc = send_span((struct span){batch->body.data, batch->body.length, batch->items, false}, link, err);
    buffer_reset(&batch->body);
    batch->items = 0;
    return rc < 0 ? error_prefix(err, "cannot write rows") : 0;
}

#include "core/store/bulk_batch.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/quote.h"

#define LONGEST_ID 512 /* OpenSearch's limit */
/* A proxy may hang up on a large body without a word, and a slow link may never carry it in time. */
#define SILENT_TRIES_BEFORE_SPLIT 2
#define SMALL_BODY_BYTES ((size_t)128 << 10)
#define WRITE_ACTION "{\"index\":{\"_id\":"
#define DELETE_ACTION "{\"delete\":{\"_id\":"
#define ACTION_END "}}\n"
/* Equal versions pass, since one request may change a row twice. */
#define VERSIONED_END ",\"version\":%" PRId64 ",\"version_type\":\"external_gte\"" ACTION_END
#define VERSION_BYTES 54
/* A deletion with a version would create a missing index, and cannot demand an alias. So a request of only
 * deletions gets this write too, which does demand it, and whose condition never holds. */
#define ALIAS_GUARD                                                                     \
    WRITE_ACTION "\"-\",\"require_alias\":true,\"pipeline\":\"_none\",\"if_seq_no\":0," \
                 "\"if_primary_term\":9223372036854775807" ACTION_END "{}\n"
/* After the clock is set back, a stored row's version can be above ours. The next try goes above it. */
#define MOST_CONFLICTS 3
#define BULK_QUERY "require_alias=true&filter_path=errors,items.*._id,items.*.status,items.*.error"

MUST_CHECK static int check_id(const char *id, struct error *err)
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
MUST_CHECK static int trim_row(const char **row, size_t *length, const char *id, struct error *err)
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

int bulk_batch_add(struct bulk_batch *batch, const char *id, const char *row, size_t length, bool fence_each,
                   struct error *err)
{
    if (check_id(id, err) < 0 || (row && trim_row(&row, &length, id, err) < 0))
        return -1;
    buffer_add(&batch->body, row ? WRITE_ACTION : DELETE_ACTION);
    buffer_add_quoted(&batch->body, id);
    buffer_add(&batch->body, row && fence_each ? ",\"require_alias\":true" ACTION_END : ACTION_END);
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

/* 0 if the job can do without the row. */
MUST_CHECK static int reject_item(const struct bulk_connection *connection, const char *item,
                                  struct error *err)
{
    const struct bulk_hooks *hooks = &connection->shared->hooks;
    char *id = item_id(item);
    bool excused = is_write(item) && hooks->rejected && hooks->rejected(hooks->context, id, err);
    int rc = excused ? 0 : error_prefix(err, "row %s", id);
    free(id);
    return rc;
}

static bool skip(const char **at, const char *expected)
{
    bool found = text_has_prefix(*at, expected);
    if (found)
        *at += strlen(expected);
    return found;
}

/* Whether the reply says, in the usual words, that all items were applied. Nearly every reply does, and a
 * JSON tree for each row would cost more than reading the source. */
static bool is_plain_success(const char *reply, size_t items)
{
    const char *at = reply;
    if (!skip(&at, "{\"errors\":false,\"items\":["))
        return false;
    for (size_t i = 0; i < items; i++) {
        if ((i && !skip(&at, ",")) || (!skip(&at, WRITE_ACTION "\"") && !skip(&at, DELETE_ACTION "\"")))
            return false;
        at += strcspn(at, "\"\\");
        if (!skip(&at, "\",\"status\":201}}") && !skip(&at, "\",\"status\":200}}"))
            return false;
    }
    return strcmp(at, "]}") == 0;
}

static int status_of(const json_t *result)
{
    int64_t stated = json_int_at(result, "status", 0);
    return stated >= 100 && stated < 600 ? (int)stated : 500;
}

/* OpenSearch also gives each row a 400 when the fault is the index's. */
static bool is_rows_fault(int status, const json_t *result)
{
    static const char *const index_faults[] = {"pipeline with id [", "no write index is defined"};
    const char *type = json_text_at(result, "error.type");
    for (size_t i = 0; i < COUNT_OF(index_faults); i++)
        if (text_has_prefix(json_text_at(result, "error.reason"), index_faults[i]))
            return false;
    if (status == 400)
        return !text_equal(type, "index_closed_exception") && !text_equal(type, "routing_missing_exception");
    return text_equal(type, "fail_processor_exception");
}

/* After a conflict. OpenSearch gives it only in prose. */
static int64_t stored_version(const json_t *result)
{
    static const char opening[] = "current version [";
    const char *reason = text_or(json_text_at(result, "error.reason"), "");
    int64_t version = 0;
    /* The row's id comes first, and may hold anything. */
    for (const char *at = reason; (at = strstr(at, opening)); at++)
        version = strtoll(at + strlen(opening), NULL, 10);
    return version < INT64_MAX / 2 ? version : 0;
}

static json_t *result_of(const json_t *reply_item)
{
    return json_object_iter_value(json_object_iter((json_t *)reply_item));
}

/* Deleting a row that is not there gives 404. It counts if an earlier, unanswered try may have deleted it. */
static bool count_if_applied(const struct span *span, const char *item, const json_t *reply_item,
                             struct bulk_shared *shared)
{
    const json_t *result = json_object_get(reply_item, is_write(item) ? "index" : "delete");
    int status = status_of(result);
    if (json_at(result, "error") || (status / 100 != 2 && (status != 404 || is_write(item))))
        return false;
    if (status != 404 || span->unanswered)
        atomic_fetch_add(is_write(item) ? &shared->written : &shared->deleted, 1);
    return true;
}

/* Shrinks the span to the items that may yet succeed. -1 if any is left, or has failed for good. */
MUST_CHECK static int sift_items(struct span *span, int *status, const json_t *reply_items,
                                 const json_t *failures, const struct bulk_connection *connection,
                                 struct error *err)
{
    struct span left = {.start = span->start, .unanswered = span->unanswered};
    const char *item = span->start;
    for (size_t i = 0, length = 0; i < span->items; i++, item += length) {
        length = item_length(item);
        if (count_if_applied(span, item, json_array_get(reply_items, i), connection->shared))
            continue;
        char *id = item_id(item);
        const json_t *result = json_object_get(failures, id);
        free(id);
        if (!result)
            result = result_of(json_array_get(reply_items, i));
        struct error why;
        reply_explain_json(&why, status_of(result), result);
        bool rows_fault = is_rows_fault(status_of(result), result);
        if (rows_fault)
            why.kind = ERROR_FAILED;
        if (rows_fault && reject_item(connection, item, &why) == 0)
            continue;
        *status = status_of(result);
        *err = why;
        if (rows_fault || (err->kind != ERROR_UNREACHABLE && err->kind != ERROR_CONFLICT))
            return -1;
        if (*status == 409)
            raise_version(connection->shared, stored_version(result));
        memmove(left.start + left.length, item, length);
        left.length += length;
        left.items++;
    }
    *span = left;
    return left.items ? -1 : 0;
}

MUST_CHECK static int read_reply(struct span *span, size_t writes, int *status,
                                 const struct http_reply *reply, const struct bulk_connection *connection,
                                 struct error *err)
{
    if (writes && is_plain_success(buffer_text(&reply->body), span->items)) {
        atomic_fetch_add(&connection->shared->written, writes);
        atomic_fetch_add(&connection->shared->deleted, span->items - writes);
        return 0;
    }
    json_t *root = NULL;
    if (http_reply_json(&root, reply, err) < 0)
        return -1;
    /* Rows that fail in an ingest pipeline come back in each other's places, so failures are found by id. */
    json_t *items = json_at(root, "items"), *failures = json_object();
    for (size_t i = 0; i < json_array_size(items); i++) {
        json_t *result = result_of(json_array_get(items, i));
        if (json_at(result, "error") && json_text_at(result, "_id"))
            json_object_set(failures, json_text_at(result, "_id"), result);
    }
    size_t sent = span->items + !writes; /* with the ALIAS_GUARD */
    int rc = json_array_size(items) == sent
                 ? sift_items(span, status, items, failures, connection, err)
                 : error_set(err, ERROR_MALFORMED, "the reply has %zu results for %zu rows",
                             json_array_size(items), sent);
    json_decref(failures);
    json_decref(root);
    return rc;
}

MUST_CHECK static int try_span(struct span *span, int *status, const struct bulk_connection *connection,
                               struct error *err)
{
    char *path = xasprintf("/%s/_bulk?" BULK_QUERY, connection->shared->alias);
    struct buffer body = {0};
    size_t writes = print_request(&body, span, connection->shared);
    const struct http_request request = {.method = "POST",
                                         .path = path,
                                         .body = body.data,
                                         .length = body.length,
                                         .repeatable = true,
                                         .once = true};
    struct http_reply reply;
    int rc = http_send(&reply, connection->http, &request);
    buffer_free(&body);
    *status = reply.status;
    if (rc < 0)
        *err = reply.error;
    else
        rc = read_reply(span, writes, status, &reply, connection, err);
    if (rc < 0 && (reply.maybe_applied || err->kind == ERROR_MALFORMED)) {
        span->unanswered = true;
        if (writes)
            atomic_store(&connection->shared->unanswered, true);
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
MUST_CHECK static int send_span(struct span span, const struct bulk_connection *connection, struct error *err)
{
    struct bulk_retries retries = {0};
    for (int conflicts = 0;;) {
        size_t items_before = span.items;
        int status = 0;
        if (try_span(&span, &status, connection, err) == 0) {
            bulk_end_stall(connection);
            return 0;
        }
        if (span.items < items_before)
            retries = (struct bulk_retries){0};
        if (err->kind == ERROR_CONFLICT && ++conflicts <= MOST_CONFLICTS)
            continue;
        if (status == 413 && span.items == 1) {
            bulk_end_stall(connection);
            error_prefix(err, "%zu bytes are more than the cluster or its proxy takes", span.length);
            return reject_item(connection, span.start, err);
        }
        bool never_arrives = status == 0 && err->kind == ERROR_UNREACHABLE && span.items > 1 &&
                             span.length > SMALL_BODY_BYTES && retries.tries >= SILENT_TRIES_BEFORE_SPLIT;
        int rc = status == 413 || never_arrives ? send_span(take_first_half(&span), connection, err)
                                                : bulk_wait_to_retry(connection, &retries, status, err);
        if (rc < 0)
            return -1;
    }
}

int bulk_batch_send(struct bulk_batch *batch, const struct bulk_connection *connection, struct error *err)
{
    int rc =
        send_span((struct span){batch->body.data, batch->body.length, batch->items, false}, connection, err);
    buffer_reset(&batch->body);
    batch->items = 0;
    return rc < 0 ? error_prefix(err, "cannot write rows") : 0;
}

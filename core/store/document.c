#include "core/store/document.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/http/reply.h"

#define SHARD_PAUSE_MS 400

int document_item_error(const json_t *item, struct error *err)
{
    const char *type = text_or(json_text_at(item, "error.type"), "no result");
    int64_t status = json_int_at(item, "status", 0);
    enum error_kind kind = ERROR_FAILED;
    if (text_equal(type, "security_exception"))
        kind = ERROR_FORBIDDEN;
    else if (text_equal(type, "cluster_block_exception") && status != 503)
        kind = ERROR_BLOCKED;
    else if (status == 409)
        kind = ERROR_CONFLICT;
    else if (status == 404)
        kind = ERROR_NOT_FOUND;
    else if (status == 429 || status >= 500 || (status == 0 && !text_equal(type, "index_closed_exception")))
        kind = ERROR_UNREACHABLE;
    const char *reason = text_or(json_text_at(item, "error.reason"), "no reason given");
    return error_set(err, kind, "%s: %s%s", type, reason, reply_advice(reason));
}

int document_get_many(json_t **out, struct http_client *http, json_t *wanted, struct error *err)
{
    json_t *body = json_pack("{s:o}", "docs", wanted);
    json_t *reply = NULL;
    int rc = http_json(&reply, http, "POST", "/_mget?" UP_TO_DATE, body, err);
    if (rc == 0 && json_array_size(json_at(reply, "docs")) != json_array_size(wanted))
        rc = error_set(err, ERROR_MALFORMED, "the reply to _mget lacks documents that were asked for");
    if (rc == 0)
        *out = json_incref(json_at(reply, "docs"));
    json_decref(reply);
    json_decref(body);
    return rc;
}

/* Its index and id go into the paths of later requests. */
static bool is_addressable(const json_t *reply)
{
    const char *index = json_text_at(reply, "_index");
    return !text_is_empty(index) && index[0] != '_' && !strchr(index, '/') &&
           !text_is_empty(json_text_at(reply, "_id"));
}

int document_found(const json_t *reply, struct error *err)
{
    if (json_true_at(reply, "found") && !is_addressable(reply))
        return error_set(err, ERROR_MALFORMED,
                         "the reply to _mget has a document without a valid index and id");
    if (json_is_boolean(json_at(reply, "found")))
        return json_true_at(reply, "found");
    if (text_equal(json_text_at(reply, "error.type"), "index_not_found_exception"))
        return 0;
    IGNORE_FAILURE(document_item_error(reply, err)); /* it always fails */
    return error_prefix(err, "cannot read %s", text_or(json_text_at(reply, "_index"), "a document"));
}

int document_get(json_t **out, struct http_client *http, const char *index, const char *id, struct error *err)
{
    json_t *replies = NULL;
    /* An index that somebody has just created has no shard to read for a moment. */
    for (int64_t tries = 0; !replies; tries++) {
        json_t *wanted = json_pack("[{s:o, s:o}]", "_index", json_text(index), "_id", json_text(id));
        if (document_get_many(&replies, http, wanted, err) < 0)
            return -1;
        if (tries < http_settings(http)->cluster.retries &&
            text_equal(json_text_at(json_array_get(replies, 0), "error.type"),
                       "no_shard_available_action_exception")) {
            json_decref(replies);
            replies = NULL;
            clock_sleep_ms(SHARD_PAUSE_MS);
        }
    }
    int found = document_found(json_array_get(replies, 0), err);
    *out = found > 0 ? json_incref(json_array_get(replies, 0)) : NULL;
    json_decref(replies);
    return found < 0 ? -1 : 0;
}

static void add_line(struct buffer *body, json_t *value)
{
    char *text = json_compact(value);
    buffer_printf(body, "%s\n", text);
    free(text);
    json_decref(value);
}

static void write_change(struct buffer *body, const struct document_change *change)
{
    json_t *target =
        json_pack("{s:o, s:o}", "_index", json_text(change->index), "_id", json_text(change->id));
    if (change->primary_term > 0) {
        json_set_int(target, "if_seq_no", change->seq_no);
        json_set_int(target, "if_primary_term", change->primary_term);
    }
    add_line(body, json_pack("{s:o}", change->action, target));
    json_t *source = json_deep_copy(change->source);
    if (source)
        add_line(body, text_equal(change->action, "update") ? json_pack("{s:o}", "doc", source) : source);
}

int document_change(json_t **out, struct http_client *http, const struct document_change *change,
                    struct error *err)
{
    struct buffer body = {0};
    write_change(&body, change);
    struct http_request request = {
        .method = "POST", .path = change->refresh ? "/_bulk?refresh=true" : "/_bulk", .body = body.data};
    struct http_reply reply = {0};
    json_t *root = NULL;
    int rc = -1;
    if (http_send(&reply, http, &request) < 0) {
        *err = reply.error;
        if (reply.maybe_applied && err->kind != ERROR_CANCELLED)
            err->kind = ERROR_UNREACHABLE;
    } else if (http_reply_json(&root, &reply, err) < 0) {
        err->kind = ERROR_UNREACHABLE;
    } else {
        json_t *item = json_object_get(json_array_get(json_at(root, "items"), 0), change->action);
        rc = json_int_at(item, "status", 0) / 100 == 2 ? 0 : document_item_error(item, err);
        if (rc == 0 && out)
            *out = json_incref(item);
    }
    json_decref(root);
    http_reply_free(&reply);
    buffer_free(&body);
    return rc;
}

#include "core/store/history_index.h"

#include <stdlib.h>

#include "core/base/clock.h"
#include "core/base/encoding.h"
#include "core/config/table.h"
#include "core/model/unicode.h"
#include "core/store/document.h"
#include "core/store/request.h"

#define SHORTEST_TIMEOUT_MS (5 * SECOND_MS)

bool document_version_equal(struct document_version a, struct document_version b)
{
    return a.seq_no == b.seq_no && a.primary_term == b.primary_term;
}

int history_index_create(struct http_client *http, struct error *err)
{
    const char *alias = http_settings(http)->history.index;
    char *name = xasprintf("%s-%d", alias, HISTORY_FORMAT);
    json_t *body =
        json_pack("{s:{s:i, s:s}, s:{s:{}}, s:{s:b, s:{s:{s:s}, s:{s:s}}}}", "settings", "number_of_shards",
                  1, "auto_expand_replicas", "0-2", "aliases", alias, "mappings", "dynamic", false,
                  "properties", "at", "type", "long", "id", "type", "keyword");
    int rc = store_request(NULL, http, "PUT", name, "", body, err);
    if (rc < 0)
        rc = err->kind == ERROR_EXISTS ? 0 : error_prefix(err, "cannot create %s", name);
    json_decref(body);
    free(name);
    return rc;
}

static int send_once(struct http_reply *reply, struct http_client *http, const char *method, const char *rest,
                     const char *body)
{
    const struct settings *settings = http_settings(http);
    int64_t timeout_ms = settings->serve.lease / 3;
    if (timeout_ms < SHORTEST_TIMEOUT_MS)
        timeout_ms = SHORTEST_TIMEOUT_MS;
    if (timeout_ms > settings->cluster.timeout)
        timeout_ms = settings->cluster.timeout;
    /* A wildcard or a list would have old records looked for in other people's indices. */
    const char *alias = settings->history.index;
    if (alias[strspn(alias, PLUGIN_NAME_LETTERS ".")] || strchr("-_", *alias))
        return error_set(&reply->error, ERROR_USAGE,
                         "history.index: '%s' is not a name of lower-case letters, digits, '.', '-' and '_'",
                         alias);
    char *path = store_path(settings->history.index, rest);
    int rc = http_send(reply, http,
                       &(struct http_request){method, path, body, .once = true, .timeout_ms = timeout_ms});
    free(path);
    return rc;
}

int history_index_request(struct buffer *out, struct http_client *http, const char *method, const char *rest,
                          const char *body, struct error *err)
{
    struct http_reply reply = {0};
    int rc = send_once(&reply, http, method, rest, body) < 0 ? error_copy(err, &reply.error) : 0;
    if (rc == 0 && out) {
        *out = reply.body;
        reply.body = (struct buffer){0};
    }
    http_reply_free(&reply);
    return rc;
}

/* Gives the reply's items. */
MUST_CHECK static int send_bulk(json_t **items, struct http_client *http, const char *rest, const char *lines,
                                struct error *err)
{
    struct http_reply reply = {0};
    json_t *root = NULL;
    int rc = send_once(&reply, http, "POST", rest, lines) < 0 ? error_copy(err, &reply.error)
                                                              : http_reply_json(&root, &reply, err);
    if (rc == 0 && json_array_size(json_at(root, "items")) == 0)
        rc = error_set(err, ERROR_MALFORMED, "the reply to _bulk has no items");
    if (rc == 0)
        *items = json_incref(json_at(root, "items"));
    json_decref(root);
    http_reply_free(&reply);
    return rc;
}

static const json_t *result_of(const json_t *items, size_t position)
{
    return json_object_iter_value(json_object_iter(json_array_get(items, position)));
}

int history_index_bulk(struct http_client *http, const char *lines, struct error *err)
{
    json_t *items = NULL;
    int rc = send_bulk(&items, http, "/_bulk?require_alias=true&refresh=true", lines, err);
    for (size_t i = 0; rc == 0 && i < json_array_size(items); i++) {
        const json_t *result = result_of(items, i);
        if (json_at(result, "error") && json_int_at(result, "status", 0) != 409)
            rc = document_item_error(result, err);
    }
    json_decref(items);
    return rc;
}

/* Safe in a path and in JSON, whatever the data source is called. */
static char *id_of(const char *name, const char *datasource)
{
    if (text_is_empty(datasource))
        return xstrdup(name);
    char *lower = unicode_lower(datasource), *hex = xmalloc(2 * strlen(lower) + 1);
    hex_encode(hex, lower, strlen(lower));
    char *id = xasprintf("%s-%s", name, hex);
    free(hex);
    free(lower);
    return id;
}

int history_index_get(struct stored_document *out, struct http_client *http, const char *name,
                      const char *datasource, bool with_source, struct error *err)
{
    char *id = id_of(name, datasource);
    char *rest = xasprintf("/_doc/%s%s", id, with_source ? "" : "?_source=false");
    struct http_reply reply = {0};
    int rc = send_once(&reply, http, "GET", rest, NULL);
    struct token root = {.at = buffer_text(&reply.body), .type = TOKEN_OBJECT};
    enum token_type found = token_at(root, "found").type;
    *out = (struct stored_document){0};
    if (rc == 0 && found == TOKEN_TRUE) {
        *out = (struct stored_document){
            {token_int(token_at(root, "_seq_no"), 0), token_int(token_at(root, "_primary_term"), 0)},
            token_at(root, "_source"),
            reply.body};
        reply.body = (struct buffer){0};
    } else if (found == TOKEN_FALSE) {
        rc = 0;
    } else {
        rc = rc < 0 ? error_copy(err, &reply.error)
                    : error_set(err, ERROR_MALFORMED, "the reply for the %s is not a document", name);
    }
    int64_t format = token_int(token_at(out->source, "format"), 0);
    if (format > HISTORY_FORMAT) {
        rc = error_too_new(err, http_settings(http)->history.index, format, HISTORY_FORMAT);
        buffer_free(&out->reply);
    }
    http_reply_free(&reply);
    free(rest);
    free(id);
    return rc;
}

int history_index_put(struct document_version *version, struct http_client *http, const char *name,
                      const char *source, struct error *err)
{
    char *id = id_of(name, http_settings(http)->cluster.datasource);
    char *lines =
        version->primary_term
            ? xasprintf("{\"index\":{\"_id\":\"%s\",\"if_seq_no\":%lld,\"if_primary_term\":%lld}}\n%s\n", id,
                        (long long)version->seq_no, (long long)version->primary_term, source)
            : xasprintf("{\"create\":{\"_id\":\"%s\"}}\n%s\n", id, source);
    json_t *items = NULL;
    int rc = send_bulk(&items, http, "/_bulk?require_alias=true", lines, err);
    const json_t *result = result_of(items, 0);
    if (rc == 0 && json_int_at(result, "status", 0) / 100 != 2)
        rc = document_item_error(result, err);
    if (rc == 0)
        *version = (struct document_version){json_int_at(result, "_seq_no", 0),
                                             json_int_at(result, "_primary_term", 0)};
    json_decref(items);
    free(lines);
    free(id);
    return rc;
}

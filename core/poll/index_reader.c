#include "core/poll/index_reader.h"

#include <stdlib.h>

#include "core/base/encoding.h"

#define LIST_QUERY                                                                          \
    "?expand_wildcards=all&ignore_unavailable=true&filter_path=*.aliases,*.mappings._meta," \
    "*.settings.index.uuid,*.settings.index.blocks,*.settings.index.number_of_shards,"      \
    "*.settings.index.creation_date,*.settings.index.verified_before_close"
#define SIZES_QUERY                                                                                 \
    "/_stats/docs,store,indexing?expand_wildcards=open,hidden&ignore_unavailable=true&filter_path=" \
    "indices.*.primaries.docs,indices.*.primaries.indexing.index_total,indices.*.total.store.size_in_bytes"
#define NAMES_PATH                                                                                         \
    "/_cluster/state/metadata/%s*?expand_wildcards=all&filter_path=cluster_uuid,metadata.indices.*.state," \
    "metadata.indices.*.aliases"
/* OpenSearch refuses a request line above 4 KB. */
#define LONGEST_NAME_LIST 3000

void index_reader_clear(struct index_reader *indices)
{
    index_cache_clear(&indices->cache);
    text_list_free(&indices->unlistable);
    free(indices->cluster_name);
    free(indices->list_problem);
    free(indices->sizes_problem);
    free(indices->health_problem);
}

static void add_names(struct buffer *list, const struct text_list *names, const char *sign)
{
    for (size_t i = 0; i < names->count && list->length <= LONGEST_NAME_LIST; i++) {
        char *escaped = url_escape(names->items[i]);
        buffer_printf(list, "%s%s%s", list->length ? "," : "", sign, escaped);
        free(escaped);
    }
}

static char *path_for_all(const struct index_reader *indices, const char *query)
{
    struct buffer path = {0};
    char *prefix = url_escape(indices->prefix);
    buffer_printf(&path, "/%s*", prefix);
    free(prefix);
    add_names(&path, &indices->unlistable, "-");
    buffer_add(&path, query);
    return buffer_take(&path);
}

char *index_reader_list_path(const struct index_reader *indices)
{
    return path_for_all(indices, LIST_QUERY);
}

char *index_reader_sizes_path(const struct index_reader *indices)
{
    return path_for_all(indices, SIZES_QUERY);
}

static void get_all(struct http_reply *reply, const struct index_reader *indices, const char *query)
{
    char *path = path_for_all(indices, query);
    http_reply_free(reply);
    poll_send(reply, indices->client, path, NULL);
    free(path);
}

/* OpenSearch names them only in prose: "index [NAME] blocked by: [FORBIDDEN/9/index metadata (api)];". True
 * if any is new. */
static bool find_unlistable(struct index_reader *indices, const struct http_reply *reply)
{
    size_t before = indices->unlistable.count;
    const char *at = reply->status == 403 ? buffer_text(&reply->body) : "";
    for (const char *end; (at = strstr(at, "index [")) && (end = strstr(at, "] blocked by")); at = end) {
        at += strlen("index [");
        char *name = xstrndup(at, (size_t)(end - at));
        if (name_is_exact(name) && !text_list_has(&indices->unlistable, name))
            text_list_add(&indices->unlistable, name);
        free(name);
    }
    return indices->unlistable.count > before;
}

int index_reader_take_list(struct index_reader *indices, const struct http_reply *reply, struct error *err)
{
    struct http_reply again = {0};
    for (; find_unlistable(indices, reply); reply = &again)
        get_all(&again, indices, LIST_QUERY);
    int rc = poll_check_reply(reply, err);
    if (rc == 0) {
        poll_set_problem(&indices->list_problem, reply);
        const char *body = indices->list_problem ? "{}" : buffer_text(&reply->body);
        if (index_cache_take_list(&indices->cache, body, NULL, err) < 0)
            rc = poll_explain_malformed(reply, err);
    }
    http_reply_free(&again);
    return rc;
}

void index_reader_take_sizes(struct index_reader *indices, const struct http_reply *reply)
{
    /* This request may have left before the list showed which indices to leave out. */
    struct http_reply again = {0};
    if (reply->status == 403 && indices->unlistable.count) {
        get_all(&again, indices, SIZES_QUERY);
        reply = &again;
    }
    poll_set_problem(&indices->sizes_problem, reply);
    struct error why;
    if (!indices->sizes_problem &&
        index_cache_take_sizes(&indices->cache, buffer_text(&reply->body), true, &why) < 0)
        indices->sizes_problem = xstrdup(why.message);
    if (reply->status == 403)
        index_cache_forget_sizes(&indices->cache);
    http_reply_free(&again);
}

void index_reader_take_health(struct index_reader *indices, const struct http_reply *reply)
{
    poll_set_problem(&indices->health_problem, reply);
    struct scanner scanner = scan_start(indices->health_problem ? "{}" : buffer_text(&reply->body));
    struct token health = scan_value(&scanner);
    char *status = token_text(token_at(health, "status"));
    indices->cluster_health = health_parse(status);
    free(status);
    free(indices->cluster_name);
    indices->cluster_name = token_text(token_at(health, "cluster_name"));
    index_cache_take_health(&indices->cache, token_at(health, "indices"));
}

/* False if the whole list must be read instead. A watcher also reads their sizes, because whoever ran an
 * operation wants to see the count move. */
static bool read_named(struct index_reader *indices, const struct text_list *names)
{
    struct buffer list = {0};
    add_names(&list, names, "");
    char *list_path = xasprintf("/%s" LIST_QUERY, buffer_text(&list));
    char *sizes_path = xasprintf("/%s" SIZES_QUERY, buffer_text(&list));
    const struct http_request requests[] = {poll_request(indices->client, list_path, NULL),
                                            poll_request(indices->client, sizes_path, NULL)};
    struct http_reply replies[COUNT_OF(requests)] = {0};
    if (list.length <= LONGEST_NAME_LIST)
        http_send_all(replies, indices->client.http, requests,
                      indices->client.watching && !indices->sizes_problem ? 2 : 1);
    bool done = replies[0].status == 200 &&
                index_cache_take_list(&indices->cache, buffer_text(&replies[0].body), names, NULL) == 0;
    if (replies[1].status == 200)
        IGNORE_FAILURE(index_cache_take_sizes(&indices->cache, buffer_text(&replies[1].body), false,
                                              NULL)); /* sizes stay unknown */
    for (size_t i = 0; i < COUNT_OF(replies); i++)
        http_reply_free(&replies[i]);
    free(sizes_path);
    free(list_path);
    buffer_free(&list);
    return done;
}

int index_reader_reread(struct index_reader *indices, struct text_list *names, struct error *err)
{
    bool done = !names->count || indices->list_problem || read_named(indices, names);
    text_list_free(names);
    if (done)
        return 0;
    struct http_reply reply = {0};
    get_all(&reply, indices, LIST_QUERY);
    int rc = index_reader_take_list(indices, &reply, err);
    http_reply_free(&reply);
    return rc;
}

json_t *index_reader_all_names(const struct index_reader *indices)
{
    char *prefix = url_escape(indices->prefix), *path = xasprintf(NAMES_PATH, prefix);
    struct http_reply reply;
    json_t *state = NULL;
    if (poll_send(&reply, indices->client, path, NULL) == 0)
        IGNORE_FAILURE(http_reply_json(&state, &reply, NULL)); /* then it is NULL */
    json_t *names = json_object(), *listed = json_at(state, "metadata.indices");
    for (void *at = json_object_iter(listed); at; at = json_object_iter_next(listed, at)) {
        json_set_bool(names, json_object_iter_key(at), true);
        const json_t *aliases = json_object_get(json_object_iter_value(at), "aliases");
        for (size_t i = 0; i < json_array_size(aliases); i++)
            json_set_bool(names, text_or(json_string_value(json_array_get(aliases, i)), ""), true);
    }
    /* A list that lacks an index we know of may have been filtered on the way, and proves nothing. */
    bool complete = json_text_at(state, "cluster_uuid") != NULL;
    for (size_t i = 0; complete && i < indices->cache.by_name.count; i++) {
        const char *name = indices->cache.by_name.items[i].key;
        complete = !text_has_prefix(name, indices->prefix) || json_object_get(names, name);
    }
    if (!complete)
        json_decref(names);
    json_decref(state);
    http_reply_free(&reply);
    free(path);
    free(prefix);
    return complete ? names : NULL;
}

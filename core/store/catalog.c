#include "core/store/catalog.h"

#include <stdlib.h>

#include "core/store/request.h"

#define INDEX_FILTER "?filter_path=*.settings.index,*.mappings._meta"

/* Settings and _cat give numbers as strings. */
static int64_t number(const json_t *value, int64_t fallback)
{
    int64_t parsed = fallback;
    text_to_int64(&parsed, json_string_value(value));
    return parsed;
}

struct data_index catalog_parse_index(const json_t *index)
{
    const json_t *settings = json_at(index, "settings.index");
    struct data_index data = {
        .presence = PRESENCE_PRESENT,
        .closed = json_true_at(settings, "verified_before_close"),
        .blocks = (json_true_at(settings, "blocks.write") ? BLOCK_WRITE : 0U) |
                  (json_true_at(settings, "blocks.read_only") ? BLOCK_READ_ONLY : 0U) |
                  (json_true_at(settings, "blocks.read_only_allow_delete") ? BLOCK_DISK_FULL : 0U),
        .shards = (int)number(json_at(settings, "number_of_shards"), 1),
        .created_ms = number(json_at(settings, "creation_date"), 0),
        .docs = -1,
        .bytes = -1,
    };
    text_copy(data.uuid, sizeof data.uuid, text_or(json_text_at(settings, "uuid"), ""));
    return data;
}

struct definition *catalog_parse_definition(const json_t *index)
{
    json_t *meta = json_at(index, "mappings._meta");
    return json_object_size(meta) ? definition_new(meta) : NULL;
}

int catalog_read(struct data_index *out, struct definition **definition, struct http_client *http,
                 const char *name, struct error *err)
{
    if (!name_is_exact(name))
        return error_set(err, ERROR_REFUSED, "%s is not the exact name of a Flint index", name);
    json_t *reply = NULL;
    int rc = store_request(&reply, http, "GET", name, INDEX_FILTER, NULL, err);
    if (rc < 0 && err->kind != ERROR_NOT_FOUND)
        return error_prefix(err, "cannot read the data index");
    /* An alias answers under the name of the index behind it. */
    const json_t *index = json_object_iter_value(json_object_iter(reply));
    if (rc == 0 && (json_object_size(reply) != 1 || !json_text_at(index, "settings.index.uuid"))) {
        json_decref(reply);
        return error_set(err, ERROR_MALFORMED, "the cluster's answer for %s is not that of one index", name);
    }
    *out = index ? catalog_parse_index(index)
                 : (struct data_index){.presence = PRESENCE_ABSENT, .docs = -1, .bytes = -1};
    if (definition)
        *definition = catalog_parse_definition(index);
    json_decref(reply);
    return 0;
}

int catalog_read_mode(struct data_index *out, enum mode *mode, struct http_client *http, const char *name,
                      struct error *err)
{
    struct definition *definition = NULL;
    if (catalog_read(out, &definition, http, name, err) < 0)
        return -1;
    *mode = definition ? definition->mode : MODE_UNKNOWN;
    definition_unref(definition);
    return 0;
}

void catalog_measure(struct data_index *data, struct http_client *http, const char *name)
{
    char *rest = store_path(name, "?format=json&bytes=b&h=health,docs.count,store.size");
    char *path = xasprintf("/_cat/indices%s", rest);
    json_t *reply = NULL;
    struct error ignored;
    if (http_json(&reply, http, "GET", path, NULL, &ignored) == 0) {
        const json_t *line = json_array_get(reply, 0);
        data->health = health_parse(json_text_at(line, "health"));
        data->docs = number(json_object_get(line, "docs.count"), -1);
        data->bytes = number(json_object_get(line, "store.size"), -1);
    }
    json_decref(reply);
    free(path);
    free(rest);
}

int catalog_checkpoints(json_t **out, struct http_client *http, struct error *err)
{
    json_t *reply = NULL;
    if (http_json(&reply, http, "GET",
                  "/" INDEX_PREFIX "*/_mapping?expand_wildcards=all"
                  "&filter_path=*.mappings._meta.options.checkpoint_location",
                  NULL, err) < 0)
        return -1;
    *out = json_object();
    const char *name = NULL;
    json_t *index = NULL;
    json_object_foreach(reply, name, index)
    {
        const char *location = json_text_at(index, "mappings._meta.options.checkpoint_location");
        if (!text_is_empty(location))
            json_set_text(*out, name, location);
    }
    json_decref(reply);
    return 0;
}

static bool holds_meta(struct http_client *http, const char *name, const json_t *meta)
{
    struct data_index data;
    struct definition *definition = NULL;
    struct error ignored;
    bool holds = catalog_read(&data, &definition, http, name, &ignored) == 0 && definition &&
                 json_equal(definition->meta, meta);
    definition_unref(definition);
    return holds;
}

int catalog_create(struct http_client *http, const char *name, const json_t *body, struct error *err)
{
    char *path = store_path(name, "");
    int rc = store_change(http, "PUT", path, body, err);
    free(path);
    /* The _meta holds a random key, so an index that has it is the one we asked for. */
    if (rc < 0 && !holds_meta(http, name, json_at(body, "mappings._meta")))
        return error_prefix(err, "cannot create the data index");
    return 0;
}

/* Sets `under_way` if the request was sent, and nobody answered or a gateway gave up on it. */
MUST_CHECK static int send_deletion(bool *under_way, struct http_client *http, const char *name,
                                    struct error *err)
{
    char *path = store_path(name, "");
    struct http_reply reply;
    json_t *answer = NULL;
    int rc = http_send(&reply, http, &(struct http_request){.method = "DELETE", .path = path}) < 0
                 ? error_copy(err, &reply.error)
                 : http_reply_json(&answer, &reply, err);
    *under_way = reply.maybe_applied && !reply.type[0];
    json_decref(answer);
    http_reply_free(&reply);
    free(path);
    return rc;
}

/* A deletion cannot name a uuid. So one that is under way is awaited and not repeated: if the second came
 * first, it would be left to hit the next index of that name. */
int catalog_delete(bool *under_way, struct http_client *http, const char *name, const char *uuid,
                   struct error *err)
{
    struct error why = {0};
    *under_way = false;
    for (int attempt = 0; attempt < STORE_ATTEMPTS; attempt++) {
        store_back_off(attempt);
        struct data_index data;
        int rc = catalog_read(&data, NULL, http, name, err);
        if (rc == 0 && data.presence == PRESENCE_ABSENT)
            return 0;
        if (*under_way && rc < 0)
            break;
        if (*under_way)
            continue;
        if (rc < 0)
            return -1;
        if (!text_equal(data.uuid, uuid))
            return error_set(err, ERROR_CONFLICT,
                             "the data index is no longer the one in the plan, and stays");
        if (send_deletion(under_way, http, name, &why) == 0 || why.kind == ERROR_NOT_FOUND)
            return 0;
        if (why.kind != ERROR_UNREACHABLE && why.kind != ERROR_MALFORMED)
            break;
    }
    if (*under_way)
        return error_set(err, ERROR_UNREACHABLE,
                         "the request to delete the data index failed (%s), but may still arrive, and would "
                         "then delete any index of that name",
                         why.message);
    return error_set(err, why.kind, "cannot delete the data index: %s", why.message);
}

int catalog_put_meta(struct http_client *http, const char *name, json_t *meta, struct error *err)
{
    char *path = store_path(name, "/_mapping");
    json_t *body = json_pack("{s:O}", "_meta", meta);
    int rc = store_change(http, "PUT", path, body, err);
    json_decref(body);
    free(path);
    return rc < 0 && !holds_meta(http, name, meta) ? error_prefix(err, "cannot write the definition") : 0;
}

int64_t catalog_count(struct http_client *http, const char *name)
{
    json_t *reply = NULL;
    IGNORE_FAILURE(store_request(&reply, http, "GET", name, "/_count", NULL, NULL)); /* then it is -1 */
    int64_t count = json_int_at(reply, "_shards.failed", 0) == 0 ? json_int_at(reply, "count", -1) : -1;
    json_decref(reply);
    return count;
}

int catalog_refresh(struct http_client *http, const char *name, struct error *err)
{
    return store_request(NULL, http, "POST", name, "/_refresh", NULL, err);
}

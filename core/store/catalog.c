#include "core/store/catalog.h"

#include <stdlib.h>
#include <string.h>

#include "core/store/document.h"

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

enum health catalog_parse_health(const char *text)
{
    static const char *const names[] = {
        [HEALTH_GREEN] = "green", [HEALTH_YELLOW] = "yellow", [HEALTH_RED] = "red"};
    for (size_t health = HEALTH_GREEN; health < COUNT_OF(names); health++)
        if (text_equal(text, names[health]))
            return (enum health)health;
    return HEALTH_UNKNOWN;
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

void catalog_measure(struct data_index *data, struct http_client *http, const char *name)
{
    char *rest = store_path(name, "?format=json&bytes=b&h=health,docs.count,store.size");
    char *path = xasprintf("/_cat/indices%s", rest);
    json_t *reply = NULL;
    struct error ignored;
    if (http_json(&reply, http, "GET", path, NULL, &ignored) == 0) {
        const json_t *line = json_array_get(reply, 0);
        data->health = catalog_parse_health(json_text_at(line, "health"));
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

/* For changes that are harmless to repeat. A cluster that is slow to agree answers 200 without acknowledging.
 */
static int change_until_acknowledged(struct http_client *http, const char *method, const char *path,
                                     const json_t *body, struct error *err)
{
    bool in_doubt = false;
    for (int attempt = 0; attempt < STORE_ATTEMPTS; attempt++) {
        store_back_off(attempt);
        json_t *reply = NULL;
        int rc = http_json(&reply, http, method, path, body, err);
        bool acknowledged = json_true_at(reply, "acknowledged");
        json_decref(reply);
        if (acknowledged)
            return 0;
        if (rc == 0)
            error_set(err, ERROR_UNREACHABLE, "the cluster did not acknowledge the change in time");
        if (err->kind != ERROR_UNREACHABLE && err->kind != ERROR_MALFORMED)
            break;
        in_doubt = true;
    }
    if (in_doubt && err->kind != ERROR_NOT_FOUND)
        err->kind = ERROR_UNREACHABLE;
    return -1;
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
    int rc = change_until_acknowledged(http, "PUT", path, body, err);
    free(path);
    /* The _meta holds a random key, so an index that has it is the one we asked for. */
    if (rc < 0 && !holds_meta(http, name, json_at(body, "mappings._meta")))
        return error_prefix(err, "cannot create the data index");
    return 0;
}

int catalog_delete(struct http_client *http, const char *name, const char *uuid, struct error *err)
{
    for (int attempt = 0; attempt < STORE_ATTEMPTS; attempt++) {
        store_back_off(attempt);
        struct data_index data;
        if (catalog_read(&data, NULL, http, name, err) < 0)
            return -1;
        if (data.presence == PRESENCE_ABSENT)
            return 0;
        if (!text_equal(data.uuid, uuid))
            return error_set(err, ERROR_CONFLICT,
                             "the data index is no longer the one in the plan, and stays");
        if (store_request(NULL, http, "DELETE", name, "", NULL, err) == 0 || err->kind == ERROR_NOT_FOUND)
            return 0;
        if (err->kind != ERROR_UNREACHABLE && err->kind != ERROR_MALFORMED)
            break;
    }
    return error_prefix(err, "cannot delete the data index");
}

int catalog_put_meta(struct http_client *http, const char *name, json_t *meta, struct error *err)
{
    char *path = store_path(name, "/_mapping");
    json_t *body = json_pack("{s:O}", "_meta", meta);
    int rc = change_until_acknowledged(http, "PUT", path, body, err);
    json_decref(body);
    free(path);
    return rc < 0 && !holds_meta(http, name, meta) ? error_prefix(err, "cannot write the definition") : 0;
}

int catalog_job_aliases(struct text_list *aliases, struct http_client *http, const char *name,
                        struct error *err)
{
    json_t *reply = NULL;
    if (store_request(&reply, http, "GET", name, "?filter_path=*.aliases", NULL, err) < 0)
        return err->kind == ERROR_NOT_FOUND ? 0 : error_prefix(err, "cannot read the data index's aliases");
    json_t *found = json_at(json_object_iter_value(json_object_iter(reply)), "aliases");
    for (void *alias = json_object_iter(found); alias; alias = json_object_iter_next(found, alias))
        if (text_has_prefix(json_object_iter_key(alias), LOCAL_JOB_PREFIX))
            text_list_add(aliases, json_object_iter_key(alias));
    json_decref(reply);
    return 0;
}

static void add_alias_action(json_t *actions, const char *action, const char *name, const char *alias)
{
    json_array_append_new(actions, json_pack("{s:{s:s, s:s}}", action, "index", name, "alias", alias));
}

int catalog_fence(struct http_client *http, const char *name, const struct text_list *removed,
                  const char *added, struct error *err)
{
    if (!removed->count && !added)
        return 0;
    json_t *actions = json_array();
    for (size_t i = 0; i < removed->count; i++)
        add_alias_action(actions, "remove", name, removed->items[i]);
    if (added)
        add_alias_action(actions, "add", name, added);
    json_t *body = json_pack("{s:o}", "actions", actions);
    int rc = change_until_acknowledged(http, "POST", "/_aliases", body, err);
    json_decref(body);
    if (rc < 0 && !added && (err->kind == ERROR_NOT_FOUND || strstr(err->message, "aliases_not_found")))
        return 0;
    return rc < 0 ? error_prefix(err, "cannot %s the job's alias", added ? "add" : "remove") : 0;
}

int catalog_unfence(struct http_client *http, const char *name, const char *job_id, struct error *err)
{
    struct text_list removed = {0};
    text_list_add(&removed, job_id);
    int rc = catalog_fence(http, name, &removed, NULL, err);
    text_list_free(&removed);
    return rc;
}

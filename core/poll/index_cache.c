#include "core/poll/index_cache.h"

#include <stdlib.h>

#include "core/model/location.h"
#include "core/store/catalog.h"

/* Two readings closer than this give no rate worth showing. */
#define SHORTEST_SAMPLE_MS 100

static void clear_sizes(struct cached_index *index)
{
    index->data.docs = index->data.bytes = index->writes = -1;
    index->trend = (struct trend){.rows_per_second = -1};
    for (size_t i = 0; i < TREND_LENGTH; i++)
        index->trend.growth[i] = -1;
}

static void free_index(struct cached_index *index)
{
    definition_unref(index->definition);
    text_list_free(&index->aliases);
    free(index->refusal);
    free(index->catalog);
    free(index->name);
    free(index);
}

void index_cache_clear(struct index_cache *cache)
{
    for (size_t i = 0; i < cache->by_name.count; i++)
        free_index(cache->by_name.items[i].value);
    map_free(&cache->by_name);
    map_free(&cache->by_alias);
    map_free(&cache->by_entry_id);
}

static void parse_index(struct cached_index *index, struct token text)
{
    json_t *parsed = http_reply_part_json(text.at, text.length);
    struct data_index old = index->data;
    index->data = catalog_parse_index(parsed);
    if (parsed && text_equal(old.uuid, index->data.uuid)) {
        index->data.health = old.health;
        index->data.docs = old.docs;
        index->data.bytes = old.bytes;
    } else {
        clear_sizes(index);
    }
    definition_unref(index->definition);
    /* OpenSearch stores some JSON that jansson refuses, such as very deep nesting. It counts as malformed. */
    index->definition = parsed ? catalog_parse_definition(parsed) : definition_new(json_null());
    free(index->catalog);
    index->catalog = definition_catalog(index->definition);
    text_list_free(&index->aliases);
    json_t *aliases = json_object_get(parsed, "aliases");
    for (void *at = json_object_iter(aliases); at; at = json_object_iter_next(aliases, at))
        if (text_has_prefix(json_object_iter_key(at), INDEX_PREFIX))
            text_list_add(&index->aliases, json_object_iter_key(at));
    index->schedule_asked = false;
    json_decref(parsed);
}

static struct cached_index *find(const struct index_cache *cache, struct token key)
{
    char *name = token_text(key);
    struct cached_index *index = map_get(&cache->by_name, name);
    free(name);
    return index;
}

/* True if it is new or changed. */
static bool take_index(struct index_cache *cache, struct token key, struct token text)
{
    struct cached_index *index = find(cache, key);
    if (!index) {
        index = xcalloc(1, sizeof *index);
        index->name = token_text(key);
        map_put(&cache->by_name, index->name, index);
    }
    index->listing = cache->listing;
    uint64_t digest = hash_bytes(0, text.at, text.length);
    if (digest == index->digest)
        return false;
    index->digest = digest;
    parse_index(index, text);
    return true;
}

static bool drop_unlisted(struct index_cache *cache, const struct text_list *asked)
{
    size_t before = cache->by_name.count;
    for (size_t i = before; i-- > 0;) {
        struct cached_index *index = cache->by_name.items[i].value;
        if (index->listing != cache->listing && (!asked || text_list_has(asked, index->name))) {
            map_remove(&cache->by_name, index->name);
            free_index(index);
        }
    }
    return cache->by_name.count != before;
}

struct located {
    char *folder;
    struct cached_index *index;
};

static int compare_folders(const void *a, const void *b)
{
    return strcmp(((const struct located *)a)->folder, ((const struct located *)b)->folder);
}

static void mark_shared_checkpoints(struct index_cache *cache)
{
    struct located *all = xcalloc(cache->by_name.count, sizeof *all);
    size_t count = 0;
    for (size_t i = 0; i < cache->by_name.count; i++) {
        struct cached_index *index = cache->by_name.items[i].value;
        const char *location = definition_option(index->definition, "checkpoint_location");
        index->shares_checkpoint = false;
        if (!text_is_empty(location))
            all[count++] = (struct located){location_key(location), index};
    }
    /* Sorted, a folder is followed at once by all that lie inside it. */
    qsort(all, count, sizeof *all, compare_folders);
    for (size_t outer = 0, i = 1; i < count; i++) {
        if (text_has_prefix(all[i].folder, all[outer].folder))
            all[outer].index->shares_checkpoint = all[i].index->shares_checkpoint = true;
        else
            outer = i;
    }
    for (size_t i = 0; i < count; i++)
        free(all[i].folder);
    free(all);
}

static void cross_reference(struct index_cache *cache)
{
    map_free(&cache->by_alias);
    map_free(&cache->by_entry_id);
    for (size_t i = 0; i < cache->by_name.count; i++) {
        struct cached_index *index = cache->by_name.items[i].value;
        for (size_t j = 0; j < index->aliases.count; j++)
            map_put(&cache->by_alias, index->aliases.items[j], index);
        const char *id = index->definition ? index->definition->latest_id : NULL;
        const struct cached_index *rival = map_get(&cache->by_entry_id, id);
        /* Copies of an index share its latestId. The first by name wins, in any order of reading. */
        if (id && (!rival || strcmp(index->name, rival->name) < 0))
            map_put(&cache->by_entry_id, id, index);
    }
    mark_shared_checkpoints(cache);
}

int index_cache_take_list(struct index_cache *cache, const char *body, const struct text_list *asked,
                          struct error *err)
{
    struct scanner scanner = scan_start(body);
    bool sound = scan_object(&scanner), changed = false;
    cache->listing++;
    for (struct token key; sound && scan_member(&key, &scanner);) {
        struct token value = scan_value(&scanner);
        sound = value.type == TOKEN_OBJECT;
        changed |= sound && take_index(cache, key, value);
    }
    sound &= !scanner.failed;
    if ((sound && drop_unlisted(cache, asked)) || changed)
        cross_reference(cache);
    return sound ? 0 : error_set(err, ERROR_MALFORMED, "the cluster's answer is not a list of indices");
}

/* The count of documents freezes on a shard that nobody searches; the count of writes does not. */
static void sample(struct cached_index *index, int64_t writes, int64_t steady_ms, int64_t now_ms)
{
    struct trend *trend = &index->trend;
    if (index->writes >= 0 && steady_ms - index->measured_ms < SHORTEST_SAMPLE_MS)
        return;
    if (!trend->since_ms)
        trend->since_ms = now_ms;
    /* It starts again from 0 when a shard moves. */
    if (index->writes >= 0 && writes >= index->writes) {
        trend->rows_per_second =
            (float)(writes - index->writes) * 1000 / (float)(steady_ms - index->measured_ms);
        memmove(trend->growth, trend->growth + 1, (TREND_LENGTH - 1) * sizeof *trend->growth);
        trend->growth[TREND_LENGTH - 1] = trend->rows_per_second;
        if (writes > index->writes)
            trend->grew_ms = now_ms;
    }
    index->writes = writes;
    index->measured_ms = steady_ms;
}

int index_cache_take_sizes(struct index_cache *cache, const char *body, bool all, struct error *err)
{
    int64_t steady_ms = clock_steady_ms(), now_ms = clock_now_ms();
    struct scanner scanner = scan_start(body);
    struct token reply = scan_value(&scanner);
    if (reply.type != TOKEN_OBJECT)
        return error_set(err, ERROR_MALFORMED, "the cluster's answer is not a list of sizes");
    for (size_t i = 0; all && i < cache->by_name.count; i++) {
        struct cached_index *index = cache->by_name.items[i].value;
        index->data.docs = index->data.bytes = -1;
    }
    scanner = scan_start(token_at(reply, "indices").at);
    bool any = scan_object(&scanner);
    for (struct token key; any && scan_member(&key, &scanner);) {
        struct token sizes = scan_value(&scanner), primaries = token_at(sizes, "primaries");
        struct cached_index *index = find(cache, key);
        if (!index)
            continue;
        index->data.docs = token_int(token_at(primaries, "docs.count"), -1);
        index->deleted_docs = token_int(token_at(primaries, "docs.deleted"), 0);
        index->data.bytes = token_int(token_at(sizes, "total.store.size_in_bytes"), -1);
        if (all || index->writes < 0)
            sample(index, token_int(token_at(primaries, "indexing.index_total"), -1), steady_ms, now_ms);
    }
    return 0;
}

void index_cache_forget_sizes(struct index_cache *cache)
{
    for (size_t i = 0; i < cache->by_name.count; i++)
        clear_sizes(cache->by_name.items[i].value);
}

void index_cache_take_health(struct index_cache *cache, struct token indices)
{
    for (size_t i = 0; i < cache->by_name.count; i++)
        ((struct cached_index *)cache->by_name.items[i].value)->data.health = HEALTH_UNKNOWN;
    struct scanner scanner = scan_start(indices.at);
    bool any = scan_object(&scanner);
    for (struct token key; any && scan_member(&key, &scanner);) {
        char *status = token_text(token_at(scan_value(&scanner), "status"));
        struct cached_index *index = find(cache, key);
        if (index)
            index->data.health = health_parse(status);
        free(status);
    }
}

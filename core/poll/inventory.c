#include "core/poll/inventory.h"

#include <stdlib.h>

#include "core/base/clock.h"
#include "core/poll/notes.h"
#include "core/store/catalog.h"

/* Two readings closer than this give no rate worth showing. */
#define SHORTEST_SAMPLE_MS 100

static void clear_sizes(struct stock *stock)
{
    stock->data.docs = stock->data.bytes = stock->writes = -1;
    stock->trend = (struct trend){.rows_per_second = -1};
    for (size_t i = 0; i < TREND_LENGTH; i++)
        stock->trend.growth[i] = -1;
}

static void stock_free(struct stock *stock)
{
    definition_unref(stock->definition);
    text_list_free(&stock->aliases);
    free(stock->refusal);
    free(stock->catalog);
    free(stock->name);
    free(stock);
}

void stock_refuse(struct stock *stock, const char *why)
{
    free(stock->refusal);
    stock->refusal = xstrdup(why);
}

void inventory_free(struct inventory *inventory)
{
    for (size_t i = 0; i < inventory->stocks.count; i++)
        stock_free(inventory->stocks.items[i].value);
    map_free(&inventory->stocks);
    map_free(&inventory->by_alias);
    map_free(&inventory->by_entry_id);
}

char *inventory_list_path(const char *pattern)
{
    return xasprintf(
        "/%s?expand_wildcards=all&ignore_unavailable=true&filter_path=*.aliases,*.mappings._meta,"
        "*.settings.index.uuid,*.settings.index.blocks,*.settings.index.number_of_shards,"
        "*.settings.index.creation_date,*.settings.index.verified_before_close",
        pattern);
}

static void describe(struct stock *stock, struct token text)
{
    json_t *index = http_reply_part_json(text.at, text.length);
    struct data_index old = stock->data;
    stock->data = catalog_parse_index(index);
    if (index && text_equal(old.uuid, stock->data.uuid)) {
        stock->data.health = old.health;
        stock->data.docs = old.docs;
        stock->data.bytes = old.bytes;
    } else {
        clear_sizes(stock);
    }
    definition_unref(stock->definition);
    /* OpenSearch takes what jansson will not, such as very deep nesting. */
    stock->definition = index ? catalog_parse_definition(index) : definition_new(json_null());
    free(stock->catalog);
    stock->catalog = definition_catalog(stock->definition);
    text_list_free(&stock->aliases);
    json_t *aliases = json_object_get(index, "aliases");
    for (void *at = json_object_iter(aliases); at; at = json_object_iter_next(aliases, at))
        if (text_has_prefix(json_object_iter_key(at), INDEX_PREFIX))
            text_list_add(&stock->aliases, json_object_iter_key(at));
    stock->schedule_asked = false;
    json_decref(index);
}

/* True if it is new or changed. */
static bool take_index(struct inventory *inventory, struct token key, struct token text)
{
    char *name = token_text(key);
    struct stock *stock = map_get(&inventory->stocks, name);
    if (stock) {
        free(name);
    } else {
        stock = xcalloc(1, sizeof *stock);
        stock->name = name;
        map_put(&inventory->stocks, name, stock);
    }
    stock->listing = inventory->listing;
    uint64_t digest = hash_bytes(0, text.at, text.length);
    if (digest == stock->digest)
        return false;
    stock->digest = digest;
    describe(stock, text);
    return true;
}

static bool drop_unlisted(struct inventory *inventory, const struct text_list *asked)
{
    size_t before = inventory->stocks.count;
    for (size_t i = before; i-- > 0;) {
        struct stock *stock = inventory->stocks.items[i].value;
        if (stock->listing != inventory->listing && (!asked || text_list_has(asked, stock->name))) {
            map_remove(&inventory->stocks, stock->name);
            stock_free(stock);
        }
    }
    return inventory->stocks.count != before;
}

static void cross_reference(struct inventory *inventory)
{
    map_free(&inventory->by_alias);
    map_free(&inventory->by_entry_id);
    for (size_t i = 0; i < inventory->stocks.count; i++) {
        struct stock *stock = inventory->stocks.items[i].value;
        for (size_t j = 0; j < stock->aliases.count; j++)
            map_put(&inventory->by_alias, stock->aliases.items[j], stock);
        const char *id = stock->definition ? stock->definition->latest_id : NULL;
        const struct stock *rival = map_get(&inventory->by_entry_id, id);
        /* Copies of an index share its latestId; which of them wins must not depend on the order of reading.
         */
        if (id && (!rival || strcmp(stock->name, rival->name) < 0))
            map_put(&inventory->by_entry_id, id, stock);
    }
    notes_mark_shared_checkpoints(inventory);
}

int inventory_take_list(struct inventory *inventory, const char *body, const struct text_list *asked,
                        struct error *err)
{
    struct scanner scanner = scan_start(body);
    bool sound = scan_object(&scanner), changed = false;
    inventory->listing++;
    for (struct token key; sound && scan_member(&key, &scanner);) {
        struct token index = scan_value(&scanner);
        sound = index.type == TOKEN_OBJECT;
        changed |= sound && take_index(inventory, key, index);
    }
    sound &= !scanner.failed;
    if ((sound && drop_unlisted(inventory, asked)) || changed)
        cross_reference(inventory);
    return sound ? 0 : error_set(err, ERROR_MALFORMED, "the cluster's answer is not a list of indices");
}

char *inventory_sizes_path(const char *pattern)
{
    return xasprintf("/%s/_stats/docs,store,indexing?expand_wildcards=open,hidden&ignore_unavailable=true"
                     "&filter_path="
                     "indices.*.primaries.docs,indices.*.primaries.indexing.index_total,"
                     "indices.*.total.store.size_in_bytes",
                     pattern);
}

static struct stock *find(const struct inventory *inventory, struct token key)
{
    char *name = token_text(key);
    struct stock *stock = map_get(&inventory->stocks, name);
    free(name);
    return stock;
}

/* The count of documents freezes on a shard that nobody searches; the count of writes does not. */
static void sample(struct stock *stock, int64_t writes, int64_t steady_ms, int64_t now_ms)
{
    struct trend *trend = &stock->trend;
    if (stock->writes >= 0 && steady_ms - stock->measured_ms < SHORTEST_SAMPLE_MS)
        return;
    if (!trend->since_ms)
        trend->since_ms = now_ms;
    /* It starts again from 0 when a shard moves. */
    if (stock->writes >= 0 && writes >= stock->writes) {
        trend->rows_per_second =
            (float)(writes - stock->writes) * 1000 / (float)(steady_ms - stock->measured_ms);
        memmove(trend->growth, trend->growth + 1, (TREND_LENGTH - 1) * sizeof *trend->growth);
        trend->growth[TREND_LENGTH - 1] = trend->rows_per_second;
        if (writes > stock->writes)
            trend->grew_ms = now_ms;
    }
    stock->writes = writes;
    stock->measured_ms = steady_ms;
}

int inventory_take_sizes(struct inventory *inventory, const char *body, bool regular, struct error *err)
{
    int64_t steady_ms = clock_steady_ms(), now_ms = clock_now_ms();
    struct scanner scanner = scan_start(body);
    struct token reply = scan_value(&scanner);
    if (reply.type != TOKEN_OBJECT)
        return error_set(err, ERROR_MALFORMED, "the cluster's answer is not a list of sizes");
    for (size_t i = 0; regular && i < inventory->stocks.count; i++) {
        struct stock *stock = inventory->stocks.items[i].value;
        stock->data.docs = stock->data.bytes = -1;
    }
    scanner = scan_start(token_at(reply, "indices").at);
    bool any = scan_object(&scanner);
    for (struct token key; any && scan_member(&key, &scanner);) {
        struct token index = scan_value(&scanner), primaries = token_at(index, "primaries");
        struct stock *stock = find(inventory, key);
        if (!stock)
            continue;
        stock->data.docs = token_int(token_at(primaries, "docs.count"), -1);
        stock->deleted_docs = token_int(token_at(primaries, "docs.deleted"), 0);
        stock->data.bytes = token_int(token_at(index, "total.store.size_in_bytes"), -1);
        if (regular || stock->writes < 0)
            sample(stock, token_int(token_at(primaries, "indexing.index_total"), -1), steady_ms, now_ms);
    }
    return 0;
}

void inventory_forget_sizes(struct inventory *inventory)
{
    for (size_t i = 0; i < inventory->stocks.count; i++)
        clear_sizes(inventory->stocks.items[i].value);
}

char *inventory_health_path(void)
{
    return xasprintf("/_cluster/health?level=indices&filter_path=cluster_name,status,indices." INDEX_PREFIX
                     "*.status");
}

void inventory_take_health(struct inventory *inventory, struct token indices)
{
    for (size_t i = 0; i < inventory->stocks.count; i++)
        ((struct stock *)inventory->stocks.items[i].value)->data.health = HEALTH_UNKNOWN;
    struct scanner scanner = scan_start(indices.at);
    bool any = scan_object(&scanner);
    for (struct token key; any && scan_member(&key, &scanner);) {
        char *status = token_text(token_at(scan_value(&scanner), "status"));
        struct stock *stock = find(inventory, key);
        if (stock)
            stock->data.health = health_parse(status);
        free(status);
    }
}

#include "core/poll/log_reader.h"

#include <stdlib.h>

#include "core/store/catalog.h"

#define LOGS_PATH                                                                                 \
    "/" LOG_PREFIX                                                                                \
    "*/_settings?expand_wildcards=all&filter_path=*.settings.index.uuid,*.settings.index.blocks," \
    "*.settings.index.number_of_shards,*.settings.index.verified_before_close"
#define COUNTS_PATH \
    "/" LOG_PREFIX "*/_stats/docs?expand_wildcards=open,hidden&filter_path=indices.*.primaries"

void log_reader_init(struct log_reader *logs, struct poll_client client)
{
    *logs = (struct log_reader){.client = client};
    const char *datasource = http_settings(client.http)->cluster.datasource;
    if (text_is_empty(datasource))
        return;
    char *prefix = xasprintf(INDEX_PREFIX "%s_", datasource);
    logs->own_prefix = name_sanitise(prefix);
    logs->own_log = name_of_log(datasource);
    free(prefix);
}

void log_reader_clear(struct log_reader *logs)
{
    for (size_t i = 0; i < logs->caches.count; i++)
        log_cache_free(logs->caches.items[i].value);
    map_free(&logs->caches);
    text_list_free(&logs->names);
    text_list_free(&logs->news.changed);
    free(logs->own_log);
    free(logs->own_prefix);
    free(logs->problem);
}

struct log_cache *log_reader_watch(struct log_reader *logs, const char *name)
{
    struct log_cache *log = map_get(&logs->caches, name);
    if (!log) {
        log = log_cache_new(name, &logs->news);
        map_put(&logs->caches, log->name, log);
    }
    return log;
}

static void take_log(struct log_reader *logs, const char *name, const json_t *settings)
{
    text_list_add(&logs->names, name);
    if (logs->own_log && !text_equal(name, logs->own_log))
        return;
    struct log_cache *log = log_reader_watch(logs, name);
    struct data_index index = catalog_parse_index(settings);
    /* A new state log counts from 0 again, and may well arrive at the totals of the old one. */
    if (!text_equal(index.uuid, log->index.uuid))
        log->cursor = -1;
    log->index = index;
}

int log_reader_list(struct log_reader *logs, struct error *err)
{
    struct http_reply reply;
    json_t *listed = NULL;
    int rc = poll_send(&reply, logs->client, LOGS_PATH, NULL) == 0 ? http_reply_json(&listed, &reply, err)
                                                                   : poll_check_reply(&reply, err);
    if (rc == 0) {
        poll_set_problem(&logs->problem, &reply);
        text_list_free(&logs->names);
    }
    for (void *at = json_object_iter(listed); at; at = json_object_iter_next(listed, at))
        if (text_has_prefix(json_object_iter_key(at), LOG_PREFIX))
            take_log(logs, json_object_iter_key(at), json_object_iter_value(at));
    json_decref(listed);
    http_reply_free(&reply);
    return rc;
}

char *log_reader_home_of(const struct log_reader *logs, const char *index, const char *catalog)
{
    if (!text_has_prefix(index, INDEX_PREFIX))
        return NULL;
    if (catalog)
        return name_of_log(catalog);
    /* Without a definition, the longest data source that begins the index's name is the best guess. */
    const char *best = logs->own_log && text_has_prefix(index, logs->own_prefix) ? logs->own_log : NULL;
    const char *rest = index + strlen(INDEX_PREFIX);
    for (size_t i = 0; i < logs->names.count; i++) {
        const char *log = logs->names.items[i], *datasource = log_datasource(log);
        if (text_has_prefix(rest, datasource) && rest[strlen(datasource)] == '_' &&
            (!best || strlen(log) > strlen(best)))
            best = log;
    }
    return xstrdup(best);
}

void log_reader_begin(struct log_reader *logs, bool slow_cycle)
{
    if (logs->own_log && slow_cycle)
        log_reader_watch(logs, logs->own_log);
    for (size_t i = 0; i < logs->caches.count; i++) {
        struct log_cache *log = logs->caches.items[i].value;
        /* Shards share sequence numbers, so their totals can agree by chance. Flint's logs have one shard. */
        log_cache_begin(log, log->index.shards > 1);
        /* A state log that hides its documents would answer as if all were well. */
        log->current = log->protected && !slow_cycle;
        log->count_checked &= !slow_cycle;
        for (size_t j = 0; slow_cycle && j < log->entries.count; j++) {
            struct cached_entry *cached = log->entries.items[j].value;
            if (cached->proof != PROOF_ABSENT)
                cached->proof = PROOF_NONE;
        }
    }
}

bool log_reader_write_searches(struct buffer *body, const struct log_reader *logs, bool ask_clock)
{
    for (size_t i = 0; i < logs->caches.count; i++) {
        const struct log_cache *log = logs->caches.items[i].value;
        if (!log->current)
            log_cache_write_search(body, log, ask_clock);
    }
    return body->length > 0;
}

static bool enter_responses(struct scanner *scanner)
{
    if (!scan_object(scanner))
        return false;
    for (struct token key; scan_member(&key, scanner); scan_value(scanner))
        if (token_is(key, "responses"))
            return scan_array(scanner);
    return false;
}

int log_reader_take_reply(struct log_reader *logs, const struct http_reply *reply, struct error *err)
{
    if (poll_check_reply(reply, err) < 0)
        return -1;
    struct scanner scanner = scan_start(buffer_text(&reply->body));
    bool refused = reply->status == 403, sound = !refused && enter_responses(&scanner);
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < logs->caches.count; i++) {
        struct log_cache *log = logs->caches.items[i].value;
        if (log->current)
            continue;
        if (refused)
            log_cache_fail(log, reply->error.message, true);
        else if (sound && scan_item(&scanner))
            rc = log_cache_take_answer(log, &scanner, err);
        else
            rc = error_set(err, ERROR_MALFORMED, "the cluster's answer is not that of a search");
    }
    return rc < 0 ? poll_explain_malformed(reply, err) : 0;
}

MUST_CHECK static int search_until_current(struct log_reader *logs, struct error *err)
{
    struct buffer body = {0};
    int rc = 0;
    for (; rc == 0 && log_reader_write_searches(&body, logs, false); buffer_reset(&body)) {
        struct http_reply reply;
        poll_send(&reply, logs->client, LOG_SEARCH_PATH, buffer_text(&body));
        rc = log_reader_take_reply(logs, &reply, err);
        http_reply_free(&reply);
    }
    buffer_free(&body);
    for (size_t i = logs->caches.count; i-- > 0;) {
        struct log_cache *log = logs->caches.items[i].value;
        if (log->index.presence == PRESENCE_ABSENT) {
            map_remove(&logs->caches, log->name);
            log_cache_free(log);
        }
    }
    return rc;
}

/* A protected state log answers a search with 200 and no hits, and only its statistics give it away. But they
 * also count a first document that is not yet searchable. So with `search_again`, a new suspect is only
 * marked to be searched once more. Without the right to see statistics, an empty log is taken to be empty. */
MUST_CHECK static int find_hiding_logs(struct log_reader *logs, bool *search_again, struct error *err)
{
    json_t *counts = NULL;
    bool asked = false;
    for (size_t i = 0; i < logs->caches.count; i++) {
        struct log_cache *log = logs->caches.items[i].value;
        if (!log->looks_empty || log->entries.count || log->problem || log->count_checked)
            continue;
        if (!asked && http_json(&counts, logs->client.http, "GET", COUNTS_PATH, NULL, err) < 0 &&
            (err->kind == ERROR_UNREACHABLE || err->kind == ERROR_CANCELLED))
            return -1;
        asked = true;
        const json_t *own = json_object_get(json_object_get(counts, "indices"), log->name);
        bool holds_some = json_int_at(own, "primaries.docs.count", 0) > 0;
        if (holds_some && !log->hides_documents && search_again) {
            log_cache_begin(log, true);
            *search_again = true;
            continue;
        }
        log->count_checked = true;
        log->hides_documents = holds_some;
        if (holds_some)
            log_cache_fail(log, "it holds documents but shows none", true);
    }
    json_decref(counts);
    return 0;
}

int log_reader_finish(struct log_reader *logs, struct error *err)
{
    bool search_again = false;
    if (search_until_current(logs, err) < 0 || find_hiding_logs(logs, &search_again, err) < 0)
        return -1;
    if (!search_again)
        return 0;
    clock_sleep_ms(SEARCH_LAG_MS + SEARCH_LAG_MS / 4);
    return search_until_current(logs, err) < 0 ? -1 : find_hiding_logs(logs, NULL, err);
}

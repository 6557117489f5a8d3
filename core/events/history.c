#include "core/events/history.h"

#include <stdlib.h>

#include "core/base/encoding.h"
#include "core/base/quote.h"
#include "core/base/struct_json.h"
#include "core/model/name.h"

#define PAGE_SIZE 1000
#define MOST_RECORDS 200000

#define OF(name) MEMBER(struct history_record, name)
static const struct member members[] = {
    OF(id),    OF(since_ms),    OF(index),       OF(datasource), OF(text), OF(from), OF(to),
    OF(cause), OF(cause_label), OF(ends_outage), OF(operation),  OF(by),   {0}};

void history_push(struct history *history, struct history_record record)
{
    *ARRAY_PUSH(history->items, history->count) = record;
}

void history_shift(struct history *history, size_t count)
{
    struct history rest = {0};
    for (size_t i = 0; i < history->count; i++) {
        if (i < count)
            struct_clear(&history->items[i], members);
        else
            history_push(&rest, history->items[i]);
    }
    free(history->items);
    *history = rest;
}

void history_free(struct history *history)
{
    history_shift(history, history->count);
}

int history_add(struct http_client *http, const struct history_record *records, size_t count,
                struct error *err)
{
    struct buffer lines = {0};
    for (const struct history_record *record = records; record < records + count; record++) {
        json_t *json = struct_to_json(record, members);
        json_set_int(json, "format", HISTORY_FORMAT);
        json_set_int(json, "at", record->at_ms);
        json_set_text(json, "kind", event_kind_name(record->kind));
        char *source = json_compact(json);
        buffer_printf(&lines, "{\"create\":{\"_id\":\"%s\"}}\n%s\n", record->id, source);
        free(source);
        json_decref(json);
    }
    int rc = history_index_bulk(http, buffer_text(&lines), err);
    buffer_free(&lines);
    return rc;
}

int history_add_change(struct http_client *http, struct history_record *record, struct error *err)
{
    /* Most clusters have no history, and those should see no attempt to write one. */
    if (history_index_request(NULL, http, "GET", "/_count?terminate_after=1", NULL, err) < 0)
        return err->kind == ERROR_NOT_FOUND || err->kind == ERROR_FORBIDDEN ? 0 : -1;
    char id[RANDOM_ID_SIZE];
    random_id(id);
    record->id = id;
    int rc = history_add(http, record, 1, err);
    record->id = NULL;
    return rc;
}

/* Takes `query`, and gives the hits. */
MUST_CHECK static int search(json_t **hits, struct http_client *http, json_t *query, struct error *err)
{
    char *body = json_compact(query);
    struct http_reply reply = {0};
    json_t *root = NULL;
    int rc = history_index_request(&reply.body, http, "POST", "/_search?allow_partial_search_results=false",
                                   body, err);
    if (rc == 0)
        rc = http_reply_json(&root, &reply, err);
    if (rc == 0 && !json_is_array(json_at(root, "hits.hits")))
        rc = error_set(err, ERROR_MALFORMED, "the reply to a search of the history has no hits");
    if (rc == 0)
        *hits = json_incref(json_at(root, "hits.hits"));
    json_decref(root);
    http_reply_free(&reply);
    json_decref(query);
    free(body);
    return rc;
}

/* What a later version wrote, or what is damaged, is passed over. */
static void take_record(struct history *history, const json_t *source, const char *datasource)
{
    struct history_record record = {.at_ms = json_int_at(source, "at", 0)};
    while (record.kind < EVENT_GAP && !text_equal(json_text_at(source, "kind"), event_kind_name(record.kind)))
        record.kind++;
    if (json_int_at(source, "format", 0) != HISTORY_FORMAT ||
        !text_equal(json_text_at(source, "kind"), event_kind_name(record.kind)))
        return;
    struct_from_json(&record, members, source);
    record.since_ms = json_int_at(source, "since_ms", 0);
    bool is_whole = record.text && (record.kind != EVENT_SEEN || (record.index && record.from && record.to));
    if (is_whole && (!datasource || !record.datasource || name_same(datasource, record.datasource)))
        history_push(history, record);
    else
        struct_clear(&record, members);
}

int history_read(struct history *out, struct http_client *http, int64_t since_ms, struct error *err)
{
    json_t *hits = NULL;
    int rc = 0;
    *out = (struct history){0};
    for (size_t read = 0; rc == 0 && (!hits || json_array_size(hits) == PAGE_SIZE); read += PAGE_SIZE) {
        if (read >= MOST_RECORDS) {
            rc = error_set(err, ERROR_REFUSED, "that time holds more than %d records: ask for a shorter one",
                           MOST_RECORDS);
            break;
        }
        json_t *query = json_pack("{s:i, s:[s,s], s:{s:{s:{s:I}}}, s:O*}", "size", PAGE_SIZE, "sort", "at",
                                  "id", "query", "range", "at", "gte", (json_int_t)since_ms, "search_after",
                                  json_at(json_array_get(hits, PAGE_SIZE - 1), "sort"));
        json_decref(hits);
        hits = NULL;
        rc = search(&hits, http, query, err);
        for (size_t i = 0; i < json_array_size(hits); i++)
            take_record(out, json_at(json_array_get(hits, i), "_source"),
                        text_or(http_settings(http)->cluster.datasource, NULL));
    }
    json_decref(hits);
    if (rc < 0)
        history_free(out);
    return rc;
}

int history_prune(bool *more, struct http_client *http, int64_t before_ms, struct error *err)
{
    json_t *hits = NULL;
    json_t *query = json_pack("{s:i, s:b, s:{s:{s:{s:I}}}}", "size", PAGE_SIZE, "_source", false, "query",
                              "range", "at", "lt", (json_int_t)before_ms);
    *more = false;
    if (search(&hits, http, query, err) < 0)
        return -1;
    struct buffer lines = {0};
    for (size_t i = 0; i < json_array_size(hits); i++) {
        buffer_add(&lines, "{\"delete\":{\"_id\":");
        buffer_add_quoted(&lines, json_text_at(json_array_get(hits, i), "_id"));
        buffer_add(&lines, "}}\n");
    }
    int rc = lines.length ? history_index_bulk(http, lines.data, err) : 0;
    *more = rc == 0 && json_array_size(hits) == PAGE_SIZE;
    buffer_free(&lines);
    json_decref(hits);
    return rc;
}

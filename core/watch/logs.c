/* Which logs there are, and the searches that keep their ledgers current. */
#include "core/watch/fleet_parts.h"

#include <stdlib.h>

#include "core/store/catalog.h"
#include "core/store/log.h"

#define LOGS_PATH                                                                                 \
    "/" LOG_PREFIX                                                                                \
    "*/_settings?expand_wildcards=all&filter_path=*.settings.index.uuid,*.settings.index.blocks," \
    "*.settings.index.number_of_shards,*.settings.index.verified_before_close"
#define SEARCH_PATH "/_msearch"
#define COUNTS_PATH \
    "/" LOG_PREFIX "*/_stats/docs?expand_wildcards=open,hidden&filter_path=indices.*.primaries"

struct ledger *fleet_add_ledger(struct fleet *fleet, const char *log)
{
    struct ledger *ledger = map_get(&fleet->ledgers, log);
    if (!ledger) {
        ledger = ledger_new(log);
        map_put(&fleet->ledgers, ledger->name, ledger);
    }
    return ledger;
}

static void take_log(struct fleet *fleet, const char *name, const json_t *settings)
{
    text_list_add(&fleet->logs, name);
    if (fleet->own_log && !text_equal(name, fleet->own_log))
        return;
    struct ledger *ledger = fleet_add_ledger(fleet, name);
    struct data_index index = catalog_parse_index(settings);
    /* A new log counts from 0 again, and may well arrive at the totals of the old one. */
    if (!text_equal(index.uuid, ledger->index.uuid)) {
        ledger->cursor = -1;
        fleet->digest = 0;
    }
    ledger->index = index;
}

int fleet_list_logs(struct fleet *fleet, struct error *err)
{
    struct http_request request = fleet_request(fleet, LOGS_PATH, NULL);
    struct http_reply reply;
    json_t *listed = NULL;
    int rc = http_send(&reply, fleet->http, &request) == 0 ? http_reply_json(&listed, &reply, err) : 0;
    if (fleet_must_stop(&reply)) {
        *err = reply.error;
        rc = -1;
    }
    if (rc == 0) {
        fleet_note_problem(&fleet->logs_problem, &reply);
        text_list_free(&fleet->logs);
    }
    for (void *at = json_object_iter(listed); at; at = json_object_iter_next(listed, at))
        if (text_has_prefix(json_object_iter_key(at), LOG_PREFIX))
            take_log(fleet, json_object_iter_key(at), json_object_iter_value(at));
    json_decref(listed);
    http_reply_free(&reply);
    return rc;
}

const char *fleet_ask_logs(struct buffer *body, const struct fleet *fleet, bool ask_clock)
{
    for (size_t i = 0; i < fleet->ledgers.count; i++) {
        const struct ledger *ledger = fleet->ledgers.items[i].value;
        if (!ledger->settled)
            ledger_ask(body, ledger, ask_clock);
    }
    return body->length ? SEARCH_PATH : NULL;
}

static bool find_responses(struct scanner *scanner)
{
    if (!scan_object(scanner))
        return false;
    for (struct token key; scan_member(&key, scanner); scan_value(scanner))
        if (token_is(key, "responses"))
            return scan_array(scanner);
    return false;
}

int fleet_absorb_logs(struct fleet *fleet, const struct http_reply *reply, struct error *err)
{
    if (fleet_must_stop(reply)) {
        *err = reply->error;
        return -1;
    }
    struct scanner scanner = scan_start(buffer_text(&reply->body));
    bool refused = reply->status == 403, sound = !refused && find_responses(&scanner);
    for (size_t i = 0; i < fleet->ledgers.count; i++) {
        struct ledger *ledger = fleet->ledgers.items[i].value;
        if (ledger->settled)
            continue;
        if (refused)
            ledger_fail(ledger, reply->error.message, true);
        else if (!sound || !scan_item(&scanner))
            return error_set(err, ERROR_MALFORMED, "the cluster's answer is not that of a search");
        else if (ledger_absorb(ledger, &fleet->news, &scanner, err) < 0)
            return -1;
    }
    return 0;
}

static bool needs_vetting(const struct ledger *ledger)
{
    return ledger->slots.count == 0 && !ledger->problem && !ledger->vetted &&
           ledger->index.presence != PRESENCE_ABSENT;
}

static int vet(struct fleet *fleet, struct ledger *ledger, const json_t *counts, struct error *err)
{
    const json_t *own = json_object_get(json_object_get(counts, "indices"), ledger->name);
    struct error why = {0};
    if (json_int_at(own, "primaries.docs.count", 0) > 0 &&
        log_check_visible(fleet->http, ledger->name, &why) < 0) {
        if (why.kind != ERROR_FORBIDDEN) {
            *err = why;
            return -1;
        }
        ledger_fail(ledger, "it holds documents but shows none", true);
    }
    ledger->vetted = true;
    return 0;
}

/* A protected log answers a search with 200 and nothing. Only its statistics give it away. */
static int vet_silent_logs(struct fleet *fleet, struct error *err)
{
    json_t *counts = NULL;
    bool asked = false;
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < fleet->ledgers.count; i++) {
        struct ledger *ledger = fleet->ledgers.items[i].value;
        if (!needs_vetting(ledger))
            continue;
        struct error why;
        if (!asked && http_json(&counts, fleet->http, "GET", COUNTS_PATH, NULL, &why) < 0 &&
            (why.kind == ERROR_UNREACHABLE || why.kind == ERROR_CANCELLED)) {
            *err = why;
            return -1;
        }
        asked = true;
        rc = vet(fleet, ledger, counts, err);
    }
    json_decref(counts);
    return rc;
}

static void drop_missing_logs(struct fleet *fleet)
{
    for (size_t i = fleet->ledgers.count; i-- > 0;) {
        struct ledger *ledger = fleet->ledgers.items[i].value;
        if (ledger->index.presence == PRESENCE_ABSENT) {
            map_remove(&fleet->ledgers, ledger->name);
            ledger_free(ledger);
        }
    }
}

int fleet_settle_logs(struct fleet *fleet, struct error *err)
{
    struct buffer body = {0};
    int rc = 0;
    for (const char *path; rc == 0 && (path = fleet_ask_logs(&body, fleet, false)); buffer_reset(&body)) {
        struct http_request request = fleet_request(fleet, path, buffer_text(&body));
        struct http_reply reply;
        http_send(&reply, fleet->http, &request);
        rc = fleet_absorb_logs(fleet, &reply, err);
        http_reply_free(&reply);
    }
    buffer_free(&body);
    drop_missing_logs(fleet);
    return rc < 0 ? -1 : vet_silent_logs(fleet, err);
}

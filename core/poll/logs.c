/* Which logs there are, and the searches that keep their ledgers current. */
#include "core/poll/fleet_parts.h"

#include <stdlib.h>

#include "core/base/clock.h"
#include "core/store/catalog.h"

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
    if (fleet_check_reply(&reply, err) < 0)
        rc = -1;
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

static int absorb_responses(struct fleet *fleet, const struct http_reply *reply, struct error *err)
{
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

int fleet_absorb_logs(struct fleet *fleet, const struct http_reply *reply, struct error *err)
{
    if (fleet_check_reply(reply, err) < 0)
        return -1;
    return absorb_responses(fleet, reply, err) < 0 ? fleet_explain(reply, err) : 0;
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

static int search_until_settled(struct fleet *fleet, struct error *err)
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
    return rc;
}

/* `out` is NULL for a user who may not see them. */
static int read_counts(json_t **out, struct fleet *fleet, struct error *err)
{
    if (http_json(out, fleet->http, "GET", COUNTS_PATH, NULL, err) == 0)
        return 0;
    *out = NULL;
    return err->kind == ERROR_UNREACHABLE || err->kind == ERROR_CANCELLED ? -1 : 0;
}

/* A protected log answers a search with 200 and nothing; only its statistics give it away. They also count a
 * first document that is not yet searchable, so a new suspect is left unsettled, unless this is `final`. */
static int vet_silent_logs(bool *suspects, struct fleet *fleet, bool final, struct error *err)
{
    json_t *counts = NULL;
    bool asked = false;
    for (size_t i = 0; i < fleet->ledgers.count; i++) {
        struct ledger *ledger = fleet->ledgers.items[i].value;
        if (!ledger->silent || ledger->slots.count || ledger->problem || ledger->vetted)
            continue;
        if (!asked && read_counts(&counts, fleet, err) < 0)
            return -1;
        asked = true;
        const json_t *own = json_object_get(json_object_get(counts, "indices"), ledger->name);
        bool holds_some = json_int_at(own, "primaries.docs.count", 0) > 0;
        if (holds_some && !ledger->hides && !final) {
            ledger_begin(ledger, true);
            *suspects = true;
            continue;
        }
        ledger->vetted = true;
        ledger->hides = holds_some;
        if (holds_some)
            ledger_fail(ledger, "it holds documents but shows none", true);
    }
    json_decref(counts);
    return 0;
}

int fleet_settle_logs(struct fleet *fleet, struct error *err)
{
    bool suspects = false;
    if (search_until_settled(fleet, err) < 0 || vet_silent_logs(&suspects, fleet, false, err) < 0)
        return -1;
    if (!suspects)
        return 0;
    clock_sleep_ms(SEARCH_LAG_MS + SEARCH_LAG_MS / 4);
    return search_until_settled(fleet, err) < 0 ? -1 : vet_silent_logs(&suspects, fleet, true, err);
}

#include "core/poll/fleet_parts.h"

#include <stdlib.h>

#include "core/base/clock.h"
#include "core/inspect/index_lookup.h"
#include "core/store/datasources.h"

/* A change met while confirming needs confirming in turn; a busy cluster must not keep a poll going. */
#define MOST_CONFIRMATIONS 4

struct fleet *fleet_new(struct http_client *http, bool watching)
{
    const struct settings *settings = http_settings(http);
    const char *datasource = settings->cluster.datasource;
    struct fleet *fleet = xmalloc(sizeof *fleet);
    *fleet = (struct fleet){
        .http = http,
        .settings = settings,
        .watching = watching,
        .limits = limits_from_settings(settings),
        .causes = team_causes_new(settings_causes(settings)),
        .poll_ms = settings->watch.interval,
        .slow_cycle_ms = settings->watch.sizes_interval,
        .retention_ms = settings->watch.retention,
        .reads_all = text_is_empty(datasource),
        .shaken = true,
    };
    if (!fleet->reads_all) {
        char *prefix = xasprintf(INDEX_PREFIX "%s_", datasource);
        fleet->own_prefix = name_sanitise(prefix);
        fleet->own_log = name_of_log(datasource);
        free(prefix);
    }
    return fleet;
}

void fleet_free(struct fleet *fleet)
{
    if (!fleet)
        return;
    for (size_t i = 0; i < fleet->ledgers.count; i++)
        ledger_free(fleet->ledgers.items[i].value);
    map_free(&fleet->ledgers);
    team_causes_unref(fleet->causes);
    inventory_free(&fleet->inventory);
    text_list_free(&fleet->logs);
    text_list_free(&fleet->unlistable);
    text_list_free(&fleet->disabled_sources);
    text_list_free(&fleet->news.changed);
    void *owned[] = {fleet->own_log,       fleet->own_prefix,    fleet->cluster_state, fleet->cluster_name,
                     fleet->logs_problem,  fleet->list_problem,  fleet->rows,          fleet->origins,
                     fleet->sizes_problem, fleet->health_problem};
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        free(owned[i]);
    free(fleet);
}

struct http_request fleet_request(const struct fleet *fleet, const char *path, const char *body)
{
    return (struct http_request){
        .method = body ? "POST" : "GET", .path = path, .body = body, .once = fleet->watching};
}

int fleet_check_reply(const struct http_reply *reply, struct error *err)
{
    if (reply->status / 100 == 2 || reply->status == 403)
        return 0;
    *err = reply->error;
    return -1;
}

int fleet_explain(const struct http_reply *reply, struct error *err)
{
    json_t *parsed = NULL;
    struct error why;
    if (err->kind == ERROR_MALFORMED && http_reply_json(&parsed, reply, &why) < 0)
        return error_set(err, ERROR_MALFORMED, "%s: %s", err->message, why.message);
    json_decref(parsed);
    return -1;
}

void fleet_note_problem(char **problem, const struct http_reply *reply)
{
    free(*problem);
    *problem = reply->status / 100 == 2 ? NULL : xstrdup(reply->error.message);
}

/* What was refused or found by id alone is not kept current by the searches. */
static void ask_again(struct fleet *fleet)
{
    for (size_t i = 0; i < fleet->inventory.stocks.count; i++) {
        struct stock *stock = fleet->inventory.stocks.items[i].value;
        if (stock->lookup != LOOKUP_ABSENT)
            stock->lookup = LOOKUP_NONE;
        if (stock->schedule.presence == PRESENCE_UNKNOWN)
            stock->schedule_asked = false;
    }
    for (size_t i = 0; i < fleet->ledgers.count; i++) {
        struct ledger *ledger = fleet->ledgers.items[i].value;
        ledger->vetted = false;
        for (size_t j = 0; j < ledger->slots.count; j++) {
            struct slot *slot = ledger->slots.items[j].value;
            if (slot->proof != PROOF_ABSENT)
                slot->proof = PROOF_NONE;
        }
    }
}

static int join_and_confirm(struct fleet *fleet, struct error *err)
{
    bool learnt = true;
    for (int round = 0; learnt; round++) {
        if (fleet_reread(fleet, err) < 0)
            return -1;
        fleet_join(fleet, clock_now_ms());
        if (round == MOST_CONFIRMATIONS)
            break;
        if (fleet_confirm(&learnt, fleet, err) < 0)
            return -1;
    }
    return 0;
}

/* True if the rows must be joined again. Without an answer, what was last known still holds. */
static bool read_disabled_sources(struct fleet *fleet)
{
    bool managed = false;
    for (size_t i = 0; i < fleet->row_count && !managed; i++)
        managed = datasources_may_manage(&fleet->rows[i].index);
    size_t before = fleet->disabled_sources.count;
    struct error unanswered;
    return managed &&
           datasources_read_disabled(&fleet->disabled_sources, fleet->http, true, &unanswered) == 0 &&
           before + fleet->disabled_sources.count > 0;
}

int fleet_poll(struct snapshot **out, struct fleet *fleet, bool thorough, struct error *err)
{
    int64_t began_ms = clock_now_ms(), steady_ms = clock_steady_ms();
    if (thorough || fleet->shaken) {
        fleet->listing = (struct chore){.wanted = true};
        fleet->slow_cycle_at = steady_ms;
    }
    fleet->slow_cycle = steady_ms >= fleet->slow_cycle_at;
    if (fleet->slow_cycle) {
        fleet->slow_cycle_at = steady_ms + fleet->slow_cycle_ms;
        ask_again(fleet);
    }
    if (fleet_gather(fleet, err) < 0 || join_and_confirm(fleet, err) < 0) {
        fleet->shaken = true;
        return -1;
    }
    if (fleet->slow_cycle && read_disabled_sources(fleet))
        fleet_join(fleet, clock_now_ms());
    if (!fleet->previous_ms && fleet_recall_beats(fleet, clock_now_ms()))
        fleet_join(fleet, clock_now_ms());
    *out = fleet_publish(fleet, clock_now_ms());
    fleet->shaken = false;
    fleet->previous_ms = began_ms;
    return 0;
}

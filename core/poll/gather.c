/* Decides what a poll must read, and reads it side by side. */
#include "core/poll/fleet_parts.h"

#include <stdlib.h>

#include "core/base/clock.h"
#include "core/store/log.h"
#include "core/store/schedule.h"

#define STATE_PATH "/_cluster/state/version?local=true&filter_path=state_uuid"
#define SCHEDULES_PATH \
    "/" SCHEDULE_INDEX "/_search?ignore_unavailable=true&preference=flintop&filter_path=aggregations"
#define SCHEDULES_QUERY "{\"size\":0,\"aggs\":{\"all\":{\"stats\":{\"field\":\"_seq_no\"}}}}"
/* A chore waits this many times as long as it took. */
#define CHORE_REST 10

enum part {
    PART_ENTRIES,
    PART_LIST,
    PART_HEALTH,
    PART_SIZES,
    PART_SCHEDULES,
    PART_COUNT,
};

struct volley {
    struct http_request requests[PART_COUNT];
    struct http_reply replies[PART_COUNT];
    enum part parts[PART_COUNT];
    bool taken[PART_COUNT];
    size_t count;
    struct text_list paths;

    struct fleet *fleet;
    int64_t began_ms;
    int rc;
    struct error *err;
};

static void add(struct volley *volley, const struct fleet *fleet, enum part part, char *path,
                const char *body)
{
    text_list_take(&volley->paths, path);
    volley->requests[volley->count] = fleet_request(fleet, path, body);
    volley->parts[volley->count++] = part;
}

static bool is_due(const struct chore *chore)
{
    return chore->wanted && clock_steady_ms() >= chore->allowed_ms;
}

/* Rest that was not needed is kept for one slow cycle, so that a change after a quiet spell is read at once.
 */
static void rest(struct chore *chore, const struct fleet *fleet, int64_t took_ms)
{
    int64_t earliest_ms = clock_steady_ms() - fleet->slow_cycle_ms, rest_ms = took_ms * CHORE_REST;
    chore->wanted = false;
    chore->allowed_ms = (chore->allowed_ms > earliest_ms ? chore->allowed_ms : earliest_ms) +
                        (rest_ms < fleet->slow_cycle_ms ? rest_ms : fleet->slow_cycle_ms);
}

/* Any index's change moves the cluster state. A user who may not see it is left with the slow cycle. */
static int read_cluster_state(bool *moved, struct fleet *fleet, struct error *err)
{
    struct http_request request = fleet_request(fleet, STATE_PATH, NULL);
    struct http_reply reply;
    http_send(&reply, fleet->http, &request);
    struct scanner scanner = scan_start(buffer_text(&reply.body));
    char *state = token_text(token_at(scan_value(&scanner), "state_uuid"));
    *moved = !state || !text_equal(state, fleet->cluster_state);
    fleet->listing.wanted |= state ? *moved : fleet->slow_cycle;
    free(fleet->cluster_state);
    fleet->cluster_state = state;
    int rc = reply.status == 0 ? -1 : 0;
    if (rc < 0)
        *err = reply.error;
    http_reply_free(&reply);
    return rc;
}

static void take_health(struct fleet *fleet, const struct http_reply *reply)
{
    fleet_note_problem(&fleet->health_problem, reply);
    struct scanner scanner = scan_start(fleet->health_problem ? "{}" : buffer_text(&reply->body));
    struct token health = scan_value(&scanner);
    char *status = token_text(token_at(health, "status"));
    fleet->health = health_parse(status);
    free(status);
    free(fleet->cluster_name);
    fleet->cluster_name = token_text(token_at(health, "cluster_name"));
    inventory_take_health(&fleet->inventory, token_at(health, "indices"));
}

static void take_sizes(struct fleet *fleet, const struct http_reply *reply)
{
    /* The indices that spoilt the listing spoilt this too. */
    struct http_reply again = {0};
    if (reply->status == 403 && fleet->unlistable.count) {
        char *pattern = fleet_pattern(fleet), *path = inventory_sizes_path(pattern);
        struct http_request request = fleet_request(fleet, path, NULL);
        http_send(&again, fleet->http, &request);
        reply = &again;
        free(path);
        free(pattern);
    }
    fleet_note_problem(&fleet->sizes_problem, reply);
    struct error why;
    if (!fleet->sizes_problem &&
        inventory_take_sizes(&fleet->inventory, buffer_text(&reply->body), true, &why) < 0)
        fleet->sizes_problem = xstrdup(why.message);
    if (reply->status == 403)
        inventory_forget_sizes(&fleet->inventory);
    http_reply_free(&again);
}

/* The totals only say that some schedule changed; they are then read by id. */
static void take_schedules(struct fleet *fleet, const struct http_reply *reply)
{
    uint64_t digest = reply->status == 200 ? hash_text(0, buffer_text(&reply->body)) : 0;
    if (digest == fleet->schedules_digest)
        return;
    fleet->schedules_digest = digest;
    for (size_t i = 0; i < fleet->inventory.stocks.count; i++)
        ((struct stock *)fleet->inventory.stocks.items[i].value)->schedule_asked = false;
}

static bool has_schedules(const struct fleet *fleet)
{
    for (size_t i = 0; i < fleet->inventory.stocks.count; i++) {
        const struct stock *stock = fleet->inventory.stocks.items[i].value;
        if (stock->definition && stock->definition->mode == MODE_SCHEDULED)
            return true;
    }
    return false;
}

static void take_clock(struct fleet *fleet, int64_t sent_ms, int64_t answered_ms)
{
    int64_t cluster_ms = fleet->news.cluster_now_ms;
    fleet->news.cluster_now_ms = 0;
    if (!cluster_ms)
        return;
    /* The cluster read its clock between the two. An offset that this allows is kept, so that it stays
     * steady. */
    int64_t least = cluster_ms - answered_ms, most = cluster_ms - sent_ms;
    if (least < NOTABLE_OFFSET_MS && most > -NOTABLE_OFFSET_MS)
        fleet->clock_offset_ms = 0;
    else if (fleet->clock_offset_ms < least - SECOND_MS || fleet->clock_offset_ms > most + SECOND_MS)
        fleet->clock_offset_ms = most;
}

static int take_part(struct fleet *fleet, enum part part, const struct http_reply *reply, int64_t took_ms,
                     struct error *err)
{
    switch (part) {
    case PART_ENTRIES:
        return fleet_absorb_logs(fleet, reply, err);
    case PART_LIST:
        rest(&fleet->listing, fleet, took_ms);
        return fleet_take_list(fleet, reply, err);
    case PART_HEALTH:
        take_health(fleet, reply);
        return 0;
    case PART_SIZES:
        take_sizes(fleet, reply);
        return 0;
    default:
        take_schedules(fleet, reply);
        return 0;
    }
}

static void take(struct volley *volley, size_t position)
{
    if (volley->rc == 0 && !volley->taken[position])
        volley->rc = take_part(volley->fleet, volley->parts[position], &volley->replies[position],
                               clock_steady_ms() - volley->began_ms, volley->err);
    volley->taken[position] = true;
}

/* These two are the large ones, depend on no other, and after a 2xx ask for nothing more. */
static void take_early(size_t position, void *context)
{
    struct volley *volley = context;
    if (volley->parts[position] == PART_ENTRIES || volley->parts[position] == PART_LIST)
        take(volley, position);
}

static int read_what_is_due(struct fleet *fleet, struct error *err)
{
    struct volley volley = {.fleet = fleet, .err = err};
    struct buffer searches = {0};
    if (is_due(&fleet->listing) && fleet->slow_cycle)
        text_list_free(&fleet->unlistable);
    char *pattern = fleet_pattern(fleet);
    const char *search_path = fleet_ask_logs(&searches, fleet, fleet->slow_cycle);
    if (search_path)
        add(&volley, fleet, PART_ENTRIES, xstrdup(search_path), buffer_text(&searches));
    if (is_due(&fleet->listing)) {
        add(&volley, fleet, PART_LIST, inventory_list_path(pattern), NULL);
        add(&volley, fleet, PART_HEALTH, inventory_health_path(), NULL);
    }
    if (fleet->slow_cycle)
        add(&volley, fleet, PART_SIZES, inventory_sizes_path(pattern), NULL);
    if (fleet->watching && has_schedules(fleet))
        add(&volley, fleet, PART_SCHEDULES, xstrdup(SCHEDULES_PATH), SCHEDULES_QUERY);

    int64_t sent_ms = clock_now_ms();
    volley.began_ms = clock_steady_ms();
    http_send_each(volley.replies, fleet->http, volley.requests, volley.count,
                   (struct http_hook){take_early, &volley});
    int64_t took_ms = clock_steady_ms() - volley.began_ms;
    for (size_t i = 0; i < volley.count; i++) {
        take(&volley, i);
        http_reply_free(&volley.replies[i]);
    }
    take_clock(fleet, sent_ms, sent_ms + took_ms);
    text_list_free(&volley.paths);
    buffer_free(&searches);
    free(pattern);
    return volley.rc < 0 ? -1 : fleet_settle_logs(fleet, err);
}

static void begin_ledgers(struct fleet *fleet)
{
    for (size_t i = 0; i < fleet->ledgers.count; i++) {
        struct ledger *ledger = fleet->ledgers.items[i].value;
        /* Shards share sequence numbers, so their totals can agree by chance. Flint's logs have one. */
        ledger_begin(ledger, ledger->index.shards > 1);
        /* A log that hides its documents would answer as if all were well. */
        ledger->settled = ledger->protected && !fleet->slow_cycle;
    }
}

/* A user who may not list the logs may still be allowed to read those that the indices point to. */
static bool guess_logs(struct fleet *fleet)
{
    size_t before = fleet->ledgers.count;
    for (size_t i = 0; !fleet->own_log && i < fleet->inventory.stocks.count; i++) {
        char *log = fleet_home_log(fleet, fleet->inventory.stocks.items[i].value);
        if (log && !map_get(&fleet->ledgers, log))
            ledger_begin(fleet_add_ledger(fleet, log), true);
        free(log);
    }
    return fleet->ledgers.count > before;
}

/* A data source's indices need not be named after it. */
static bool has_foreign_names(const struct fleet *fleet)
{
    const struct ledger *ledger = map_get(&fleet->ledgers, fleet->own_log);
    for (size_t i = 0; ledger && i < ledger->slots.count; i++) {
        const struct slot *slot = ledger->slots.items[i].value;
        if (!slot->nameless && !text_has_prefix(slot->name, fleet->own_prefix))
            return true;
    }
    return false;
}

static bool sees_nothing(const struct fleet *fleet)
{
    for (size_t i = 0; i < fleet->ledgers.count; i++)
        if (!((const struct ledger *)fleet->ledgers.items[i].value)->problem)
            return false;
    return fleet->list_problem && (fleet->logs_problem || fleet->ledgers.count);
}

int fleet_gather(struct fleet *fleet, struct error *err)
{
    bool moved = true;
    if (fleet->watching && read_cluster_state(&moved, fleet, err) < 0)
        return -1;
    if ((moved || fleet->shaken || fleet->logs_problem) && fleet_list_logs(fleet, err) < 0)
        return -1;
    if (fleet->own_log && fleet->slow_cycle)
        fleet_add_ledger(fleet, fleet->own_log);
    fleet->listing.wanted |=
        fleet->slow_cycle && (fleet->list_problem || fleet->health_problem || fleet->unlistable.count);
    begin_ledgers(fleet);
    if (read_what_is_due(fleet, err) < 0)
        return -1;
    if (fleet->logs_problem && fleet->slow_cycle && guess_logs(fleet) && fleet_settle_logs(fleet, err) < 0)
        return -1;
    if (sees_nothing(fleet))
        return error_set(err, ERROR_FORBIDDEN, "%s", fleet->list_problem);
    if (fleet->reads_all || !has_foreign_names(fleet))
        return 0;
    fleet->reads_all = true;
    fleet->listing = (struct chore){.wanted = true};
    fleet->slow_cycle = true;
    return read_what_is_due(fleet, err);
}

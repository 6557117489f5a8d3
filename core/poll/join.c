/* Pairs entries with data indices, and judges the rows. */
#include "core/poll/fleet_parts.h"

#include <stdlib.h>

#include "core/job/job.h"
#include "core/local/registry.h"
#include "core/poll/notes.h"
#include "core/store/datasources.h"

static const char *latest_id(const struct stock *stock)
{
    return stock && stock->definition ? stock->definition->latest_id : NULL;
}

static struct stock *find_stock(const struct inventory *inventory, const struct slot *slot)
{
    struct stock *named = map_get(&inventory->stocks, slot->name);
    if (named && text_equal(latest_id(named), slot->id))
        return named;
    if (!named)
        named = map_get(&inventory->by_alias, slot->name);
    /* A restored copy carries the original's latestId, and must not hide that the original is hollow. */
    return named ? named : map_get(&inventory->by_entry_id, slot->id);
}

/* Old and new Flint make different ids from one name. Where a log has both, the definition says which counts.
 */
static bool is_superseded(const struct ledger *ledger, const struct slot *slot, const struct stock *stock)
{
    const char *id = latest_id(stock);
    if (text_equal(id, slot->id))
        return false;
    const struct slot *rival = map_get(&ledger->slots, id);
    if (rival && text_equal(rival->name, slot->name))
        return true;
    char *newer = slot->old_id ? name_to_entry_id(slot->name) : NULL;
    bool superseded = map_get(&ledger->slots, newer) != NULL;
    free(newer);
    return superseded;
}

static struct snapshot_row *add_row(struct fleet *fleet, struct origin origin)
{
    fleet->origins[fleet->row_count] = origin;
    struct snapshot_row *row = &fleet->rows[fleet->row_count++];
    const struct stock *stock = origin.stock;
    *row = (struct snapshot_row){.index = {
                                     .data = {.docs = -1, .bytes = -1},
                                     .log_blocks = origin.ledger ? origin.ledger->index.blocks : 0,
                                     .clock_offset_ms = fleet->clock_offset_ms,
                                 }};
    if (stock) {
        row->index.name = stock->name;
        row->index.data = stock->data;
        row->index.definition = stock->definition;
        row->index.schedule = stock->schedule;
        if (row_mode(&row->index) == MODE_SCHEDULED && stock->schedule.presence == PRESENCE_UNKNOWN)
            row->index.unreadable = stock->refusal;
    }
    return row;
}

static void judge(struct snapshot_row *row, const struct fleet *fleet, const struct stock *stock,
                  int64_t now_ms)
{
    row->verdict = row_judge(&row->index, &fleet->limits, now_ms);
    row->notes = notes_of(row, stock, &fleet->limits, fleet->retention_ms, now_ms);
}

static const char *why_no_data(const struct fleet *fleet, const struct slot *slot)
{
    if (slot->nameless)
        return "the entry's id is not the name of a Flint index";
    if (slot->proof == PROOF_EXISTS && !fleet->list_problem)
        return "it exists, but this user is not shown its definition";
    return text_or(fleet->list_problem, "this user may not ask whether it exists");
}

static enum liveness find_liveness(struct fleet *fleet, const struct entry *entry, bool *looked)
{
    if (!entry_has_local_job(entry) ||
        (entry->state != STATE_REFRESHING && !state_is_transient(entry->state)))
        return LIVENESS_UNKNOWN;
    /* This machine may get its id while we watch. */
    struct error ignored;
    if (!*fleet->installation && !*looked &&
        installation_id(fleet->installation, fleet->settings, false, &ignored))
        *fleet->installation = '\0';
    *looked = true;
    return job_liveness(fleet->settings, fleet->installation, entry);
}

static void observe(struct index_row *row, const struct fleet *fleet, struct slot *slot, int64_t now_ms)
{
    slot_observe(slot, row, fleet->poll_ms, fleet->previous_ms, now_ms);
    /* Stillness proves a job dead only while its beats could have been written, and seen. */
    if (row->log_blocks || fleet->shaken)
        slot->still_ms = now_ms;
    row->seen_still_ms = slot->still_ms;
}

static void follow_verdict(struct snapshot_row *row, const struct fleet *fleet, struct slot *slot)
{
    const struct entry *entry = slot->entry;
    if (condition_has_cause(row->verdict.condition)) {
        if (!slot->cause)
            slot->cause = cause_of_entry(fleet->causes, entry);
        row->cause = slot->cause;
        row->verdict.fix = cause_fix(row->cause, row->verdict.fix);
    }
    row->verdict.acked &= slot->lapsed_ack_ms != entry->ack.until_ms;
}

static void join_slot(struct fleet *fleet, struct ledger *ledger, struct slot *slot, bool *looked,
                      int64_t now_ms)
{
    struct stock *stock = find_stock(&fleet->inventory, slot);
    if (is_superseded(ledger, slot, stock))
        return;
    struct snapshot_row *row = add_row(fleet, (struct origin){ledger, slot, stock});
    struct index_row *index = &row->index;
    index->datasource = log_datasource(ledger->name);
    index->entry_presence = PRESENCE_PRESENT;
    index->entry = slot->entry;
    if (!stock || text_list_has(&stock->aliases, slot->name))
        index->name = slot->name;
    if (stock) {
        stock->joined = fleet->joins;
        stock->lookup = LOOKUP_NONE;
        slot->proof = PROOF_NONE;
    } else if (slot->proof == PROOF_ABSENT) {
        index->data.presence = PRESENCE_ABSENT;
    } else {
        index->unreadable = why_no_data(fleet, slot);
    }
    index->source_disabled =
        text_list_has(&fleet->disabled_sources, index->datasource) && datasources_may_manage(index);
    index->liveness = find_liveness(fleet, slot->entry, looked);
    if (fleet->watching)
        observe(index, fleet, slot, now_ms);
    index->seen_changing_ms = slot->changing_ms;
    judge(row, fleet, stock, now_ms);
    follow_verdict(row, fleet, slot);
}

/* The log whose data source begins the name; of several, the longest. */
static const char *log_by_prefix(const struct fleet *fleet, const char *name)
{
    const char *best = text_has_prefix(name, text_or(fleet->own_prefix, " ")) ? fleet->own_log : NULL;
    for (size_t i = 0; i < fleet->logs.count; i++) {
        const char *log = fleet->logs.items[i], *datasource = log_datasource(log);
        const char *rest = name + strlen(INDEX_PREFIX);
        if (text_has_prefix(rest, datasource) && rest[strlen(datasource)] == '_' &&
            (!best || strlen(log) > strlen(best)))
            best = log;
    }
    return best;
}

char *fleet_home_log(const struct fleet *fleet, const struct stock *stock)
{
    if (!text_has_prefix(stock->name, INDEX_PREFIX))
        return NULL;
    return stock->catalog ? name_of_log(stock->catalog) : xstrdup(log_by_prefix(fleet, stock->name));
}

/* Why the entry may be where it cannot be seen, or NULL. */
static const char *why_no_entry(const struct fleet *fleet, const struct ledger *home)
{
    for (size_t i = 0; i < fleet->ledgers.count; i++) {
        const struct ledger *ledger = fleet->ledgers.items[i].value;
        if (ledger->problem && (ledger == home || !home || !*log_datasource(ledger->name)))
            return ledger->problem;
    }
    return home ? NULL : fleet->logs_problem;
}

static void join_stock(struct fleet *fleet, struct stock *stock, int64_t now_ms)
{
    char *log = fleet_home_log(fleet, stock);
    struct ledger *home = map_get(&fleet->ledgers, log);
    bool ours = fleet->own_log ? text_equal(log, fleet->own_log) : text_has_prefix(stock->name, INDEX_PREFIX);
    free(log);
    fleet->elsewhere += ours && stock->lookup == LOOKUP_ELSEWHERE;
    if (!ours || stock->lookup == LOOKUP_ELSEWHERE)
        return;
    struct snapshot_row *row = add_row(fleet, (struct origin){home, NULL, stock});
    const char *log_name = home ? home->name : fleet->own_log;
    row->index.datasource = log_name ? log_datasource(log_name) : stock->catalog;
    row->index.unreadable = why_no_entry(fleet, home);
    if (row->index.unreadable)
        stock->lookup = LOOKUP_NONE;
    else if (stock->lookup == LOOKUP_ABSENT)
        row->index.entry_presence = PRESENCE_ABSENT;
    else if (stock->lookup == LOOKUP_REFUSED)
        row->index.unreadable = stock->refusal;
    judge(row, fleet, stock, now_ms);
}

static void make_room(struct fleet *fleet)
{
    size_t most = fleet->inventory.stocks.count;
    for (size_t i = 0; i < fleet->ledgers.count; i++)
        most += ((const struct ledger *)fleet->ledgers.items[i].value)->slots.count;
    if (most <= fleet->row_room)
        return;
    fleet->row_room = most;
    fleet->rows = xreallocarray(fleet->rows, most, sizeof *fleet->rows);
    fleet->origins = xreallocarray(fleet->origins, most, sizeof *fleet->origins);
}

void fleet_join(struct fleet *fleet, int64_t now_ms)
{
    make_room(fleet);
    fleet->row_count = fleet->elsewhere = 0;
    fleet->joins++;
    bool looked_for_installation = false;
    for (size_t i = 0; i < fleet->ledgers.count; i++) {
        struct ledger *ledger = fleet->ledgers.items[i].value;
        for (size_t j = 0; j < ledger->slots.count; j++)
            join_slot(fleet, ledger, ledger->slots.items[j].value, &looked_for_installation, now_ms);
    }
    for (size_t i = 0; i < fleet->inventory.stocks.count; i++) {
        struct stock *stock = fleet->inventory.stocks.items[i].value;
        if (stock->joined != fleet->joins)
            join_stock(fleet, stock, now_ms);
    }
}

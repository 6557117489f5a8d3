/* Turns the fleet's rows, which lend from it, into a snapshot that stands alone. */
#include "core/poll/fleet_parts.h"

#include <stdlib.h>

#define TEXT_BLOCK_SIZE ((size_t)64 << 10)

/* Packs a snapshot's many short texts into a few blocks. */
struct packer {
    struct text_list *blocks;
    char *at;
    size_t room;
};

/* Neighbouring rows mostly share their data source and their reason. */
struct last_text {
    const char *original, *copy;
};

static const char *pack(struct packer *packer, const char *text)
{
    size_t size = strlen(text) + 1;
    if (size > packer->room) {
        packer->room = size > TEXT_BLOCK_SIZE ? size : TEXT_BLOCK_SIZE;
        packer->at = xmalloc(packer->room);
        text_list_take(packer->blocks, packer->at);
    }
    const char *copy = memcpy(packer->at, text, size);
    packer->at += size;
    packer->room -= size;
    return copy;
}

static const char *pack_shared(struct packer *packer, struct last_text *last, const char *text)
{
    if (text && text != last->original)
        *last = (struct last_text){text, pack(packer, text)};
    return text ? last->copy : NULL;
}

static bool has_trend(const struct fleet *fleet, size_t position)
{
    return fleet->watching && fleet->origins[position].stock;
}

static void draw_trend(struct trend *trend, const struct fleet *fleet, size_t position, int64_t now_ms)
{
    const struct origin *origin = &fleet->origins[position];
    *trend = origin->stock->trend;
    memset(trend->beats, -1, sizeof trend->beats);
    if (origin->slot)
        slot_draw_beats(trend->beats, origin->slot, &fleet->rows[position].index, fleet->poll_ms, now_ms);
}

/* Of all that a viewer can see of a row, but for ages, which it works out itself. */
static uint64_t digest_row(const struct fleet *fleet, size_t position, int64_t now_ms)
{
    const struct snapshot_row *row = &fleet->rows[position];
    const struct index_row *index = &row->index;
    const struct stock *stock = fleet->origins[position].stock;
    const struct entry *entry = index->entry;
    const int64_t facts[] = {
        entry ? entry->seq_no : -1,
        entry ? entry->primary_term : -1,
        entry ? entry->last_update_ms : -1,
        stock ? (int64_t)stock->digest : 0,
        index->entry_presence | index->data.presence << 4 | index->data.health << 8 | index->liveness << 12 |
            index->log_blocks << 16 | index->schedule.presence << 20 | index->source_disabled << 24,
        row->verdict.condition | row->verdict.severity << 8 | row->notes << 12,
        row->verdict.acked + 2 * index->schedule.enabled + 4 * (row_claim_left_ms(index, now_ms) > 0),
        index->data.docs,
        index->data.bytes,
        index->schedule.enabled_ms,
        index->schedule.interval_ms,
    };
    uint64_t digest = hash_text(hash_text(hash_text(0, index->name), index->datasource), index->unreadable);
    if (has_trend(fleet, position)) {
        struct trend trend;
        draw_trend(&trend, fleet, position, now_ms);
        digest = hash_bytes(hash_bytes(digest, trend.growth, sizeof trend.growth), trend.beats,
                            sizeof trend.beats);
    }
    return hash_bytes(digest, facts, sizeof facts);
}

static uint64_t digest_all(const struct fleet *fleet, const struct snapshot *snapshot, int64_t now_ms)
{
    const int64_t facts[] = {fleet->health, fleet->clock_offset_ms};
    uint64_t digest = hash_bytes(hash_text(0, fleet->cluster_name), facts, sizeof facts);
    for (size_t i = 0; i < snapshot->banner_count; i++)
        digest = hash_text(digest, snapshot->banners[i].text);
    for (size_t i = 0; i < fleet->row_count; i++)
        digest += digest_row(fleet, i, now_ms);
    return digest;
}

/* An ack is for one spell of a condition. Nothing in the entry says that a block came and went. */
static void lapse_acks(struct fleet *fleet)
{
    for (size_t i = 0; i < fleet->row_count; i++) {
        struct slot *slot = fleet->origins[i].slot;
        enum condition condition = fleet->rows[i].verdict.condition;
        if (slot && slot->entry->ack.condition && condition == CONDITION_OK)
            slot->lapsed_ack_ms = slot->entry->ack.until_ms;
    }
}

static void copy_rows(struct snapshot *snapshot, const struct fleet *fleet, int64_t now_ms)
{
    size_t trends = 0;
    for (size_t i = 0; i < fleet->row_count; i++)
        trends += has_trend(fleet, i);
    struct trend *trend = snapshot->trends = xreallocarray(NULL, trends, sizeof *trend);
    snapshot->rows = xreallocarray(NULL, fleet->row_count, sizeof *snapshot->rows);
    snapshot->row_count = fleet->row_count;
    struct packer packer = {.blocks = &snapshot->texts};
    struct last_text datasource = {0}, unreadable = {0};
    for (size_t i = 0; i < fleet->row_count; i++) {
        struct snapshot_row *row = &snapshot->rows[i];
        *row = fleet->rows[i];
        row->index.name = pack(&packer, row->index.name);
        row->index.datasource = pack_shared(&packer, &datasource, row->index.datasource);
        row->index.unreadable = pack_shared(&packer, &unreadable, row->index.unreadable);
        entry_ref(row->index.entry);
        definition_ref(row->index.definition);
        if (has_trend(fleet, i)) {
            draw_trend(trend, fleet, i, now_ms);
            row->trend = trend++;
        }
    }
}

struct snapshot *fleet_publish(struct fleet *fleet, int64_t now_ms)
{
    struct snapshot *snapshot = xcalloc(1, sizeof *snapshot);
    snapshot->references = 1;
    fleet_add_banners(snapshot, fleet, now_ms);
    if (fleet->watching) {
        lapse_acks(fleet);
        uint64_t digest = digest_all(fleet, snapshot, now_ms);
        if (digest == fleet->digest && !fleet->shaken) {
            snapshot_unref(snapshot);
            return NULL;
        }
        fleet->digest = digest;
    }
    snapshot->cluster_name = xstrdup(fleet->cluster_name);
    snapshot->causes = team_causes_ref(fleet->causes);
    snapshot->health = fleet->health;
    snapshot->taken_ms = now_ms;
    snapshot->clock_offset_ms = fleet->clock_offset_ms;
    copy_rows(snapshot, fleet, now_ms);
    snapshot_arrange(snapshot);
    return snapshot;
}

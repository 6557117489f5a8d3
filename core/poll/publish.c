#include "core/poll/publish.h"

#include <stdlib.h>

#include "core/model/freshness.h"
#include "core/poll/banners.h"

/* Neighbouring rows mostly share their data source and their reason, so the last copy is used again. */
struct last_text {
    const char *original, *copy;
};

static const char *copy_text(struct arena *arena, struct last_text *last, const char *text)
{
    if (text && text != last->original) {
        size_t size = strlen(text) + 1;
        *last = (struct last_text){text, memcpy(arena_alloc(arena, size), text, size)};
    }
    return text ? last->copy : NULL;
}

/* Only a watcher has trends, and only for rows with a data index. */
static void add_trends(struct snapshot *snapshot, struct join *join, int64_t poll_ms)
{
    size_t count = 0;
    for (size_t i = 0; i < join->count; i++)
        count += join->origins[i].index != NULL;
    struct trend *trend = snapshot->trends = xreallocarray(NULL, count, sizeof *trend);
    for (size_t i = 0; i < join->count; i++) {
        struct row_origin origin = join->origins[i];
        if (!origin.index)
            continue;
        *trend = origin.index->trend;
        memset(trend->beats, -1, sizeof trend->beats);
        if (origin.entry)
            cached_entry_beats(trend->beats, origin.entry, &join->rows[i].index, poll_ms, snapshot->taken_ms);
        join->rows[i].trend = trend++;
    }
}

static uint64_t digest_report(uint64_t digest, const struct job_report *report)
{
    const char *const texts[] = {report->ref.id, report->state_text, report->reason, report->link,
                                 report->problem};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        digest = hash_text(digest, texts[i]);
    return digest;
}

/* Covers all that a viewer can see of a row, except for ages, which the viewer works out itself. */
static uint64_t digest_row(const struct snapshot_row *row, const struct cached_index *cached, int64_t now_ms)
{
    const struct index_row *index = &row->index;
    const struct entry *entry = index->entry;
    const int64_t facts[] = {
        entry ? entry->seq_no : -1,
        entry ? entry->primary_term : -1,
        entry ? entry->last_update_ms : -1,
        index->rebuild ? index->rebuild->seq_no : -1,
        cached ? (int64_t)cached->digest : 0,
        index->entry_presence | index->data.presence << 4 | index->data.health << 8 | index->liveness << 12 |
            index->log_blocks << 16 | index->schedule.presence << 20 | index->source_disabled << 24,
        row->verdict.condition | row->verdict.severity << 8 | row->notes << 12,
        row->verdict.acked + 2 * index->schedule.enabled + 4 * (row_claim_left_ms(index, now_ms) > 0),
        index->data.docs,
        index->data.bytes,
        index->schedule.enabled_ms,
        index->schedule.interval_ms,
        index->freshness ? index->freshness->measured_ms : 0,
    };
    uint64_t digest = hash_text(hash_text(hash_text(0, index->name), index->datasource), index->unreadable);
    if (index->jobs)
        digest = digest_report(digest_report(digest, &index->jobs->current), &index->jobs->launch);
    if (row->trend) {
        digest = hash_bytes(digest, row->trend->growth, sizeof row->trend->growth);
        digest = hash_bytes(digest, row->trend->beats, sizeof row->trend->beats);
    }
    return hash_bytes(digest, facts, sizeof facts);
}

static uint64_t digest_all(const struct snapshot *snapshot, const struct join *join, const struct map *logs)
{
    const int64_t facts[] = {snapshot->health, snapshot->clock_offset_ms};
    uint64_t digest = hash_bytes(hash_text(0, snapshot->cluster_name), facts, sizeof facts);
    for (size_t i = 0; i < snapshot->banner_count; i++)
        digest = hash_text(digest, snapshot->banners[i].text);
    /* A state log that was created again may have other entries under the same sequence numbers. */
    for (size_t i = 0; i < logs->count; i++)
        digest += hash_text(0, ((const struct log_cache *)logs->items[i].value)->index.uuid);
    for (size_t i = 0; i < join->count; i++)
        digest += digest_row(&join->rows[i], join->origins[i].index, snapshot->taken_ms);
    return digest;
}

static void take_rows(struct snapshot *snapshot, struct join *join)
{
    snapshot->rows = join->rows;
    snapshot->row_count = join->count;
    join->rows = NULL;
    join->count = 0;
    struct last_text name = {0}, datasource = {0}, unreadable = {0};
    for (size_t i = 0; i < snapshot->row_count; i++) {
        struct snapshot_row *row = &snapshot->rows[i];
        row->index.name = copy_text(&snapshot->texts, &name, row->index.name);
        row->index.datasource = copy_text(&snapshot->texts, &datasource, row->index.datasource);
        row->index.unreadable = copy_text(&snapshot->texts, &unreadable, row->index.unreadable);
        entry_ref(row->index.entry);
        entry_ref(row->index.rebuild);
        job_reports_ref(row->index.jobs);
        definition_ref(row->index.definition);
        freshness_ref(row->index.freshness);
    }
}

struct snapshot *publish_snapshot(uint64_t *digest, struct join *join, const struct cluster_reader *cluster,
                                  struct team_causes *causes)
{
    struct snapshot *snapshot = xmalloc(sizeof *snapshot);
    *snapshot = (struct snapshot){.cluster_name = xstrdup(cluster->indices.cluster_name),
                                  .health = cluster->indices.cluster_health,
                                  .taken_ms = clock_now_ms(),
                                  .clock_offset_ms = cluster->clock_offset_ms,
                                  .causes = team_causes_ref(causes),
                                  .references = 1};
    banners_add(snapshot, join, cluster);
    if (cluster->client.watching) {
        add_trends(snapshot, join, http_settings(cluster->client.http)->watch.interval);
        uint64_t before = *digest;
        *digest = digest_all(snapshot, join, &cluster->logs.caches);
        if (*digest == before) {
            snapshot_unref(snapshot);
            return NULL;
        }
    }
    take_rows(snapshot, join);
    snapshot_arrange(snapshot);
    return snapshot;
}

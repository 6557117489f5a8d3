#include "core/poll/join.h"

#include <stdlib.h>

#include "core/job/job.h"
#include "core/poll/notes.h"
#include "core/store/datasources.h"

struct joining {
    struct join *join;
    const struct cluster_reader *cluster;
    const struct join_facts *facts;
    int64_t now_ms;
};

static const char *latest_id(const struct cached_index *index)
{
    return index && index->definition ? index->definition->latest_id : NULL;
}

/* The name comes first: a restored copy has the original's latestId, and must not hide a hollow original. */
static struct cached_index *find_index(const struct index_cache *cache, const struct cached_entry *cached)
{
    struct cached_index *index = map_get(&cache->by_name, cached->name);
    if (!index)
        index = map_get(&cache->by_alias, cached->name);
    return index ? index : map_get(&cache->by_entry_id, cached->id);
}

/* Old and new Flint make different ids from one name. If a state log has both, the definition says which
 * counts. */
static bool is_superseded(struct row_origin origin)
{
    const char *id = latest_id(origin.index);
    if (text_equal(id, origin.entry->id))
        return false;
    const struct cached_entry *rival = map_get(&origin.log->entries, id);
    if (rival && text_equal(rival->name, origin.entry->name))
        return true;
    char *newer = origin.entry->old_id ? name_to_entry_id(origin.entry->name) : NULL;
    bool superseded = map_get(&origin.log->entries, newer) != NULL;
    free(newer);
    return superseded;
}

static struct snapshot_row *add_row(const struct joining *joining, struct row_origin origin)
{
    struct join *join = joining->join;
    join->origins[join->count] = origin;
    struct snapshot_row *row = &join->rows[join->count++];
    *row = (struct snapshot_row){.index = {
                                     .data = {.docs = -1, .bytes = -1},
                                     .log_blocks = origin.log ? origin.log->index.blocks : 0,
                                     .clock_offset_ms = joining->cluster->clock_offset_ms,
                                 }};
    const struct cached_index *index = origin.index;
    if (index) {
        row->index.name = index->name;
        row->index.data = index->data;
        row->index.definition = index->definition;
        row->index.schedule = index->schedule;
        if (row_mode(&row->index) == MODE_SCHEDULED && index->schedule.presence == PRESENCE_UNKNOWN)
            row->index.unreadable = index->refusal;
    }
    return row;
}

static void judge(struct snapshot_row *row, const struct joining *joining, const struct cached_index *index)
{
    const struct join_facts *facts = joining->facts;
    row->index.lag_limit_ms = settings_lag_limit(facts->settings, row->index.name);
    row->index.freshness = facts->lag ? lag_cycle_find(facts->lag, &row->index) : NULL;
    row->verdict = row_judge(&row->index, &facts->limits, joining->now_ms);
    row->notes = notes_of(row, index, &facts->limits, facts->settings->watch.retention, joining->now_ms);
}

static const char *why_no_index(const struct cached_entry *cached, const char *list_problem)
{
    if (cached->nameless)
        return "the entry's id is not the name of a Flint index";
    if (cached->proof == PROOF_EXISTS && !list_problem)
        return "it exists, but this user is not shown its definition";
    return text_or(list_problem, "this user may not ask whether it exists");
}

static void add_job_facts(struct index_row *row, const struct joining *joining, struct cached_entry *cached)
{
    const struct join_facts *facts = joining->facts;
    row->source_disabled =
        text_list_has(&facts->disabled_sources, row->datasource) && datasources_may_manage(row);
    if (row->entry->state == STATE_REFRESHING || state_is_transient(row->entry->state))
        row->liveness = job_liveness(facts->settings, facts->installation, row->entry);
    row->jobs = job_cycle_reports(facts->jobs, row);
    if (joining->cluster->client.watching) {
        cached_entry_observe(cached, row, facts->settings->watch.interval, facts->previous_poll_ms,
                             joining->now_ms);
        /* Silence counts against a job only while it could write heartbeats and we could see them. */
        if (row->log_blocks || facts->needs_resync)
            cached->still_ms = joining->now_ms;
        row->seen_still_ms = cached->still_ms;
    }
    row->seen_changing_ms = cached->changing_ms;
}

static void join_entry(const struct joining *joining, struct log_cache *log, struct cached_entry *cached)
{
    struct cached_index *index = find_index(&joining->cluster->indices.cache, cached);
    struct row_origin origin = {log, cached, index};
    if (is_superseded(origin))
        return;
    struct snapshot_row *row = add_row(joining, origin);
    row->index.datasource = log_datasource(log->name);
    row->index.entry_presence = PRESENCE_PRESENT;
    row->index.entry = cached->entry;
    if (!index || text_list_has(&index->aliases, cached->name))
        row->index.name = cached->name;
    if (index) {
        index->joined = true;
        index->entry_search = ENTRY_NOT_ASKED;
        cached->proof = PROOF_NONE;
    } else if (cached->proof == PROOF_ABSENT) {
        row->index.data.presence = PRESENCE_ABSENT;
    } else {
        row->index.unreadable = why_no_index(cached, joining->cluster->indices.list_problem);
    }
    add_job_facts(&row->index, joining, cached);
    judge(row, joining, index);
    if (condition_has_cause(row->verdict.condition)) {
        if (!cached->cause)
            cached->cause = cause_of_entry(joining->facts->causes, cached->entry);
        row->cause = cached->cause;
    } else {
        row->cause = cause_of_ended_job(joining->facts->causes, &row->index, row->verdict.condition);
    }
    if (row->cause)
        row->verdict.fix = cause_fix(row->cause, row->verdict.fix);
    row->verdict.acked &= cached->expired_ack_ms != cached->entry->ack.until_ms;
}

/* The problem of a state log that may hold the index's entry and cannot be read, or NULL. */
static const char *why_no_entry(const struct log_reader *logs, const struct log_cache *home)
{
    for (size_t i = 0; i < logs->caches.count; i++) {
        const struct log_cache *log = logs->caches.items[i].value;
        if (log->problem && (log == home || !home || !*log_datasource(log->name)))
            return log->problem;
    }
    return home ? NULL : logs->problem;
}

static void join_index_without_entry(const struct joining *joining, struct cached_index *index)
{
    const struct log_reader *logs = &joining->cluster->logs;
    char *home_name = log_reader_home_of(logs, index->name, index->catalog);
    struct log_cache *home = map_get(&logs->caches, home_name);
    bool ours =
        logs->own_log ? text_equal(home_name, logs->own_log) : text_has_prefix(index->name, INDEX_PREFIX);
    free(home_name);
    joining->join->elsewhere += ours && index->entry_search == ENTRY_ELSEWHERE;
    if (!ours || index->entry_search == ENTRY_ELSEWHERE)
        return;
    struct snapshot_row *row = add_row(joining, (struct row_origin){home, NULL, index});
    const char *log_name = home ? home->name : logs->own_log;
    row->index.datasource = log_name ? log_datasource(log_name) : index->catalog;
    row->index.unreadable = why_no_entry(logs, home);
    if (row->index.unreadable)
        index->entry_search = ENTRY_NOT_ASKED;
    else if (index->entry_search == ENTRY_ABSENT)
        row->index.entry_presence = PRESENCE_ABSENT;
    else if (index->entry_search == ENTRY_REFUSED)
        row->index.unreadable = index->refusal;
    judge(row, joining, index);
}

/* An index that is being rebuilt has a row even while it has neither entry nor data. */
static void join_rebuild(const struct joining *joining, struct log_cache *log, struct cached_entry *record)
{
    struct join *join = joining->join;
    const char *name = record->entry->rebuild.index;
    size_t i = 0;
    while (i < join->count && !text_equal(join->rows[i].index.name, name))
        i++;
    if (i == join->count) {
        struct snapshot_row *added = add_row(joining, (struct row_origin){log, record, NULL});
        added->index.name = name;
        added->index.datasource = log_datasource(log->name);
        added->index.entry_presence = added->index.data.presence = PRESENCE_ABSENT;
    }
    join->rows[i].index.rebuild = record->entry;
    join->rows[i].cause = NULL;
    judge(&join->rows[i], joining, join->origins[i].index);
}

void join_rows(struct join *join, struct cluster_reader *cluster, const struct join_facts *facts)
{
    const struct map *logs = &cluster->logs.caches, *indices = &cluster->indices.cache.by_name;
    size_t most = indices->count;
    for (size_t i = 0; i < logs->count; i++)
        most += ((const struct log_cache *)logs->items[i].value)->entries.count;
    *join = (struct join){.rows = xreallocarray(join->rows, most, sizeof *join->rows),
                          .origins = xreallocarray(join->origins, most, sizeof *join->origins)};
    const struct joining joining = {join, cluster, facts, clock_now_ms()};
    struct row_origin *rebuilds = NULL;
    size_t rebuild_count = 0;
    for (size_t i = 0; i < logs->count; i++) {
        struct log_cache *log = logs->items[i].value;
        for (size_t j = 0; j < log->entries.count; j++) {
            struct cached_entry *cached = log->entries.items[j].value;
            if (cached->entry->rebuild.index)
                *ARRAY_PUSH(rebuilds, rebuild_count) = (struct row_origin){log, cached, NULL};
            else
                join_entry(&joining, log, cached);
        }
    }
    for (size_t i = 0; i < indices->count; i++) {
        struct cached_index *index = indices->items[i].value;
        if (!index->joined)
            join_index_without_entry(&joining, index);
        index->joined = false;
    }
    for (size_t i = 0; i < rebuild_count; i++)
        join_rebuild(&joining, rebuilds[i].log, rebuilds[i].entry);
    free(rebuilds);
}

void join_clear(struct join *join)
{
    free(join->rows);
    free(join->origins);
}

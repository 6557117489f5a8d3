#include "core/poll/cluster_reader.h"

#include <stdlib.h>

#include "core/store/cluster_clock.h"
#include "core/store/log.h"
#include "core/store/schedule.h"

#define STATE_PATH "/_cluster/state/version?local=true&filter_path=state_uuid"
#define SCHEDULES_PATH \
    "/" SCHEDULE_INDEX "/_search?ignore_unavailable=true&preference=flintop&filter_path=aggregations"
#define SCHEDULES_QUERY "{\"size\":0,\"aggs\":{\"all\":{\"stats\":{\"field\":\"_seq_no\"}}}}"
/* To spare the cluster, a throttled read that took 200 ms is not repeated for 2 s. */
#define THROTTLE_FACTOR 10

enum part {
    PART_ENTRIES,
    PART_LIST,
    PART_HEALTH,
    PART_SIZES,
    PART_SCHEDULES,
    PART_COUNT,
};

struct request_batch {
    struct http_request requests[PART_COUNT];
    struct http_reply replies[PART_COUNT];
    enum part parts[PART_COUNT];
    bool taken[PART_COUNT];
    size_t count;

    struct cluster_reader *cluster;
    int64_t began_ms;
    int rc;
    struct error *err;
};

void cluster_reader_init(struct cluster_reader *cluster, struct poll_client client)
{
    *cluster = (struct cluster_reader){.client = client, .indices.client = client};
    log_reader_init(&cluster->logs, client);
    cluster->indices.prefix = text_or(cluster->logs.own_prefix, INDEX_PREFIX);
}

void cluster_reader_clear(struct cluster_reader *cluster)
{
    index_reader_clear(&cluster->indices);
    log_reader_clear(&cluster->logs);
    free(cluster->state_uuid);
}

/* A quiet spell earns up to one slow cycle of credit, so that the first change after it is read at once. */
static void throttle_charge(struct throttle *throttle, int64_t took_ms, int64_t slow_cycle_ms)
{
    int64_t earliest_ms = clock_steady_ms() - slow_cycle_ms, pause_ms = took_ms * THROTTLE_FACTOR;
    throttle->wanted = false;
    throttle->allowed_ms = (throttle->allowed_ms > earliest_ms ? throttle->allowed_ms : earliest_ms) +
                           (pause_ms < slow_cycle_ms ? pause_ms : slow_cycle_ms);
}

/* The cluster state changes whenever any index does. For a user who may not see it, the definitions are read
 * in each slow cycle instead. */
MUST_CHECK static int read_cluster_state(bool *changed, struct cluster_reader *cluster, struct error *err)
{
    struct http_reply reply;
    poll_send(&reply, cluster->client, STATE_PATH, NULL);
    struct scanner scanner = scan_start(buffer_text(&reply.body));
    char *uuid = token_text(token_at(scan_value(&scanner), "state_uuid"));
    *changed = !uuid || !text_equal(uuid, cluster->state_uuid);
    cluster->listing.wanted |= uuid ? *changed : cluster->slow_cycle;
    free(cluster->state_uuid);
    cluster->state_uuid = uuid;
    int rc = reply.status == 0 ? error_copy(err, &reply.error) : 0;
    http_reply_free(&reply);
    return rc;
}

/* The totals only say that some schedule changed. All are then read again by id. */
static void take_schedule_totals(struct cluster_reader *cluster, const struct http_reply *reply)
{
    const struct map *indices = &cluster->indices.cache.by_name;
    uint64_t digest = reply->status == 200 ? hash_text(0, buffer_text(&reply->body)) : 0;
    for (size_t i = 0; digest != cluster->schedules_digest && i < indices->count; i++)
        ((struct cached_index *)indices->items[i].value)->schedule_asked = false;
    cluster->schedules_digest = digest;
}

static bool has_schedules(const struct map *indices)
{
    for (size_t i = 0; i < indices->count; i++) {
        const struct cached_index *index = indices->items[i].value;
        if (index->definition && index->definition->mode == MODE_SCHEDULED)
            return true;
    }
    return false;
}

/* The cluster read its clock at some moment between the two, which gives a range of possible offsets. The
 * offset in use is kept while it is near that range, so that ages do not jitter. */
static void take_clock(struct cluster_reader *cluster, int64_t sent_ms, int64_t answered_ms)
{
    int64_t cluster_ms = cluster->logs.news.cluster_now_ms;
    cluster->logs.news.cluster_now_ms = 0;
    if (!cluster_ms)
        return;
    int64_t least = cluster_ms - answered_ms, most = cluster_ms - sent_ms;
    if (least < NOTABLE_OFFSET_MS && most > -NOTABLE_OFFSET_MS)
        cluster->clock_offset_ms = 0;
    else if (cluster->clock_offset_ms < least - SECOND_MS || cluster->clock_offset_ms > most + SECOND_MS)
        cluster->clock_offset_ms = most;
}

static void add_request(struct request_batch *batch, enum part part, const char *path, const char *body)
{
    batch->requests[batch->count] = poll_request(batch->cluster->client, path, body);
    batch->parts[batch->count++] = part;
}

static void take_reply(struct request_batch *batch, size_t position)
{
    struct cluster_reader *cluster = batch->cluster;
    const struct http_reply *reply = &batch->replies[position];
    if (batch->rc < 0 || batch->taken[position])
        return;
    batch->taken[position] = true;
    switch (batch->parts[position]) {
    case PART_ENTRIES:
        batch->rc = log_reader_take_reply(&cluster->logs, reply, batch->err);
        break;
    case PART_LIST:
        throttle_charge(&cluster->listing, clock_steady_ms() - batch->began_ms,
                        http_settings(cluster->client.http)->watch.sizes_interval);
        batch->rc = index_reader_take_list(&cluster->indices, reply, batch->err);
        break;
    case PART_HEALTH:
        index_reader_take_health(&cluster->indices, reply);
        break;
    case PART_SIZES:
        index_reader_take_sizes(&cluster->indices, reply);
        break;
    default:
        take_schedule_totals(cluster, reply);
    }
}

/* The two large replies are parsed while the others are awaited. That is safe because they depend on no other
 * reply, and send no request after a 2xx. */
static void take_early(size_t position, void *context)
{
    struct request_batch *batch = context;
    if (batch->parts[position] == PART_ENTRIES || batch->parts[position] == PART_LIST)
        take_reply(batch, position);
}

MUST_CHECK static int read_what_is_due(struct cluster_reader *cluster, struct error *err)
{
    struct request_batch batch = {.cluster = cluster, .began_ms = clock_steady_ms(), .err = err};
    struct index_reader *indices = &cluster->indices;
    bool listing_due = cluster->listing.wanted && batch.began_ms >= cluster->listing.allowed_ms;
    if (listing_due && cluster->slow_cycle)
        text_list_free(&indices->unlistable);
    struct buffer searches = {0};
    char *list_path = index_reader_list_path(indices), *sizes_path = index_reader_sizes_path(indices);
    if (log_reader_write_searches(&searches, &cluster->logs, cluster->slow_cycle))
        add_request(&batch, PART_ENTRIES, LOG_SEARCH_PATH, buffer_text(&searches));
    if (listing_due) {
        add_request(&batch, PART_LIST, list_path, NULL);
        add_request(&batch, PART_HEALTH, INDEX_HEALTH_PATH, NULL);
    }
    if (cluster->slow_cycle)
        add_request(&batch, PART_SIZES, sizes_path, NULL);
    if (cluster->client.watching && has_schedules(&indices->cache.by_name))
        add_request(&batch, PART_SCHEDULES, SCHEDULES_PATH, SCHEDULES_QUERY);

    int64_t sent_ms = clock_now_ms();
    http_send_each(batch.replies, cluster->client.http, batch.requests, batch.count,
                   (struct http_hook){take_early, &batch});
    int64_t took_ms = clock_steady_ms() - batch.began_ms;
    for (size_t i = 0; i < batch.count; i++) {
        take_reply(&batch, i);
        http_reply_free(&batch.replies[i]);
    }
    take_clock(cluster, sent_ms, sent_ms + took_ms);
    buffer_free(&searches);
    free(sizes_path);
    free(list_path);
    return batch.rc < 0 ? -1 : log_reader_finish(&cluster->logs, err);
}

/* A user who may not list the state logs may still be allowed to read those that the indices point to. */
MUST_CHECK static int read_guessed_logs(struct log_reader *logs, const struct map *indices, struct error *err)
{
    size_t before = logs->caches.count;
    for (size_t i = 0; !logs->own_log && i < indices->count; i++) {
        const struct cached_index *index = indices->items[i].value;
        char *name = log_reader_home_of(logs, index->name, index->catalog);
        if (name && !map_get(&logs->caches, name))
            log_cache_begin(log_reader_watch(logs, name), true);
        free(name);
    }
    return logs->caches.count > before ? log_reader_finish(logs, err) : 0;
}

static bool has_entry_outside_prefix(const struct cluster_reader *cluster)
{
    if (cluster->indices.prefix != cluster->logs.own_prefix)
        return false;
    const struct log_cache *log = map_get(&cluster->logs.caches, cluster->logs.own_log);
    for (size_t i = 0; log && i < log->entries.count; i++) {
        const struct cached_entry *cached = log->entries.items[i].value;
        if (!cached->nameless && !text_has_prefix(cached->name, cluster->indices.prefix))
            return true;
    }
    return false;
}

static bool is_all_refused(const struct cluster_reader *cluster)
{
    const struct map *caches = &cluster->logs.caches;
    for (size_t i = 0; i < caches->count; i++)
        if (!((const struct log_cache *)caches->items[i].value)->problem)
            return false;
    return cluster->indices.list_problem && (cluster->logs.problem || caches->count);
}

/* No search notices when a refusal ends, or when an entry that was found only by id changes. */
static void begin_slow_cycle(struct cluster_reader *cluster)
{
    const struct index_reader *indices = &cluster->indices;
    cluster->next_slow_cycle_ms =
        clock_steady_ms() + http_settings(cluster->client.http)->watch.sizes_interval;
    cluster->listing.wanted |= indices->list_problem || indices->health_problem || indices->unlistable.count;
    for (size_t i = 0; i < indices->cache.by_name.count; i++) {
        struct cached_index *index = indices->cache.by_name.items[i].value;
        if (index->entry_search != ENTRY_ABSENT)
            index->entry_search = ENTRY_NOT_ASKED;
        if (index->schedule.presence == PRESENCE_UNKNOWN)
            index->schedule_asked = false;
    }
}

int cluster_reader_update(struct cluster_reader *cluster, bool everything, struct error *err)
{
    struct log_reader *logs = &cluster->logs;
    if (everything)
        cluster->listing = (struct throttle){.wanted = true};
    cluster->slow_cycle = everything || clock_steady_ms() >= cluster->next_slow_cycle_ms;
    if (cluster->slow_cycle)
        begin_slow_cycle(cluster);
    bool state_changed = true;
    if (cluster->client.watching && read_cluster_state(&state_changed, cluster, err) < 0)
        return -1;
    if ((state_changed || everything || logs->problem) && log_reader_list(logs, err) < 0)
        return -1;
    log_reader_begin(logs, cluster->slow_cycle);
    if (read_what_is_due(cluster, err) < 0)
        return -1;
    if (logs->problem && cluster->slow_cycle &&
        read_guessed_logs(logs, &cluster->indices.cache.by_name, err) < 0)
        return -1;
    if (is_all_refused(cluster))
        return error_set(err, ERROR_FORBIDDEN, "%s", cluster->indices.list_problem);
    if (!has_entry_outside_prefix(cluster))
        return 0;
    /* This data source has indices that are not named after it, so all Flint indices are listed from now on.
     */
    cluster->indices.prefix = INDEX_PREFIX;
    cluster->listing = (struct throttle){.wanted = true};
    cluster->slow_cycle = true;
    return read_what_is_due(cluster, err);
}

#include "core/poll/lag_cycle.h"

#include <pthread.h>
#include <stdlib.h>

#include "core/base/map.h"
#include "core/base/spawn.h"
#include "core/freshness/measure.h"

/* An index with a limit goes first, as if it had waited this many times as long. */
#define LIMIT_PRIORITY 4

/* What the thread needs of a row, and what came of it. It holds references to what the row points to. */
struct assignment {
    struct index_row row;
    char *name;
    int64_t urgency;
};

/* The last measurement of a data index. */
struct measured {
    char uuid[sizeof((struct data_index *)0)->uuid];
    struct freshness *freshness;
    int64_t at_ms;                             /* by the steady clock */
    int64_t job_start_ms, refresh_complete_ms; /* the entry's at that time */
    bool listed;
};

struct lag_cycle {
    const struct settings *settings;
    struct map measured;      /* by uuid; the poller's */
    struct http_client *http; /* these two are the thread's */
    struct meter meter;
    atomic_bool stopping;
    pthread_t thread;

    pthread_mutex_t lock; /* over the rest */
    pthread_cond_t wake;
    struct assignment *assignments;
    size_t count, done, collected;
    bool working;
    int64_t allowance;  /* of requests; a large table can overdraw it */
    int64_t allowed_ms; /* when that was last topped up, by the steady clock */
};

static void *work(void *context)
{
    struct lag_cycle *cycle = context;
    pthread_mutex_lock(&cycle->lock);
    while (!cycle->stopping) {
        cycle->working = cycle->working && cycle->done < cycle->count && cycle->allowance > 0;
        if (!cycle->working) {
            pthread_cond_wait(&cycle->wake, &cycle->lock);
            continue;
        }
        struct index_row *row = &cycle->assignments[cycle->done].row;
        pthread_mutex_unlock(&cycle->lock);
        cycle->meter.requests = 0;
        row->freshness = freshness_measure(&cycle->meter, cycle->http, row);
        pthread_mutex_lock(&cycle->lock);
        cycle->allowance -= cycle->meter.requests;
        cycle->done++;
    }
    pthread_mutex_unlock(&cycle->lock);
    return NULL;
}

static void drop_assignments(struct lag_cycle *cycle)
{
    for (size_t i = 0; i < cycle->count; i++) {
        struct assignment *assignment = &cycle->assignments[i];
        entry_unref(assignment->row.entry);
        definition_unref(assignment->row.definition);
        freshness_unref(assignment->row.freshness);
        free(assignment->name);
    }
    free(cycle->assignments);
    cycle->assignments = NULL;
    cycle->count = cycle->done = cycle->collected = 0;
}

static void forget_unlisted(struct lag_cycle *cycle)
{
    for (size_t i = cycle->measured.count; i-- > 0;) {
        struct measured *measured = cycle->measured.items[i].value;
        if (measured->listed) {
            measured->listed = false;
            continue;
        }
        map_remove(&cycle->measured, measured->uuid);
        freshness_unref(measured->freshness);
        free(measured);
    }
}

static void release(struct lag_cycle *cycle)
{
    drop_assignments(cycle);
    forget_unlisted(cycle);
    map_free(&cycle->measured);
    meter_close(&cycle->meter);
    http_client_free(cycle->http);
    pthread_cond_destroy(&cycle->wake);
    pthread_mutex_destroy(&cycle->lock);
    free(cycle);
}

int lag_cycle_start(struct lag_cycle **out, const struct settings *settings, struct error *err)
{
    struct lag_cycle *cycle = xmalloc(sizeof *cycle);
    *cycle = (struct lag_cycle){.settings = settings,
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .wake = PTHREAD_COND_INITIALIZER,
                                .allowance = settings->lag.budget,
                                .allowed_ms = clock_steady_ms()};
    cycle->meter = meter_open(settings, settings->cluster.timeout, &cycle->stopping);
    int rc = http_client_new(&cycle->http, settings, err);
    int failure = rc == 0 ? spawn_thread(&cycle->thread, work, cycle) : 0;
    if (failure)
        rc = error_set(err, ERROR_FAILED, "cannot start measuring lag: %s", strerror(failure));
    if (rc < 0)
        release(cycle);
    else
        *out = cycle;
    return rc;
}

void lag_cycle_free(struct lag_cycle *cycle)
{
    if (!cycle)
        return;
    pthread_mutex_lock(&cycle->lock);
    cycle->stopping = true;
    pthread_cond_signal(&cycle->wake);
    pthread_mutex_unlock(&cycle->lock);
    http_cancel(cycle->http);
    pthread_join(cycle->thread, NULL);
    release(cycle);
}

/* After a refresh, the last measurement would call the index behind when it has just caught up. */
static bool still_holds(const struct measured *measured, const struct index_row *row)
{
    return measured && measured->refresh_complete_ms == row->entry->refresh_complete_ms;
}

static void keep(struct lag_cycle *cycle, const struct index_row *row)
{
    struct measured *measured = map_get(&cycle->measured, row->data.uuid);
    if (!measured) {
        measured = xcalloc(1, sizeof *measured);
        text_copy(measured->uuid, sizeof measured->uuid, row->data.uuid);
        map_put(&cycle->measured, measured->uuid, measured);
    }
    freshness_unref(measured->freshness);
    measured->freshness = freshness_ref(row->freshness);
    measured->at_ms = clock_steady_ms();
    measured->job_start_ms = row->entry->job_start_ms;
    measured->refresh_complete_ms = row->entry->refresh_complete_ms;
}

void lag_cycle_collect(struct lag_cycle *cycle)
{
    pthread_mutex_lock(&cycle->lock);
    while (cycle->collected < cycle->done)
        keep(cycle, &cycle->assignments[cycle->collected++].row);
    pthread_mutex_unlock(&cycle->lock);
}

struct freshness *lag_cycle_find(const struct lag_cycle *cycle, const struct index_row *row)
{
    const struct measured *measured =
        row_has_freshness(row) ? map_get(&cycle->measured, row->data.uuid) : NULL;
    return still_holds(measured, row) ? measured->freshness : NULL;
}

static void top_up(struct lag_cycle *cycle, int64_t now_ms)
{
    int64_t budget = cycle->settings->lag.budget;
    if (now_ms - cycle->allowed_ms < cycle->settings->lag.interval)
        return;
    cycle->allowance = budget + (cycle->allowance < 0 ? cycle->allowance : 0);
    cycle->allowed_ms = now_ms;
}

static void assign_if_due(struct lag_cycle *cycle, const struct index_row *row, bool all, int64_t now_ms)
{
    if (!row_has_freshness(row))
        return;
    struct measured *measured = map_get(&cycle->measured, row->data.uuid);
    int64_t waited_ms = measured ? now_ms - measured->at_ms : INT64_MAX / LIMIT_PRIORITY;
    if (measured)
        measured->listed = true;
    if (still_holds(measured, row) && !all && waited_ms < cycle->settings->lag.interval &&
        measured->job_start_ms == row->entry->job_start_ms)
        return;
    struct assignment *assignment = ARRAY_PUSH(cycle->assignments, cycle->count);
    assignment->name = xstrdup(row->name);
    assignment->urgency = waited_ms * (row->lag_limit_ms ? LIMIT_PRIORITY : 1);
    assignment->row = (struct index_row){.name = assignment->name,
                                         .entry = entry_ref(row->entry),
                                         .definition = definition_ref(row->definition),
                                         .data = row->data,
                                         .liveness = row->liveness};
}

static int most_urgent_first(const void *first, const void *second)
{
    const struct assignment *a = first, *b = second;
    return (a->urgency < b->urgency) - (a->urgency > b->urgency);
}

void lag_cycle_offer(struct lag_cycle *cycle, const struct snapshot_row *rows, size_t count, bool all)
{
    int64_t now_ms = clock_steady_ms();
    pthread_mutex_lock(&cycle->lock);
    top_up(cycle, now_ms);
    if (!cycle->working && cycle->collected == cycle->done && cycle->allowance > 0) {
        drop_assignments(cycle);
        for (size_t i = 0; i < count; i++)
            assign_if_due(cycle, &rows[i].index, all, now_ms);
        forget_unlisted(cycle);
        cycle->working = cycle->count > 0;
        if (cycle->working) {
            qsort(cycle->assignments, cycle->count, sizeof *cycle->assignments, most_urgent_first);
            pthread_cond_signal(&cycle->wake);
        }
    }
    pthread_mutex_unlock(&cycle->lock);
}

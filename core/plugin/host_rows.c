/* The host functions that move rows and keep the checkpoint. */
#include "core/plugin/host.h"

#include <stdio.h>
#include <stdlib.h>

#include "core/base/clock.h"
#include "core/local/checkpoint.h"
#include "core/store/bulk.h"

/* A job that was replaced from another machine holds the checkpoint until its next beat tells it so. */
#define CHECKPOINT_WAIT_MS MINUTE_MS

static bool must_stop(void *context)
{
    const struct host *host = context;
    return host->shared->stop;
}

static bool keep_rejection(void *context, const char *id, const struct error *why)
{
    struct host *host = context;
    pthread_mutex_lock(&host->rejections.lock);
    bool wanted = host->rejections.wanted;
    if (wanted) {
        text_list_add(&host->rejections.ids, id);
        text_list_take(&host->rejections.causes, text_printable(why->message, false));
    }
    pthread_mutex_unlock(&host->rejections.lock);
    return wanted;
}

static char *take_last(struct text_list *list)
{
    return list->count ? list->items[--list->count] : NULL;
}

static const struct flintop_rejection *take_rejection(struct flintop_job *job)
{
    struct host *host = host_of(job);
    if (!host->bulk)
        return NULL;
    free(host->rejections.lent_id);
    free(host->rejections.lent_cause);
    pthread_mutex_lock(&host->rejections.lock);
    host->rejections.wanted = true;
    host->rejections.lent_id = take_last(&host->rejections.ids);
    host->rejections.lent_cause = take_last(&host->rejections.causes);
    pthread_mutex_unlock(&host->rejections.lock);
    host->rejections.lent = (struct flintop_rejection){host->rejections.lent_id, host->rejections.lent_cause};
    return host->rejections.lent_id ? &host->rejections.lent : NULL;
}

static void note_stall(void *context, int64_t since_ms, const struct error *why)
{
    struct stall *stall = &((struct host *)context)->shared->stalls[STALL_CLUSTER];
    if (since_ms)
        (void)snprintf(stall->why, sizeof stall->why, "the cluster does not take its rows: %.900s",
                       why->message);
    stall->since_ms = since_ms;
}

static void report_waiting(struct flintop_job *job, const char *why)
{
    struct stall *stall = &host_of(job)->shared->stalls[STALL_SOURCE];
    if (why)
        text_copy(stall->why, sizeof stall->why, why);
    if (!why || !stall->since_ms)
        stall->since_ms = why ? clock_steady_ms() : 0;
}

int host_rows_open(struct host *host, const char *job_id, const char *folder, const char *uuid,
                   struct error *err)
{
    int64_t deadline_ms = clock_steady_ms() + CHECKPOINT_WAIT_MS;
    struct flintop_job *job = &host->opened.job;
    while (checkpoint_open(&host->checkpoint, host->settings, folder, uuid, err) < 0)
        if (err->kind != ERROR_CONFLICT || clock_steady_ms() > deadline_ms || !job->host->wait(job, -1, 20))
            return -1;
    pthread_mutex_init(&host->rejections.lock, NULL);
    const struct bulk_hooks hooks = {host, must_stop, keep_rejection, note_stall};
    return bulk_new(&host->bulk, host->settings, job->index->name, job_id, hooks, err);
}

static struct host *enter(struct flintop_job *job)
{
    struct host *host = host_of(job);
    if (!host->bulk) {
        job->host->fail(job, FLINTOP_RETRY_FUTILE,
                        "rows can be written only in the run hook of a local plugin");
        return NULL;
    }
    atomic_store_explicit(&host->shared->inside_host, true, memory_order_relaxed);
    return host;
}

MUST_CHECK static int leave(struct host *host, int rc, struct error *err)
{
    atomic_store_explicit(&host->shared->inside_host, false, memory_order_relaxed);
    atomic_store_explicit(&host->shared->rows, bulk_rows_written(host->bulk), memory_order_relaxed);
    atomic_store_explicit(&host->shared->deleted, bulk_rows_deleted(host->bulk), memory_order_relaxed);
    /* OpenSearch calls a missing alias a missing index. */
    if (rc < 0 && err->kind == ERROR_NOT_FOUND)
        err->kind = ERROR_NO_ALIAS;
    return rc < 0 ? host_blame(host, FLINTOP_RETRY_UNKNOWN, err) : 0;
}

static int write_row(struct flintop_job *job, const char *id, const char *json, size_t length)
{
    struct host *host = enter(job);
    struct error err;
    return host ? leave(host, bulk_write(host->bulk, id, json, length, &err), &err) : -1;
}

static int delete_row(struct flintop_job *job, const char *id)
{
    struct host *host = enter(job);
    struct error err;
    return host ? leave(host, bulk_delete(host->bulk, id, &err), &err) : -1;
}

static int flush(struct flintop_job *job)
{
    struct host *host = enter(job);
    struct error err;
    return host ? leave(host, bulk_flush(host->bulk, &err), &err) : -1;
}

static int count_rows(struct flintop_job *job, uint64_t *count)
{
    struct host *host = enter(job);
    struct error err;
    return host ? leave(host, bulk_count(count, host->bulk, &err), &err) : -1;
}

static int sweep_rows(struct flintop_job *job, bool (*keep)(const char *id, void *context), void *context)
{
    struct host *host = enter(job);
    struct error err;
    return host ? leave(host, bulk_sweep(host->bulk, keep, context, &err), &err) : -1;
}

/* Rows before the checkpoint: it must never claim a row that is not acknowledged and searchable. */
static int commit(struct flintop_job *job)
{
    struct host *host = enter(job);
    struct error err;
    if (!host)
        return -1;
    int rc = bulk_publish(host->bulk, &err);
    if (rc == 0 && host->rejections.ids.count)
        rc = error_set(&err, ERROR_FAILED, "the plugin overlooked a rejected row: %s",
                       host->rejections.causes.items[0]);
    if (rc == 0 && checkpoint_commit(host->checkpoint, &err) < 0)
        rc = error_set(&err, ERROR_FAILED, "%s", err.message);
    return leave(host, rc, &err);
}

static const char *get(struct flintop_job *job, const char *key)
{
    struct host *host = host_of(job);
    return host->bulk ? checkpoint_get(host->checkpoint, key) : NULL;
}

static void put(struct flintop_job *job, const char *key, const char *value)
{
    struct host *host = host_of(job);
    if (host->checkpoint)
        checkpoint_put(host->checkpoint, key, value);
}

static void each(struct flintop_job *job, void (*visit)(const char *key, const char *value, void *context),
                 void *context)
{
    const struct host *host = host_of(job);
    if (host->checkpoint)
        checkpoint_each(host->checkpoint, visit, context);
}

void host_rows_fill_table(struct flintop_host *table)
{
    table->write_row = write_row;
    table->delete_row = delete_row;
    table->flush = flush;
    table->count_rows = count_rows;
    table->sweep_rows = sweep_rows;
    table->commit = commit;
    table->checkpoint_get = get;
    table->checkpoint_put = put;
    table->checkpoint_each = each;
    table->take_rejection = take_rejection;
    table->report_waiting = report_waiting;
}

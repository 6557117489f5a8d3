#include "core/store/bulk.h"

#include <stdlib.h>

#include "core/base/encoding.h"
#include "core/base/spawn.h"
#include "core/store/bulk_batch.h"
#include "core/store/fence.h"

#define SENDERS (BULK_CONNECTIONS - 1)
/* Batches start small, so that sending begins early, and double. */
#define FIRST_BATCH_BYTES ((size_t)256 << 10)
#define LARGEST_BATCH_BYTES ((size_t)2 << 20)

struct sender {
    struct bulk *bulk;
    struct bulk_connection connection;
    pthread_t thread;
    bool started;
};

struct bulk {
    const struct settings *settings;
    char *index, *job;
    unsigned renewals; /* of the alias */
    struct bulk_shared shared;
    bool fence_each;

    /* The calling thread's own. It sends a last, partial batch itself, so a small job starts no thread. */
    struct bulk_connection connection;
    struct bulk_batch filling;
    size_t batch_bytes;
    bool unpublished, ever_refreshed;

    struct sender senders[SENDERS];
    atomic_bool failed, closing;
    pthread_mutex_t lock; /* guards what follows */
    pthread_cond_t changed;
    struct bulk_batch waiting;
    int in_flight;
    struct error failure;
};

static bool must_stop(void *context)
{
    struct bulk *bulk = context;
    const struct bulk_hooks *hooks = &bulk->shared.hooks;
    return atomic_load(&bulk->closing) || atomic_load(&bulk->failed) ||
           (hooks->stopping && hooks->stopping(hooks->context));
}

MUST_CHECK static int open_connection(struct bulk_connection *connection, struct bulk *bulk, int number,
                                      struct error *err)
{
    *connection = (struct bulk_connection){
        .shared = &bulk->shared, .number = number, .stopping = must_stop, .context = bulk};
    if (http_client_new(&connection->http, bulk->settings, err) < 0)
        return -1;
    http_stop_when(connection->http, must_stop, bulk);
    return 0;
}

int bulk_new(struct bulk **out, const struct settings *settings, const char *index, const char *job,
             struct bulk_hooks hooks, struct error *err)
{
    struct bulk *bulk = xcalloc(1, sizeof *bulk);
    bulk->settings = settings;
    bulk->index = xstrdup(index);
    bulk->job = xstrdup(job);
    bulk->shared.hooks = hooks;
    bulk->shared.alias = url_escape(job);
    pthread_mutex_init(&bulk->shared.lock, NULL);
    /* AWS's guide says that a domain ignores the query of a signed POST. */
    bulk->fence_each = text_equal(settings->cluster.auth, "sigv4");
    bulk->batch_bytes = FIRST_BATCH_BYTES;
    pthread_mutex_init(&bulk->lock, NULL);
    pthread_cond_init(&bulk->changed, NULL);
    if (open_connection(&bulk->connection, bulk, SENDERS, err) < 0) {
        bulk_free(bulk);
        return -1;
    }
    *out = bulk;
    return 0;
}

void bulk_free(struct bulk *bulk)
{
    if (!bulk)
        return;
    pthread_mutex_lock(&bulk->lock);
    atomic_store(&bulk->closing, true);
    pthread_cond_broadcast(&bulk->changed);
    pthread_mutex_unlock(&bulk->lock);
    for (struct sender *sender = bulk->senders; sender < bulk->senders + SENDERS; sender++) {
        if (sender->started) {
            http_cancel(sender->connection.http);
            pthread_join(sender->thread, NULL);
        }
        http_client_free(sender->connection.http);
    }
    http_client_free(bulk->connection.http);
    pthread_cond_destroy(&bulk->changed);
    pthread_mutex_destroy(&bulk->lock);
    buffer_free(&bulk->filling.body);
    buffer_free(&bulk->waiting.body);
    pthread_mutex_destroy(&bulk->shared.lock);
    free(bulk->shared.alias);
    free(bulk->index);
    free(bulk->job);
    free(bulk);
}

static void record_failure(struct bulk *bulk, const struct error *why)
{
    pthread_mutex_lock(&bulk->lock);
    if (!atomic_load(&bulk->failed))
        bulk->failure = *why;
    atomic_store(&bulk->failed, true);
    pthread_cond_broadcast(&bulk->changed);
    pthread_mutex_unlock(&bulk->lock);
}

/* The failure is written once, before the flag is raised, so reading it needs no lock. */
MUST_CHECK static int outcome(struct bulk *bulk, struct error *err)
{
    return atomic_load(&bulk->failed) ? error_copy(err, &bulk->failure) : 0;
}

MUST_CHECK static int fail(struct bulk *bulk, const struct error *why, struct error *err)
{
    record_failure(bulk, why);
    return error_copy(err, &bulk->failure);
}

static void deliver(struct bulk *bulk, struct bulk_batch *batch, const struct bulk_connection *connection)
{
    struct error why;
    if (bulk_batch_send(batch, connection, &why) < 0)
        record_failure(bulk, &why);
    if (batch->body.capacity > 3 * LARGEST_BATCH_BYTES)
        buffer_free(&batch->body); /* a huge row should not raise the job's memory for good */
}

static void swap_batches(struct bulk_batch *a, struct bulk_batch *b)
{
    struct bulk_batch held = *a;
    *a = *b;
    *b = held;
}

static void *run_sender(void *context)
{
    struct sender *sender = context;
    struct bulk *bulk = sender->bulk;
    struct bulk_batch batch = {0};
    pthread_mutex_lock(&bulk->lock);
    while (!atomic_load(&bulk->closing)) {
        if (!bulk->waiting.items) {
            pthread_cond_wait(&bulk->changed, &bulk->lock);
            continue;
        }
        swap_batches(&batch, &bulk->waiting);
        bulk->in_flight++;
        pthread_cond_broadcast(&bulk->changed);
        pthread_mutex_unlock(&bulk->lock);
        deliver(bulk, &batch, &sender->connection);
        pthread_mutex_lock(&bulk->lock);
        bulk->in_flight--;
        pthread_cond_broadcast(&bulk->changed);
    }
    pthread_mutex_unlock(&bulk->lock);
    buffer_free(&batch.body);
    return NULL;
}

MUST_CHECK static int start_sender(struct sender *sender, struct bulk *bulk, struct error *err)
{
    sender->bulk = bulk;
    if (open_connection(&sender->connection, bulk, (int)(sender - bulk->senders), err) < 0)
        return -1;
    sender->started = spawn_thread(&sender->thread, run_sender, sender) == 0;
    return sender->started ? 0 : error_set(err, ERROR_FAILED, "cannot start a thread to send rows");
}

/* One batch waits beside those in flight, so a sender that finishes never idles. */
MUST_CHECK static int hand_over(struct bulk *bulk, struct error *err)
{
    struct error why;
    for (struct sender *sender = bulk->senders; sender < bulk->senders + SENDERS; sender++)
        if (!sender->started && start_sender(sender, bulk, &why) < 0)
            return fail(bulk, &why, err);
    pthread_mutex_lock(&bulk->lock);
    while (bulk->waiting.items)
        pthread_cond_wait(&bulk->changed, &bulk->lock);
    swap_batches(&bulk->filling, &bulk->waiting);
    pthread_cond_broadcast(&bulk->changed);
    pthread_mutex_unlock(&bulk->lock);
    if (bulk->batch_bytes < LARGEST_BATCH_BYTES)
        bulk->batch_bytes *= 2;
    return outcome(bulk, err);
}

MUST_CHECK static int add(struct bulk *bulk, const char *id, const char *row, size_t length,
                          struct error *err)
{
    struct error why;
    if (outcome(bulk, err) < 0)
        return -1;
    if (bulk_batch_add(&bulk->filling, id, row, length, bulk->fence_each, &why) < 0)
        return fail(bulk, &why, err);
    bulk->unpublished = true;
    return bulk_batch_bytes(&bulk->filling) >= bulk->batch_bytes ? hand_over(bulk, err) : 0;
}

int bulk_write(struct bulk *bulk, const char *id, const char *json, size_t length, struct error *err)
{
    return add(bulk, id, json ? json : "", json ? length : 0, err);
}

MUST_CHECK static int renew_alias(struct bulk *bulk, struct error *err)
{
    if (bulk_flush(bulk, err) < 0)
        return -1;
    struct bulk_retries retries = {0};
    struct error why;
    bulk->renewals++;
    while (fence_renew(bulk->connection.http, bulk->index, bulk->job, bulk->renewals, &why) < 0)
        if (bulk_wait_to_retry(&bulk->connection, &retries, 0, &why) < 0)
            return fail(bulk, &why, err);
    bulk_end_stall(&bulk->connection);
    char *alias = fence_alias(bulk->job, bulk->renewals);
    free(bulk->shared.alias);
    bulk->shared.alias = url_escape(alias);
    free(alias);
    atomic_store(&bulk->shared.unanswered, false);
    return 0;
}

int bulk_delete(struct bulk *bulk, const char *id, struct error *err)
{
    if (atomic_load(&bulk->shared.unanswered) && renew_alias(bulk, err) < 0)
        return -1;
    return add(bulk, id, NULL, 0, err);
}

int bulk_flush(struct bulk *bulk, struct error *err)
{
    if (outcome(bulk, err) < 0)
        return -1;
    if (bulk->filling.items && !bulk->senders[0].started)
        deliver(bulk, &bulk->filling, &bulk->connection);
    else if (bulk->filling.items && hand_over(bulk, err) < 0)
        return -1;
    pthread_mutex_lock(&bulk->lock);
    while (bulk->waiting.items || bulk->in_flight)
        pthread_cond_wait(&bulk->changed, &bulk->lock);
    pthread_mutex_unlock(&bulk->lock);
    return outcome(bulk, err);
}

int bulk_publish(struct bulk *bulk, struct error *err)
{
    if (bulk_flush(bulk, err) < 0)
        return -1;
    if (!bulk->unpublished)
        return 0;
    struct error why;
    json_t *answer = NULL;
    if (bulk_post(&answer, &bulk->connection, "_refresh", &why) < 0) {
        error_prefix(&why, "cannot make the rows searchable");
        return fail(bulk, &why, err);
    }
    json_decref(answer);
    bulk->unpublished = false;
    bulk->ever_refreshed = true;
    return 0;
}

/* An earlier job may have been killed between its writes and its refresh. */
MUST_CHECK static int publish_all(struct bulk *bulk, struct error *err)
{
    bulk->unpublished |= !bulk->ever_refreshed;
    return bulk_publish(bulk, err);
}

int bulk_count(uint64_t *count, struct bulk *bulk, struct error *err)
{
    if (publish_all(bulk, err) < 0)
        return -1;
    struct error why = {.kind = ERROR_MALFORMED, .message = "the reply holds no count"};
    json_t *answer = NULL;
    IGNORE_FAILURE(bulk_post(&answer, &bulk->connection, "_count", &why)); /* reported below */
    int64_t found = json_int_at(answer, "count", -1);
    json_decref(answer);
    if (found < 0) {
        error_prefix(&why, "cannot count the rows");
        return fail(bulk, &why, err);
    }
    *count = (uint64_t)found;
    return 0;
}

struct sweep {
    struct bulk *bulk;
    bool (*keep)(const char *id, void *context);
    void *context;
};

MUST_CHECK static int delete_unless_kept(const char *id, void *context, struct error *err)
{
    const struct sweep *sweep = context;
    return sweep->keep(id, sweep->context) ? 0 : bulk_delete(sweep->bulk, id, err);
}

int bulk_sweep(struct bulk *bulk, bool (*keep)(const char *id, void *context), void *context,
               struct error *err)
{
    if (publish_all(bulk, err) < 0)
        return -1;
    struct sweep sweep = {bulk, keep, context};
    struct error why;
    if (bulk_visit_ids(&bulk->connection, delete_unless_kept, &sweep, &why) < 0)
        return fail(bulk, &why, err);
    return bulk_flush(bulk, err);
}

uint64_t bulk_rows_written(const struct bulk *bulk)
{
    return atomic_load(&bulk->shared.written);
}

uint64_t bulk_rows_deleted(const struct bulk *bulk)
{
    return atomic_load(&bulk->shared.deleted);
}

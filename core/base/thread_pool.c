#include "core/base/thread_pool.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <time.h>

enum {
    WINDOW = 2 * THREAD_POOL_MOST_WORKERS,
    IDLE_NANOSECONDS = 100000000
};

struct thread_pool {
    struct thread_pool_work *work;
    pthread_mutex_t lock;
    pthread_cond_t item_ready, room_made;
    size_t workers, started, finished;
    bool ready[WINDOW];
};

size_t thread_pool_size(void)
{
    cpu_set_t allowed;
    size_t count = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (size_t)CPU_COUNT(&allowed) : 1;
    return count < THREAD_POOL_MOST_WORKERS ? count : THREAD_POOL_MOST_WORKERS;
}

static void *run_worker(void *argument)
{
    struct thread_pool *pool = argument;
    pthread_mutex_lock(&pool->lock);
    size_t worker = pool->workers++;
    while (!pool->work->abandoned && pool->started < pool->work->item_count) {
        if (pool->started - pool->finished == WINDOW) {
            pthread_cond_wait(&pool->room_made, &pool->lock);
            continue;
        }
        size_t item = pool->started++;
        pthread_mutex_unlock(&pool->lock);
        pool->work->work(pool->work->context, worker, item);
        pthread_mutex_lock(&pool->lock);
        pool->ready[item % WINDOW] = true;
        pthread_cond_signal(&pool->item_ready);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

/* Waits a moment for the next item in order. */
static bool await_item(struct thread_pool *pool)
{
    struct timespec limit;
    clock_gettime(CLOCK_MONOTONIC, &limit);
    limit.tv_sec += (limit.tv_nsec + IDLE_NANOSECONDS) / 1000000000;
    limit.tv_nsec = (limit.tv_nsec + IDLE_NANOSECONDS) % 1000000000;
    pthread_mutex_lock(&pool->lock);
    if (!pool->ready[pool->finished % WINDOW])
        pthread_cond_clockwait(&pool->item_ready, &pool->lock, CLOCK_MONOTONIC, &limit);
    bool ready = pool->ready[pool->finished % WINDOW];
    pthread_mutex_unlock(&pool->lock);
    return ready;
}

static void collect(struct thread_pool *pool)
{
    struct thread_pool_work *work = pool->work;
    while (!work->abandoned && pool->finished < work->item_count) {
        bool ready = await_item(pool);
        bool going = ready ? work->finish(work->context, pool->finished) : work->idle(work->context);
        pthread_mutex_lock(&pool->lock);
        if (ready)
            pool->ready[pool->finished++ % WINDOW] = false;
        work->abandoned = !going;
        pthread_cond_broadcast(&pool->room_made);
        pthread_mutex_unlock(&pool->lock);
    }
}

int thread_pool_run(struct thread_pool_work *work, struct error *err)
{
    struct thread_pool pool = {
        .work = work,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .item_ready = PTHREAD_COND_INITIALIZER,
        .room_made = PTHREAD_COND_INITIALIZER,
    };
    pthread_t threads[THREAD_POOL_MOST_WORKERS];
    size_t count = 0;
    int cause = 0;
    while (!cause && count < work->worker_count && count < work->item_count) {
        cause = pthread_create(&threads[count], NULL, run_worker, &pool);
        count += !cause;
    }
    if (cause && !count) {
        errno = cause;
        return error_errno(err, "cannot start a thread");
    }
    collect(&pool);
    while (count)
        pthread_join(threads[--count], NULL);
    return 0;
}

/* Works on numbered items on several threads, and hands them back in order on the caller's. */
#ifndef FLINTOP_BASE_THREAD_POOL_H
#define FLINTOP_BASE_THREAD_POOL_H

#include <stdatomic.h>
#include <stdbool.h>

#include "core/base/error.h"

enum {
    THREAD_POOL_MOST_WORKERS = 4
};

struct thread_pool_work {
    void *context;
    size_t item_count, worker_count;
    /* On a worker's thread; it should return soon once `abandoned` is set. */
    void (*work)(void *context, size_t worker, size_t item);
    /* On the caller's thread: `finish` is called for each item in order, and `idle` a few times a second
     * while it waits. Either can abandon the work by returning false. */
    bool (*finish)(void *context, size_t item);
    bool (*idle)(void *context);
    atomic_bool abandoned;
};

/* A worker for each processor that this process may use, within the limit. */
size_t thread_pool_size(void);
/* Returns when every thread has ended; -1 if none could be started. Workers stay only a few items ahead. */
MUST_CHECK int thread_pool_run(struct thread_pool_work *work, struct error *err);

#endif

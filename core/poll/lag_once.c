#include "core/poll/lag_once.h"

#include <stdlib.h>

#include "core/base/spawn.h"
#include "core/freshness/measure.h"

/* Besides the caller's. */
#define MORE_THREADS 3

struct measuring {
    struct snapshot_row **rows;
    size_t count;
    atomic_size_t next;
    struct meter meter;
};

static void measure_rows(struct measuring *measuring, struct http_client *http)
{
    struct meter meter = measuring->meter; /* its clients are shared, and its counts are not */
    for (size_t at = 0; (at = measuring->next++) < measuring->count;)
        measuring->rows[at]->index.freshness = freshness_measure(&meter, http, &measuring->rows[at]->index);
}

/* A thread that cannot start leaves its share to the others. */
static void *help(void *context)
{
    struct measuring *measuring = context;
    struct http_client *http = NULL;
    struct error ignored;
    if (http_client_new(&http, measuring->meter.settings, &ignored) == 0)
        measure_rows(measuring, http);
    http_client_free(http);
    return NULL;
}

void snapshot_measure(struct snapshot *snapshot, struct http_client *http, row_chooser *wanted,
                      const void *context)
{
    struct measuring measuring = {0};
    for (struct snapshot_row *row = snapshot->rows; row < snapshot->rows + snapshot->row_count; row++)
        if (!row->index.freshness && row_has_freshness(&row->index) && wanted(row, context))
            *ARRAY_PUSH(measuring.rows, measuring.count) = row;
    if (!measuring.count)
        return;
    measuring.meter = meter_open(http_settings(http), http_settings(http)->cluster.timeout, NULL);
    pthread_t threads[MORE_THREADS];
    size_t started = 0;
    while (started < MORE_THREADS && started + 1 < measuring.count &&
           spawn_thread(&threads[started], help, &measuring) == 0)
        started++;
    measure_rows(&measuring, http);
    while (started)
        pthread_join(threads[--started], NULL);
    meter_close(&measuring.meter);

    const struct limits limits = limits_from_settings(http_settings(http));
    for (size_t i = 0; i < measuring.count; i++) {
        struct snapshot_row *row = measuring.rows[i];
        if (condition_is_healthy(row->verdict.condition))
            row->verdict = row_judge(&row->index, &limits, snapshot->taken_ms);
    }
    free(measuring.rows);
    snapshot_arrange(snapshot);
}

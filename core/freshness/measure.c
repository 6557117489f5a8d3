#include "core/freshness/measure.h"

#include "core/freshness/pending.h"
#include "core/freshness/spark_checkpoint.h"
#include "core/store/rows.h"

/* While S3 is away, each index would wait out a time-out of its own: eighty times, in a plan for eighty. */
#define OUTAGE_MS (30 * SECOND_MS)
/* A plan can do without the checkpoint, and somebody is waiting for it. */
#define PLAN_TIMEOUT_MS (5 * SECOND_MS)

static _Atomic int64_t outage_ends_ms; /* by the steady clock */

static bool is_out_of_reach(const char *location)
{
    return clock_steady_ms() < outage_ends_ms && !storage_local_path(location);
}

static void note_failure(const struct error *err)
{
    if (err->kind == ERROR_UNREACHABLE)
        outage_ends_ms = clock_steady_ms() + OUTAGE_MS;
}

MUST_CHECK static int count_pending(struct freshness *out, struct meter *meter, const struct index_row *row,
                                    struct error *err)
{
    if (row->definition->local)
        return pending_locally(out, meter, row, err);
    if (is_out_of_reach(definition_option(row->definition, "checkpoint_location")))
        return error_set(err, ERROR_UNREACHABLE, "S3 did not answer a moment ago");
    int rc = pending_on_spark(out, meter, row, err);
    if (rc < 0)
        note_failure(err);
    return rc;
}

struct freshness *freshness_measure(struct meter *meter, struct http_client *http,
                                    const struct index_row *row)
{
    /* Timed from before the reading, so that a slow listing does not add to the lag. */
    struct freshness *freshness = freshness_new(clock_now_ms());
    struct error err;
    if (row_follows_checkpoint(row) && count_pending(freshness, meter, row, &err) < 0)
        freshness->pending.unknown = xstrdup(err.message);

    struct time_column column = definition_time_column(row->definition);
    if (!column.name)
        return freshness;
    meter->requests++;
    if (newest_row_time(&freshness->newest_row_ms, http, row->name, column, freshness->measured_ms, &err) <
        0) {
        freshness->newest_row_ms = 0;
        freshness->newest_row_unknown = xstrdup(err.message);
    } else if (!freshness->newest_row_ms) {
        freshness->newest_row_unknown = xasprintf("no row has a past time in %s", column.name);
    }
    return freshness;
}

struct freshness *freshness_measure_once(struct http_client *http, const struct index_row *row)
{
    if (!row_has_freshness(row))
        return NULL;
    struct meter meter = meter_open(http_settings(http), http_settings(http)->cluster.timeout, NULL);
    struct freshness *freshness = freshness_measure(&meter, http, row);
    meter_close(&meter);
    return freshness;
}

struct last_batch freshness_last_batch(const struct settings *settings, const char *location)
{
    struct last_batch batch = {.status = BATCH_UNKNOWN};
    if (!location || !settings->lag.locations || is_out_of_reach(location))
        return batch;
    struct meter meter = meter_open(settings, PLAN_TIMEOUT_MS, NULL);
    struct spark_checkpoint checkpoint;
    struct error err;
    if (spark_checkpoint_open(&checkpoint, &meter, location, &err) == 0)
        IGNORE_FAILURE(spark_checkpoint_last_batch(&batch, &checkpoint, &err)); /* it stays unknown */
    else if (err.kind == ERROR_NOT_FOUND)
        batch.status = BATCH_NO_CHECKPOINT;
    else
        note_failure(&err);
    meter_close(&meter);
    return batch;
}

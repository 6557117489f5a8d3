/* What the two halves of a Spark job's monitor share. */
#ifndef FLINTOP_JOB_SPARK_WATCH_H
#define FLINTOP_JOB_SPARK_WATCH_H

#include "core/job/spark_evidence.h"
#include "core/job/worker.h"
#include "core/store/log.h"

struct spark_watch {
    const struct settings *settings;
    const json_t *task;
    struct http_client *http;
    struct worker *worker;
    bool worker_ended, signalled;

    struct record record;
    struct sighting sighting;
    struct error read_error;
    struct evidence evidence;
    bool reported; /* whoever follows the job has been told the outcome */
};

/* Waits, for less if the worker ends or a signal comes. */
void spark_watch_pause(struct spark_watch *watch, int64_t duration_ms);
/* Reads the entry, and the data index if the entry has changed. False if it could not. */
bool spark_watch_look(struct spark_watch *watch);
void spark_watch_stop_worker(struct spark_watch *watch);
/* Why the plugin failed; NULL if it has not. */
const char *spark_watch_cause(const struct spark_watch *watch);
/* Writes the task's fields under `key` and lets go of the claim, as long as the entry keeps the state and job
 * last seen. The caller knows that Flint is not inside a transaction. */
void spark_watch_settle(struct spark_watch *watch, const char *key);
void spark_watch_report(struct spark_watch *watch, const char *result, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* From the first sight of a new stream until it is no longer the entry's job. False, with nothing reported,
 * if that was still Flint's transaction, and Flint has rolled it back. */
bool spark_watch_stream(struct spark_watch *watch);

#endif

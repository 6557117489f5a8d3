/* What a Spark job's monitor knows of its worker, its driver, its manager and its entry. */
#ifndef FLINTOP_BACKEND_SPARK_WATCH_H
#define FLINTOP_BACKEND_SPARK_WATCH_H

#include "core/backend/spark/driver.h"
#include "core/backend/spark/task.h"
#include "core/job/worker.h"
#include "core/store/log.h"

#define DRIVER_DIED "the driver died without saying why"

struct spark_watch {
    const struct settings *settings;
    struct spark_task task;
    struct http_client *http;
    struct worker *worker; /* NULL once the stream is handed over */
    bool worker_ended, signalled;
    struct driver driver;                        /* as it stood before the entry was last read */
    int64_t lingering_since_ms, worker_ended_ms; /* by the steady clock; 0 until then */
    struct job_report remote; /* of a driver elsewhere; like `driver`, older than the entry */
    char *remote_cause;       /* once that has ended */
    int64_t asked_ms;         /* by the steady clock */
    bool launch_noted;        /* in the entry */
    bool beats;               /* on time, so there is no need to ask */

    struct record record;
    struct observation observation;
    struct error read_error;
    struct evidence evidence;
    bool reported;      /* whoever follows the job has been told the outcome */
    bool error_retired; /* the entry's error is no longer the one from before this job */
};

/* Waits, for less if the worker ends or a signal comes. Ends a driver that has finished and does not exit. */
void spark_watch_pause(struct spark_watch *watch, int64_t duration_ms);
/* Asks the manager how the job is, if it has one and that is due. */
void spark_watch_ask_manager(struct spark_watch *watch);
/* Whether the plugin, a driver here, or a job elsewhere is known to be at work. */
bool spark_watch_is_at_work(const struct spark_watch *watch);
void spark_watch_await_worker(struct spark_watch *watch, int64_t limit_ms);
/* Gives the plugin some time to end by itself and say why. */
void spark_watch_await_cause(struct spark_watch *watch);
/* Reads the entry, and the data index if the entry has changed. False if it could not. */
bool spark_watch_look(struct spark_watch *watch);
/* Stops the plugin, and its driver if that is on this machine. */
void spark_watch_stop_worker(struct spark_watch *watch);
/* Why the plugin or its job elsewhere failed; NULL if neither has. */
const char *spark_watch_cause(const struct spark_watch *watch);
/* Whether the manager says so; or the driver is dead, and either ran a stream or died inside its statement.
 */
bool spark_watch_job_has_ended(const struct spark_watch *watch);
/* By the cluster's clock, for the times that an entry holds. */
int64_t spark_watch_now_ms(const struct spark_watch *watch);
bool spark_watch_is_claimed_by_another(const struct spark_watch *watch);

/* Writes the patch and lets go of the claim, as long as the entry keeps the state and job last seen, and
 * nobody else has claimed it. Notes that the job has ended, if that is known. Takes the patch, which may be
 * empty. The caller knows that Flint is not inside a transaction. */
MUST_CHECK int spark_watch_settle(struct spark_watch *watch, struct entry_patch patch, struct error *err);
/* The same for a statement that is done. */
MUST_CHECK int spark_watch_settle_done(struct spark_watch *watch, struct error *err);
/* Settles with the patch, and reports `result` with `message` and any failure to write. */
void spark_watch_conclude(struct spark_watch *watch, struct entry_patch patch, enum job_result result,
                          const char *message);
/* The entry as `failed`. lastUpdateTime stays, since it is shown as the last heartbeat. */
struct entry_patch spark_watch_failed(const struct spark_watch *watch, const char *cause);
/* Ends a job whose stream Flint has marked `failed`, and sees to it that the entry has the true cause. */
void spark_watch_conclude_failed_stream(struct spark_watch *watch);
void spark_watch_report(struct spark_watch *watch, enum job_result result, const char *format, ...)
    PRINTF_LIKE(3, 4);
void spark_watch_clear(struct spark_watch *watch);

#endif

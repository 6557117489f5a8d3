/* The child of a monitor in which a plugin's `run` hook runs. It has a process group of its own, and is
 * killed when its monitor ends. Start one only from a process with no other thread. */
#ifndef FLINTOP_JOB_WORKER_H
#define FLINTOP_JOB_WORKER_H

#include "core/job/job.h"
#include "core/plugin/plugins.h"

struct worker;

/* How it ended. */
struct worker_end {
    bool failed;
    bool stopped;    /* it was asked to stop */
    bool killed;     /* and would not */
    bool terminated; /* by a SIGTERM from outside */
    enum flintop_retry retry;
    struct error cause; /* the plugin's own, or what became of the process */
};

/* A failure becomes the job's result. */
MUST_CHECK int worker_start(struct worker **out, const struct settings *settings, const struct job_task *task,
                            struct error *err);
/* Kills it if it still runs. */
void worker_free(struct worker *worker);

enum worker_event {
    WORKER_RUNNING,
    WORKER_ENDED,
    WORKER_MONITOR_SIGNALLED, /* this process got SIGTERM, SIGINT or SIGHUP since the last call */
};

/* Waits up to `timeout_ms`, and keeps the job's status file current meanwhile. A local plugin that makes no
 * call to the host for monitor.hang_after is killed. */
enum worker_event worker_wait(struct worker *worker, int64_t timeout_ms);
/* Sleeps after it has ended; false if this process was signalled. */
bool worker_linger(struct worker *worker, int64_t timeout_ms);
/* Whether the plugin is loaded and its `run` hook has begun. */
bool worker_is_ready(const struct worker *worker);
/* Why it has moved no rows for at least that long, although it lives and has work; or NULL. Lent until the
 * next wait. */
const char *worker_stall(const struct worker *worker, int64_t least_ms);
/* Once the plugin has reported a launch, lends its ids and returns true, until worker_launch_noted lets the
 * plugin go on. `application` may be "". */
bool worker_has_launch(const struct worker *worker, const char **id, const char **application);
void worker_launch_noted(struct worker *worker);
/* Asks it to stop, and kills its group after monitor.stop_grace. Returns once it has ended. */
void worker_stop(struct worker *worker);
/* Once it has ended. */
const struct worker_end *worker_end(const struct worker *worker);

/* For whoever follows the job through job_read. */
void worker_report_under_way(struct worker *worker);
void worker_report_result(struct worker *worker, enum job_result result, const char *message);

#endif

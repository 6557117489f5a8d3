#include "core/backend/local/monitor.h"

#include <stdlib.h>

#include "core/base/clock.h"
#include "core/job/ending.h"
#include "core/job/worker.h"
#include "core/plugin/job_output.h"
#include "core/store/catalog.h"
#include "core/store/cluster_clock.h"
#include "core/store/fence.h"
#include "core/store/log.h"

/* An ack, or another's heartbeat, may come between a read and a write. */
#define CONFLICT_ATTEMPTS 5

struct monitor {
    const struct settings *settings;
    struct http_client *http;
    struct worker *worker;
    struct job_task task;
    int64_t interval_ms;
    struct record record;

    bool terminated;    /* by a signal: there is no time to keep trying */
    struct error cause; /* why the job failed, or ERROR_NONE */
    enum flintop_retry retry;
    bool ended_by_signal;
};

enum standing {
    STANDING_OURS,
    STANDING_UNKNOWN,
    STANDING_REPLACED, /* the entry is gone, has left `refreshing`, or names another job */
    STANDING_INDEX_GONE,
};

static enum standing read_entry(struct monitor *monitor, struct error *err)
{
    struct record record;
    if (log_read(&record, monitor->http, monitor->task.log, monitor->task.entry_id, err) < 0)
        return STANDING_UNKNOWN;
    record_clear(&monitor->record);
    monitor->record = record;
    return ending_is_up_to(record.entry, monitor->task.id) ? STANDING_OURS : STANDING_REPLACED;
}

static enum standing read_index(struct monitor *monitor, struct error *err)
{
    struct data_index data;
    if (catalog_read(&data, NULL, monitor->http, monitor->task.spec.index, err) < 0)
        return STANDING_UNKNOWN;
    if (text_equal(data.uuid, monitor->task.uuid))
        return STANDING_OURS;
    monitor->retry = FLINTOP_RETRY_FUTILE;
    error_set(&monitor->cause, ERROR_FAILED, "the data index was deleted");
    return STANDING_INDEX_GONE;
}

static struct entry_patch beat_patch(const struct monitor *monitor)
{
    const struct entry *entry = monitor->record.entry;
    const char *stall = worker_stall(monitor->worker, monitor->interval_ms);
    struct entry_patch patch = {0};
    patch_update_time(&patch, cluster_now_ms(monitor->http, monitor->task.log));
    if (stall || entry->stall)
        patch_stall(&patch, entry, stall);
    return patch;
}

static struct entry_patch last_patch(const struct monitor *monitor)
{
    const char *cause = monitor->cause.kind == ERROR_NONE ? NULL : monitor->cause.message;
    struct entry_patch patch = ending_patch(monitor->record.entry, monitor->task.streaming, cause,
                                            monitor->retry, cluster_now_ms(monitor->http, monitor->task.log));
    if (monitor->ended_by_signal)
        patch_terminated(&patch, monitor->record.entry);
    return patch;
}

static enum standing write_if_ours(struct monitor *monitor,
                                   struct entry_patch (*make_patch)(const struct monitor *),
                                   struct error *err)
{
    for (int attempt = 0; attempt < CONFLICT_ATTEMPTS; attempt++) {
        enum standing standing = read_entry(monitor, err);
        if (standing != STANDING_OURS)
            return standing;
        struct entry_patch patch = make_patch(monitor);
        int rc = log_update(&monitor->record, monitor->http, &patch, err);
        patch_clear(&patch);
        if (rc == 0)
            return STANDING_OURS;
        if (err->kind != ERROR_CONFLICT)
            break;
    }
    return STANDING_UNKNOWN;
}

/* Returns whether the job may go on. */
static bool beat(struct monitor *monitor, int64_t *errors)
{
    struct error err;
    enum standing standing = read_index(monitor, &err);
    if (standing == STANDING_OURS)
        standing = write_if_ours(monitor, beat_patch, &err);
    if (standing == STANDING_OURS) {
        if (*errors)
            job_output_line("beating again");
        *errors = 0;
        worker_report_under_way(monitor->worker);
    }
    if (standing != STANDING_UNKNOWN)
        return standing == STANDING_OURS;
    job_output_line("missed a heartbeat: %s", err.message);
    if (++*errors < monitor->settings->monitor.max_errors)
        return true;
    monitor->retry = FLINTOP_RETRY_HELPS;
    error_set(&monitor->cause, ERROR_FAILED, "the %s for %lld heartbeats in a row: %s",
              err.kind == ERROR_UNREACHABLE ? "cluster was unreachable" : "entry could not be written",
              (long long)*errors, err.message);
    return false;
}

static void supervise(struct monitor *monitor)
{
    /* A one-shot's entry was written a moment ago; a stream's first beat is what shows that it runs. */
    int64_t due_ms = clock_steady_ms() + (monitor->task.streaming ? 0 : monitor->interval_ms);
    for (int64_t errors = 0;;) {
        bool ready = worker_is_ready(monitor->worker);
        enum worker_event event = worker_wait(monitor->worker, ready ? clock_ms_until(due_ms) : SECOND_MS);
        if (event != WORKER_RUNNING) {
            monitor->terminated = event == WORKER_MONITOR_SIGNALLED;
            return;
        }
        if (!ready || clock_steady_ms() < due_ms)
            continue;
        if (!beat(monitor, &errors))
            return;
        due_ms = clock_steady_ms() + monitor->interval_ms;
    }
}

static void find_cause(struct monitor *monitor)
{
    const struct worker_end *end = worker_end(monitor->worker);
    struct error ignored;
    if (monitor->cause.kind != ERROR_NONE || (!end->failed && !monitor->task.streaming))
        return;
    if (end->stopped) {
        monitor->retry = FLINTOP_RETRY_HELPS;
        monitor->ended_by_signal = !job_is_cancelled(monitor->settings, monitor->task.id);
        error_set(&monitor->cause, ERROR_FAILED, "%s%s%s",
                  monitor->ended_by_signal ? JOB_TERMINATED : JOB_CANCELLED, end->killed ? "; " : "",
                  end->killed ? end->cause.message : "");
    } else if (!end->failed) {
        error_set(&monitor->cause, ERROR_FAILED,
                  "the plugin returned from its stream without being asked to");
    } else if (end->cause.kind != ERROR_NO_ALIAS) {
        monitor->retry = end->retry;
        monitor->cause = end->cause;
        monitor->ended_by_signal = end->terminated;
    } else if (read_index(monitor, &ignored) != STANDING_INDEX_GONE) {
        monitor->retry = FLINTOP_RETRY_HELPS;
        error_set(&monitor->cause, ERROR_FAILED, "the alias that the job writes through was removed");
    }
}

static enum standing write_last_state(struct monitor *monitor, struct error *err)
{
    int64_t deadline_ms = clock_steady_ms() + monitor->settings->monitor.give_up_after;
    for (int64_t pause_ms = 100;;
         pause_ms = pause_ms * 2 < monitor->interval_ms ? pause_ms * 2 : monitor->interval_ms) {
        enum standing standing = write_if_ours(monitor, last_patch, err);
        if (standing != STANDING_UNKNOWN || monitor->terminated || clock_steady_ms() >= deadline_ms)
            return standing;
        job_output_line("cannot write the job's end yet: %s", err->message);
        monitor->terminated = !worker_linger(monitor->worker, pause_ms);
    }
}

static void report_replaced(struct monitor *monitor)
{
    const struct entry *entry = monitor->record.entry;
    const struct worker_end *end = worker_end(monitor->worker);
    struct buffer why = {0};
    if (!entry)
        buffer_add(&why, "its entry was removed");
    else if (text_equal(entry->job_id, monitor->task.id) && entry->from_state == STATE_UNKNOWN)
        buffer_printf(&why, "its entry became %s", text_or(entry->state_text, "unreadable"));
    else
        buffer_printf(&why, "%s ran %s", text_or(entry->last.by, "somebody"),
                      text_or(entry->last.operation, "another operation"));
    if (end->killed)
        buffer_printf(&why, "; %s", end->cause.message);
    worker_report_result(monitor->worker, end->killed ? JOB_FAILED : JOB_STOPPED, why.data);
    buffer_free(&why);
}

/* An earlier try, whose reply was lost, may have written the end after all. */
static bool entry_shows_end(const struct monitor *monitor)
{
    const struct entry *entry = monitor->record.entry;
    if (!entry || !text_equal(entry->job_id, monitor->task.id))
        return false;
    if (monitor->task.streaming)
        return entry->state == STATE_FAILED;
    return entry->state == STATE_ACTIVE &&
           (monitor->cause.kind == ERROR_NONE ? entry->refresh_complete_ms >= entry->job_start_ms
                                              : entry->refresh_failed);
}

static void wind_up(struct monitor *monitor)
{
    worker_stop(monitor->worker);
    find_cause(monitor);
    struct error err;
    struct error unfenced;
    enum standing standing = write_last_state(monitor, &err);
    if (standing != STANDING_UNKNOWN &&
        fence_remove(monitor->http, monitor->task.spec.index, monitor->task.id, &unfenced) < 0)
        job_output_line("%s", unfenced.message);

    if (standing == STANDING_UNKNOWN) {
        error_prefix(&err, "%s, and the entry could not be told",
                     text_or(monitor->cause.message, "the rows are written"));
        worker_report_result(monitor->worker, JOB_FAILED, err.message);
    } else if (standing == STANDING_REPLACED && !entry_shows_end(monitor)) {
        report_replaced(monitor);
    } else {
        worker_report_result(monitor->worker, monitor->cause.kind == ERROR_NONE ? JOB_DONE : JOB_FAILED,
                             monitor->cause.message);
    }
}

int local_monitor_main(const struct settings *settings, const json_t *json)
{
    struct monitor monitor = {.settings = settings, .interval_ms = settings->monitor.interval};
    const struct job_task *task = &monitor.task;
    struct_from_json(&monitor.task, job_task_members, json);
    job_output_line("%s of %s with %s", task->spec.operation, task->spec.index, task->spec.plugin_path);
    struct error err;
    /* In this order: the worker is forked before a client can have started a thread. */
    bool started = worker_start(&monitor.worker, settings, task, &err) == 0 &&
                   http_client_new(&monitor.http, settings, &err) == 0;
    if (started) {
        supervise(&monitor);
        wind_up(&monitor);
    } else {
        job_output_line("%s", err.message);
    }
    record_clear(&monitor.record);
    http_client_free(monitor.http);
    worker_free(monitor.worker);
    struct_clear(&monitor.task, job_task_members);
    return started ? EXIT_SUCCESS : EXIT_FAILURE;
}

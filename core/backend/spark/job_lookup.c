/* Finding an index's job, on this machine or with its manager: to say how it is, and to read its log. */
#include <stdlib.h>

#include "core/backend/backend.h"
#include "core/backend/spark/driver.h"
#include "core/backend/spark/manager.h"
#include "core/base/files.h"
#include "core/base/root_cause.h"

/* A driver that has died is among the jobs with the latest news. */
#define ENDED_JOBS_READ 200

static bool is_in_use(const struct entry *entry)
{
    return entry->state == STATE_REFRESHING || entry->state == STATE_EMPTY ||
           state_is_transient(entry->state);
}

static bool is_on_spark(const struct index_row *row)
{
    return row->entry && !entry_has_local_job(row->entry);
}

int64_t backend_beat_is_late_after(const struct settings *settings)
{
    int64_t late_ms = settings->spark.beat_interval + settings->spark.beat_interval / 4;

    return late_ms < settings->watch.stale_after ? late_ms : settings->watch.stale_after;
}

bool backend_job_is_in_doubt(const struct settings *settings, const struct index_row *row, int64_t now_ms)
{
    const struct entry *entry = row->entry;

    if (!is_on_spark(row))
        return false;
    if (entry->state == STATE_REFRESHING && row_mode(row) == MODE_AUTO)
        return manager_pending_launch(settings, row).id ||
               (row_silence_ms(row, now_ms) > backend_beat_is_late_after(settings) &&
                manager_current_job(settings, row).id);
    if (entry->state == STATE_FAILED && manager_current_job(settings, row).id)
        return true;
    return is_in_use(entry) || manager_pending_launch(settings, row).id;
}

static bool report_driver(struct job_report *report, const struct settings *settings,
                          const struct job_list *jobs, const struct index_row *row)
{
    const char *job_id = NULL;
    struct driver driver =
        is_in_use(row->entry) ? driver_of_entry(&job_id, settings, jobs, row) : (struct driver){0};

    if (driver.phase == DRIVER_UNSEEN)
        return false;
    *report = (struct job_report){
        .ref = {.id = xstrdup(job_id),
                .index = xstrdup(row->name),
                .streams = driver.streamed,
                .launched = true},
        .state = driver.alive ? JOB_STATE_RUNNING : JOB_STATE_FAILED,
        .state_text = xstrdup(driver.alive ? "running" : "dead"),
        .ended_ms = driver.alive ? 0 : row->entry->last_update_ms,
        .pid = driver.pid,
    };
    return true;
}

void backend_ask_jobs(struct job_reports **out, const struct settings *settings, const struct index_row *rows,
                      size_t count, bool with_link)
{
    const struct job_choice choice = {settings->cluster.url, count == 1 ? rows->name : NULL, ENDED_JOBS_READ};
    struct job_report **remote = xcalloc(2 * count, sizeof(struct job_report *));
    size_t remote_count = 0;
    struct job_list jobs = {0};
    bool any_in_use = false;

    for (size_t i = 0; i < count; i++)
        any_in_use = any_in_use || (is_on_spark(&rows[i]) && is_in_use(rows[i].entry));
    if (any_in_use)
        IGNORE_FAILURE(job_list_read(&jobs, settings, choice, NULL)); /* its drivers then say nothing */
    for (size_t i = 0; i < count; i++) {
        struct job_reports *reports = out[i] = job_reports_new();
        if (!is_on_spark(&rows[i]))
            continue;
        struct job_ref current = manager_current_job(settings, &rows[i]);
        struct job_ref launch = manager_pending_launch(settings, &rows[i]);
        if (!report_driver(&reports->current, settings, &jobs, &rows[i]) && current.id)
            struct_copy(&(remote[remote_count++] = &reports->current)->ref, job_ref_members, &current);
        if (launch.id && !text_equal(launch.id, reports->current.ref.id))
            struct_copy(&(remote[remote_count++] = &reports->launch)->ref, job_ref_members, &launch);
    }
    manager_inspect(settings, remote, remote_count, with_link);
    job_list_free(&jobs);
    free(remote);
}

/* The entry's job if it is this machine's; else the last that was started here. */
MUST_CHECK static int find_own_job(struct job_status *out, const struct settings *settings, const char *index,
                                   const char *id, struct error *err)
{
    struct job_list jobs = {0};

    if (id && job_read(out, settings, id, err) == 0)
        return 0;
    if (job_list_read(&jobs, settings, (struct job_choice){settings->cluster.url, index, 1}, err) < 0)
        return -1;
    if (jobs.count) {
        *out = jobs.items[0];
        jobs.items[0] = (struct job_status){0};
    }
    job_list_free(&jobs);
    return 0;
}

MUST_CHECK static int read_own_output(struct job_log *log, const struct job_status *job, struct error *err)
{
    struct buffer text = {0};

    if (file_read_tail(&text, job->log_path, JOB_LOG_LIMIT, err) < 0 && err->kind != ERROR_NOT_FOUND)
        return -1;
    for (size_t i = 0; i < text.length; i++)
        if (text.data[i] == '\0')
            text.data[i] = '?';
    log->text = buffer_take(&text);
    log->source = xstrdup(job->log_path);
    return 0;
}

/* A launch that has not taken over is newer than the entry's job, and may be why it did not. */
static struct job_ref newest_remote_job(const struct settings *settings, const struct index_row *row)
{
    if (!is_on_spark(row))
        return (struct job_ref){0};
    struct job_ref launch = manager_pending_launch(settings, row);
    struct job_ref current = manager_current_job(settings, row);
    return launch.id && (row->entry->launch.is_newest || !current.id) ? launch : current;
}

MUST_CHECK static int read_any_log(struct job_log *log, const struct settings *settings,
                                   const struct index_row *row, const char *own_job, struct error *err)
{
    struct job_ref remote = {0};
    if (!own_job)
        remote = newest_remote_job(settings, row);
    const char *id = own_job ? own_job : remote.launched ? remote.id : row->entry ? row->entry->job_id : NULL;
    struct job_status own = {0};
    int result = find_own_job(&own, settings, row->name, id, err);

    /* A driver of this machine writes to its job's output, whichever manager gives it executors. */
    if (result == 0 && remote.id &&
        !(text_equal(own.id, remote.id) && driver_look(settings, own.id).phase != DRIVER_UNSEEN))
        result = manager_read_log(&log->text, settings, &remote, err);
    if (log->text) {
        log->source = xasprintf("job %s, from %s", remote.id, remote.plugin);
        log->is_remote = true;
    } else if (result == 0 && own.id) {
        result = read_own_output(log, &own, err);
    }
    job_status_clear(&own);
    return result;
}

int backend_read_job_log(struct job_log *out, const struct settings *settings, const struct index_row *row,
                         const char *own_job, struct error *err)
{
    struct root_cause cause = {0};

    *out = (struct job_log){0};
    if (read_any_log(out, settings, row, own_job, err) < 0)
        return -1;
    if (!out->text)
        return error_set(err, ERROR_NOT_FOUND,
                         "no job for this index was started on this machine, and no job manager has its log");
    root_cause_feed(&cause, out->text, strlen(out->text));
    const char *found = root_cause_finish(&cause);
    out->cause = root_cause_is_error(&cause) ? xstrdup(found) : NULL;
    out->cause_at = out->cause ? cause.offset : 0;
    return 0;
}

void job_log_clear(struct job_log *log)
{
    free(log->text);
    free(log->source);
    free(log->cause);
    *log = (struct job_log){0};
}

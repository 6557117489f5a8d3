#include "core/job/job.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/base/process.h"
#include "core/local/registry.h"

#define STATUS_FORMAT 1
#define CANCELLED_FILE "cancelled"
/* Ended jobs stay for their output: a week, and longer while there are few. */
#define KEEP_MS (7 * DAY_MS)
#define KEEP_COUNT 200
/* What a monitor needs beyond its plugin's grace, to look at the entry and remove its alias. */
#define WIND_UP_MS (5 * SECOND_MS)

/* clang-format off */
#define OF(name) MEMBER(struct job_task, name)
const struct member job_task_members[] = {
    STRUCT_MEMBER(struct job_task, spec, job_spec_members),
    OF(id), OF(log), OF(entry_id), OF(uuid), OF(checkpoint), OF(streaming), {0}};
/* clang-format on */

static const char *const result_names[] = {
    [JOB_DONE] = "done", [JOB_STOPPED] = "stopped", [JOB_FAILED] = "failed", [JOB_UNKNOWN] = "unknown"};

const char *job_result_name(enum job_result result)
{
    return result_names[result];
}

bool job_id_valid(const char *id)
{
    return text_has_prefix(id, LOCAL_JOB_PREFIX) && random_id_valid(id + strlen(LOCAL_JOB_PREFIX));
}

/* A record that cannot be read hides its jobs, which are then judged by their heartbeats. */
static struct text_list other_state_folders(const struct settings *settings)
{
    struct text_list folders = {0};
    struct error ignored;
    if (installation_other_state_folders(&folders, settings, &ignored) < 0)
        text_list_free(&folders);
    return folders;
}

static bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

char *job_folder(const struct settings *settings, const char *id)
{
    char *folder = xasprintf("%s/jobs/%s", settings->state_dir, id);
    if (!*id || exists(folder))
        return folder;
    struct text_list others = other_state_folders(settings);
    for (size_t i = 0; i < others.count && !exists(folder); i++) {
        char *elsewhere = xasprintf("%s/jobs/%s", others.items[i], id);
        if (exists(elsewhere)) {
            free(folder);
            folder = xstrdup(elsewhere);
        }
        free(elsewhere);
    }
    text_list_free(&others);
    return folder;
}

static char *job_file(const struct settings *settings, const char *id, const char *name)
{
    char *folder = job_folder(settings, id);
    char *path = xasprintf("%s/%s", folder, name);
    free(folder);
    return path;
}

int job_status_load(json_t **out, const struct settings *settings, const char *id, struct error *err)
{
    char *path = job_file(settings, id, "status.json");
    int rc = json_load_versioned(out, path, STATUS_FORMAT, err);
    free(path);
    return rc;
}

int job_status_save(const struct settings *settings, const char *id, json_t *status, struct error *err)
{
    char *path = job_file(settings, id, "status.json");
    int rc = json_swap_versioned(path, status, STATUS_FORMAT, err);
    free(path);
    return rc;
}

void job_record_result(const struct settings *settings, const char *id, enum job_result result,
                       const char *message)
{
    json_t *status = NULL;
    if (job_status_load(&status, settings, id, NULL) < 0)
        return; /* its folder has been pruned */
    json_set_text(status, "result", job_result_name(result));
    json_set_text(status, "message", message);
    json_set_int(status, "ended", clock_now_ms());
    IGNORE_FAILURE(job_status_save(settings, id, status, NULL)); /* the entry has the outcome too */
    json_decref(status);
}

static struct job_progress read_progress(const json_t *stored, const struct job_status *status)
{
    struct job_progress progress = {
        .done = (uint64_t)json_int_at(stored, "done", 0),
        .total = (uint64_t)json_int_at(stored, "total", 0),
        .rows = (uint64_t)json_int_at(stored, "rows", 0),
        .deleted = (uint64_t)json_int_at(stored, "deleted", 0),
        .elapsed_ms =
            (status->alive && !status->ended_ms ? clock_now_ms() : status->ended_ms) - status->started_ms,
        .eta_ms = -1,
    };
    if (progress.elapsed_ms < 0)
        progress.elapsed_ms = 0;
    /* A stream's work has no beginning to measure a rate from. */
    if (status->alive && !json_true_at(stored, "streaming") && progress.done &&
        progress.total >= progress.done) {
        double eta_ms =
            (double)progress.elapsed_ms * (double)(progress.total - progress.done) / (double)progress.done;
        progress.eta_ms = eta_ms < (double)KEEP_MS ? (int64_t)eta_ms : -1;
    }
    return progress;
}

int job_read(struct job_status *out, const struct settings *settings, const char *id, struct error *err)
{
    if (!job_id_valid(id))
        return error_set(err, ERROR_NOT_FOUND, "%s is not a job of this machine", text_or(id, "that"));
    /* The lock first: once it is free, the status read after it is the last. */
    char *folder = job_folder(settings, id);
    struct job_status status = {.alive = process_is_alive(folder), .pid = process_pid(folder)};
    free(folder);
    json_t *stored = NULL;
    if (job_status_load(&stored, settings, id, err) < 0)
        return -1;
    status.id = xstrdup(id);
    status.cluster = xstrdup(text_or(json_text_at(stored, "cluster"), ""));
    status.index = xstrdup(text_or(json_text_at(stored, "index"), ""));
    status.plugin = xstrdup(text_or(json_text_at(stored, "plugin"), ""));
    status.operation = xstrdup(text_or(json_text_at(stored, "operation"), ""));
    status.log_path = job_file(settings, id, "log");
    status.started_ms = json_int_at(stored, "started", 0);
    status.ended_ms = json_int_at(stored, "ended", 0);
    status.worker_pid = (int)json_int_at(stored, "worker_pid", 0);
    status.under_way = json_true_at(stored, "under_way");
    status.progress = read_progress(stored, &status);
    for (enum job_result result = JOB_DONE; result < COUNT_OF(result_names); result++)
        if (text_equal(json_text_at(stored, "result"), result_names[result]))
            status.result = result;
    status.message = xstrdup(json_text_at(stored, "message"));
    status.stalled = status.alive ? xstrdup(json_text_at(stored, "stalled")) : NULL;
    json_to_text_list(&status.warnings, json_at(stored, "warnings"));
    json_decref(stored);
    *out = status;
    return 0;
}

void job_status_clear(struct job_status *status)
{
    char *texts[] = {status->id,        status->cluster,  status->index,   status->plugin,
                     status->operation, status->log_path, status->message, status->stalled};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        free(texts[i]);
    text_list_free(&status->warnings);
    *status = (struct job_status){0};
}

enum liveness job_liveness(const struct settings *settings, const char *installation,
                           const struct entry *entry)
{
    if (!entry || text_is_empty(installation) || !text_equal(entry->job.home, installation) ||
        !job_id_valid(entry->job_id))
        return LIVENESS_UNKNOWN;
    /* The SQL plugin keeps jobId, so its transaction says nothing of our job's lock, nor the reverse. */
    if (state_is_transient(entry->state) && entry->from_state == STATE_UNKNOWN)
        return LIVENESS_UNKNOWN;
    char *folder = job_folder(settings, entry->job_id);
    bool alive = process_is_alive(folder);
    /* A plan removes its folder as it ends, and a job does not: this one's is out of sight. */
    bool unseen = !alive && entry->state == STATE_REFRESHING && !exists(folder);
    free(folder);
    return alive ? LIVENESS_ALIVE : unseen ? LIVENESS_UNKNOWN : LIVENESS_DEAD;
}

/* Two paths may lead to one state folder. */
static void drop_repeats(struct text_list *ids)
{
    text_list_sort(ids);
    size_t kept = 0;
    for (size_t i = 0; i < ids->count; i++) {
        if (kept > 0 && text_equal(ids->items[i], ids->items[kept - 1]))
            free(ids->items[i]);
        else
            ids->items[kept++] = ids->items[i];
    }
    ids->count = kept;
}

int job_list_ids(struct text_list *ids, const struct settings *settings, struct error *err)
{
    char *folder = job_folder(settings, "");
    int rc = folder_list(ids, folder, err);
    free(folder);
    struct text_list others = other_state_folders(settings);
    for (size_t i = 0; rc == 0 && i < others.count; i++) {
        folder = xasprintf("%s/jobs", others.items[i]);
        if (access(folder, R_OK | X_OK) == 0)
            rc = folder_list(ids, folder, err);
        free(folder);
    }
    text_list_free(&others);
    drop_repeats(ids);
    return rc;
}

static void prune(const struct settings *settings)
{
    struct text_list ids = {0};
    IGNORE_FAILURE(job_list_ids(&ids, settings, NULL)); /* the next job tries again */
    for (size_t i = 0, left = ids.count; i < ids.count && left > KEEP_COUNT; i++) {
        char *folder = job_folder(settings, ids.items[i]);
        struct stat status;
        if (job_id_valid(ids.items[i]) && stat(folder, &status) == 0 &&
            clock_now_ms() - status.st_mtime * SECOND_MS > KEEP_MS && !process_is_alive(folder) &&
            folder_remove(folder, NULL) == 0)
            left--;
        free(folder);
    }
    text_list_free(&ids);
}

int job_reserve(struct job_ticket *out, const struct settings *settings, const char *index,
                const char *plugin, const char *operation, struct error *err)
{
    /* An installation that is only used to watch, or to reach Spark, needs no data folder. */
    if (access(settings->data_dir, W_OK) == 0 && installation_add_state_folder(settings, err) < 0)
        return -1;
    prune(settings);
    struct job_ticket ticket;
    char id[RANDOM_ID_SIZE];
    random_id(id);
    snprintf(ticket.id, sizeof ticket.id, LOCAL_JOB_PREFIX "%s", id);
    char *path = job_file(settings, ticket.id, "lock");
    ticket.lock_fd = file_lock(path, err);
    free(path);

    json_t *status = json_pack("{s:I}", "started", (json_int_t)clock_now_ms());
    json_set_text(status, "cluster", settings->cluster.url);
    json_set_text(status, "index", index);
    json_set_text(status, "plugin", plugin);
    json_set_text(status, "operation", operation);
    int rc = ticket.lock_fd < 0 ? -1 : job_status_save(settings, ticket.id, status, err);
    json_decref(status);
    if (rc < 0)
        job_release(&ticket, settings);
    else
        *out = ticket;
    return rc;
}

int job_launch(const struct job_ticket *ticket, const struct settings *settings, json_t *task,
               struct error *err)
{
    char *folder = job_folder(settings, ticket->id);
    json_t *input = json_pack("{s:o, s:o}", "settings", settings_to_json(settings), "task", task);
    int rc = process_detach(MONITOR_ROLE, input, folder, ticket->lock_fd, err);
    json_decref(input);
    free(folder);
    return rc;
}

void job_release(struct job_ticket *ticket, const struct settings *settings)
{
    if (!ticket->id[0])
        return;
    char *folder = job_folder(settings, ticket->id);
    if (!process_pid(folder))
        IGNORE_FAILURE(folder_remove(folder, NULL)); /* it is pruned later */
    if (ticket->lock_fd >= 0)
        close(ticket->lock_fd);
    free(folder);
    *ticket = (struct job_ticket){0};
}

static bool signal_and_await(const char *folder, int signal_number, int64_t timeout_ms)
{
    int64_t deadline_ms = clock_steady_ms() + timeout_ms;
    bool sent = false;
    while (process_is_alive(folder)) {
        if (clock_steady_ms() >= deadline_ms)
            return false;
        /* A job that is only reserved has no pid yet. */
        sent = sent || process_signal(folder, signal_number);
        clock_sleep_ms(3);
    }
    return true;
}

void job_stop(const struct settings *settings, const char *id)
{
    if (!job_id_valid(id))
        return;
    char *folder = job_folder(settings, id);
    if (!signal_and_await(folder, SIGTERM, settings->monitor.stop_grace + WIND_UP_MS))
        signal_and_await(folder, SIGKILL, WIND_UP_MS);
    free(folder);
}

void job_cancel(const struct settings *settings, const char *id)
{
    if (!job_id_valid(id))
        return;
    char *path = job_file(settings, id, CANCELLED_FILE);
    IGNORE_FAILURE(
        file_append_line(path, "", false, NULL)); /* on a full disk the job only ends under another cause */
    free(path);
    job_stop(settings, id);
}

bool job_is_cancelled(const struct settings *settings, const char *id)
{
    char *path = job_file(settings, id, CANCELLED_FILE);
    bool cancelled = access(path, F_OK) == 0;
    free(path);
    return cancelled;
}

#include "core/backend/spark/handover.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/backend/spark/stream.h"
#include "core/base/files.h"
#include "core/base/map.h"
#include "core/plugin/job_output.h"

#define STREAM_FORMAT 1
#define TASK_KEY "watches_as"
#define LOCK_WAIT_MS MINUTE_MS
#define LOCK_CHECK_MS 10

/* What the file holds. */
struct handed_stream {
    const char *id, *index, *log, *entry_id;
    const char *flint_job;
    int64_t job_start_ms;
    struct job_ref remote;
};

/* clang-format off */
#define OF(name) MEMBER(struct handed_stream, name)
static const struct member handed_members[] = {
    OF(id), OF(index), OF(log), OF(entry_id), OF(flint_job), OF(job_start_ms),
    STRUCT_MEMBER(struct handed_stream, remote, job_ref_members), {0}};
/* clang-format on */

struct watched_stream {
    char *file;
    struct handed_stream handed;
    struct spark_watch watch;
    struct stream *stream;
};

struct stream_watcher {
    const struct settings *settings;
    struct http_client *http;
    char *folder;
    struct map streams; /* of struct watched_stream, by file name */
};

static volatile sig_atomic_t stop_asked;

static char *path_in(const struct settings *settings, const char *name)
{
    char *folder = settings_cluster_dir(settings, "handed-over"), *path = xasprintf("%s/%s", folder, name);

    free(folder);
    return path;
}

MUST_CHECK static int await_lock(const struct settings *settings, const char *name, struct error *err)
{
    char *path = path_in(settings, name);
    int64_t deadline_ms = clock_steady_ms() + LOCK_WAIT_MS;
    int fd;

    while ((fd = file_lock(path, err)) < 0 && err->kind == ERROR_CONFLICT && clock_steady_ms() < deadline_ms)
        clock_sleep_ms(LOCK_CHECK_MS);
    free(path);
    return fd;
}

/* Under the lock `turn`, so that no second one starts, and this one cannot end meanwhile. */
MUST_CHECK static int ensure_watcher(const struct settings *settings, struct error *err)
{
    char *path = path_in(settings, "watcher");
    struct job_ticket ticket;
    struct buffer id = {0};
    struct job_status job = {0};

    bool running = file_read(&id, path, JOB_ID_SIZE, NULL) == 0 &&
                   job_read(&job, settings, buffer_text(&id), NULL) == 0 && job.alive && !job.result;
    int result = running ? 0 : job_reserve(&ticket, settings, "", JOB_WATCH, JOB_WATCH, err);
    if (!running && result == 0) {
        if (file_swap(path, ticket.id, strlen(ticket.id), err) < 0 ||
            job_launch(&ticket, settings, json_pack("{s:b, s:s}", "delegating", 1, TASK_KEY, ticket.id),
                       err) < 0)
            result = -1;
        job_release(&ticket, settings);
    }
    job_status_clear(&job);
    buffer_free(&id);
    free(path);
    return result;
}

int handover_give(const struct spark_watch *watch, struct error *err)
{
    const struct job_task *job = &watch->task.job;
    const struct handed_stream handed = {job->id,
                                         job->spec.index,
                                         job->log,
                                         job->entry_id,
                                         entry_job_id(watch->record.entry),
                                         watch->evidence.stream_start_ms,
                                         watch->remote.ref};
    int turn = await_lock(watch->settings, "turn", err);
    if (turn < 0)
        return -1;

    char *name = xasprintf("streams/%s", job->id), *path = path_in(watch->settings, name);
    json_t *json = struct_to_json(&handed, handed_members);
    int result =
        ensure_watcher(watch->settings, err) < 0 ? -1 : json_save_versioned(path, json, STREAM_FORMAT, err);
    json_decref(json);
    free(path);
    free(name);
    close(turn);
    return result;
}

bool handover_is_task(const json_t *task)
{
    return json_text_at(task, TASK_KEY);
}

static void drop_stream(struct stream_watcher *watcher, struct watched_stream *watched)
{
    map_remove(&watcher->streams, watched->file);
    stream_free(watched->stream);
    spark_watch_clear(&watched->watch);
    struct_clear(&watched->handed, handed_members);
    free(watched->file);
    free(watched);
}

static void adopt(struct stream_watcher *watcher, const char *file)
{
    char *path = xasprintf("%s/%s", watcher->folder, file);
    struct watched_stream *watched = xcalloc(1, sizeof *watched);
    const struct handed_stream *handed = &watched->handed;
    json_t *json = NULL;

    if (json_load_versioned(&json, path, STREAM_FORMAT, NULL) == 0)
        struct_from_json(&watched->handed, handed_members, json);
    watched->file = xstrdup(file);
    watched->watch = (struct spark_watch){
        .settings = watcher->settings,
        .http = watcher->http,
        .task.job = {.id = handed->id,
                     .spec.index = handed->index,
                     .log = handed->log,
                     .entry_id = handed->entry_id},
        .evidence = {.goal = GOAL_STREAM,
                     .before.mode = MODE_AUTO,
                     .stream_start_ms = handed->job_start_ms,
                     .stream_writes = 1},
        .worker_ended = true,
        .error_retired = true,
    };
    struct_copy(&watched->watch.remote.ref, job_ref_members, &handed->remote);
    watched->stream = stream_resume(&watched->watch, handed->flint_job);
    map_put(&watcher->streams, watched->file, watched);
    if (job_id_valid(handed->id) && handed->index && handed->log && handed->entry_id)
        job_output_line("watching %s, which job %s started", handed->index, handed->id);
    else
        drop_stream(watcher, watched);
    json_decref(json);
    free(path);
}

static void adopt_new_streams(struct stream_watcher *watcher)
{
    struct text_list files = {0};
    struct error err;

    if (folder_list(&files, watcher->folder, &err) < 0)
        job_output_line("%s", err.message);
    for (size_t i = 0; i < files.count; i++)
        if (job_id_valid(files.items[i]) && !map_get(&watcher->streams, files.items[i]))
            adopt(watcher, files.items[i]);
    text_list_free(&files);
}

static void tend_all(struct stream_watcher *watcher)
{
    for (size_t i = watcher->streams.count; i-- > 0 && !stop_asked;) {
        struct watched_stream *watched = watcher->streams.items[i].value;
        if (stream_tend_once(watched->stream))
            continue;
        char *path = xasprintf("%s/%s", watcher->folder, watched->file);
        if (unlink(path) < 0)
            stop_asked = true; /* or it would be taken up again, without end */
        free(path);
        drop_stream(watcher, watched);
    }
}

/* Says that it ends before it lets go of the turn, so that the next stream gets a new watcher. */
static bool end_if_idle(struct stream_watcher *watcher, const char *id)
{
    struct error err;
    int turn = await_lock(watcher->settings, "turn", &err);

    adopt_new_streams(watcher);
    bool idle = watcher->streams.count == 0;
    if (idle || stop_asked)
        job_record_result(watcher->settings, id, idle ? JOB_DONE : JOB_STOPPED,
                          idle ? "no stream is left to watch" : "asked to stop");
    if (turn >= 0)
        close(turn);
    return idle || stop_asked;
}

static void on_signal(int signal_number)
{
    (void)signal_number;
    stop_asked = true;
}

int handover_main(const struct settings *settings, const json_t *task)
{
    struct stream_watcher watcher = {.settings = settings, .folder = path_in(settings, "streams")};
    const char *id = json_text_at(task, TASK_KEY);
    struct error err;

    sigaction(SIGTERM, &(struct sigaction){.sa_handler = on_signal}, NULL);
    int result = http_client_new(&watcher.http, settings, &err);
    if (result < 0)
        job_record_result(settings, id, JOB_FAILED, err.message);
    while (result == 0 && !end_if_idle(&watcher, id)) {
        tend_all(&watcher);
        if (watcher.streams.count && !stop_asked)
            clock_sleep_ms(stream_relaxed_interval_ms(settings));
    }
    while (watcher.streams.count)
        drop_stream(&watcher, watcher.streams.items[0].value);
    map_free(&watcher.streams);
    http_client_free(watcher.http);
    free(watcher.folder);
    return result < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

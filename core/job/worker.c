#include "core/job/worker.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/spawn.h"
#include "core/job/worker_child.h"
#include "core/plugin/host.h"
#include "core/plugin/job_output.h"

#define BUSY_TICK_MS 200
#define IDLE_TICK_MS SECOND_MS
/* A busy cluster turns a batch away now and then, and that is no news. */
#define NOTABLE_STALL_MS SECOND_MS

struct worker {
    const struct settings *settings;
    char *id, *log_path;
    bool moves_rows;
    pid_t pid; /* 0 once it has ended */
    int signal_fd, stop_fd;
    bool signalled;
    struct shared_status *shared;
    uint32_t pulse;
    int64_t pulse_ms;
    struct error verdict; /* why the monitor killed it */
    struct stall stall;   /* the shared status's, once it is notable */
    struct worker_end end;
    json_t *status, *saved_status;
};

static struct shared_status *map_shared_status(void)
{
    /* cppcheck-suppress invalidFunctionArg ; an anonymous mapping has no descriptor */
    return mmap(NULL, sizeof(struct shared_status), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
                0);
}

static int watch_signals(void)
{
    static const int watched[] = {SIGCHLD, READY_SIGNAL, SIGTERM, SIGINT, SIGHUP};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(watched); i++)
        sigaddset(&set, watched[i]);
    sigprocmask(SIG_BLOCK, &set, NULL);
    return signalfd(-1, &set, SFD_NONBLOCK | SFD_CLOEXEC);
}

static bool save_status(struct worker *worker)
{
    struct text_list warnings = {0};
    shared_status_warnings(&warnings, worker->shared);
    json_object_set_new(worker->status, "warnings", json_from_text_list(&warnings));
    text_list_free(&warnings);
    json_set_int(worker->status, "worker_pid", worker->pid);
    json_set_int(worker->status, "done", (int64_t)worker->shared->done);
    json_set_int(worker->status, "total", (int64_t)worker->shared->total);
    json_set_int(worker->status, "rows", (int64_t)worker->shared->rows);
    json_set_int(worker->status, "deleted", (int64_t)worker->shared->deleted);
    json_set_text(worker->status, "stalled", worker_stall(worker, 0));
    if (json_equal(worker->status, worker->saved_status) ||
        job_status_save(worker->settings, worker->id, worker->status, NULL) < 0)
        return false;
    json_decref(worker->saved_status);
    worker->saved_status = json_deep_copy(worker->status);
    return true;
}

int worker_start(struct worker **out, const struct settings *settings, const struct job_task *task,
                 struct error *err)
{
    struct worker *worker = xcalloc(1, sizeof *worker);
    worker->settings = settings;
    worker->id = xstrdup(task->id);
    char *folder = job_folder(settings, worker->id);
    worker->log_path = xasprintf("%s/log", folder);
    free(folder);
    worker->moves_rows = task->checkpoint;
    worker->pulse_ms = clock_steady_ms();
    worker->signal_fd = watch_signals();
    worker->shared = map_shared_status();
    if (job_status_load(&worker->status, settings, worker->id, NULL) < 0)
        worker->status = json_object();
    json_set_bool(worker->status, "streaming", task->streaming);

    int ends[2] = {-1, -1};
    pid_t monitor = getpid();
    bool prepared = worker->signal_fd >= 0 && worker->shared != MAP_FAILED && pipe2(ends, O_CLOEXEC) == 0;
    worker->stop_fd = ends[1];
    pid_t pid = prepared ? fork() : -1;
    if (pid == 0) {
        close(worker->signal_fd);
        close(worker->stop_fd);
        worker_child_run(settings, task, worker->shared, ends[0], monitor);
    }
    if (pid < 0)
        error_errno(err, "cannot start the plugin's process");
    if (ends[0] >= 0)
        close(ends[0]);
    if (pid < 0) {
        worker_report_result(worker, JOB_FAILED, err->message);
        worker_free(worker);
        return -1;
    }
    setpgid(pid, pid);
    worker->pid = pid;
    save_status(worker);
    *out = worker;
    return 0;
}

static void judge_end(struct worker *worker, int status)
{
    struct shared_status *shared = worker->shared;
    struct worker_end *end = &worker->end;
    /* The plugin could write to the shared status, so nothing there is taken on trust. */
    shared->cause.message[sizeof shared->cause.message - 1] = '\0';
    end->failed = !(shared->returned && shared->succeeded);
    if (!end->failed)
        return;
    if (worker->verdict.kind != ERROR_NONE) {
        end->cause = worker->verdict;
    } else if (shared->returned) {
        end->retry = shared->retry;
        error_set(&end->cause, shared->cause.kind == ERROR_NO_ALIAS ? ERROR_NO_ALIAS : ERROR_FAILED, "%s",
                  text_or(shared->cause.message, "the plugin failed and gave no cause"));
    } else if (WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM) {
        end->retry = FLINTOP_RETRY_HELPS;
        end->terminated = true;
        error_set(&end->cause, ERROR_FAILED, JOB_TERMINATED);
    } else {
        error_set(&end->cause, ERROR_FAILED, "the plugin %s%s", spawn_ending_text(status).text,
                  WIFSIGNALED(status) ? "" : " in the middle of its work");
    }
}

static void collect(struct worker *worker, bool block)
{
    siginfo_t ended = {0};
    if (!worker->pid ||
        waitid(P_PID, (id_t)worker->pid, &ended, WEXITED | WNOWAIT | (block ? 0 : WNOHANG)) < 0 ||
        !ended.si_pid)
        return;
    /* Before reaping, while the group's id is still ours. What a plugin left running on purpose stays. */
    if (!worker->shared->returned)
        kill(-worker->pid, SIGKILL);
    judge_end(worker, spawn_reap(worker->pid));
    worker->pid = 0;
    save_status(worker);
}

static void kill_worker(struct worker *worker)
{
    if (!worker->pid)
        return;
    kill(-worker->pid, SIGKILL);
    kill(worker->pid, SIGKILL);
    collect(worker, true);
}

/* Returns whether anything happened. */
static bool await_signal(struct worker *worker, int timeout_ms)
{
    struct pollfd readable = {.fd = worker->signal_fd, .events = POLLIN};
    bool woken = poll(&readable, 1, timeout_ms) > 0;
    struct signalfd_siginfo signal_info;
    while (read(worker->signal_fd, &signal_info, sizeof signal_info) > 0)
        if (signal_info.ssi_signo != SIGCHLD && signal_info.ssi_signo != READY_SIGNAL)
            worker->signalled = true;
    collect(worker, false);
    return woken;
}

static void end_if_hung(struct worker *worker)
{
    const struct shared_status *shared = worker->shared;
    const char *setting = shared->ready ? "monitor.hang_after" : "plugins.timeout";
    int64_t limit_ms =
        shared->ready ? worker->settings->monitor.hang_after : worker->settings->plugins.timeout;
    if (shared->inside_host || shared->pulse != worker->pulse || (shared->ready && !worker->moves_rows)) {
        worker->pulse = shared->pulse;
        worker->pulse_ms = clock_steady_ms();
    } else if (clock_steady_ms() - worker->pulse_ms > limit_ms) {
        error_set(&worker->verdict, ERROR_FAILED, "the plugin hung: no sign of life for %s (%s)",
                  duration_text(limit_ms).text, setting);
        kill_worker(worker);
    }
}

static void follow_stall(struct worker *worker)
{
    for (enum stall_kind kind = 0; kind < STALL_KINDS; kind++) {
        const struct stall *stall = &worker->shared->stalls[kind];
        int64_t since_ms = stall->since_ms;
        if (!since_ms || clock_steady_ms() - since_ms < NOTABLE_STALL_MS)
            continue;
        /* The worker may be writing it just now. */
        (void)snprintf(worker->stall.why, sizeof worker->stall.why, "%.*s", (int)sizeof stall->why - 1,
                       stall->why);
        text_repair_utf8(worker->stall.why);
        if (worker->stall.since_ms != since_ms)
            job_output_line("stalled: %s", worker->stall.why);
        worker->stall.since_ms = since_ms;
        return;
    }
    if (worker->stall.since_ms)
        job_output_line("no longer stalled, after %s",
                        duration_text(clock_steady_ms() - worker->stall.since_ms).text);
    worker->stall.since_ms = 0;
}

const char *worker_stall(const struct worker *worker, int64_t least_ms)
{
    int64_t since_ms = worker->stall.since_ms;
    return worker->pid && since_ms && clock_steady_ms() - since_ms >= least_ms ? worker->stall.why : NULL;
}

static bool take_signalled(struct worker *worker)
{
    bool signalled = worker->signalled;
    worker->signalled = false;
    return signalled;
}

enum worker_event worker_wait(struct worker *worker, int64_t timeout_ms)
{
    int64_t deadline_ms = clock_steady_ms() + timeout_ms;
    int64_t tick_ms = BUSY_TICK_MS;
    bool woken = false;
    do {
        int left_ms = worker->pid && !worker->signalled ? clock_ms_until(deadline_ms) : 0;
        woken = await_signal(worker, left_ms < tick_ms ? left_ms : (int)tick_ms);
        if (worker->pid) {
            follow_stall(worker);
            end_if_hung(worker);
        }
        tick_ms = save_status(worker) ? BUSY_TICK_MS : IDLE_TICK_MS;
        job_output_trim(worker->log_path);
    } while (!woken && worker->pid && !worker->signalled && clock_steady_ms() < deadline_ms);
    if (take_signalled(worker))
        return WORKER_MONITOR_SIGNALLED;
    return worker->pid ? WORKER_RUNNING : WORKER_ENDED;
}

bool worker_linger(struct worker *worker, int64_t timeout_ms)
{
    int64_t deadline_ms = clock_steady_ms() + timeout_ms;
    do {
        int left_ms = worker->signalled ? 0 : clock_ms_until(deadline_ms);
        await_signal(worker, left_ms < BUSY_TICK_MS ? left_ms : BUSY_TICK_MS);
        job_output_trim(worker->log_path); /* what the plugin left running may still write to it */
    } while (!worker->signalled && clock_steady_ms() < deadline_ms);
    return !take_signalled(worker);
}

bool worker_is_ready(const struct worker *worker)
{
    return worker->shared->ready;
}

bool worker_has_launch(const struct worker *worker, const char **id, const char **application)
{
    struct shared_status *shared = worker->shared;
    if (!shared->launch.reported || shared->launch.noted)
        return false;
    shared->launch.id[sizeof shared->launch.id - 1] = '\0';
    shared->launch.application[sizeof shared->launch.application - 1] = '\0';
    *id = shared->launch.id;
    *application = shared->launch.application;
    return true;
}

void worker_launch_noted(struct worker *worker)
{
    worker->shared->launch.noted = true;
}

void worker_stop(struct worker *worker)
{
    collect(worker, false);
    if (!worker->pid)
        return;
    worker->end.stopped = true;
    worker->shared->stop = true;
    close(worker->stop_fd);
    worker->stop_fd = -1;
    int64_t grace_ms = worker->settings->monitor.stop_grace;
    int64_t deadline_ms = clock_steady_ms() + grace_ms;
    while (worker->pid && clock_steady_ms() < deadline_ms)
        await_signal(worker, clock_ms_until(deadline_ms));
    if (!worker->pid)
        return;
    worker->end.killed = true;
    error_set(&worker->verdict, ERROR_FAILED, "the plugin ignored the request to stop for %s, and was killed",
              duration_text(grace_ms).text);
    kill_worker(worker);
}

const struct worker_end *worker_end(const struct worker *worker)
{
    return &worker->end;
}

void worker_report_under_way(struct worker *worker)
{
    json_set_bool(worker->status, "under_way", true);
    save_status(worker);
}

void worker_report_result(struct worker *worker, enum job_result result, const char *message)
{
    job_output_line("%s%s%s", job_result_name(result), text_is_empty(message) ? "" : ": ",
                    text_or(message, ""));
    json_set_text(worker->status, "result", job_result_name(result));
    json_set_text(worker->status, "message", message);
    json_set_int(worker->status, "ended", clock_now_ms());
    save_status(worker);
}

void worker_free(struct worker *worker)
{
    if (!worker)
        return;
    kill_worker(worker);
    job_output_leave_trimmer(worker->log_path);
    if (worker->shared != MAP_FAILED)
        munmap(worker->shared, sizeof *worker->shared);
    if (worker->signal_fd >= 0)
        close(worker->signal_fd);
    if (worker->stop_fd >= 0)
        close(worker->stop_fd);
    json_decref(worker->status);
    json_decref(worker->saved_status);
    free(worker->log_path);
    free(worker->id);
    free(worker);
}

#include "core/plugin/insert.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/role.h"
#include "core/base/spawn.h"
#include "core/local/table.h"
#include "core/plugin/host.h"
#include "core/plugin/loader.h"

#define LOOK_EVERY_MS 20

static const struct member task_members[] = {STRUCT_MEMBER(struct insert_task, spec, job_spec_members),
                                             STRUCT_MEMBER(struct insert_task, statement, statement_members),
                                             {0}};

/* The process that runs the plugin, as its parent sees it. */
struct inserter {
    const struct settings *settings;
    struct shared_status *shared;
    pid_t pid;
    int stop_fd;
    int lifeline;         /* a pipe that ends once the process, and all that it forked, have ended */
    struct error cut_off; /* why it was killed, or how it died */
};

MUST_CHECK static int call_hook(struct host *host, const struct insert_task *task, struct error *err)
{
    const char *path = task->spec.plugin_path;
    struct flintop_plugin plugin;
    static struct table_rows rows; /* it lasts until the process ends */
    if (loader_open(&plugin, path, err) < 0)
        return error_prefix(err, "%s", path);
    if (!text_equal(plugin.name, task->spec.plugin) || !plugin.insert)
        return error_set(err, ERROR_FAILED, "%s is no longer the plugin that the plan named", path);
    if (host_open(host, &task->spec, err) < 0 ||
        table_rows(&rows, task->spec.table, &task->statement, err) < 0)
        return -1;
    /* A plugin may count on these having run in this process. Their warnings were in the plan. */
    struct flintop_job *job = &host->opened.job;
    error_set(err, ERROR_FAILED, "the plugin refused and gave no reason");
    if (!plugin.serves(job) || (plugin.validate && plugin.validate(job) != 0))
        return -1;
    memset(host->shared->warnings, 0, sizeof host->shared->warnings);
    if (job->host->stopping(job))
        return error_set(err, ERROR_CANCELLED, "it was stopped before it began");
    host->shared->ready = true;
    return plugin.insert(job, &(struct flintop_rows){rows.values, rows.count});
}

_Noreturn static void be_inserter(const struct inserter *inserter, const struct insert_task *task,
                                  pid_t parent)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(1);
    struct shared_status *shared = inserter->shared;
    struct host host = {.settings = inserter->settings, .shared = shared, .stop_fd = inserter->stop_fd};
    struct error err;
    if (call_hook(&host, task, &err) != 0)
        host_blame(&host, FLINTOP_RETRY_UNKNOWN, &err);
    shared->succeeded = shared->cause.kind == ERROR_NONE;
    fflush(NULL);
    shared->returned = true;
    _exit(0);
}

/* Passes a stop on, and kills a plugin that ignores it or hangs. Gives the wait status. */
static int supervise(struct inserter *inserter)
{
    struct shared_status *shared = inserter->shared;
    int64_t grace_ms = inserter->settings->monitor.stop_grace;
    int64_t hang_ms = inserter->settings->monitor.hang_after;
    int64_t stopped_ms = 0, heard_ms = clock_steady_ms();
    uint32_t pulse = 0;
    int status = 0;
    while (waitpid(inserter->pid, &status, WNOHANG) == 0) {
        struct pollfd stop = {.fd = shared->stop ? -1 : PROCESS_CHANNEL_FD, .events = POLLIN};
        bool asked = poll(&stop, 1, LOOK_EVERY_MS) > 0;
        int64_t now_ms = clock_steady_ms();
        if (asked) {
            stopped_ms = now_ms;
            shared->stop = true;
            eventfd_write(inserter->stop_fd, 1);
        }
        if (pulse != shared->pulse || shared->inside_host)
            heard_ms = now_ms;
        pulse = shared->pulse;
        if (shared->stop && now_ms - stopped_ms > grace_ms)
            error_set(&inserter->cut_off, ERROR_CANCELLED, "ignored a stop for %s, and was killed",
                      duration_text(grace_ms).text);
        else if (now_ms - heard_ms > hang_ms)
            error_set(&inserter->cut_off, ERROR_FAILED, "hung for %s (monitor.hang_after), and was killed",
                      duration_text(hang_ms).text);
        else
            continue;
        kill(-inserter->pid, SIGKILL);
        kill(inserter->pid, SIGKILL);
        return spawn_reap(inserter->pid);
    }
    return status;
}

MUST_CHECK static int start(struct inserter *inserter, const struct insert_task *task, struct error *err)
{
    int ends[2];
    void *shared =
        /* cppcheck-suppress invalidFunctionArg ; an anonymous mapping has no descriptor */
        mmap(NULL, sizeof(struct shared_status), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED || (inserter->stop_fd = eventfd(0, EFD_CLOEXEC)) < 0 ||
        pipe2(ends, O_CLOEXEC) < 0)
        return error_errno(err, "cannot start the plugin");
    inserter->shared = shared;
    inserter->lifeline = ends[0];
    pid_t parent = getpid();
    inserter->pid = fork();
    if (inserter->pid == 0)
        be_inserter(inserter, task, parent);
    int rc = inserter->pid < 0 ? error_errno(err, "cannot start the plugin") : 0;
    close(ends[1]);
    return rc;
}

static enum insert_ending finish(struct inserter *inserter, const char *plugin, struct error *err)
{
    const struct shared_status *shared = inserter->shared;
    int status = supervise(inserter);
    if (shared->returned) {
        error_set(err, ERROR_FAILED, "%s", shared->cause.message);
        return shared->succeeded ? INSERT_DONE : shared->ready ? INSERT_FAILED : INSERT_NOT_BEGUN;
    }
    /* The built-in plugins leave a process that takes their files back. Whoever reads the outcome will look
     * at the table next. */
    int64_t deadline_ms = clock_steady_ms() + inserter->settings->monitor.stop_grace;
    poll(&(struct pollfd){.fd = inserter->lifeline, .events = POLLIN}, 1, clock_ms_until(deadline_ms));
    error_set(err, ERROR_FAILED, "plugin %s %s", plugin,
              text_or(inserter->cut_off.message, spawn_ending_text(status).text));
    return shared->ready ? INSERT_CUT_SHORT : INSERT_NOT_BEGUN;
}

int insert_main(const struct settings *settings, const json_t *json)
{
    static struct insert_task given;
    const struct insert_task *task = &given;
    struct_from_json(&given, task_members, json);
    settings_hide_passwords(settings);
    struct inserter inserter = {.settings = settings};
    struct text_list warnings = {0};
    struct error err;
    enum insert_ending ending = INSERT_NOT_BEGUN;
    if (start(&inserter, task, &err) == 0) {
        ending = finish(&inserter, task->spec.plugin, &err);
        if (inserter.shared->ready)
            shared_status_warnings(&warnings, inserter.shared);
    }
    json_t *answer = json_pack("{s:i, s:o, s:o}", "ending", (int)ending, "message", json_text(err.message),
                               "warnings", json_from_text_list(&warnings));
    role_answer(answer);
    json_decref(answer);
    text_list_free(&warnings);
    return 0;
}

enum insert_ending insert_run(struct text_list *warnings, const struct settings *settings,
                              const struct insert_task *task, process_stopping *stopping, const void *context,
                              struct error *err)
{
    json_t *input = json_pack("{s:o, s:o}", "settings", settings_to_json(settings), "task",
                              struct_to_json(task, task_members));
    json_t *answer = NULL;
    if (process_await(&answer, INSERT_ROLE, input, stopping, context, err) == 0)
        error_set(err, ERROR_FAILED, "%s", text_or(json_text_at(answer, "message"), "no reason given"));
    enum insert_ending ending = (enum insert_ending)json_int_at(answer, "ending", INSERT_CUT_SHORT);
    json_to_text_list(warnings, json_at(answer, "warnings"));
    json_decref(answer);
    json_decref(input);
    return ending;
}

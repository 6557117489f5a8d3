#include "core/job/worker_child.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "core/base/role.h"
#include "core/plugin/host.h"
#include "core/plugin/job_output.h"
#include "core/plugin/loader.h"

static int run_hook(struct host *host, const struct job_task *task)
{
    const char *path = task->spec.plugin_path;
    const char *checkpoint = task->checkpoint;
    struct flintop_plugin plugin;
    struct error err;
    if (loader_open(&plugin, path, &err) < 0) {
        error_prefix(&err, "%s", path);
        return host_blame(host, FLINTOP_RETRY_FUTILE, &err);
    }
    if (!text_equal(plugin.name, task->spec.plugin) || (plugin.role == FLINTOP_DELEGATING) == !!checkpoint) {
        error_set(&err, ERROR_FAILED, "%s is no longer the plugin that the plan named", path);
        return host_blame(host, FLINTOP_RETRY_HELPS, &err);
    }
    if (host_open(host, &task->spec, &err) < 0 ||
        (checkpoint && host_rows_open(host, task->id, checkpoint, task->uuid, &err) < 0))
        return host_blame(host, FLINTOP_RETRY_UNKNOWN, &err);

    host->opened.job.token = task->id;
    host->shared->ready = true;
    kill(getppid(), READY_SIGNAL);
    struct flintop_job *job = &host->opened.job;
    /* A plugin that drops a failed write's result has still lost the row. */
    if (plugin.run(job) != 0 || (checkpoint && host->shared->cause.kind != ERROR_NONE))
        return -1;
    if (checkpoint && host->shared->stop)
        return -1;
    return checkpoint ? job->host->commit(job) : 0;
}

_Noreturn void worker_child_run(const struct settings *settings, const struct job_task *task,
                                struct shared_status *shared, int stop_fd, pid_t monitor)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != monitor)
        _exit(1);
    role_disown_lock();
    job_output_share();
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setvbuf(stdout, NULL, _IOLBF, 0);

    struct host host = {.settings = settings, .shared = shared, .stop_fd = stop_fd, .may_change = true};
    shared->succeeded = run_hook(&host, task) == 0;
    shared->returned = true;
    fflush(NULL);
    _exit(0);
}

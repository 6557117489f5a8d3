/* The worker's own side: loading the plugin, and calling its `run` hook. */
#ifndef FLINTOP_JOB_WORKER_CHILD_H
#define FLINTOP_JOB_WORKER_CHILD_H

#include "core/job/job.h"
#include "core/plugin/host.h"

/* In a child just forked by `monitor`. `stop_fd` becomes readable when the job must stop. */
_Noreturn void worker_child_run(const struct settings *settings, const struct job_task *task,
                                struct shared_status *shared, int stop_fd, pid_t monitor);

#endif

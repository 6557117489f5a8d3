/* The worker's own side: loading the plugin, and calling its `run` hook. */
#ifndef FLINTOP_JOB_WORKER_CHILD_H
#define FLINTOP_JOB_WORKER_CHILD_H

#include <signal.h>

#include "core/plugin/host.h"

/* Tells the monitor that the board says `ready`. */
#define READY_SIGNAL SIGUSR1

/* In a child just forked by `monitor`. `stop_fd` becomes readable when the job must stop. */
_Noreturn void worker_child_run(const struct settings *settings, const json_t *task,
                                struct shared_status *board, int stop_fd, pid_t monitor);

#endif

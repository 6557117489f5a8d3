/* Running this program again in another role. The input, which may hold secrets, goes over a socket. */
#ifndef FLINTOP_BASE_PROCESS_H
#define FLINTOP_BASE_PROCESS_H

#include <sys/types.h>

#include "core/base/json.h"

/* `flintop --internal ROLE` */
#define PROCESS_INTERNAL_FLAG "--internal"
/* Where the new process has its socket, and its lock or else /dev/null. */
#define PROCESS_CHANNEL_FD 3
#define PROCESS_LOCK_FD 4

/* Starts a process that outlives its terminal and its parent, and returns once it has its input. Its output
 * goes to the file `log` in `folder`, and its pid to the file `pid`. It shares the lock `lock_fd` until it
 * ends. */
MUST_CHECK int process_detach(const char *role, const json_t *input, const char *folder, int lock_fd,
                              struct error *err);
/* Starts a child, and waits for the JSON that it gives to role_answer. */
MUST_CHECK int process_ask(json_t **answer, const char *role, const json_t *input, int64_t timeout_ms,
                           struct error *err);
typedef bool process_stopping(const void *context);
/* The same with no time limit. Once `stopping` says so, or this process dies, the child's socket becomes
 * readable; it should then end its work, and still answer. */
MUST_CHECK int process_await(json_t **answer, const char *role, const json_t *input,
                             process_stopping *stopping, const void *context, struct error *err);

/* These four are about the detached process of `folder`. It is alive while its file `lock` is held. */
bool process_is_alive(const char *folder);
/* 0 if it has not written one. */
pid_t process_pid(const char *folder);
/* Sends nothing, and returns false, unless the process is alive. */
bool process_signal(const char *folder, int signal_number);
/* Sleeps for `limit_ms`, or less if the process ends or a signal comes. */
void process_nap(const char *folder, int limit_ms);

#endif

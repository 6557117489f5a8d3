/* Running this program again in another role. The input, which may hold secrets, goes over a socket. */
#ifndef FLINTOP_BASE_PROCESS_H
#define FLINTOP_BASE_PROCESS_H

#include <sys/types.h>

#include "core/base/json.h"

/* `flintop --internal ROLE` */
#define PROCESS_INTERNAL_FLAG "--internal"
/* Where the new process has its socket. */
#define PROCESS_CHANNEL_FD 3

/* Starts a process that outlives its terminal and its parent, and returns once it has its input. Its output
 * goes to the file `log` in `folder`, and its pid to the file `pid`. It shares the lock `lock_fd` until it
 * ends. */
int process_detach(const char *role, const json_t *input, const char *folder, int lock_fd, struct error *err);
/* Starts a child, and waits for the JSON that it gives to role_answer. */
int process_ask(json_t **answer, const char *role, const json_t *input, int64_t timeout_ms,
                struct error *err);
typedef bool process_stopping(const void *context);
/* The same with no time limit. Once `stopping` says so, or this process dies, the child's socket becomes
 * readable; it should then end its work, and still answer. */
int process_await(json_t **answer, const char *role, const json_t *input, process_stopping *stopping,
                  const void *context, struct error *err);

/* Loading libcurl takes as long as several requests. This starts the next process of `role`, a constant,
 * ahead of its use. Until then it knows nothing, and it ends with this one or when it is dismissed. */
void process_expect(const char *role);
void process_dismiss_expected(void);

/* Of the detached process of `folder`: whether its file `lock` is still held; its pid, or 0; and a signal,
 * sent only while it is alive. */
bool process_is_alive(const char *folder);
pid_t process_pid(const char *folder);
bool process_signal(const char *folder, int signal_number);

#endif

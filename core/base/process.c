#include "core/base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/base/channel.h"
#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/base/machine.h"
#include "core/base/spawn.h"

#define START_TIMEOUT_MS (60 * SECOND_MS)
#define STOP_CHECK_MS 100

struct child {
    const char *role;
    pid_t pid;
    int channel;
};

/* Returns 0 or an errno. */
static int spawn_role(pid_t *pid, const char *role, int channel, int lock_fd)
{
    /* A copy above both of the child's descriptors, so that placing one cannot overwrite the other. */
    int lock = fcntl(lock_fd, F_DUPFD_CLOEXEC, PROCESS_LOCK_FD + 1);
    if (lock < 0 && lock_fd >= 0)
        return errno;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, channel, PROCESS_CHANNEL_FD);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
    posix_spawn_file_actions_adddup2(&actions, lock < 0 ? STDIN_FILENO : lock, PROCESS_LOCK_FD);
    posix_spawn_file_actions_addclosefrom_np(&actions, PROCESS_LOCK_FD + 1);

    char program[] = "flintop", flag[] = PROCESS_INTERNAL_FLAG;
    char *arguments[] = {program, flag, xstrdup(role), NULL};
    int code = spawn_child(pid, MACHINE_PROGRAM, arguments, &actions, true);
    free(arguments[2]);
    posix_spawn_file_actions_destroy(&actions);
    if (lock >= 0)
        close(lock);
    return code;
}

MUST_CHECK static int start(struct child *out, const char *role, const json_t *input, const char *folder,
                            int lock_fd, struct error *err)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return error_errno(err, "cannot start flintop's %s process", role);
    *out = (struct child){.role = role, .channel = ends[0]};
    int code = spawn_role(&out->pid, role, ends[1], lock_fd);
    close(ends[1]);
    if (code) {
        close(ends[0]);
        errno = code;
        return error_errno(err, "cannot start flintop's %s process", role);
    }
    json_t *envelope = json_pack("{s:O, s:o}", "input", input, "folder", json_text(folder));
    channel_send(out->channel, envelope);
    json_decref(envelope);
    return 0;
}

MUST_CHECK static int await_answer(json_t **answer, const struct child *child, int64_t deadline_ms,
                                   struct error *err)
{
    *answer = channel_receive(child->channel, deadline_ms);
    bool late = !*answer && clock_steady_ms() >= deadline_ms;
    if (late)
        kill(-child->pid, SIGKILL);
    int status = spawn_reap(child->pid);
    close(child->channel);
    if (*answer)
        return 0;
    return error_set(err, ERROR_FAILED, "flintop's %s process %s", child->role,
                     late ? "did not answer in time" : spawn_ending_text(status).text);
}

MUST_CHECK static int converse(json_t **answer, const char *role, const json_t *input, const char *folder,
                               int lock_fd, int64_t timeout_ms, struct error *err)
{
    struct child child;
    if (start(&child, role, input, folder, lock_fd, err) < 0)
        return -1;
    return await_answer(answer, &child, clock_steady_ms() + timeout_ms, err);
}

int process_await(json_t **answer, const char *role, const json_t *input, process_stopping *stopping,
                  const void *context, struct error *err)
{
    struct child child;
    if (start(&child, role, input, NULL, -1, err) < 0)
        return -1;
    struct pollfd answered = {.fd = child.channel, .events = POLLIN};
    while (poll(&answered, 1, STOP_CHECK_MS) <= 0)
        if (stopping(context) && shutdown(child.channel, SHUT_WR) == 0)
            break;
    return await_answer(answer, &child, INT64_MAX, err);
}

int process_detach(const char *role, const json_t *input, const char *folder, int lock_fd, struct error *err)
{
    json_t *answer = NULL;
    if (converse(&answer, role, input, folder, lock_fd, START_TIMEOUT_MS, err) < 0)
        return -1;
    const char *failure = json_text_at(answer, "problem");
    int rc = failure ? error_set(err, ERROR_FAILED, "%s", failure) : 0;
    json_decref(answer);
    return rc;
}

int process_ask(json_t **answer, const char *role, const json_t *input, int64_t timeout_ms, struct error *err)
{
    return converse(answer, role, input, NULL, -1, timeout_ms, err);
}

bool process_is_alive(const char *folder)
{
    char *path = xasprintf("%s/lock", folder);
    bool alive = file_is_locked(path);
    free(path);
    return alive;
}

pid_t process_pid(const char *folder)
{
    char *path = xasprintf("%s/pid", folder);
    struct buffer text = {0};
    long pid = file_read(&text, path, 32, NULL) == 0 ? strtol(buffer_text(&text), NULL, 10) : 0;
    buffer_free(&text);
    free(path);
    return pid > 1 && pid <= INT_MAX ? (pid_t)pid : 0;
}

bool process_signal(const char *folder, int signal_number)
{
    pid_t pid = process_pid(folder);
    return pid && process_is_alive(folder) && kill(pid, signal_number) == 0;
}

void process_nap(const char *folder, int limit_ms)
{
    struct pollfd ended = {.fd = (int)syscall(SYS_pidfd_open, process_pid(folder), 0), .events = POLLIN};
    /* Its lock may outlast it, and the caller's loop must not spin meanwhile. */
    if ((ended.fd < 0 && errno == ESRCH) || poll(&ended, 1, 0) > 0)
        clock_sleep_ms(1);
    else
        poll(&ended, 1, limit_ms);
    if (ended.fd >= 0)
        close(ended.fd);
}

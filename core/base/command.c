#include "core/base/command.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/buffer.h"
#include "core/base/clock.h"
#include "core/base/command_line.h"
#include "core/base/spawn.h"

#define OUTPUT_LIMIT 65536
#define TIME_LIMIT_MS (2 * MINUTE_MS) /* a person may have to type a pass phrase */
#define LOOK_EVERY_MS 50

int command_split(struct text_list *arguments, const char *command, struct error *err)
{
    if (command_line_split(arguments, command, NULL, 0, err) < 0)
        return -1;
    return arguments->count ? 0 : error_set(err, ERROR_USAGE, "the command is empty");
}

/* Standard error is dropped: it could hold the secret, and would land in the job output or on the dashboard.
 * A command can still prompt through /dev/tty. */
static int spawn(pid_t *pid, char **arguments, int output_fd)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output_fd, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    /* An agent that the command leaves behind must not keep a job's lock. */
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);

    int code = spawn_child(pid, arguments[0], arguments, &actions, false);
    posix_spawn_file_actions_destroy(&actions);
    return code;
}

/* False at the end of the output. */
static bool read_available(struct buffer *output, int fd, int wait_ms)
{
    struct pollfd watched = {.fd = fd, .events = POLLIN};
    while (output->length <= OUTPUT_LIMIT && poll(&watched, 1, wait_ms) > 0) {
        char chunk[4096];
        ssize_t got = read(fd, chunk, sizeof chunk);
        if (got <= 0)
            return false;
        buffer_append(output, chunk, (size_t)got);
        wait_ms = 0;
    }
    return true;
}

MUST_CHECK static int judge_exit(int status, struct error *err)
{
    if (status == 0)
        return 0;
    return error_set(err, ERROR_FAILED, "%s%s", spawn_ending_text(status).text,
                     WIFEXITED(status) ? "; run it by hand to see why" : "");
}

/* Waits for the process rather than for the end of its output, which a child of its own may hold open. */
MUST_CHECK static int collect(struct buffer *output, pid_t pid, int fd, const atomic_bool *cancelled,
                              struct error *err)
{
    int64_t deadline = clock_steady_ms() + TIME_LIMIT_MS;
    int status = 0;
    int rc = 0;
    while (rc == 0) {
        bool ended = waitpid(pid, &status, WNOHANG) != 0;
        bool more = read_available(output, fd, ended ? 0 : LOOK_EVERY_MS);
        if (output->length > OUTPUT_LIMIT)
            rc = error_set(err, ERROR_FAILED, "printed more than %d bytes", OUTPUT_LIMIT);
        else if (cancelled && atomic_load(cancelled))
            rc = error_set(err, ERROR_CANCELLED, "was cancelled");
        else if (!ended && clock_steady_ms() > deadline)
            rc = error_set(err, ERROR_FAILED, "did not end in %s", duration_text(TIME_LIMIT_MS).text);
        if (ended)
            return rc < 0 ? rc : judge_exit(status, err);
        if (!more)
            clock_sleep_ms(1);
    }
    kill(pid, SIGKILL);
    spawn_reap(pid);
    return rc;
}

MUST_CHECK static int run(struct buffer *output, char **arguments, const atomic_bool *cancelled,
                          struct error *err)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return error_set(err, ERROR_FAILED, "cannot be run: %s", strerror(errno));
    pid_t pid = 0;
    int code = spawn(&pid, arguments, ends[1]);
    close(ends[1]);
    int rc = code ? error_set(err, ERROR_FAILED, "cannot be run: %s", strerror(code))
                  : collect(output, pid, ends[0], cancelled, err);
    close(ends[0]);
    return rc;
}

int command_read_secret(char **out, const char *command, const atomic_bool *cancelled, struct error *err)
{
    struct text_list arguments = {0};
    if (command_split(&arguments, command, err) < 0)
        return -1;
    text_list_take(&arguments, NULL);
    struct buffer output = {0};
    struct error why;
    int rc = run(&output, arguments.items, cancelled, &why);
    if (rc < 0)
        error_set(err, why.kind, "%s %s", arguments.items[0], why.message);
    else
        *out = buffer_take(&output);
    buffer_free(&output);
    text_list_free(&arguments);
    return rc;
}

#include "command/child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/files.h"
#include "core/base/root_cause.h"

#define EXIT_CHECK_MS 100
#define STOP_GRACE_MS 4000
#define STOP_CHECK_MS 20
#define READS_PER_TURN 64
#define CANNOT_RUN 127
#define ANSWER_KEPT ((off_t)2 << 20)

struct child {
    pid_t pid;
    int output; /* -1 once it is closed */
    int answer; /* takes its standard output, unless it is -1 */
    int status;
    pid_t guard;
    int lifeline; /* the guard acts when this closes */
    struct root_cause cause;
};

/* The host blocks and ignores signals, and holds the job's lock; a command must inherit none of that. */
static void shed_inheritance(int input, int output, int errors)
{
    sigset_t none;

    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    if (dup2(input, STDIN_FILENO) < 0 || dup2(output, STDOUT_FILENO) < 0 || dup2(errors, STDERR_FILENO) < 0)
        _exit(CANNOT_RUN);
    closefrom(STDERR_FILENO + 1);
}

_Noreturn static void become_command(char *const *arguments, const struct flintop_pairs *environment,
                                     int output, int errors, pid_t parent)
{
    setpgid(0, 0);
    shed_inheritance(open("/dev/null", O_RDONLY), output, errors);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != parent)
        _exit(CANNOT_RUN);
    for (size_t i = 0; i < environment->count; i++)
        setenv(environment->items[i].key, environment->items[i].value, 1);
    execvp(arguments[0], arguments);
    dprintf(STDERR_FILENO, ROOT_CAUSE_MARK "cannot run it: %s\n", strerror(errno));
    _exit(CANNOT_RUN);
}

/* The signal at a parent's death reaches only the command, and not what a wrapper script has started. So a
 * guard in the command's group ends that whole group if this process dies. It is a shell, which takes little
 * memory and is not hit by a kill of every process named flintop. */
#define GUARD_SCRIPT "read -r _; kill -s TERM 0; sleep 4; kill -s KILL 0"

_Noreturn static void become_guard(pid_t group, int lifeline)
{
    int nowhere = open("/dev/null", O_WRONLY);

    shed_inheritance(lifeline, nowhere, nowhere);
    signal(SIGTERM, SIG_IGN);
    if (setpgid(0, group) == 0)
        execl("/bin/sh", "sh", "-c", GUARD_SCRIPT, (char *)NULL);
    _exit(CANNOT_RUN);
}

static int start_guard(struct child *child)
{
    int ends[2];

    if (pipe2(ends, O_CLOEXEC) < 0)
        return -1;
    child->guard = fork();
    if (child->guard == 0)
        become_guard(child->pid, ends[0]);
    close(ends[0]);
    child->lifeline = ends[1];
    return child->guard < 0 ? -1 : 0;
}

static void dismiss_guard(const struct child *child)
{
    if (child->guard > 0) {
        kill(child->guard, SIGKILL);
        waitpid(child->guard, NULL, 0);
    }
    if (child->lifeline >= 0)
        close(child->lifeline);
}

static void copy_output(struct child *child)
{
    struct pollfd ready = {.fd = child->output, .events = POLLIN};

    for (int i = 0; i < READS_PER_TURN && child->output >= 0 && poll(&ready, 1, 0) > 0; i++) {
        char bytes[16384];
        ssize_t length = read(child->output, bytes, sizeof bytes);

        if (length > 0) {
            root_cause_feed(&child->cause, bytes, (size_t)length);
            fwrite(bytes, 1, (size_t)length, stderr);
        } else if (length == 0 || errno != EINTR) {
            close(child->output);
            child->output = -1;
        }
    }
}

static bool has_exited(struct child *child)
{
    pid_t found = waitpid(child->pid, &child->status, WNOHANG);

    return found > 0 || (found < 0 && errno != EINTR);
}

static void stop(struct child *child)
{
    siginfo_t exited = {0};

    kill(-child->pid, SIGTERM);
    /* It is reaped last, so that the id of its group cannot pass to another process. */
    for (int waited_ms = 0; waited_ms < STOP_GRACE_MS && !exited.si_pid; waited_ms += STOP_CHECK_MS) {
        poll(NULL, 0, STOP_CHECK_MS);
        copy_output(child);
        waitid(P_PID, (id_t)child->pid, &exited, WEXITED | WNOHANG | WNOWAIT);
    }
    kill(-child->pid, SIGKILL);
    waitpid(child->pid, &child->status, 0);
}

/* What the command left in the background would die of SIGPIPE if nobody read its output. */
static void leave_reader(const struct child *child)
{
    if (fork() != 0)
        return;
    setsid();
    shed_inheritance(child->output, STDERR_FILENO, STDERR_FILENO);
    execlp("cat", "cat", (char *)NULL);
    _exit(CANNOT_RUN);
}

/* A wrapper script reports the signal that killed its command as 128 and the signal's number. */
static int killing_signal(int status)
{
    if (WIFSIGNALED(status))
        return WTERMSIG(status);
    int reported = WEXITSTATUS(status) - 128;
    return reported == SIGKILL || reported == SIGTERM ? reported : 0;
}

static int judge(struct flintop_job *job, struct child *child, const char *program, bool stopped)
{
    const char *cause = root_cause_finish(&child->cause);
    const char *name = strrchr(program, '/') ? strrchr(program, '/') + 1 : program;
    int killer = killing_signal(child->status);

    /* Flint catches a stream's exception, so the driver may well exit with 0, or not at all. */
    if (child->cause.stream_failed || (stopped && child->cause.marked))
        return job->host->fail(job, FLINTOP_RETRY_UNKNOWN, "%s", cause);
    if (stopped)
        return 0;
    if (killer)
        return job->host->fail(job, FLINTOP_RETRY_UNKNOWN, "%s was killed by signal %d (%s)", name, killer,
                               strsignal(killer));
    if (WEXITSTATUS(child->status) != 0)
        return job->host->fail(job, FLINTOP_RETRY_UNKNOWN, "%s exited with status %d%s%s", name,
                               WEXITSTATUS(child->status), *cause ? ": " : "", cause);
    job->host->log(job, "%s exited with status 0", name);
    return 0;
}

static int start(struct child *child, struct flintop_job *job, char *const *arguments,
                 const struct flintop_pairs *environment)
{
    pid_t parent = getpid();
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return job->host->fail(job, FLINTOP_RETRY_HELPS, "cannot make a pipe: %s", strerror(errno));
    child->pid = fork();
    if (child->pid == 0)
        become_command(arguments, environment, child->answer < 0 ? ends[1] : child->answer, ends[1], parent);
    int cause = errno;
    close(ends[1]);
    if (child->pid < 0) {
        close(ends[0]);
        return job->host->fail(job, FLINTOP_RETRY_HELPS, "cannot start %s: %s", arguments[0],
                               strerror(cause));
    }
    child->output = ends[0];
    setpgid(child->pid, child->pid);
    return 0;
}

int child_run(struct flintop_job *job, char *const *arguments, const struct flintop_pairs *environment)
{
    struct child child = {.answer = -1, .lifeline = -1};
    if (start(&child, job, arguments, environment) < 0)
        return -1;
    if (start_guard(&child) < 0)
        job->host->warn(job, "if flintop is killed, the command may run on: %s", strerror(errno));
    bool stopped = false;
    while (!stopped && !has_exited(&child)) {
        stopped = !job->host->wait(job, child.output, child.output < 0 ? STOP_CHECK_MS : EXIT_CHECK_MS);
        copy_output(&child);
    }
    if (stopped)
        stop(&child);
    dismiss_guard(&child);
    copy_output(&child);
    if (child.output >= 0) {
        leave_reader(&child);
        close(child.output);
    }
    return judge(job, &child, arguments[0], stopped);
}

static int read_answer(struct buffer *output, struct flintop_job *job, int answer)
{
    off_t size = lseek(answer, 0, SEEK_END);

    if (lseek(answer, size > ANSWER_KEPT ? size - ANSWER_KEPT : 0, SEEK_SET) < 0 ||
        fd_read_all(output, answer, 2 * ANSWER_KEPT) < 0)
        return job->host->fail(job, FLINTOP_RETRY_UNKNOWN, "cannot read the command's output: %s",
                               strerror(errno));
    return 0;
}

int child_capture(struct buffer *output, struct flintop_job *job, char *const *arguments,
                  const struct flintop_pairs *environment)
{
    struct child child = {.answer = memfd_create("answer", MFD_CLOEXEC)};
    if (child.answer < 0)
        return job->host->fail(job, FLINTOP_RETRY_HELPS, "cannot keep a command's output: %s",
                               strerror(errno));
    int result = start(&child, job, arguments, environment);
    bool late = false;
    while (result == 0 && !late && !has_exited(&child)) {
        late = !job->host->wait(job, child.output, child.output < 0 ? 1 : EXIT_CHECK_MS);
        copy_output(&child);
    }
    if (late) {
        kill(-child.pid, SIGKILL);
        waitpid(child.pid, &child.status, 0);
        result = job->host->fail(job, FLINTOP_RETRY_HELPS, "%s did not answer in time", arguments[0]);
    } else if (result == 0) {
        copy_output(&child);
        result = child.status == 0 ? read_answer(output, job, child.answer)
                                   : judge(job, &child, arguments[0], false);
    }
    if (child.pid > 0 && child.output >= 0)
        close(child.output);
    close(child.answer);
    return result;
}

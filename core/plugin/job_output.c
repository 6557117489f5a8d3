#include "core/plugin/job_output.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/files.h"

#define LOG_LIMIT ((off_t)8 << 20)
#define LOG_KEPT ((size_t)2 << 20)
#define TRIM_INTERVAL_MS 200

void job_output_line(const char *format, ...)
{
    char *text = NULL;
    FORMAT_ARGUMENTS(text, format);
    struct buffer line = {0};
    buffer_printf(&line, "%s %s\n", timestamp_text(clock_now_ms()).text, text);
    fd_write_all(STDERR_FILENO, line.data, line.length);
    buffer_free(&line);
    free(text);
}

void job_output_trim(const char *path)
{
    struct stat status;
    struct buffer tail = {0};
    /* In place, since the plugin's own children hold the file open too. */
    if (fstat(STDERR_FILENO, &status) == 0 && status.st_size > LOG_LIMIT &&
        file_read_tail(&tail, path, LOG_KEPT, NULL) == 0 && ftruncate(STDERR_FILENO, 0) == 0) {
        job_output_line("older lines were dropped");
        fd_write_all(STDERR_FILENO, tail.data, tail.length);
    }
    buffer_free(&tail);
}

/* The lock belongs to this opening of the file, so it lasts until the last process that inherits it ends. */
void job_output_share(void)
{
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    int log = open("/proc/self/fd/2", O_WRONLY | O_APPEND | O_CLOEXEC);

    if (log < 0)
        return;
    if (fcntl(log, F_OFD_SETLK, &lock) == 0) {
        dup2(log, STDOUT_FILENO);
        dup2(log, STDERR_FILENO);
    }
    close(log);
}

void job_output_leave_trimmer(const char *path)
{
    sigset_t none;

    if (!file_is_locked(path)) {
        job_output_trim(path);
        return;
    }
    if (fork() != 0)
        return;
    closefrom(STDERR_FILENO + 1); /* the job's lock among them */
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    for (bool written = true; written; clock_sleep_ms(TRIM_INTERVAL_MS)) {
        written = file_is_locked(path);
        job_output_trim(path);
    }
    _exit(0);
}

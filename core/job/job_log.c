#include "core/job/job_log.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/files.h"

#define LOG_LIMIT ((off_t)8 << 20)
#define LOG_KEPT ((size_t)2 << 20)

void job_log(const char *format, ...)
{
    char *text = NULL;
    FORMAT_ARGUMENTS(text, format);
    struct buffer line = {0};
    buffer_printf(&line, "%s %s\n", timestamp_text(clock_now_ms()).text, text);
    fd_write_all(STDERR_FILENO, line.data, line.length);
    buffer_free(&line);
    free(text);
}

void job_log_trim(const char *path)
{
    struct stat status;
    struct buffer tail = {0};
    /* In place, since the plugin's own children hold the file open too. */
    if (fstat(STDERR_FILENO, &status) == 0 && status.st_size > LOG_LIMIT &&
        file_read_tail(&tail, path, LOG_KEPT, NULL) == 0 && ftruncate(STDERR_FILENO, 0) == 0) {
        job_log("older lines were dropped");
        fd_write_all(STDERR_FILENO, tail.data, tail.length);
    }
    buffer_free(&tail);
}

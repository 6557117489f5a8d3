/* The log of the job that this process belongs to. It is the process's standard error, so a plugin's own
 * output lands there too. */
#ifndef FLINTOP_JOB_JOB_LOG_H
#define FLINTOP_JOB_JOB_LOG_H

#include "core/base/memory.h"

/* One line, with the time. */
void job_log(const char *format, ...) PRINTF_LIKE(1, 2);
/* Keeps the log at `path` from outgrowing 8 MB, by dropping its older lines. */
void job_log_trim(const char *path);
/* For the process that runs a plugin: from now on it, and whatever it starts, count as writers of the log. */
void job_log_share(void);
/* For a monitor that is about to end: leaves a process that trims the log while it has such writers. */
void job_log_leave_trimmer(const char *path);

#endif

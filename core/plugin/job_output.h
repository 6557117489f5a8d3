/* The output of the job that this process belongs to. It is the process's standard error, so a plugin's own
 * output lands there too. */
#ifndef FLINTOP_PLUGIN_JOB_OUTPUT_H
#define FLINTOP_PLUGIN_JOB_OUTPUT_H

#include "core/base/memory.h"

/* One line, with the time. */
void job_output_line(const char *format, ...) PRINTF_LIKE(1, 2);
/* Keeps the job output at `path` from outgrowing 8 MB, by dropping its older lines. */
void job_output_trim(const char *path);
/* For the process that runs a plugin: from now on it, and whatever it starts, count as writers of the job
 * output. */
void job_output_share(void);
/* For a monitor that is about to end: leaves a process that trims the output while it has such writers. */
void job_output_leave_trimmer(const char *path);

#endif

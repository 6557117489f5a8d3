/* How a job stands, in words. */
#ifndef FLINTOP_TUI_COMMON_JOB_TEXT_H
#define FLINTOP_TUI_COMMON_JOB_TEXT_H

#include "core/job/job.h"

/* "running" or "stalled", its result, or "dead" if it left none. */
const char *job_word(const struct job_status *job);
/* From 0 to 1, or -1. */
double job_progress_fraction(const struct job_progress *progress);
/* "42%, 18000 rows, ETA 12s". The caller frees it. */
char *job_progress_text(const struct job_progress *progress);

#endif

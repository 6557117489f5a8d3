/* How far work has come, on standard error: a line redrawn in place on a terminal, and an occasional plain
 * line elsewhere. */
#ifndef FLINTOP_TUI_CLI_PROGRESS_H
#define FLINTOP_TUI_CLI_PROGRESS_H

#include "core/job/job.h"

/* Start from {0}. */
struct progress_line {
    int64_t due_ms;
    size_t drawn; /* cells */
};

/* `fraction` is negative when it is not known. Work that ends quickly shows nothing. */
void progress_show(struct progress_line *line, double fraction, const char *text);
/* Before anything else is printed. */
void progress_erase(struct progress_line *line);

/* From 0 to 1, or -1. */
double progress_fraction(const struct job_progress *progress);
/* "42%, 18000 rows, ETA 12s". The caller frees it. */
char *progress_text(const struct job_progress *progress);

#endif

/* Loading one plugin file in a child process, and getting one answer from it. */
#ifndef FLINTOP_JOB_INTERVIEW_H
#define FLINTOP_JOB_INTERVIEW_H

#include <sys/types.h>

#include "core/config/settings.h"

struct interview {
    pid_t pid;
    int fd;
    const char *path;
    int64_t limit_ms, deadline_ms;
};

/* Without `question`, the answer only describes the plugin. `path` must outlive the interview. */
struct interview interview_start(const struct settings *settings, const char *path, const json_t *question);
/* Always gives an answer. A description has path, name, summary, role, abi_major, abi_minor, and `problem` if
 * the file cannot be used. With a question it also has `serves`, then `refusal`, or `warnings` and `steps`.
 */
json_t *interview_finish(struct interview *interview);

#endif

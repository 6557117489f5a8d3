/* A command's process, from start to end. */
#ifndef FLINTOP_COMMAND_CHILD_H
#define FLINTOP_COMMAND_CHILD_H

#include <flintop/plugin.h>

#include "core/base/buffer.h"

/* 0 if it exits with 0, or is ended because the job must stop; unless its output shows that it had failed. */
int child_run(struct flintop_job *job, char *const *arguments, const struct flintop_pairs *environment);
/* For a command that answers a question: gives the end of its standard output. It fails unless it exits with
 * 0 before the job must stop. */
int child_capture(struct buffer *output, struct flintop_job *job, char *const *arguments,
                  const struct flintop_pairs *environment);

#endif

/* The hooks about jobs, for a plugin whose settings name commands that ask the job's manager. */
#ifndef FLINTOP_COMMAND_MANAGER_H
#define FLINTOP_COMMAND_MANAGER_H

#include <flintop/plugin.h>

bool manager_is_set(struct flintop_job *job);
/* Refuses a command that cannot be run. `plugin` is for the message. */
int manager_validate(struct flintop_job *job, const char *plugin);

int manager_inspect_job(struct flintop_job *job, const struct flintop_remote_job *remote);
int manager_cancel_job(struct flintop_job *job, const struct flintop_remote_job *remote);
int manager_read_job_log(struct flintop_job *job, const struct flintop_remote_job *remote);

#define MANAGER_HOOKS \
    .inspect_job = manager_inspect_job, .cancel_job = manager_cancel_job, .read_job_log = manager_read_job_log

#endif

/* Hands statements to any command: COMMAND OPERATION INDEX STATEMENT. */
#include "command/command.h"
#include "command/manager.h"
#include "lib/job.h"

#define NAME "exec"

static int validate(struct flintop_job *job)
{
    return command_validate(job, NAME);
}

static int run(struct flintop_job *job)
{
    const char *const arguments[] = {job->operation, job->index ? job->index->name : "", job->statement,
                                     NULL};

    return command_run(job, NAME, arguments);
}

const struct flintop_plugin flintop_plugin = {
    FLINTOP_PLUGIN_HEAD,
    .role = FLINTOP_DELEGATING,
    .name = NAME,
    .summary = "Hands the statement to a command of your own",
    .serves = job_is_for_spark,
    .run = run,
    .validate = validate,
    .plan = command_plan,
    MANAGER_HOOKS,
};

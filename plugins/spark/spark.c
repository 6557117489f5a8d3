/* Runs statements on the user's Spark: SPARK-SUBMIT OPTIONS DRIVER STATEMENT. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "command/command.h"
#include "command/manager.h"
#include "lib/job.h"

#define NAME "spark"
#define DRIVER "flintop_driver.py"

static int find_driver(char path[PATH_MAX], struct flintop_job *job)
{
    const char *own = job->host->lookup(&job->settings, "driver");

    if (own && *own) { /* it may be where only Spark can read it */
        snprintf(path, PATH_MAX, "%s", own);
        return 0;
    }
    snprintf(path, PATH_MAX, "%s/" DRIVER, job->plugin_folder);
    if (access(path, R_OK) == 0)
        return 0;
    return job->host->fail(job, FLINTOP_RETRY_FUTILE, "cannot read the driver %s: %s", path, strerror(errno));
}

/* A copy from flintop 0.1.0, or the user's own. One that only Spark can read is taken to be current. */
static bool needs_plain_statement(const char *driver)
{
    FILE *file = fopen(driver, "re");
    char *line = NULL;
    size_t size = 0;
    bool decodes = false;

    if (!file)
        return false;
    while (!decodes && getline(&line, &size, file) >= 0)
        decodes = strstr(line, COMMAND_ENCODED_MARK);
    free(line);
    fclose(file);
    return !decodes;
}

static int validate(struct flintop_job *job)
{
    char driver[PATH_MAX];

    if (command_validate(job, NAME) < 0 || find_driver(driver, job) < 0)
        return -1;
    if (job->host->lookup(&job->settings, "manager") &&
        !strstr(job->host->lookup(&job->settings, "command"), "{job}"))
        job->host->warn(job,
                        "plugin.spark.command has no {job}, so the manager may not know which job is meant");
    if (needs_plain_statement(driver))
        job->host->warn(
            job,
            "%s is not the current driver, so it gets the statement unencoded, which YARN's cluster "
            "mode runs through a shell: copy %s/" DRIVER " again",
            driver, job->plugin_folder);
    return 0;
}

static int run(struct flintop_job *job)
{
    char driver[PATH_MAX];

    if (find_driver(driver, job) < 0)
        return -1;

    char *encoded = needs_plain_statement(driver) ? NULL : command_encode_statement(job->statement);
    const char *const arguments[] = {driver, encoded ? encoded : job->statement, NULL};
    int result = command_run(job, NAME, arguments);
    free(encoded);
    return result;
}

const struct flintop_plugin flintop_plugin = {
    FLINTOP_PLUGIN_HEAD,
    .role = FLINTOP_DELEGATING,
    .name = NAME,
    .summary = "Runs the statement on your Spark, through spark-submit",
    .serves = job_is_for_spark,
    .run = run,
    .validate = validate,
    .plan = command_plan,
    MANAGER_HOOKS,
};

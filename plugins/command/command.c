#include "command/command.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "command/child.h"
#include "command/manager.h"
#include "core/base/encoding.h"
#include "core/base/memory.h"
#include "lib/job.h"
#include "lib/spark/cluster.h"
#include "lib/spark/flint_sql.h"

/* RECOVER and ALTER write the definition anew, with the ids of the job on EMR or none. */
static int warn_of_leaving_emr(struct flintop_job *job)
{
    struct flint_origin origin;

    if (!text_equal(job->operation, "recover") && strncmp(job->statement, "ALTER ", strlen("ALTER ")) != 0)
        return 0;
    if (cluster_read_origin(&origin, job) < 0)
        return -1;
    if (origin.on_emr)
        job->host->warn(
            job, "unless the command runs on EMR Serverless, Flint removes properties.env from the index's "
                 "_meta, and the SQL plugin can then no longer drop or pause it");
    return 0;
}

int command_plan(struct flintop_job *job)
{
    if (flint_sql_plan(job) < 0)
        return -1;
    return job->index && job->index->state ? warn_of_leaving_emr(job) : 0;
}

static bool is_program(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

static bool is_on_path(const char *name)
{
    const char *folders = getenv("PATH");

    for (folders = folders ? folders : "/bin:/usr/bin"; *folders; folders += *folders == ':') {
        char path[PATH_MAX];
        size_t length = strcspn(folders, ":");

        snprintf(path, sizeof path, "%.*s/%s", (int)length, folders, name);
        if (is_program(path))
            return true;
        folders += length;
    }
    return false;
}

static const char *index_name(const struct flintop_job *job)
{
    return job->index && job->index->name ? job->index->name : "";
}

static const char *datasource(const struct flintop_job *job)
{
    return text_or(job->index ? job->index->datasource : job->datasource, "");
}

int command_split(struct text_list *words, struct flintop_job *job, const char *setting, const char *line,
                  const struct placeholder *placeholders, size_t placeholder_count)
{
    struct text_list plain = {0};
    struct error err;

    if (command_line_split(words, line, placeholders, placeholder_count, &err) < 0)
        return job->host->fail(job, FLINTOP_RETRY_FUTILE, "%s: %s", setting, err.message);
    if (words->count == 0)
        return job->host->fail(job, FLINTOP_RETRY_FUTILE, "%s is not set", setting);

    /* The cluster's text must not choose the program. */
    bool literal = command_line_split(&plain, line, NULL, 0, NULL) == 0 && plain.count > 0 &&
                   text_equal(plain.items[0], words->items[0]);
    text_list_free(&plain);
    if (!literal)
        return job->host->fail(job, FLINTOP_RETRY_FUTILE, "%s may have placeholders in its arguments only",
                               setting);
    if (strchr(words->items[0], '/') ? is_program(words->items[0]) : is_on_path(words->items[0]))
        return 0;
    return job->host->fail(job, FLINTOP_RETRY_FUTILE, "%s: %s is not a program that can be run", setting,
                           words->items[0]);
}

static int read_command(struct text_list *words, struct flintop_job *job, const char *plugin)
{
    const struct placeholder placeholders[] = {{"{operation}", job->operation},
                                               {"{index}", index_name(job)},
                                               {"{datasource}", datasource(job)},
                                               {"{job}", text_or(job->token, "job")}};
    char *setting = xasprintf("plugin.%s.command", plugin);
    int result = command_split(words, job, setting, text_or(job->host->lookup(&job->settings, "command"), ""),
                               placeholders, COUNT_OF(placeholders));

    free(setting);
    return result;
}

int command_validate(struct flintop_job *job, const char *plugin)
{
    struct text_list words = {0};
    int result = read_command(&words, job, plugin);

    text_list_free(&words);
    return result < 0 ? -1 : manager_validate(job, plugin);
}

/* YARN passes a driver's arguments through a shell, which runs what stands between backticks. The argument is
 * still SQL, so that a driver from flintop 0.1.0, which cannot decode it, fails with this message. */
char *command_encode_statement(const char *statement)
{
    char *encoded = base64_encode(statement, strlen(statement));
    char *argument = xasprintf("SELECT raise_error('this copy of flintop_driver.py is older than flintop: "
                               "copy it again') -- " COMMAND_ENCODED_MARK "%s",
                               encoded);
    free(encoded);
    return argument;
}

int command_run(struct flintop_job *job, const char *plugin, const char *const *arguments)
{
    char *encoded = command_encode_statement(job->statement);
    const struct flintop_pair variables[] = {
        {"FLINTOP_OPERATION", job->operation},   {"FLINTOP_INDEX", index_name(job)},
        {"FLINTOP_DATASOURCE", datasource(job)}, {"FLINTOP_STATEMENT", job->statement},
        {"FLINTOP_DRIVER_ARGUMENT", encoded},    {"FLINTOP_JOB", job->token},
    };
    const struct flintop_pairs environment = {variables, COUNT_OF(variables)};
    struct text_list words = {0};
    int result = read_command(&words, job, plugin);

    if (result == 0 && manager_is_set(job))
        result = job->host->report_launch(job, job->token, NULL);
    if (result == 0) {
        for (; *arguments; arguments++)
            text_list_add(&words, *arguments);
        text_list_take(&words, NULL);
        /* Its options may hold secrets. */
        job->host->log(job, "running %s for: %s", words.items[0], job->statement);
        result = child_run(job, words.items, &environment);
    }
    free(encoded);
    text_list_free(&words);
    return result;
}

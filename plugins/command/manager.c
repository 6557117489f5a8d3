#include "command/manager.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#include "command/child.h"
#include "command/command.h"
#include "core/base/slice.h"

#define SHIPPED_SCRIPT "flintop_jobs.py"
#define LINK_MARK "link: "
#define REASON_SIZE 800

enum action {
    ACTION_STATUS,
    ACTION_CANCEL,
    ACTION_LOGS,
    ACTION_COUNT,
};

static const struct {
    const char *name, *setting;
} actions[ACTION_COUNT] = {
    {"status", "status_command"}, {"cancel", "cancel_command"}, {"logs", "logs_command"}};

static const char *const state_names[] = {
    [FLINTOP_JOB_UNKNOWN] = "unknown", [FLINTOP_JOB_QUEUED] = "queued",
    [FLINTOP_JOB_RUNNING] = "running", [FLINTOP_JOB_SUCCEEDED] = "succeeded",
    [FLINTOP_JOB_FAILED] = "failed",   [FLINTOP_JOB_CANCELLED] = "cancelled"};

static const char *setting(struct flintop_job *job, const char *key)
{
    return text_or(job->host->lookup(&job->settings, key), NULL);
}

static bool has_command(struct flintop_job *job, enum action action)
{
    return setting(job, actions[action].setting) || setting(job, "manager");
}

bool manager_is_set(struct flintop_job *job)
{
    return has_command(job, ACTION_STATUS);
}

/* The setting `manager` is short for the shipped script's three commands. */
static int read_words(struct text_list *words, struct flintop_job *job, const char *prefix,
                      enum action action, const struct flintop_remote_job *remote)
{
    const char *own = setting(job, actions[action].setting);
    const struct placeholder placeholders[] = {{"{job}", remote->id},
                                               {"{index}", text_or(remote->index, "")},
                                               {"{plugin_folder}", job->plugin_folder}};
    char *name = xasprintf("%s%s", prefix, own ? actions[action].setting : "manager");
    char *line = own ? xstrdup(own)
                     : xasprintf("python3 {plugin_folder}/" SHIPPED_SCRIPT " %s {job} %s",
                                 actions[action].name, setting(job, "manager"));
    int result = command_split(words, job, name, line, placeholders, COUNT_OF(placeholders));

    free(line);
    free(name);
    return result;
}

int manager_validate(struct flintop_job *job, const char *plugin)
{
    char *prefix = xasprintf("plugin.%s.", plugin);
    int result = 0;

    for (enum action action = 0; action < ACTION_COUNT && result == 0; action++) {
        struct text_list words = {0};
        if (has_command(job, action))
            result = read_words(&words, job, prefix, action, &(struct flintop_remote_job){.id = "job"});
        text_list_free(&words);
    }
    free(prefix);
    if (result == 0 && !manager_is_set(job) &&
        (has_command(job, ACTION_CANCEL) || has_command(job, ACTION_LOGS)))
        job->host->warn(job, "without plugin.%s.status_command, its launches are not recorded", plugin);
    return result;
}

/* An id from the cluster must not become an option, a path or a selector. */
static bool is_plain_id(const char *id)
{
    if (!id || !isalnum((unsigned char)*id))
        return false;
    while (isalnum((unsigned char)*id) || (*id && strchr("._-", *id)))
        id++;
    return !*id;
}

static int run_action(struct buffer *output, struct flintop_job *job, enum action action,
                      const struct flintop_remote_job *remote)
{
    const struct flintop_pair variables[] = {{"FLINTOP_JOB", remote->id},
                                             {"FLINTOP_INDEX", text_or(remote->index, "")}};
    struct text_list words = {0};

    if (!is_plain_id(remote->id))
        return job->host->fail(job, FLINTOP_RETRY_FUTILE,
                               "the job's id is not made of letters, digits and . _ -");
    int result = read_words(&words, job, "", action, remote);
    text_list_take(&words, NULL);
    if (result == 0)
        result =
            child_capture(output, job, words.items, &(struct flintop_pairs){variables, COUNT_OF(variables)});
    text_list_free(&words);
    return result;
}

static char *take_line(char **rest)
{
    char *line = strsep(rest, "\n");

    line[strcspn(line, "\r")] = '\0';
    return line;
}

static int report_status(struct flintop_job *job, char *output)
{
    struct flintop_job_report report = {.size = sizeof report,
                                        .cancellable = has_command(job, ACTION_CANCEL)};
    char *rest = output + strspn(output, " \t\r\n"), *line = take_line(&rest), reason[REASON_SIZE];
    size_t length = strcspn(line, " \t:");

    while (report.state < COUNT_OF(state_names) &&
           !slice_is((struct slice){line, length}, state_names[report.state]))
        report.state++;
    if (report.state == COUNT_OF(state_names))
        return job->host->fail(job, FLINTOP_RETRY_FUTILE,
                               "the status command printed \"%s\", and must begin with queued, running, "
                               "succeeded, failed, cancelled or unknown",
                               slice_excerpt(slice_of(line)).text);
    text_copy(reason, sizeof reason, line + length + strspn(line + length, " \t:"));
    report.reason = reason;
    while (rest)
        if (text_has_prefix(line = take_line(&rest), LINK_MARK))
            report.link = line + strlen(LINK_MARK);
    job->host->report_job(job, &report);
    return 0;
}

int manager_inspect_job(struct flintop_job *job, const struct flintop_remote_job *remote)
{
    struct buffer output = {0};

    if (!manager_is_set(job))
        return 0;
    int result = run_action(&output, job, ACTION_STATUS, remote);
    char *text = buffer_take(&output);
    if (result == 0)
        result = report_status(job, text);
    free(text);
    return result;
}

int manager_cancel_job(struct flintop_job *job, const struct flintop_remote_job *remote)
{
    struct buffer output = {0};

    if (!has_command(job, ACTION_CANCEL))
        return job->host->fail(job, FLINTOP_RETRY_FUTILE, "no cancel_command is set");
    int result = run_action(&output, job, ACTION_CANCEL, remote);
    buffer_free(&output);
    return result;
}

int manager_read_job_log(struct flintop_job *job, const struct flintop_remote_job *remote)
{
    struct buffer output = {0};

    if (!has_command(job, ACTION_LOGS))
        return 0;
    int result = run_action(&output, job, ACTION_LOGS, remote);
    job->host->add_log(job, output.data, output.length);
    buffer_free(&output);
    return result;
}

#include "core/plugin/plugin_query.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "core/base/channel.h"
#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/base/spawn.h"
#include "core/plugin/host.h"
#include "core/plugin/loader.h"

static int call_hooks(const struct flintop_plugin *plugin, struct host *host)
{
    struct flintop_job *job = &host->opened.job;
    if (plugin->validate && plugin->validate(job) != 0)
        return -1;
    return plugin->role == FLINTOP_DELEGATING && plugin->plan ? plugin->plan(job) : 0;
}

/* What it gives `answer` lasts until the process ends. */
static void answer_question(struct plugin_answer *answer, const struct flintop_plugin *plugin,
                            const struct settings *settings, const struct plugin_question *question)
{
    static struct shared_status shared;
    static struct host host;
    if (!text_equal(question->name, plugin->name) || !(question->roles & 1U << plugin->role) ||
        (question->inserts && !plugin->insert))
        return;
    struct job_spec spec = question->spec;
    spec.plugin = plugin->name;
    spec.plugin_path = answer->plugin.path;
    host = (struct host){
        .settings = settings, .shared = &shared, .stop_fd = -1, .may_change = question->jobs.may_change};
    bool opened = host_open(&host, &spec, &shared.cause) == 0;
    answer->serves = !opened || question->jobs.kind || plugin->serves(&host.opened.job);
    if (opened && question->jobs.kind)
        host_answer_jobs(answer, &host, plugin, &question->jobs);
    else if (answer->serves && (!opened || call_hooks(plugin, &host) != 0 || shared.cause.kind != ERROR_NONE))
        answer->refusal = xstrdup(text_or(shared.cause.message, "the plugin refused and gave no reason"));
    shared_status_warnings(&answer->warnings, &shared);
    answer->columns = host.columns;
    answer->partition_columns = host.partition_columns;
    answer->steps = host.steps;
    answer->step_count = host.step_count;
}

_Noreturn static void answer_in_child(int fd, const struct settings *settings, const char *path,
                                      const struct plugin_question *question)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    struct plugin_answer answer = {.plugin.path = xstrdup(path)};
    struct flintop_plugin plugin;
    struct error err;
    if (loader_open(&plugin, path, &err) < 0) {
        answer.plugin.problem = err.message;
    } else {
        answer.plugin.name = xstrdup(plugin.name);
        answer.plugin.summary = xstrdup(text_or(plugin.summary, ""));
        answer.plugin.role = plugin.role;
        if (question)
            answer_question(&answer, &plugin, settings, question);
    }
    answer.plugin.abi_major = (int)plugin.abi_major;
    answer.plugin.abi_minor = (int)plugin.abi_minor;
    char *line = xasprintf("%s\n", json_compact(struct_to_json(&answer, plugin_answer_members)));
    _exit(fd_write_all(fd, line, strlen(line)) < 0 ? EXIT_FAILURE : EXIT_SUCCESS);
}

struct plugin_query plugin_query_start(const struct settings *settings, const char *path,
                                       const struct plugin_question *question)
{
    struct plugin_query query = {.pid = -1, .fd = -1, .path = path, .limit_ms = settings->plugins.timeout};
    /* A delegating plugin may ask the cluster for its plan. */
    if (question && question->roles & 1U << FLINTOP_DELEGATING)
        query.limit_ms += settings->cluster.timeout;
    if (question && question->jobs.kind)
        query.limit_ms += 2 * settings->spark.ask_timeout;
    query.deadline_ms = clock_steady_ms() + query.limit_ms;
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return query;
    query.pid = fork();
    if (query.pid == 0)
        answer_in_child(ends[1], settings, path, question);
    close(ends[1]);
    query.fd = ends[0];
    return query;
}

static void receive(struct plugin_answer *answer, const struct plugin_query *query)
{
    json_t *json = channel_receive(query->fd, query->deadline_ms);
    bool late = !json && clock_steady_ms() >= query->deadline_ms;
    if (late) {
        kill(-query->pid, SIGKILL);
        kill(query->pid, SIGKILL);
    }
    int status = spawn_reap(query->pid);
    if (json)
        struct_from_json(answer, plugin_answer_members, json);
    else if (late)
        answer->plugin.problem =
            xasprintf("it hung for %s (plugins.timeout)", duration_text(query->limit_ms).text);
    else
        answer->plugin.problem = xasprintf("it %s before it answered", spawn_ending_text(status).text);
    json_decref(json);
}

struct plugin_answer plugin_query_finish(struct plugin_query *query)
{
    struct plugin_answer answer = {0};
    if (query->pid < 0)
        answer.plugin.problem = xstrdup("no process could be started to load it");
    else
        receive(&answer, query);
    if (query->fd >= 0)
        close(query->fd);
    free(answer.plugin.path);
    answer.plugin.path = xstrdup(query->path);
    if (!answer.plugin.name)
        answer.plugin.name = loader_stem(query->path);
    return answer;
}

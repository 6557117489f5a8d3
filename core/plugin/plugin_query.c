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
    struct flintop_job *job = &host->brief.job;
    if (plugin->validate && plugin->validate(job) != 0)
        return -1;
    return plugin->role == FLINTOP_DELEGATING && plugin->plan ? plugin->plan(job) : 0;
}

static void answer_question(json_t *answer, const struct flintop_plugin *plugin,
                            const struct settings *settings, const char *path, const json_t *question)
{
    const char *wanted = json_text_at(question, "wanted");
    if (!text_equal(wanted, plugin->name) || !(json_int_at(question, "roles", 0) & (1 << plugin->role)) ||
        (json_true_at(question, "inserts") && !plugin->insert))
        return;
    struct shared_status board = {0};
    struct host host = {.settings = settings, .board = &board, .stop_fd = -1};
    bool opened = host_open(&host, json_at(question, "brief"), plugin->name, path, &board.cause) == 0;
    bool serves = !opened || plugin->serves(&host.brief.job);
    json_set_bool(answer, "serves", serves);
    if (serves && (!opened || call_hooks(plugin, &host) != 0 || board.cause.kind != ERROR_NONE))
        json_set_text(answer, "refusal",
                      text_or(board.cause.message, "the plugin refused and gave no reason"));
    struct text_list warnings = {0};
    shared_status_warnings(&warnings, &board);
    json_object_set_new(answer, "warnings", json_from_text_list(&warnings));
    json_object_set(answer, "steps", host.steps);
    text_list_free(&warnings);
    host_close(&host);
}

_Noreturn static void be_interviewed(int fd, const struct settings *settings, const char *path,
                                     const json_t *question)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    json_t *answer = json_object();
    struct flintop_plugin plugin;
    struct error err;
    if (loader_open(&plugin, path, &err) < 0) {
        json_set_text(answer, "problem", err.message);
    } else {
        json_set_text(answer, "name", plugin.name);
        json_set_text(answer, "summary", text_or(plugin.summary, ""));
        json_set_int(answer, "role", plugin.role);
        if (question)
            answer_question(answer, &plugin, settings, path, question);
    }
    json_set_int(answer, "abi_major", plugin.abi_major);
    json_set_int(answer, "abi_minor", plugin.abi_minor);
    char *line = xasprintf("%s\n", json_compact(answer));
    _exit(fd_write_all(fd, line, strlen(line)) < 0 ? EXIT_FAILURE : EXIT_SUCCESS);
}

struct plugin_query plugin_query_start(const struct settings *settings, const char *path,
                                       const json_t *question)
{
    struct plugin_query interview = {
        .pid = -1, .fd = -1, .path = path, .limit_ms = settings->plugins.timeout};
    /* A delegating plugin may ask the cluster for its plan. */
    if (json_int_at(question, "roles", 0) & (1 << FLINTOP_DELEGATING))
        interview.limit_ms += settings->cluster.timeout;
    interview.deadline_ms = clock_steady_ms() + interview.limit_ms;
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return interview;
    interview.pid = fork();
    if (interview.pid == 0)
        be_interviewed(ends[1], settings, path, question);
    close(ends[1]);
    interview.fd = ends[0];
    return interview;
}

static json_t *hear_out(const struct plugin_query *interview)
{
    if (interview->pid < 0)
        return json_pack("{s:s}", "problem", "no process could be started to load it");
    json_t *answer = channel_receive(interview->fd, interview->deadline_ms);
    bool late = !answer && clock_steady_ms() >= interview->deadline_ms;
    if (late) {
        kill(-interview->pid, SIGKILL);
        kill(interview->pid, SIGKILL);
    }
    int status = spawn_reap(interview->pid);
    if (answer)
        return answer;
    if (late)
        return json_pack(
            "{s:o}", "problem",
            json_sprintf("it hung for %s (plugins.timeout)", duration_text(interview->limit_ms).text));
    return json_pack("{s:o}", "problem",
                     json_sprintf("it %s before it answered", spawn_ending_text(status).text));
}

json_t *plugin_query_finish(struct plugin_query *interview)
{
    json_t *answer = hear_out(interview);
    if (interview->fd >= 0)
        close(interview->fd);
    json_set_text(answer, "path", interview->path);
    if (!json_text_at(answer, "name")) {
        char *stem = loader_stem(interview->path);
        json_set_text(answer, "name", stem);
        free(stem);
    }
    return answer;
}

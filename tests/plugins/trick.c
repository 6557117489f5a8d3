/* Serves tables USING trick, and misbehaves as plugin.NAME.do says. Tests also build it with other macros. */
#include <flintop/plugin.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifndef NAME
#define NAME "trick"
#endif
#ifndef ROLE
#define ROLE FLINTOP_ONE_SHOT
#endif
#ifndef MAJOR
#define MAJOR FLINTOP_ABI_MAJOR
#endif

static void perform(const char *trick)
{
    if (strcmp(trick, "crash") == 0) {
        signal(SIGSEGV, SIG_DFL);
        raise(SIGSEGV);
    }
    if (strcmp(trick, "exit") == 0 || (strcmp(trick, "exit_on_password") == 0 && getenv("FLINTOP_PASSWORD")))
        _exit(0);
    if (strcmp(trick, "dawdle") == 0)
        sleep(4);
    while (strcmp(trick, "hang") == 0)
        pause();
}

#ifdef ON_LOAD
__attribute__((constructor)) static void on_load(void)
{
    perform(ON_LOAD);
}
#endif

static const char *setting(const struct flintop_job *job, const char *key)
{
    const char *value = job->host->lookup(&job->settings, key);
    return value ? value : "";
}

static bool serves(struct flintop_job *job)
{
    return job->table && strcmp(job->table->format, "trick") == 0;
}

static int validate(struct flintop_job *job)
{
    struct flintop_response response;
    const char *path = setting(job, "put_while_planning");
    perform(setting(job, "while_planning"));
    return *path ? job->host->request(job, "PUT", path, "{}", &response) : 0;
}

/* One row, numbered by the runs that were committed before. */
static int write_next_row(struct flintop_job *job)
{
    const char *last = job->host->checkpoint_get(job, "last");
    char id[] = {(char)(last ? last[0] + 1 : '1'), '\0'};
    const char *row = strcmp(setting(job, "do"), "bad_row") == 0 ? "{\"id\":\"x\"}" : "{\"id\":1}";
    job->host->checkpoint_put(job, "last", id);
    job->host->progress(job, 1, 2);
    job->host->log(job, NAME " writes row %s", id);
    return job->host->write_row(job, id, row, strlen(row)) < 0 ? -1 : job->host->flush(job);
}

/* Without exec, so that it keeps every descriptor. It lives for as long as the file exists. */
static void leave_child(const char *path)
{
    if (fork() != 0)
        return;
    while (access(path, F_OK) == 0)
        usleep(10000);
    _exit(0);
}

static int run(struct flintop_job *job)
{
    const char *trick = setting(job, "do");
    /* On purpose: the host must notice a lost row even if the plugin does not. */
    write_next_row(job);
    perform(trick);
    if (strcmp(trick, "fail") == 0)
        return job->host->fail(job, FLINTOP_RETRY_FUTILE, "the source is on fire");
    while (strcmp(trick, "deaf") == 0)
        job->host->progress(job, (uint64_t)usleep(10000), 1);
    if (strcmp(trick, "fork") == 0)
        leave_child(setting(job, "hold"));
    while ((strcmp(trick, "linger") == 0 || strcmp(trick, "fork") == 0) && job->host->wait(job, -1, -1))
        continue;
    return 0;
}

const struct flintop_plugin flintop_plugin = {
    .size = sizeof(struct flintop_plugin),
    .abi_major = MAJOR,
    .role = ROLE,
    .name = NAME,
    .summary = "Misbehaves on request",
    .serves = serves,
    .validate = validate,
    .run = run,
};

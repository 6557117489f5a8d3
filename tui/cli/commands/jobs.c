/* flintop jobs */
#include <stdlib.h>

#include "core/backend/backend.h"
#include "core/base/clock.h"
#include "core/run/run.h"
#include "tui/cli/change.h"
#include "tui/cli/follow.h"
#include "tui/cli/grid.h"
#include "tui/cli/output.h"
#include "tui/common/job_text.h"

#define PLANS_READ 200
/* The tables show all that is alive, and this many more. */
#define ENDED_SHOWN 10

static json_t *positive_or_null(int64_t value)
{
    return value > 0 ? json_integer(value) : json_null();
}

static json_t *progress_json(const struct job_progress *progress)
{
    json_t *json = json_object();
    json_set_int(json, "done", (int64_t)progress->done);
    json_object_set_new(json, "total", positive_or_null((int64_t)progress->total));
    json_set_int(json, "rows", (int64_t)progress->rows);
    json_set_int(json, "deleted", (int64_t)progress->deleted);
    json_object_set_new(json, "eta_ms", progress->eta_ms < 0 ? json_null() : json_integer(progress->eta_ms));
    return json;
}

static json_t *job_json(const struct job_status *job)
{
    json_t *json = json_object();
    json_set_text(json, "type", "job");
    json_set_text(json, "id", job->id);
    json_set_text(json, "cluster", job->cluster);
    json_set_text(json, "index", job->index);
    json_set_text(json, "operation", job->operation);
    json_set_text(json, "plugin", job->plugin);
    json_set_text(json, "status", job->stalled ? "running" : job_word(job));
    json_set_text(json, "stalled", job->stalled);
    json_set_bool(json, "alive", job->alive);
    json_object_set_new(json, "pid", positive_or_null(job->pid));
    json_object_set_new(json, "worker_pid", positive_or_null(job->worker_pid));
    json_set_int(json, "started_ms", job->started_ms);
    json_object_set_new(json, "ended_ms", positive_or_null(job->ended_ms));
    json_object_set_new(json, "progress", progress_json(&job->progress));
    json_set_text(json, "message", job->message);
    json_set_text(json, "log", job->log_path);
    return json;
}

static json_t *item_json(const struct run_item *item)
{
    json_t *json = json_object();
    json_set_text(json, "index", item->index);
    json_set_text(json, "datasource", item->datasource);
    json_set_text(json, "operation", item->operation->name);
    json_set_text(json, "action", item->action);
    json_set_text(json, "status", run_item_word(item));
    json_set_text(json, "message", text_or(item->message, NULL));
    return json;
}

static json_t *plan_json(const struct run_status *run, const struct settings *settings)
{
    struct job_progress progress = {.total = run->count, .eta_ms = -1};
    json_t *items = json_array();
    for (size_t i = 0; i < run->count; i++) {
        json_array_append_new(items, item_json(&run->items[i]));
        progress.done += run->items[i].phase == RUN_ENDED || run->items[i].phase == RUN_SKIPPED;
        progress.rows += run->items[i].progress.rows;
        progress.deleted += run->items[i].progress.deleted;
    }
    char *folder = run_folder(settings, run->id);
    char *log = xasprintf("%s/journal", folder);
    json_t *json = json_object();
    json_set_text(json, "type", "plan");
    json_set_text(json, "id", run->id);
    json_set_text(json, "cluster", run->cluster);
    json_set_text(json, "index", NULL);
    json_set_text(json, "by", run->by);
    json_set_text(json, "summary", run->summary);
    json_set_text(json, "status", run->alive ? "running" : run->ending);
    json_set_bool(json, "alive", run->alive);
    json_object_set_new(json, "pid", positive_or_null(run->pid));
    json_object_set_new(json, "worker_pid", json_null());
    json_set_int(json, "started_ms", run->started_ms);
    json_object_set_new(json, "ended_ms", positive_or_null(run->ended_ms));
    json_object_set_new(json, "progress", progress_json(&progress));
    json_set_text(json, "log", log);
    json_object_set_new(json, "items", items);
    free(log);
    free(folder);
    return json;
}

static void print_json(const struct job_list *jobs, const struct run_list *runs,
                       const struct settings *settings)
{
    struct output_array array = {0};
    for (size_t i = 0; i < jobs->count; i++)
        output_array_add(&array, job_json(&jobs->items[i]));
    for (size_t i = 0; i < runs->count; i++)
        output_array_add(&array, plan_json(&runs->items[i], settings));
    output_array_end(&array);
}

static void print_jobs(const struct job_list *jobs, const struct settings *settings)
{
    static const char *const titles[] = {"JOB", "INDEX", "PLUGIN", "STATUS", "PID", "AGE", "PROGRESS", "LOG"};
    struct grid grid = grid_begin(titles, COUNT_OF(titles));
    size_t ended = 0;
    for (size_t i = 0; i < jobs->count; i++) {
        const struct job_status *job = &jobs->items[i];
        if (!job->alive && ++ended > ENDED_SHOWN)
            continue;
        char *progress = job_progress_text(&job->progress);
        bool elsewhere = !text_equal(job->cluster, settings->cluster.url);
        grid_add(&grid, job->id);
        grid_printf(&grid, "%s%s%s", text_or(job->index, ""), elsewhere ? "@" : "",
                    elsewhere ? text_or(job->cluster, "?") : "");
        grid_add(&grid, job->plugin);
        grid_add(&grid, job_word(job));
        if (job->alive && job->pid > 0)
            grid_printf(&grid, "%d", job->pid);
        else
            grid_add(&grid, NULL);
        grid_add(&grid, duration_text(clock_now_ms() - job->started_ms).text);
        grid_add(&grid, progress);
        grid_add(&grid, job->log_path);
        free(progress);
    }
    grid_print(&grid);
}

static void print_plans(const struct run_list *runs)
{
    static const char *const titles[] = {"PLAN", "BY", "STATUS", "AGE", "OUTCOME", "WHAT"};
    struct grid grid = grid_begin(titles, COUNT_OF(titles));
    size_t ended = 0;
    for (size_t i = 0; i < runs->count; i++) {
        const struct run_status *run = &runs->items[i];
        if (!run->alive && ++ended > ENDED_SHOWN)
            continue;
        char *tally = run_tally(run);
        grid_add(&grid, run->id);
        grid_add(&grid, run->by);
        grid_add(&grid, run->alive ? "running" : run->ending);
        grid_add(&grid, duration_text(clock_now_ms() - run->started_ms).text);
        grid_add(&grid, tally);
        if (run->count == 1)
            grid_printf(&grid, "%s %s", run->items[0].action, run->items[0].index);
        else
            grid_add(&grid, run->summary);
        free(tally);
    }
    grid_print(&grid);
}

static int list_all(const struct invocation *call)
{
    struct job_list jobs = {0};
    struct run_list runs = {0};
    struct error err;
    int status = STATUS_DONE;
    if (job_list_read(&jobs, call->settings, (struct job_choice){.most_ended = SIZE_MAX}, &err) < 0 ||
        run_list_read(&runs, call->settings, PLANS_READ, &err) < 0) {
        status = output_error(&err);
    } else if (call->flags[FLAG_JSON]) {
        print_json(&jobs, &runs, call->settings);
    } else {
        print_jobs(&jobs, call->settings);
        putchar('\n');
        print_plans(&runs);
    }
    run_list_free(&runs);
    job_list_free(&jobs);
    return status;
}

/* A job that does an index's work is ended by an operation, which has a plan and is audited. */
static int stop_job(const struct settings *settings, const char *id)
{
    struct job_status job;
    struct error err;
    if (job_read(&job, settings, id, &err) < 0)
        return output_usage("jobs", "%s", err.message);
    bool at_work = job.alive && (job.under_way || !job.result) && !text_equal(job.operation, JOB_WATCH);
    bool alive = job.alive;
    job_status_clear(&job);
    if (at_work)
        return output_usage(
            "jobs", "%s is a job at work, not a plan: pause its index, or stop the plan that waits for it",
            id);
    bool ended = backend_stop_job(settings, id);
    output_line(ended ? stdout : stderr, "job %s %s", id,
                !ended  ? "has a driver that could not be stopped"
                : alive ? "is stopped"
                        : "has ended");
    return ended ? STATUS_DONE : STATUS_FAILED;
}

static int stop(const struct settings *settings, const char *id)
{
    struct run_status run;
    struct error err;
    if (text_has_prefix(id, LOCAL_JOB_PREFIX))
        return stop_job(settings, id);
    if (run_stop(settings, id, &err) < 0 || run_read(&run, settings, id, &err) < 0)
        return output_error(&err);
    if (run.alive)
        output_line(stderr, "plan %s begins no further index; waiting for what is under way", id);
    while (run.alive) {
        run_status_clear(&run);
        clock_sleep_ms(50);
        if (run_read(&run, settings, id, &err) < 0)
            return output_error(&err);
    }
    char *tally = run_tally(&run);
    output_line(stdout, "plan %s %s: %s", id, run.ending, tally);
    free(tally);
    run_status_clear(&run);
    return STATUS_DONE;
}

static int retry(const struct invocation *call, const char *id)
{
    struct change change = {0};
    struct error err;
    int status = STATUS_DONE;
    if (run_retry_requests(&change.requests, &change.count, call->settings, id, &err) < 0)
        status = output_error(&err);
    else if (change.count == 0)
        output_line(stdout, "nothing to do: plan %s left nothing undone", id);
    else
        status = change_make(call, &change);
    change_clear(&change);
    return status;
}

int jobs_command(const struct invocation *call)
{
    const char *const *flags = call->flags;
    if (!!flags[FLAG_JSON] + !!flags[FLAG_FOLLOW] + !!flags[FLAG_STOP] + !!flags[FLAG_RETRY] > 1)
        return output_usage("jobs", "give only one of --json, --follow, --stop and --retry");
    if (flags[FLAG_RETRY])
        return retry(call, flags[FLAG_RETRY]);
    if (flags[FLAG_DRY_RUN] || flags[FLAG_FORCE] || flags[FLAG_PLUGIN])
        return output_usage("jobs", "--dry-run, --force and --plugin go with --retry");
    if (flags[FLAG_STOP])
        return stop(call->settings, flags[FLAG_STOP]);
    if (flags[FLAG_FOLLOW])
        return follow_run(call->settings, flags[FLAG_FOLLOW], stdout);
    return list_all(call);
}

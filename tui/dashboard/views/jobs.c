/* The jobs that this machine runs, or has run, on this cluster. */
#include <stdlib.h>

#include "tui/common/job_text.h"
#include "tui/dashboard/app.h"

#define ENDED_LISTED 200
#define WORD_WIDTH 8
#define PLUGIN_WIDTH 11
#define BAR_WIDTH 10
#define WIDE_FROM 110

static int read_jobs(void *data, const struct task_tools *tools, struct error *err)
{
    struct job_list *list = data;
    struct job_choice choice = {.cluster = settings_cluster(tools->settings), .most_ended = ENDED_LISTED};
    if (job_list_read(list, tools->settings, choice, err) < 0)
        return -1;
    if (list->count > 1)
        qsort(list->items, list->count, sizeof *list->items, job_compare_by_news);
    return 0;
}

static const struct job_status *selected(const struct app *app)
{
    const struct job_list *list = &app->cluster.jobs.list;
    return app->cluster.jobs.cursor.at < list->count ? &list->items[app->cluster.jobs.cursor.at] : NULL;
}

static void show_jobs(struct app *app, void *data, const struct error *failure)
{
    struct job_list *fresh = data;
    if (!view_loaded(app, VIEW_JOBS, failure))
        return;
    const struct job_status *was = selected(app);
    for (size_t i = 0; was && i < fresh->count; i++)
        if (text_equal(fresh->items[i].id, was->id))
            app->cluster.jobs.cursor.at = i;
    struct job_list old = app->cluster.jobs.list;
    app->cluster.jobs.list = *fresh;
    *fresh = old;
}

static void clear_jobs(void *data)
{
    job_list_free(data);
}

static void load(struct app *app)
{
    static const struct task_type task = {.work = read_jobs, .finish = show_jobs, .clear = clear_jobs};
    if (!task_is_running(app->tasks, &task))
        app_start_task(app, &task, xcalloc(1, sizeof(struct job_list)));
}

static void draw_job(const struct job_status *job, int name_width, bool wide, struct pen pen)
{
    bool bad = !job->alive && (!job->result || text_equal(job->result, "failed"));
    pen_cell(&pen, ROLE_TEXT, job->index, name_width, FIT_MIDDLE);
    pen_cell(&pen, ROLE_TEXT, job->plugin, PLUGIN_WIDTH, FIT_LEFT);
    pen_cell(&pen,
             job->stalled ? ROLE_WARNING
             : job->alive ? ROLE_BUSY
             : bad        ? ROLE_CRITICAL
                          : ROLE_DIM,
             job_word(job), WORD_WIDTH, FIT_LEFT);
    if (wide)
        pen_cell(&pen, ROLE_DIM, format_moment(job->started_ms).text, MOMENT_WIDTH, FIT_LEFT);
    struct job_progress progress = job->progress;
    if (!job->alive || progress.done >= progress.total)
        progress.total = 0; /* nothing is under way for a bar to show */
    if (job->stalled)
        pen_rest(&pen, ROLE_WARNING, job->stalled);
    else if (!job->alive && !text_is_empty(job->message))
        pen_rest(&pen, bad ? ROLE_CRITICAL : ROLE_TEXT, job->message);
    else
        pen_rest(&pen, ROLE_TEXT, format_progress(&progress, BAR_WIDTH).text);
}

static void draw(struct app *app, struct area area)
{
    const struct job_list *list = &app->cluster.jobs.list;
    struct cursor *cursor = &app->cluster.jobs.cursor;
    int name_width = view_name_width(app, area);
    bool wide = area.width >= WIDE_FROM;
    struct pen heading = view_heading(&area);
    pen_printf(&heading, ROLE_HEADING, "%-*s %-*s %-*s %-*sPROGRESS", name_width, "INDEX", PLUGIN_WIDTH,
               "PLUGIN", WORD_WIDTH, "STATE", wide ? MOMENT_WIDTH + 1 : 0, wide ? "STARTED" : "");
    if (list->count == 0)
        view_draw_empty(app, area, "No job has been started on this machine.");
    int lines = cursor_frame(cursor, list->count, area.height);
    for (int line = 0; line < lines; line++)
        draw_job(&list->items[cursor->top + (size_t)line], name_width, wide, cursor_pen(cursor, area, line));
}

static bool act(struct app *app, enum action action)
{
    const struct job_status *job = selected(app);
    if (action != ACTION_OPEN || !job)
        return cursor_move(&app->cluster.jobs.cursor, action, app->cluster.jobs.list.count);
    subject_choose(app, job->index, NULL);
    app->cluster.subject.job_id = xstrdup(job->id);
    view_open(app, VIEW_LOG);
    return true;
}

static void draw_status(struct app *app, struct pen *pen)
{
    const struct job_status *job = selected(app);
    if (!job)
        return;
    pen_printf(pen, ROLE_DIM, "%s: %s, started %s", job->id, text_or(job->operation, "job"),
               format_moment(job->started_ms).text);
    if (job->alive)
        pen_printf(pen, ROLE_DIM, ", pid %d", job->pid);
}

const struct view jobs_view = {
    .title = "Jobs",
    .draw = draw,
    .act = act,
    .load = load,
    .load_every_ms = SECOND_MS,
    .draw_status = draw_status,
};

/* The jobs that this machine runs, or has run, on this cluster. */
#include <stdlib.h>

#include "tui/common/job_text.h"
#include "tui/dashboard/state/view.h"

#define ENDED_LISTED 200
#define WORD_WIDTH 8
#define PLUGIN_WIDTH 11
#define BAR_WIDTH 10
#define WIDE_FROM 110

MUST_CHECK static int read_jobs(void *data, const struct task_context *context, struct error *err)
{
    struct job_list *list = data;
    struct job_choice choice = {.cluster = context->settings->cluster.url, .most_ended = ENDED_LISTED};
    if (job_list_read(list, context->settings, choice, err) < 0)
        return -1;
    if (list->count > 1)
        qsort(list->items, list->count, sizeof *list->items, job_compare_by_news);
    return 0;
}

static const struct job_status *selected(const struct view *view)
{
    const struct job_list *list = view->data;
    return view->cursor.at < list->count ? &list->items[view->cursor.at] : NULL;
}

static void keep_selection(struct app *app, struct view *view, void *data)
{
    (void)app;
    const struct job_list *fresh = data;
    const struct job_status *was = selected(view);
    for (size_t i = 0; was && i < fresh->count; i++)
        if (text_equal(fresh->items[i].id, was->id))
            view->cursor.at = i;
}

static void clear_jobs(void *data)
{
    job_list_free(data);
}

static void draw_job(const struct job_status *job, int name_width, bool wide, struct pen pen)
{
    bool bad = !job->alive && (!job->result || job->result == JOB_FAILED);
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

static void draw(struct app *app, struct view *view, struct area area)
{
    const struct job_list *list = view->data;
    int name_width = view_name_width(app, area);
    bool wide = area.width >= WIDE_FROM;
    struct pen heading = view_heading(&area);
    pen_printf(&heading, ROLE_HEADING, "%-*s %-*s %-*s %-*sPROGRESS", name_width, "INDEX", PLUGIN_WIDTH,
               "PLUGIN", WORD_WIDTH, "STATE", wide ? MOMENT_WIDTH + 1 : 0, wide ? "STARTED" : "");
    if (list->count == 0)
        view_draw_empty(view, area, "No job has been started on this machine.");
    size_t end = cursor_frame(&view->cursor, list->count, area.height);
    for (size_t i = view->cursor.top; i < end; i++)
        draw_job(&list->items[i], name_width, wide, cursor_pen(&view->cursor, area, i));
}

static bool act(struct app *app, struct view *view, enum action action)
{
    const struct job_status *job = selected(view);
    if (action != ACTION_OPEN || !job)
        return false;
    view_open(app, &log_view, &(struct subject){.index = job->index, .id = (char *)job->id});
    return true;
}

static void draw_status(struct app *app, struct view *view, struct pen *pen)
{
    (void)app;
    const struct job_status *job = selected(view);
    if (!job)
        return;
    pen_printf(pen, ROLE_DIM, "%s: %s, started %s", job->id, text_or(job->operation, "job"),
               format_moment(job->started_ms).text);
    if (job->alive)
        pen_printf(pen, ROLE_DIM, ", pid %d", job->pid);
}

const struct view_type jobs_view = {
    .title = "Jobs",
    .keys = KEYS_TAB | KEYS_JOBS,
    .draw = draw,
    .draw_status = draw_status,
    .act = act,
    .data_size = sizeof(struct job_list),
    .read_every_ms = SECOND_MS,
    .read = read_jobs,
    .show = keep_selection,
    .clear = clear_jobs,
};

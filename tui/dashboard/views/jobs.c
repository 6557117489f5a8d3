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
    return job_list_read(list, context->settings, choice, err);
}

static const struct job_status *selected_job(const struct view *view)
{
    return view_item(view) ? view_item(view)->value : NULL;
}

static struct table_row *selected(struct app *app, struct view *view)
{
    const struct job_status *job = selected_job(view);
    return job ? index_table_find(&app->table, view_item(view)->cluster, job->index, NULL) : NULL;
}

static const char *name_of(const void *job)
{
    return ((const struct job_status *)job)->index;
}

static int compare_items(const void *a, const void *b)
{
    return job_compare_by_news(((const struct view_item *)a)->value, ((const struct view_item *)b)->value);
}

static void list_jobs(struct app *app, struct view *view)
{
    (void)app;
    view_drop_items(view);
    for (size_t s = 0; s < view->source_count; s++) {
        const struct job_list *list = view->sources[s].data;
        for (size_t i = 0; i < list->count; i++)
            view_add_item(view, view->sources[s].cluster, &list->items[i]);
    }
    if (view->item_count > 1)
        qsort(view->items, view->item_count, sizeof *view->items, compare_items);
}

static bool same_job(const void *a, const void *b)
{
    return text_equal(((const struct job_status *)a)->id, ((const struct job_status *)b)->id);
}

static bool line_has(const struct view *view, size_t line, const char *text)
{
    const struct job_status *job = view->items[line].value;
    return text_holds(job->index, text) || text_holds(job->plugin, text) || text_holds(job_word(job), text) ||
           text_holds(job->message, text);
}

static void clear_jobs(void *data)
{
    job_list_free(data);
}

static void draw_job(const struct job_status *job, bool wide, struct pen pen)
{
    bool bad = !job->alive && (!job->result || job->result == JOB_FAILED);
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
    int name_width = view_name_width(app, area);
    bool wide = area.width >= WIDE_FROM;
    struct pen heading = view_heading(&area);
    view_draw_cluster(app, NULL, &heading);
    pen_printf(&heading, ROLE_HEADING, "%-*s %-*s %-*s %-*sPROGRESS", name_width, "INDEX", PLUGIN_WIDTH,
               "PLUGIN", WORD_WIDTH, "STATE", wide ? MOMENT_WIDTH + 1 : 0, wide ? "STARTED" : "");
    if (view->item_count == 0)
        view_draw_empty(view, area, "No job has been started on this machine.");
    size_t end = cursor_frame(&view->cursor, view->item_count, area);
    struct short_text *names = view_short_names(app, view, end, name_width, name_of);
    for (size_t i = view->cursor.top; i < end; i++) {
        const struct job_status *job = view->items[i].value;
        struct pen pen = cursor_pen(&view->cursor, i);
        view_draw_cluster(app, view->items[i].cluster, &pen);
        pen_cell(&pen, ROLE_TEXT, names[i - view->cursor.top].text, name_width, FIT_LEFT);
        draw_job(job, wide, pen);
    }
    free(names);
}

static bool act(struct app *app, struct view *view, enum action action)
{
    const struct job_status *job = selected_job(view);
    if (action != ACTION_OPEN || !job)
        return false;
    view_open(
        app, &log_view,
        &(struct subject){.cluster = view_item(view)->cluster, .index = job->index, .id = (char *)job->id});
    return true;
}

static void draw_status(struct app *app, struct view *view, struct pen *pen)
{
    (void)app;
    const struct job_status *job = selected_job(view);
    if (!job)
        return;
    pen_printf(pen, ROLE_DIM, "%s: %s, started %s", job->id, text_or(job->operation, "job"),
               format_moment(job->started_ms).text);
    if (job->alive)
        pen_printf(pen, ROLE_DIM, ", pid %d", job->pid);
}

const struct view_type jobs_view = {
    .title = "Jobs",
    .keys = KEYS_TAB | KEYS_JOBS | KEYS_SEARCH,
    .draw = draw,
    .draw_status = draw_status,
    .act = act,
    .selected = selected,
    .line_has = line_has,
    .data_size = sizeof(struct job_list),
    .read_every_ms = SECOND_MS,
    .reads_each_cluster = true,
    .read = read_jobs,
    .show = list_jobs,
    .clear = clear_jobs,
    .same = same_job,
};

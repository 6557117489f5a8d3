/* The end of a job's log, followed as it grows. */
#include <stdlib.h>

#include "core/base/files.h"
#include "tui/dashboard/state/view.h"

#define LOG_TAIL_SIZE ((size_t)256 * 1024)

struct log_reading {
    char *job_id, *index;
    char *path;
    struct buffer text;
};

/* The entry's job if it is this machine's; else the last that was started here, such as a Spark driver. */
MUST_CHECK static int find_log(struct log_reading *reading, const struct settings *settings,
                               struct error *err)
{
    struct job_status job = {0};
    if (reading->job_id && job_read(&job, settings, reading->job_id, err) == 0) {
        reading->path = xstrdup(job.log_path);
        job_status_clear(&job);
        return 0;
    }
    struct job_list jobs = {0};
    if (job_list_read(&jobs, settings, (struct job_choice){settings->cluster.url, reading->index, 1}, err) <
        0)
        return -1;
    if (jobs.count)
        reading->path = xstrdup(jobs.items[0].log_path);
    job_list_free(&jobs);
    return 0;
}

MUST_CHECK static int read_log(void *data, const struct task_context *context, struct error *err)
{
    struct log_reading *reading = data;
    if (find_log(reading, context->settings, err) < 0)
        return -1;
    if (reading->path && file_read_tail(&reading->text, reading->path, LOG_TAIL_SIZE, err) < 0)
        return err->kind == ERROR_NOT_FOUND ? 0 : -1;
    for (size_t i = 0; i < reading->text.length; i++)
        if (reading->text.data[i] == '\0')
            reading->text.data[i] = '?';
    return 0;
}

static void show_log(struct app *app, struct view *view)
{
    (void)app;
    const struct log_reading *reading = view->sources->data;
    /* What the operator has scrolled back to holds still. */
    if (view->page.scrolled_back)
        return;
    view->page.follows = true;
    page_empty(&view->page);
    if (reading->text.length > 0)
        page_add(&view->page, ROLE_TEXT, NULL, reading->text.data);
}

static void clear_reading(void *data)
{
    struct log_reading *reading = data;
    free(reading->job_id);
    free(reading->index);
    free(reading->path);
    buffer_free(&reading->text);
}

static void choose_job(struct app *app, struct view *view, void *data)
{
    struct log_reading *reading = data;
    const struct table_row *row = view_row(app);
    const char *current = row && row->row->index.entry ? row->row->index.entry->job_id : NULL;
    reading->job_id = xstrdup(text_or(view->subject.id, current));
    reading->index = xstrdup(view->subject.index);
}

static void draw(struct app *app, struct view *view, struct area area)
{
    const struct log_reading *log = view->sources->data;
    view_draw_subject(app, view, &area, view->page.scrolled_back ? "End follows again" : "following");
    if (view->page.paragraph_count == 0)
        view_draw_empty(view, area,
                        log->path ? "The job has logged nothing."
                                  : "No job for this index was started on this machine.");
    page_draw_scrolling(&view->page, area);
}

static void draw_status(struct app *app, struct view *view, struct pen *pen)
{
    (void)app;
    const struct log_reading *log = view->sources->data;
    pen_cell(pen, ROLE_DIM, log->path, pen_room(pen), FIT_MIDDLE);
}

const struct view_type log_view = {
    .title = "Log",
    .keys = KEYS_OPENED | KEYS_SEARCH,
    .draw = draw,
    .draw_status = draw_status,
    .data_size = sizeof(struct log_reading),
    .read_every_ms = SECOND_MS / 2,
    .prepare = choose_job,
    .read = read_log,
    .show = show_log,
    .clear = clear_reading,
};

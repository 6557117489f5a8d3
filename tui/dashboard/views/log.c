/* The end of a job's log: at the root cause if its index is in trouble, and else followed as it grows. */
#include <stdlib.h>

#include "core/backend/backend.h"
#include "tui/dashboard/state/view.h"

#define REMOTE_EVERY_MS (5 * SECOND_MS)
/* The scroll bar and the margins of page_draw_scrolling. */
#define PAGE_FRAME 3

struct log_reading {
    char *job_id, *name;
    struct index_row row; /* its name, entry and definition */
    struct job_log log;
    struct error problem;
};

struct log_state {
    bool opened;
    char *before_cause; /* until the next drawing, which knows the width and scrolls past it */
};

/* A failure is kept with the data, so that a manager that fails is not asked twice a second. */
MUST_CHECK static int read_log(void *data, const struct task_context *context, struct error *err)
{
    struct log_reading *reading = data;
    if (backend_read_job_log(&reading->log, context->settings, &reading->row, reading->job_id, err) < 0)
        reading->problem = *err;
    return 0;
}

static void add_text(struct page *page, const struct job_log *log)
{
    size_t length = strcspn(log->text + log->cause_at, "\n");
    const char *rest = log->text + log->cause_at + length;
    char *before = xstrndup(log->text, log->cause_at), *cause = xstrndup(log->text + log->cause_at, length);
    if (*before)
        page_add(page, ROLE_TEXT, NULL, before);
    page_add(page, log->cause ? ROLE_CRITICAL : ROLE_TEXT, NULL, cause);
    if (*rest && rest[1])
        page_add(page, ROLE_TEXT, NULL, rest + 1);
    free(cause);
    free(before);
}

static void show_log(struct app *app, struct view *view)
{
    const struct log_reading *reading = view->sources->data;
    const struct table_row *row = view_row(app);
    struct log_state *state = view->state;
    if (reading->log.is_remote || (reading->problem.kind && reading->problem.kind != ERROR_NOT_FOUND))
        view->sources->read_ms = clock_steady_ms() + REMOTE_EVERY_MS;
    /* What the operator has scrolled back to holds still. */
    if (view->page.scrolled_back || text_is_empty(reading->log.text))
        return;
    view->page.follows = true;
    page_empty(&view->page);
    add_text(&view->page, &reading->log);
    if (!state->opened && reading->log.cause && row && row->row->verdict.severity != SEVERITY_OK)
        state->before_cause = xstrndup(reading->log.text, reading->log.cause_at);
    state->opened = true;
}

static void clear_reading(void *data)
{
    struct log_reading *reading = data;
    free(reading->job_id);
    free(reading->name);
    entry_unref(reading->row.entry);
    definition_unref(reading->row.definition);
    job_log_clear(&reading->log);
}

static void clear_state(void *state)
{
    free(((struct log_state *)state)->before_cause);
}

static void choose_job(struct app *app, struct view *view, void *data)
{
    struct log_reading *reading = data;
    const struct table_row *row = view_row(app);
    reading->job_id = xstrdup(view->subject.id);
    reading->row.name = reading->name = xstrdup(view->subject.index);
    reading->row.entry = row ? entry_ref(row->row->index.entry) : NULL;
    reading->row.definition = row ? definition_ref(row->row->index.definition) : NULL;
}

static void scroll_to_cause(struct page *page, struct log_state *state, struct area area)
{
    struct page above = {0};
    if (*state->before_cause)
        page_add(&above, ROLE_TEXT, NULL, state->before_cause);
    int top = int_max(0, page_height(&above, area.width - PAGE_FRAME) - area.height / 2);
    page->top = (size_t)top;
    page->scrolled_back = top + area.height < page_height(page, area.width - PAGE_FRAME);
    page_clear(&above);
    free(state->before_cause);
    state->before_cause = NULL;
}

static void draw(struct app *app, struct view *view, struct area area)
{
    const struct log_reading *reading = view->sources->data;
    struct log_state *state = view->state;
    if (state->before_cause)
        scroll_to_cause(&view->page, state, (struct area){.width = area.width, .height = area.height - 1});
    view_draw_subject(app, view, &area, view->page.scrolled_back ? "End follows again" : "following");
    if (view->page.paragraph_count == 0)
        view_draw_empty(view, area,
                        reading->problem.kind == ERROR_NOT_FOUND
                            ? "No job for this index was started on this machine."
                        : reading->problem.kind ? "The log cannot be read."
                                                : "The job has logged nothing.");
    page_draw_scrolling(&view->page, area);
}

static void draw_status(struct app *app, struct view *view, struct pen *pen)
{
    (void)app;
    const struct log_reading *reading = view->sources->data;
    if (reading->problem.kind && reading->problem.kind != ERROR_NOT_FOUND)
        pen_rest(pen, ROLE_WARNING, reading->problem.message);
    else
        pen_cell(pen, ROLE_DIM, reading->log.source, pen_room(pen), FIT_MIDDLE);
}

const struct view_type log_view = {
    .title = "Log",
    .keys = KEYS_OPENED | KEYS_INDEX | KEYS_SEARCH,
    .state_size = sizeof(struct log_state),
    .clear_state = clear_state,
    .draw = draw,
    .draw_status = draw_status,
    .data_size = sizeof(struct log_reading),
    .read_every_ms = SECOND_MS / 2,
    .prepare = choose_job,
    .read = read_log,
    .show = show_log,
    .clear = clear_reading,
};

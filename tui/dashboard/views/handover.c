/* The hand-over between shifts, as `flintop report` writes it. */
#include <stdlib.h>
#include <string.h>

#include "core/events/handover.h"
#include "tui/dashboard/state/view.h"
#include "tui/dashboard/terminal/console.h"

static const struct {
    const char *name; /* as --since takes it */
    int64_t length_ms;
} periods[] = {{"12h", 12 * HOUR_MS}, {"24h", DAY_MS}, {"7d", 7 * DAY_MS}};

struct handover_state {
    size_t period;
};

struct report_texts {
    int64_t since_ms;
    char *plain, *markdown;
};

static void choose_period(struct app *app, struct view *view, void *data)
{
    (void)app;
    const struct handover_state *state = view->state;
    ((struct report_texts *)data)->since_ms = clock_now_ms() - periods[state->period].length_ms;
}

MUST_CHECK static int read_report(void *data, const struct task_context *context, struct error *err)
{
    struct report_texts *texts = data;
    struct handover handover;
    if (handover_read(&handover, context->http, texts->since_ms, 0, err) < 0)
        return -1;
    texts->plain = handover_print(&handover, HANDOVER_TEXT);
    texts->markdown = handover_print(&handover, HANDOVER_MARKDOWN);
    handover_free(&handover);
    return 0;
}

static void clear_report(void *data)
{
    struct report_texts *texts = data;
    free(texts->plain);
    free(texts->markdown);
}

/* An item that begins with its time, or with words in place of that, has two spaces after it. That becomes
 * its label. */
static void add_line(struct page *page, char *line)
{
    char *first = line + strspn(line, " ");
    char *gap = strstr(first, "  ");
    bool has_time = first > line && gap && (size_t)(gap - first) <= strlen(timestamp_text(0).text);
    if (has_time)
        *gap = '\0';
    page_add(page, ROLE_TEXT, has_time ? first : NULL, has_time ? gap + 2 : line);
}

/* Its title is the first line, and a heading follows each empty line. */
static void add_report(struct page *page, const char *text)
{
    bool is_heading = true;
    for (const char *at = text; *at;) {
        size_t length = strcspn(at, "\n");
        char *line = xstrndup(at, length);
        if (is_heading)
            page_add_heading(page, line);
        else if (length > 0)
            add_line(page, line);
        free(line);
        is_heading = length == 0;
        at += length + (at[length] == '\n');
    }
}

static void show_reports(struct app *app, struct view *view)
{
    page_empty(&view->page);
    for (const struct view_source *source = view->sources; source < view->sources + view->source_count;
         source++) {
        const struct report_texts *texts = source->data;
        if (texts->plain)
            add_report(&view->page, texts->plain);
        else
            page_add_heading(&view->page,
                             format_text("%snot read yet", app_name_cluster(app, source->cluster).text).text);
    }
}

static void draw(struct app *app, struct view *view, struct area area)
{
    (void)app;
    const struct handover_state *state = view->state;
    struct pen heading = view_heading(&area);
    pen_tail(&heading, ROLE_HEADING,
             format_text("%s reads again ", action_key_text(ACTION_RELOAD).text).text);
    pen_printf(&heading, ROLE_HEADING, "The last %s", periods[state->period].name);
    if (view->page.paragraph_count == 0)
        view_draw_empty(view, area, "");
    page_draw_scrolling(&view->page, area);
}

/* A cluster that is slow, or cannot be tried at all, does not hold back the reports of the others. */
static void copy_markdown(struct app *app, const struct view *view)
{
    struct buffer all = {0};
    struct text_list unread = {0};
    for (const struct view_source *source = view->sources; source < view->sources + view->source_count;
         source++) {
        const struct report_texts *texts = source->data;
        if (texts->markdown && !source->reading && source->problem.kind == ERROR_NONE)
            buffer_printf(&all, "%s%s", all.length ? "\n" : "", texts->markdown);
        else
            text_list_add(&unread, text_or(source->cluster->label, ""));
    }
    char *lacking = text_list_join(&unread, ", ");
    if (all.length == 0) {
        app_tell(app, ROLE_WARNING, "Nothing was copied, since the hand-over has not been read yet.");
    } else if (all.length > CLIPBOARD_LIMIT) {
        app_tell(app, ROLE_WARNING,
                 "It is too long for the clipboard. `flintop report --markdown` prints it.");
    } else {
        console_copy(buffer_text(&all));
        app_tell(app, ROLE_OK, "The hand-over was sent to the clipboard, as Markdown.");
        if (unread.count > 0)
            app_tell_also(app, ROLE_WARNING, "It lacks what has not been read yet: %s.", lacking);
    }
    free(lacking);
    text_list_free(&unread);
    buffer_free(&all);
}

static bool act(struct app *app, struct view *view, enum action action)
{
    struct handover_state *state = view->state;
    if (action == ACTION_COPY) {
        copy_markdown(app, view);
        return true;
    }
    if (action == ACTION_LONGER && state->period + 1 < COUNT_OF(periods))
        state->period++;
    else if (action == ACTION_SHORTER && state->period > 0)
        state->period--;
    else
        return false;
    view_read(app);
    return true;
}

static const char *hint(struct app *app, struct view *view, enum action action, const char *usual)
{
    (void)app;
    size_t period = ((const struct handover_state *)view->state)->period;
    if (action == ACTION_LONGER)
        return period + 1 < COUNT_OF(periods) ? periods[period + 1].name : NULL;
    if (action == ACTION_SHORTER)
        return period > 0 ? periods[period - 1].name : NULL;
    return usual;
}

static void draw_status(struct app *app, struct view *view, struct pen *pen)
{
    const struct handover_state *state = view->state;
    pen_printf(pen, ROLE_DIM, "For a file: flintop report %s--since %s --markdown >hand-over.md",
               app->clusters->settings->profile ? "--profile NAME " : "", periods[state->period].name);
}

const struct view_type handover_view = {
    .title = "Hand-over",
    .keys = KEYS_OPENED | KEYS_SEARCH | KEYS_PERIOD | KEYS_REPORT,
    .state_size = sizeof(struct handover_state),
    .draw = draw,
    .draw_status = draw_status,
    .act = act,
    .hint = hint,
    .data_size = sizeof(struct report_texts),
    .http = VIEW_HTTP_ALWAYS,
    .reads_each_cluster = true,
    .prepare = choose_period,
    .read = read_report,
    .show = show_reports,
    .clear = clear_report,
};

#include "tui/dashboard/actions/search.h"

#include <stdlib.h>

#include "tui/dashboard/popups/prompt.h"

static bool line_has(const struct view *view, size_t line)
{
    if (view->type->line_has)
        return view->type->line_has(view, line, view->search.text);
    return page_line_has(&view->page, line, view->search.text);
}

static size_t count_lines(struct view *view)
{
    return view->type->line_has ? view->cursor.count
                                : (size_t)page_height(&view->page, view->page.wrapped_width);
}

/* To the first match from `from` on, or the last before it. */
static void go_to_match(struct view *view, size_t from, bool forwards)
{
    bool is_list = view->type->line_has != NULL;
    size_t line_count = view->search.line_count = count_lines(view);
    size_t *matches = NULL;
    size_t count = 0, before = 0;
    for (size_t line = 0; line < line_count; line++) {
        if (line_has(view, line)) {
            *ARRAY_PUSH(matches, count) = line;
            before += line < from;
        }
    }
    view->search.count = count;
    view->page.found = 0;
    if (count == 0)
        return;
    view->search.number = (forwards ? before : before + count - 1) % count;
    size_t line = matches[view->search.number++];
    free(matches);
    if (is_list)
        view->cursor.at = line;
    else
        page_show_found(&view->page, line, view->search.text);
}

/* Where the reader is: on the last match, unless that has been scrolled away. */
static size_t current_line(const struct view *view)
{
    const struct page *page = &view->page;
    if (view->type->line_has)
        return view->cursor.at;
    bool on_match =
        page->found > page->top && (page->height == 0 || page->found <= page->top + (size_t)page->height);
    return on_match ? page->found - 1 : page->top;
}

void search_end(struct view *view)
{
    free(view->search.text);
    view->search.text = NULL;
    view->page.found = 0;
}

MUST_CHECK static int search_for(struct app *app, const char *text, struct error *err)
{
    struct view *view = app->view;
    search_end(view);
    if (!text[0])
        return 0;
    view->search.text = xstrdup(text);
    go_to_match(view, view->search.line, true);
    return view->search.count > 0 ? 0 : error_set(err, ERROR_NOT_FOUND, "Not found here.");
}

MUST_CHECK static int keep_search(struct app *app, const char *text, struct error *err)
{
    (void)err;
    IGNORE_FAILURE(search_for(app, text, NULL)); /* the status line says if there is no match */
    return 0;
}

static void cancel_search(struct app *app)
{
    search_end(app->view);
}

void search_prompt(struct app *app)
{
    static const struct prompt_type prompt = {
        .label = "Search",
        .hint = "Text, in any case. After Enter, n and N go to the next and previous match.",
        .submit = keep_search,
        .change = search_for,
        .cancel = cancel_search,
    };
    app->view->search.line = current_line(app->view);
    prompt_open(app, &prompt, NULL, NULL);
}

bool search_catch_up(struct view *view)
{
    if (!view->search.text || view->search.count > 0 || view->search.line_count == count_lines(view))
        return false;
    go_to_match(view, view->search.line, true);
    return view->search.count > 0;
}

void search_step(struct app *app, bool forwards)
{
    struct view *view = app->view;
    if (view->search.text)
        go_to_match(view, current_line(view) + forwards, forwards);
    else
        app_tell(app, ROLE_TEXT, "Press %s to search first.", action_key_text(ACTION_SEARCH).text);
}

void search_draw_status(const struct view *view, struct pen *pen)
{
    char *text = text_shorten(view->search.text, pen_room(pen) / 3, FIT_LEFT);
    pen_printf(pen, ROLE_MARKED, "/%s  ", text);
    free(text);
    if (view->search.count == 0) {
        pen_text(pen, ROLE_WARNING, "not found  ");
    } else {
        pen_printf(pen, ROLE_TEXT, "%zu of %zu  ", view->search.number, view->search.count);
        pen_hint(pen, action_key_text(ACTION_SEARCH_NEXT).text, "Next");
        pen_hint(pen, action_key_text(ACTION_SEARCH_PREVIOUS).text, "Previous");
    }
    pen_hint(pen, "Esc", "Clear");
}

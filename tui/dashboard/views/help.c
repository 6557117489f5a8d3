/* The list of keys. */
#include <stdlib.h>

#include "tui/dashboard/state/view.h"

#define HELP_COLUMN_WIDTH 54

static void write_help(struct page *page)
{
    size_t count = 0;
    const struct binding *bindings = bindings_all(&count);
    struct text_list commands = {0};
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || !text_equal(bindings[i].group, bindings[i - 1].group))
            page_add_heading(page, bindings[i].group);
        if (bindings[i].help)
            page_add(page, ROLE_TEXT, binding_keys_text(&bindings[i]).text, bindings[i].help);
        if (bindings[i].command)
            text_list_add(&commands, bindings[i].command);
    }
    char *names = text_list_join(&commands, ", ");
    page_add_heading(page, "Commands after :");
    page_printf(page, ROLE_TEXT, NULL, "%s, and the name of any profile. Tab completes them.", names);
    free(names);
    text_list_free(&commands);
    page_add_heading(page, "In a dialog");
    page_add(
        page, ROLE_TEXT, NULL,
        "Every change shows its plan first. y confirms and any other key cancels. What cannot be undone asks "
        "for the name or the count to be typed. Confirmed work goes on if the terminal is lost.");
    page->label_role = ROLE_KEY;
}

static void draw(struct app *app, struct view *view, struct area area)
{
    (void)app;
    struct pen heading = view_heading(&area);
    pen_text(&heading, ROLE_HEADING, "flintop " FLINTOP_VERSION ": keys");
    if (view->page.paragraph_count == 0)
        write_help(&view->page);
    page_draw_whole_or_scrolling(&view->page, area, HELP_COLUMN_WIDTH);
}

const struct view_type help_view = {.title = "Help", .keys = KEYS_OPENED | KEYS_SEARCH, .draw = draw};

/* Text to read: paragraphs, with or without a label, wrapped to the width and scrolled. Start from {0}. */
#ifndef FLINTOP_TUI_DASHBOARD_WIDGETS_PAGE_H
#define FLINTOP_TUI_DASHBOARD_WIDGETS_PAGE_H

#include "tui/dashboard/keys.h"
#include "tui/dashboard/terminal/canvas.h"

struct page {
    struct paragraph *paragraphs;
    size_t paragraph_count;
    struct page_line *lines; /* as wrapped to `wrapped_width` */
    size_t line_count;
    int wrapped_width;
    enum role label_role; /* dim, unless set */

    size_t top;
    int left, height;
    size_t found;       /* the number from 1 of a line that a search has found, or 0 */
    bool follows;       /* it stays at its end while that is where the reader is */
    bool scrolled_back; /* the reader is not at its end */
};

/* `label` may be NULL; `text` may have several lines. */
void page_add(struct page *page, enum role role, const char *label, const char *text);
/* A line of a table, which scrolls sideways. */
void page_add_unwrapped(struct page *page, enum role role, const char *line);
void page_printf(struct page *page, enum role role, const char *label, const char *format, ...)
    PRINTF_LIKE(4, 5);
/* After an empty line, unless it is the first. */
void page_add_heading(struct page *page, const char *text);
/* Drops the text and keeps the reader's place. */
void page_empty(struct page *page);
/* Leaves it as new. */
void page_clear(struct page *page);

/* How many lines it takes at this width. */
int page_height(struct page *page, int width);
/* From its start, in as many columns as it needs and there is room for. False if not all of it fitted. */
bool page_draw_columns(struct page *page, struct area area, int least_width);
void page_draw(struct page *page, struct area area);
/* The same, with a margin and a scroll bar. */
void page_draw_scrolling(struct page *page, struct area area);
/* In columns if all of it then fits, else as page_draw_scrolling. */
void page_draw_whole_or_scrolling(struct page *page, struct area area, int least_width);
/* Takes the lines that it needs from the bottom of `area`. */
void page_draw_at_bottom(struct page *page, struct area *area, int most_lines);
/* Whether a line of a table goes on beyond the right edge, as it was last drawn. */
bool page_has_more_columns(const struct page *page);
/* False unless the action is a movement. */
bool page_scroll(struct page *page, enum action action);

/* Whether the text, in any case, begins in that line as it is wrapped, or is in its label. */
bool page_line_has(const struct page *page, size_t line, const char *text);
/* Marks a line that has the text, and scrolls to it. */
void page_show_found(struct page *page, size_t line, const char *text);

#endif

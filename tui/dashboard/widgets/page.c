#include "tui/dashboard/widgets/page.h"

#include <stdlib.h>
#include <string.h>

#include "tui/common/cells.h"
#include "tui/dashboard/widgets/cursor.h"

#define SIDEWAYS_STEP 16
#define LEAST_LABEL_WIDTH 11
#define LABEL_GAP 2
#define COLUMN_GAP 3
#define LEAD_WORD_LENGTH 10

struct paragraph {
    enum role role;
    char *label, *text; /* one line, printable */
    bool unwrapped;
};

struct page_line {
    size_t paragraph, start, length;
    int indent;
};

static void forget_lines(struct page *page)
{
    free(page->lines);
    page->lines = NULL;
    page->line_count = 0;
}

void page_add(struct page *page, enum role role, const char *label, const char *text)
{
    char *safe = text_printable(text, true);
    const char *at = safe;
    do {
        size_t length = strcspn(at, "\n");
        struct paragraph *paragraph = ARRAY_PUSH(page->paragraphs, page->paragraph_count);
        *paragraph =
            (struct paragraph){role, xstrdup(label && at != safe ? "" : label), xstrndup(at, length), false};
        at += length + (at[length] == '\n');
    } while (*at);
    free(safe);
    forget_lines(page);
}

void page_add_unwrapped(struct page *page, enum role role, const char *line)
{
    page_add(page, role, NULL, line);
    page->paragraphs[page->paragraph_count - 1].unwrapped = true;
}

void page_printf(struct page *page, enum role role, const char *label, const char *format, ...)
{
    char *text = NULL;
    FORMAT_ARGUMENTS(text, format);
    page_add(page, role, label, text);
    free(text);
}

void page_add_heading(struct page *page, const char *text)
{
    if (page->paragraph_count > 0)
        page_add(page, ROLE_TEXT, NULL, "");
    page_add(page, ROLE_TITLE, NULL, text);
}

void page_empty(struct page *page)
{
    for (size_t i = 0; i < page->paragraph_count; i++) {
        free(page->paragraphs[i].label);
        free(page->paragraphs[i].text);
    }
    free(page->paragraphs);
    page->paragraphs = NULL;
    page->paragraph_count = 0;
    forget_lines(page);
}

void page_clear(struct page *page)
{
    page_empty(page);
    *page = (struct page){0};
}

/* Up to the last space that fits, else all that fits, and never nothing. */
static size_t line_length(const char *text, int width)
{
    size_t length = cells_fit(text, width);
    if (text[length] == '\0' || (length > 0 && text[length] == ' '))
        return length;
    if (length == 0)
        return text_decode_utf8(NULL, text);
    for (size_t space = length; space > strspn(text, " "); space--)
        if (text[space] == ' ')
            return space;
    return length;
}

/* Later lines hang under the first one's text, past any "1. " or indented "warning: ". */
static int hanging_indent(const char *text)
{
    size_t at = strspn(text, " ");
    size_t digits = strspn(text + at, "0123456789");
    if (digits > 0 && text_has_prefix(text + at + digits, ". "))
        at += digits + 2;
    else if (at > 0 && strcspn(text + at, ":") < LEAD_WORD_LENGTH && text[at + strcspn(text + at, ":")])
        at += strcspn(text + at, ":") + 2;
    return (int)at;
}

static void wrap_paragraph(struct page *page, size_t number, int label_width, int width)
{
    const struct paragraph *paragraph = &page->paragraphs[number];
    const char *text = paragraph->text;
    int margin = paragraph->label ? label_width + LABEL_GAP : 0;
    int hang = int_min(hanging_indent(text), width / 3);
    size_t at = 0;
    do {
        int indent = margin + (at > 0 ? hang : 0);
        size_t length = paragraph->unwrapped ? strlen(text) : line_length(text + at, width - indent);
        *ARRAY_PUSH(page->lines, page->line_count) = (struct page_line){number, at, length, indent};
        at += length;
        at += strspn(text + at, " ");
    } while (text[at]);
}

/* Labels line up within a section, which runs to the next empty line. */
static size_t wrap_section(struct page *page, size_t first, int width)
{
    size_t end = first;
    int label_width = LEAST_LABEL_WIDTH;
    do {
        label_width = int_max(label_width, text_width(page->paragraphs[end].label));
        end++;
    } while (end < page->paragraph_count && (page->paragraphs[end].label || page->paragraphs[end].text[0]));
    for (size_t i = first; i < end; i++)
        wrap_paragraph(page, i, int_min(label_width, width / 3), width);
    return end;
}

int page_height(struct page *page, int width)
{
    if (width <= 0)
        return 0;
    if (width != page->wrapped_width || !page->lines) {
        forget_lines(page);
        for (size_t i = 0; i < page->paragraph_count;)
            i = wrap_section(page, i, width);
        page->wrapped_width = width;
    }
    return (int)page->line_count;
}

static size_t last_top(const struct page *page)
{
    return (size_t)int_max(0, (int)page->line_count - page->height);
}

static void draw_line(const struct page *page, const struct page_line *line, struct pen pen)
{
    const struct paragraph *paragraph = &page->paragraphs[line->paragraph];
    int left = pen.x;
    if (page->found == (size_t)(line - page->lines) + 1)
        pen_cover(&pen, ROLE_SELECTED);
    if (paragraph->label && line->start == 0)
        pen_cell(&pen, page->label_role == ROLE_TEXT ? ROLE_DIM : page->label_role, paragraph->label,
                 line->indent - LABEL_GAP, FIT_LEFT);
    pen.x = left + line->indent;
    char *text = xstrndup(paragraph->text + line->start, line->length);
    pen_rest(&pen, paragraph->role,
             text + (paragraph->unwrapped && page->left > 0 ? cells_fit(text, page->left) : 0));
    free(text);
}

static void draw_lines(const struct page *page, struct area area, size_t first, size_t end)
{
    for (int i = 0; i < area.height && first + (size_t)i < end; i++)
        draw_line(page, &page->lines[first + (size_t)i], pen_at(area, i));
}

/* A column ends between two sections, unless that would leave most of it empty. */
static size_t column_end(const struct page *page, size_t first, int height)
{
    size_t end = first + (size_t)height;
    if (end >= page->line_count)
        return page->line_count;
    for (size_t at = end; at > first + (size_t)height / 3; at--)
        if (page->lines[at].length == 0)
            return at;
    return end;
}

static bool flow(struct page *page, struct area area, int columns, bool draws)
{
    int width = (area.width + COLUMN_GAP) / columns - COLUMN_GAP;
    size_t count = (size_t)page_height(page, width);
    size_t first = 0;
    for (int i = 0; i < columns && first < count; i++) {
        size_t end = i + 1 < columns ? column_end(page, first, area.height) : first + (size_t)area.height;
        /* A heading is not left at the foot without its text. */
        if (end > first + 1 && end < count &&
            page->paragraphs[page->lines[end - 1].paragraph].role == ROLE_TITLE)
            end--;
        struct area column = {area.top, area.left + i * (width + COLUMN_GAP), area.height, width};
        if (draws)
            draw_lines(page, column, first, end < count ? end : count);
        first = end + (end < count && page->lines[end].length == 0);
    }
    return first >= count;
}

bool page_draw_columns(struct page *page, struct area area, int least_width)
{
    int most = (area.width + COLUMN_GAP) / (least_width + COLUMN_GAP);
    int columns = 1;
    while (columns < most && !flow(page, area, columns, false))
        columns++;
    return flow(page, area, columns, true);
}

void page_draw(struct page *page, struct area area)
{
    if (page_height(page, area.width) == 0)
        return;
    page->height = area.height;
    if (page->top > last_top(page) || (page->follows && !page->scrolled_back))
        page->top = last_top(page);
    draw_lines(page, area, page->top, page->line_count);
}

void page_draw_at_bottom(struct page *page, struct area *area, int most_lines)
{
    int height = int_min(page_height(page, area->width - 2), most_lines);
    page_draw(page, area_inset(area_take_bottom(area, height), 0, 1));
}

void page_draw_scrolling(struct page *page, struct area area)
{
    struct area bar = area_take_right(&area, 1);
    page_draw(page, area_inset(area, 0, 1));
    if (last_top(page) == 0 || page->height == 0)
        return;
    int thumb = int_max(1, (int)((size_t)bar.height * (size_t)bar.height / page->line_count));
    int start = (int)(page->top * (size_t)(bar.height - thumb) / last_top(page));
    for (int i = 0; i < bar.height; i++) {
        struct pen pen = pen_at(bar, i);
        pen_text(&pen, ROLE_BORDER, glyph(i >= start && i < start + thumb ? GLYPH_BAR_FULL : GLYPH_VERTICAL));
    }
}

void page_draw_whole_or_scrolling(struct page *page, struct area area, int least_width)
{
    if (page_draw_columns(page, area_inset(area, 0, 1), least_width)) {
        page->top = 0;
        page->height = (int)page->line_count;
        return;
    }
    canvas_blank(area);
    page_draw_scrolling(page, area);
}

static int last_left(const struct page *page)
{
    int widest = 0;
    for (size_t i = 0; i < page->paragraph_count; i++)
        if (page->paragraphs[i].unwrapped)
            widest = int_max(widest, cells_width(page->paragraphs[i].text));
    return widest - page->wrapped_width;
}

bool page_has_more_columns(const struct page *page)
{
    return page->left < last_left(page);
}

static void scroll_sideways(struct page *page, int cells)
{
    page->left = int_max(0, int_min(page->left + cells, last_left(page)));
}

bool page_scroll(struct page *page, enum action action)
{
    if (action == ACTION_LEFT || action == ACTION_RIGHT) {
        scroll_sideways(page, action == ACTION_LEFT ? -SIDEWAYS_STEP : SIDEWAYS_STEP);
        return true;
    }
    page_height(page, page->wrapped_width);
    if (!position_move(&page->top, action, page->height, last_top(page)))
        return false;
    page->scrolled_back = page->top < last_top(page);
    return true;
}

bool page_line_has(const struct page *page, size_t line, const char *text)
{
    const struct page_line *place = &page->lines[line];
    const struct paragraph *paragraph = &page->paragraphs[place->paragraph];
    if (place->start == 0 && paragraph->label && strcasestr(paragraph->label, text))
        return true;
    size_t length = strlen(text);
    for (size_t at = place->start; at < place->start + place->length; at++)
        if (strncasecmp(paragraph->text + at, text, length) == 0)
            return true;
    return false;
}

void page_show_found(struct page *page, size_t line, const char *text)
{
    page->found = line + 1;
    if (line < page->top || line >= page->top + (size_t)page->height)
        page->top = (size_t)int_min(int_max(0, (int)line - page->height / 3), (int)last_top(page));
    page->scrolled_back = page->top < last_top(page);
    const struct paragraph *paragraph = &page->paragraphs[page->lines[line].paragraph];
    const char *whole = paragraph->text;
    const char *match = paragraph->unwrapped ? strcasestr(whole, text) : NULL;
    if (!match)
        return;
    int column = cells_width(whole) - cells_width(match);
    if (column < page->left || column + text_width(text) >= page->left + page->wrapped_width)
        scroll_sideways(page, column - page->wrapped_width / 3 - page->left);
}

#include "tui/dashboard/terminal/canvas.h"

#include <curses.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "tui/common/cells.h"

/* There is one terminal, and curses itself is global. */
static attr_t attributes[ROLE_LABEL_LAST + 1];
static const char *highlighted;

static attr_t emphasis_attributes(unsigned emphasis)
{
    return (emphasis & EMPHASIS_BOLD ? A_BOLD : 0) | (emphasis & EMPHASIS_DIM ? A_DIM : 0) |
           (emphasis & EMPHASIS_UNDERLINE ? A_UNDERLINE : 0) | (emphasis & EMPHASIS_REVERSE ? A_REVERSE : 0);
}

static int colour_on_terminal(int colour, int inherited)
{
    /* Terminals of 88 colours, and those of direct colour, number all but the first ones differently. */
    int available = COLORS == 256 ? 256 : COLORS >= 16 && COLORS < 256 ? 16 : 8;
    colour = colour == COLOUR_UNSET ? inherited : colour;
    return colour < 0 ? COLOUR_DEFAULT : colour_reduce(colour, available);
}

static attr_t define_role(enum role role, struct style style, struct style text)
{
    int foreground = colour_on_terminal(style.foreground, text.foreground);
    int background = colour_on_terminal(style.background, text.background);
    /* With few colours, neither a word nor a highlight may melt into what is behind it. */
    if (foreground >= 0 && foreground == background)
        foreground = background == COLOR_BLACK ? COLOR_WHITE : COLOR_BLACK;
    if (style.background != COLOUR_UNSET && style.background != text.background &&
        background == colour_on_terminal(text.background, COLOUR_DEFAULT))
        style.emphasis |= EMPHASIS_REVERSE;
    init_pair((short)(role + 1), (short)foreground, (short)background);
    return COLOR_PAIR(role + 1) | emphasis_attributes(style.emphasis);
}

void canvas_use_theme(const struct theme *theme)
{
    bool coloured = theme_has_colour(theme);
    struct theme used = *theme;
    if (coloured && !has_colors()) {
        theme_plain(&used);
        coloured = false;
    }
    if (coloured && COLORS == 0) {
        start_color();
        use_default_colors();
    }
    for (enum role role = 0; role < ROLE_COUNT; role++)
        attributes[role] = coloured ? define_role(role, used.styles[role], used.styles[ROLE_TEXT])
                                    : emphasis_attributes(used.styles[role].emphasis);
    for (enum role role = ROLE_LABEL_FIRST; role <= ROLE_LABEL_LAST; role++) {
        struct style label = {(int)role - ROLE_LABEL_FIRST, COLOUR_UNSET, EMPHASIS_BOLD | EMPHASIS_REVERSE};
        attributes[role] =
            coloured ? define_role(role, label, used.styles[ROLE_TEXT]) : attributes[ROLE_PROFILE];
    }
    bkgdset(' ' | (attributes[ROLE_TEXT] & A_COLOR));
    clearok(curscr, TRUE);
}

struct area area_take_top(struct area *area, int height)
{
    struct area strip = *area;
    strip.height = int_max(0, int_min(height, area->height));
    area->top += strip.height;
    area->height -= strip.height;
    return strip;
}

struct area area_take_bottom(struct area *area, int height)
{
    struct area strip = *area;
    *area = area_take_top(&strip, area->height - height);
    return strip;
}

struct area area_take_right(struct area *area, int width)
{
    struct area strip = *area;
    strip.width = int_max(0, int_min(width, area->width));
    area->width -= strip.width;
    strip.left += area->width;
    return strip;
}

struct area area_inset(struct area area, int lines, int cells)
{
    return (struct area){area.top + lines, area.left + cells, int_max(0, area.height - 2 * lines),
                         int_max(0, area.width - 2 * cells)};
}

bool area_holds(struct area area, int y, int x)
{
    return y >= area.top && y < area.top + area.height && x >= area.left && x < area.left + area.width;
}

struct pen pen_at(struct area area, int line)
{
    bool inside = line >= 0 && line < area.height;
    return (struct pen){area.top + line, area.left, area.left + (inside ? area.width : 0), ROLE_TEXT};
}

int pen_room(const struct pen *pen)
{
    return int_max(0, pen->end - pen->x);
}

void pen_text(struct pen *pen, enum role role, const char *text)
{
    if (pen_room(pen) == 0 || move(pen->y, pen->x) == ERR)
        return;
    attr_t plain = attributes[pen->cover == ROLE_TEXT ? role : pen->cover];
    char *safe = text_printable(text, false);
    int start = pen->x;
    const char *match = highlighted ? strcasestr(safe, highlighted) : NULL;
    for (const char *at = safe; *at;) {
        if (match && at >= match + strlen(highlighted))
            match = strcasestr(at, highlighted);
        attrset(match && at >= match ? (plain ^ A_REVERSE) | A_BOLD : plain);
        int width = 0;
        wchar_t character = cells_next(&at, &width);
        if (width > pen_room(pen))
            break;
        /* A combining mark must not change a cell that is somebody else's. */
        if (width > 0 || pen->x > start)
            addnwstr(&character, 1);
        pen->x += width;
    }
    free(safe);
}

void pen_printf(struct pen *pen, enum role role, const char *format, ...)
{
    char *text = NULL;
    FORMAT_ARGUMENTS(text, format);
    pen_text(pen, role, text);
    free(text);
}

static void pen_repeat(struct pen *pen, enum role role, const char *text, int count)
{
    size_t length = strlen(text);
    size_t times = (size_t)int_max(0, int_min(count, pen_room(pen)));
    char *run = xcalloc(times * length + 1, 1);
    for (size_t i = 0; i < times * length; i++)
        run[i] = text[i % length];
    pen_text(pen, role, run);
    free(run);
}

void pen_cover(struct pen *pen, enum role role)
{
    pen->cover = role;
    struct pen brush = *pen;
    pen_repeat(&brush, role, " ", pen_room(pen));
}

void pen_cell(struct pen *pen, enum role role, const char *text, int width, enum fit fit)
{
    width = int_min(width, pen_room(pen));
    int next = pen->x + width + 1;
    if (!text_is_empty(text)) {
        char *shortened = text_shorten(text, width, fit);
        if (fit == FIT_RIGHT)
            pen->x += width - text_width(shortened);
        pen_text(pen, role, shortened);
        free(shortened);
    }
    pen->x = next;
}

void pen_rest(struct pen *pen, enum role role, const char *text)
{
    pen_cell(pen, role, text, pen_room(pen), FIT_LEFT);
}

void pen_tail(struct pen *pen, enum role role, const char *text)
{
    int width = text_width(text);
    if (width > pen_room(pen))
        return;
    struct pen tail = *pen;
    tail.x = pen->end - width;
    pen->end = tail.x - 1;
    pen_text(&tail, role, text);
}

void pen_hint(struct pen *pen, const char *key, const char *label)
{
    pen_text(pen, ROLE_KEY, key);
    pen_printf(pen, ROLE_TEXT, " %s  ", label);
}

void canvas_highlight(const char *text)
{
    highlighted = text_or(text, NULL);
}

void canvas_blank(struct area area)
{
    for (int line = 0; line < area.height; line++) {
        struct pen pen = pen_at(area, line);
        pen_cover(&pen, ROLE_TEXT);
    }
}

void canvas_fade(struct area area)
{
    attr_t faded = attributes[ROLE_DIM];
    for (int line = 0; line < area.height; line++)
        mvchgat(area.top + line, area.left, area.width, faded & ~A_COLOR, (short)PAIR_NUMBER(faded), NULL);
}

struct area canvas_box(struct area area, enum role role)
{
    for (int line = 0; line < area.height; line++) {
        bool top = line == 0;
        bool bottom = line == area.height - 1;
        struct pen pen = pen_at(area, line);
        pen_text(&pen, role, glyph(top ? GLYPH_TOP_LEFT : bottom ? GLYPH_BOTTOM_LEFT : GLYPH_VERTICAL));
        if (top || bottom)
            pen_repeat(&pen, role, glyph(GLYPH_HORIZONTAL), area.width - 2);
        else
            pen_repeat(&pen, ROLE_TEXT, " ", area.width - 2);
        pen_text(&pen, role, glyph(top ? GLYPH_TOP_RIGHT : bottom ? GLYPH_BOTTOM_RIGHT : GLYPH_VERTICAL));
    }
    return area_inset(area, 1, 2);
}

void canvas_placeholder(struct area area, const char *text)
{
    struct pen pen = pen_at(area, area.height / 3);
    pen.x += int_max(0, (area.width - text_width(text)) / 2);
    pen_rest(&pen, ROLE_DIM, text);
}

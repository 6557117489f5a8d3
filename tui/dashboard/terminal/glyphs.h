/* What text looks like on this terminal: the characters of lines and graphs, and how wide any text is. */
#ifndef FLINTOP_TUI_DASHBOARD_TERMINAL_GLYPHS_H
#define FLINTOP_TUI_DASHBOARD_TERMINAL_GLYPHS_H

#include <stdbool.h>

enum glyph {
    GLYPH_ELLIPSIS,
    GLYPH_HORIZONTAL,
    GLYPH_VERTICAL,
    GLYPH_TOP_LEFT,
    GLYPH_TOP_RIGHT,
    GLYPH_BOTTOM_LEFT,
    GLYPH_BOTTOM_RIGHT,
    GLYPH_BAR_FULL,
    GLYPH_BAR_EMPTY,
    GLYPH_BEAT,
    GLYPH_MISSED_BEAT,
    GLYPH_UP,
    GLYPH_DOWN,
    GLYPH_LEFT,
    GLYPH_RIGHT,
    GLYPH_WAS_OK,
    GLYPH_WAS_BUSY,
    GLYPH_WAS_WARNING,
    GLYPH_WAS_CRITICAL,
    GLYPH_UNWATCHED,
    GLYPH_LEVEL, /* the lowest of GLYPH_LEVELS */
};
#define GLYPH_LEVELS 8

/* After setlocale. Outside a UTF-8 locale everything is ASCII; `ascii` asks for that in lines and graphs. */
void glyphs_choose(bool ascii);
/* Each is one cell wide. */
const char *glyph(enum glyph glyph);

/* In any case. `text` may be NULL. */
bool text_holds(const char *text, const char *part);
int text_width(const char *text);

enum fit {
    FIT_LEFT,
    FIT_RIGHT,
    FIT_MIDDLE, /* as FIT_LEFT, but what is too long loses its middle */
    FIT_HALVES, /* the same, but it keeps as much of its start as of its end */
};

/* The text, with an ellipsis for what does not fit. The caller frees it. */
char *text_shorten(const char *text, int width, enum fit fit);

#endif

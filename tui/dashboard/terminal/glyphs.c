#include "tui/dashboard/terminal/glyphs.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "tui/common/cells.h"

static bool unicode_glyphs;

static const struct {
    const char *unicode, *ascii;
} glyphs[GLYPH_LEVEL + GLYPH_LEVELS] = {
    [GLYPH_ELLIPSIS] = {"…", "~"},     [GLYPH_HORIZONTAL] = {"─", "-"},  [GLYPH_VERTICAL] = {"│", "|"},
    [GLYPH_TOP_LEFT] = {"┌", "+"},     [GLYPH_TOP_RIGHT] = {"┐", "+"},   [GLYPH_BOTTOM_LEFT] = {"└", "+"},
    [GLYPH_BOTTOM_RIGHT] = {"┘", "+"}, [GLYPH_BAR_FULL] = {"█", "#"},    [GLYPH_BAR_EMPTY] = {"░", "-"},
    [GLYPH_BEAT] = {"•", "o"},         [GLYPH_MISSED_BEAT] = {"×", "x"}, [GLYPH_UP] = {"▲", "^"},
    [GLYPH_DOWN] = {"▼", "v"},         [GLYPH_LEFT] = {"◄", "<"},        [GLYPH_RIGHT] = {"►", ">"},
    [GLYPH_WAS_OK] = {"▁", "_"},       [GLYPH_WAS_BUSY] = {"▂", "-"},    [GLYPH_WAS_WARNING] = {"▄", "="},
    [GLYPH_WAS_CRITICAL] = {"▇", "#"}, [GLYPH_UNWATCHED] = {"·", "."},   [GLYPH_LEVEL] = {"▁", "_"},
    [GLYPH_LEVEL + 1] = {"▂", "."},    [GLYPH_LEVEL + 2] = {"▃", ","},   [GLYPH_LEVEL + 3] = {"▄", "-"},
    [GLYPH_LEVEL + 4] = {"▅", "="},    [GLYPH_LEVEL + 5] = {"▆", "+"},   [GLYPH_LEVEL + 6] = {"▇", "*"},
    [GLYPH_LEVEL + 7] = {"▇", "#"},
};

void glyphs_choose(bool ascii)
{
    unicode_glyphs = cells_are_unicode() && !ascii;
}

const char *glyph(enum glyph glyph)
{
    return unicode_glyphs ? glyphs[glyph].unicode : glyphs[glyph].ascii;
}

bool text_holds(const char *text, const char *part)
{
    return text && strcasestr(text, part);
}

int text_width(const char *text)
{
    char *safe = text_printable(text, false);
    int width = cells_width(safe);
    free(safe);
    return width;
}

char *text_shorten(const char *text, int width, enum fit fit)
{
    char *safe = text_printable(text, false);
    if (safe[cells_fit(safe, width)] == '\0')
        return safe;
    /* Names differ most towards their ends. */
    int tail_width = fit == FIT_MIDDLE ? (width - 1) * 4 / 5 : fit == FIT_HALVES ? (width - 1) / 2 : 0;
    const char *tail = safe + strlen(safe);
    if (tail_width > 0) {
        int excess = cells_width(safe) - tail_width;
        for (tail = safe; *tail && excess > 0;) {
            int cells = 0;
            cells_next(&tail, &cells);
            excess -= cells;
        }
    }
    char *shortened = xasprintf("%.*s%s%s", (int)cells_fit(safe, width - 1 - tail_width), safe,
                                width > 0 ? glyph(GLYPH_ELLIPSIS) : "", tail);
    free(safe);
    return shortened;
}

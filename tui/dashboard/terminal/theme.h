/* Themes: files that map the roles of text on the screen to colours. No curses here. */
#ifndef FLINTOP_TUI_DASHBOARD_TERMINAL_THEME_H
#define FLINTOP_TUI_DASHBOARD_TERMINAL_THEME_H

#include "core/base/error.h"
#include "core/base/text.h"

#define THEME_FORMAT 1

/* A terminal numbers its colours from 0 to 255. These two are not among them. */
enum {
    COLOUR_DEFAULT = -1,
    COLOUR_UNSET = -2
};

/* "red", "bright-red", "208" or "default". */
bool colour_parse(int *out, const char *word);
/* The closest of a terminal's first `available` colours, by hue rather than by distance. */
int colour_reduce(int colour, int available);

enum role {
    ROLE_TEXT,
    ROLE_DIM,
    ROLE_TITLE,
    ROLE_HEADING,
    ROLE_SELECTED,
    ROLE_MARKED,
    ROLE_OK,
    ROLE_BUSY,
    ROLE_WARNING,
    ROLE_CRITICAL,
    ROLE_UNKNOWN,
    ROLE_WARNING_BANNER,
    ROLE_CRITICAL_BANNER,
    ROLE_KEY,
    ROLE_BORDER,
    ROLE_GRAPH,
    ROLE_PROFILE,
    ROLE_COUNT,
    /* Not in themes: the label of a cluster that has a colour, for each of the first eight colours. */
    ROLE_LABEL_FIRST = ROLE_COUNT,
    ROLE_LABEL_LAST = ROLE_LABEL_FIRST + 7,
};

enum emphasis {
    EMPHASIS_BOLD = 1,
    EMPHASIS_DIM = 2,
    EMPHASIS_UNDERLINE = 4,
    EMPHASIS_REVERSE = 8,
};

/* A colour is 0 to 255, the terminal's default, or unset: then it is the one of ROLE_TEXT. */
struct style {
    int foreground, background;
    unsigned emphasis;
};

struct theme {
    char name[64], description[128];
    struct style styles[ROLE_COUNT];
};

/* Emphasis alone: what a role looks like when a theme leaves it out, or the terminal has no colours. */
void theme_plain(struct theme *out);
bool theme_has_colour(const struct theme *theme);
/* NAME.theme from the first of `folders` that has it. A mistake is ERROR_USAGE, with file and line. */
MUST_CHECK int theme_load(struct theme *out, const struct text_list *folders, const char *name,
                          struct error *err);
/* Adds the names of all, sorted. */
void theme_list(struct text_list *names, const struct text_list *folders);

#endif

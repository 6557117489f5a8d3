#include "tui/dashboard/terminal/theme.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/files.h"
#include "core/base/ini_file.h"

#define THEME_SUFFIX ".theme"
#define BRIGHT "bright-"

static const char *const colour_names[] = {"black", "red",     "green", "yellow",
                                           "blue",  "magenta", "cyan",  "white"};

bool colour_parse(int *out, const char *word)
{
    bool bright = text_has_prefix(word, BRIGHT);
    for (size_t i = 0; i < COUNT_OF(colour_names); i++) {
        if (text_equal(bright ? word + strlen(BRIGHT) : word, colour_names[i])) {
            *out = (int)(bright ? i + COUNT_OF(colour_names) : i);
            return true;
        }
    }
    int64_t number = COLOUR_DEFAULT;
    if (!text_equal(word, "default") && (!text_to_int64(&number, word) || number < 0 || number > 255))
        return false;
    *out = (int)number;
    return true;
}

int colour_reduce(int colour, int available)
{
    enum {
        BLACK = 0,
        WHITE = 7,
        CUBE = 16,
        GREYS = 232,
        MID_GREY = 242
    };
    if (colour < available)
        return colour;
    if (colour < CUBE)
        return colour - 8;
    if (colour >= GREYS)
        return colour < MID_GREY ? BLACK : WHITE;

    const int levels[] = {(colour - CUBE) / 36, (colour - CUBE) / 6 % 6, (colour - CUBE) % 6};
    int low = 5;
    int high = 0;
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        low = levels[i] < low ? levels[i] : low;
        high = levels[i] > high ? levels[i] : high;
    }
    if (low == high)
        return high < 2 ? BLACK : WHITE;
    int reduced = 0;
    for (size_t i = 0; i < COUNT_OF(levels); i++)
        if (2 * levels[i] >= low + high)
            reduced |= 1 << i;
    return reduced;
}

static const struct {
    const char *name;
    unsigned plain;
} roles[ROLE_COUNT] = {
    [ROLE_TEXT] = {"text", 0},
    [ROLE_DIM] = {"dim", 0},
    [ROLE_TITLE] = {"title", EMPHASIS_BOLD},
    [ROLE_HEADING] = {"heading", EMPHASIS_BOLD | EMPHASIS_UNDERLINE},
    [ROLE_SELECTED] = {"selected", EMPHASIS_REVERSE},
    [ROLE_MARKED] = {"marked", EMPHASIS_BOLD},
    [ROLE_OK] = {"ok", 0},
    [ROLE_BUSY] = {"busy", 0},
    [ROLE_WARNING] = {"warning", EMPHASIS_UNDERLINE},
    [ROLE_CRITICAL] = {"critical", EMPHASIS_BOLD},
    [ROLE_UNKNOWN] = {"unknown", EMPHASIS_UNDERLINE},
    [ROLE_WARNING_BANNER] = {"warning_banner", EMPHASIS_REVERSE},
    [ROLE_CRITICAL_BANNER] = {"critical_banner", EMPHASIS_BOLD | EMPHASIS_REVERSE},
    [ROLE_KEY] = {"key", EMPHASIS_BOLD},
    [ROLE_BORDER] = {"border", 0},
    [ROLE_GRAPH] = {"graph", 0},
    [ROLE_PROFILE] = {"profile", EMPHASIS_BOLD | EMPHASIS_REVERSE},
};

/* In the order of enum emphasis's bits. */
static const char *const emphasis_names[] = {"bold", "dim", "underline", "reverse"};

void theme_plain(struct theme *out)
{
    *out = (struct theme){.name = "plain"};
    for (size_t i = 0; i < ROLE_COUNT; i++)
        out->styles[i] = (struct style){COLOUR_UNSET, COLOUR_UNSET, roles[i].plain};
}

bool theme_has_colour(const struct theme *theme)
{
    for (size_t i = 0; i < ROLE_COUNT; i++)
        if (theme->styles[i].foreground >= 0 || theme->styles[i].background >= 0)
            return true;
    return false;
}

/* 0 for another word. */
static unsigned emphasis_parse(const char *word)
{
    for (size_t i = 0; i < COUNT_OF(emphasis_names); i++)
        if (text_equal(word, emphasis_names[i]))
            return 1U << i;
    return 0;
}

/* [EMPHASIS...] [COLOUR] [on COLOUR] */
MUST_CHECK static int style_parse(struct style *out, const char *text, struct error *err)
{
    *out = (struct style){COLOUR_UNSET, COLOUR_UNSET, 0};
    int *next = &out->foreground;
    int rc = 0;
    char *words = xstrdup(text);
    char *rest = NULL;
    for (const char *word = strtok_r(words, " \t", &rest); word && rc == 0;
         word = strtok_r(NULL, " \t", &rest)) {
        unsigned emphasis = emphasis_parse(word);
        if (emphasis)
            out->emphasis |= emphasis;
        else if (text_equal(word, "on"))
            next = &out->background;
        else if (*next != COLOUR_UNSET || !colour_parse(next, word))
            rc = error_set(err, ERROR_USAGE, "unexpected \"%s\": write a style like \"bold white on 160\"",
                           word);
    }
    if (rc == 0 && next == &out->background && *next == COLOUR_UNSET)
        rc = error_set(err, ERROR_USAGE, "a colour must follow \"on\"");
    free(words);
    return rc;
}

MUST_CHECK static int take_setting(struct theme *theme, int64_t *format, const struct ini_item *item,
                                   struct error *err)
{
    bool about_theme = text_equal(item->section, "theme");
    if (about_theme && text_equal(item->key, "format")) {
        if (!text_to_int64(format, item->value) || *format < 1 || *format > THEME_FORMAT)
            return error_set(err, ERROR_USAGE, "format is %s; this flintop reads format %d", item->value,
                             THEME_FORMAT);
        return 0;
    }
    if (about_theme && text_equal(item->key, "description")) {
        text_copy(theme->description, sizeof theme->description, item->value);
        return 0;
    }
    for (size_t i = 0; i < ROLE_COUNT; i++)
        if (text_equal(item->section, "roles") && text_equal(item->key, roles[i].name))
            return style_parse(&theme->styles[i], item->value, err);
    return error_set(err, ERROR_USAGE, "unknown key \"%s\" in [%s]", item->key, text_or(item->section, ""));
}

MUST_CHECK static int theme_read(struct theme *out, const char *path, struct error *err)
{
    struct ini_file file = {0};
    if (ini_file_read(&file, path, INI_PLAIN, err) < 0)
        return -1;
    struct theme theme;
    theme_plain(&theme);
    int64_t format = 0;
    int rc = 0;
    for (size_t i = 0; i < file.count && rc == 0; i++)
        if (file.items[i].key && take_setting(&theme, &format, &file.items[i], err) < 0)
            rc = error_prefix(err, "%s:%d", path, file.items[i].line);
    if (rc == 0 && format == 0)
        rc = error_set(err, ERROR_USAGE, "%s: [theme] needs \"format = %d\"", path, THEME_FORMAT);
    if (rc == 0)
        *out = theme;
    ini_file_free(&file);
    return rc;
}

int theme_load(struct theme *out, const struct text_list *folders, const char *name, struct error *err)
{
    for (size_t i = 0; i < folders->count && !strchr(name, '/'); i++) {
        char *path = xasprintf("%s/%s" THEME_SUFFIX, folders->items[i], name);
        int rc = theme_read(out, path, err);
        free(path);
        if (rc == 0)
            text_copy(out->name, sizeof out->name, name);
        if (rc == 0 || err->kind != ERROR_NOT_FOUND)
            return rc;
    }
    struct text_list names = {0};
    theme_list(&names, folders);
    char *known = text_list_join(&names, ", ");
    error_format(err, ERROR_USAGE, "there is no theme \"%s\"; found: %s", name, text_or(known, "none"));
    free(known);
    text_list_free(&names);
    return -1;
}

void theme_list(struct text_list *names, const struct text_list *folders)
{
    struct text_list files = {0};
    for (size_t i = 0; i < folders->count; i++)
        IGNORE_FAILURE(
            folder_list(&files, folders->items[i], NULL)); /* one that cannot be read offers nothing */
    for (size_t i = 0; i < files.count; i++) {
        char *file = files.items[i];
        if (!text_has_suffix(file, THEME_SUFFIX))
            continue;
        file[strlen(file) - strlen(THEME_SUFFIX)] = '\0';
        if (!text_list_has(names, file))
            text_list_add(names, file);
    }
    text_list_sort(names);
    text_list_free(&files);
}

#include "tui/dashboard/state/short_name.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define PART_COUNT 3
/* There are few databases, so theirs is the first name to be cut, down to this. */
#define DATABASE_WIDTH 6

/* The length of `word` and an underscore if `text` begins with them, else 0. */
static size_t leading(const char *text, const char *word, size_t length)
{
    return length > 0 && strncasecmp(text, word, length) == 0 && text[length] == '_' ? length + 1 : 0;
}

size_t short_name_prefix(const struct index_row *row)
{
    if (!text_has_prefix(row->name, INDEX_PREFIX))
        return 0;
    const char *rest = row->name + strlen(INDEX_PREFIX);
    const char *subject = row->definition ? definition_subject(row->definition) : NULL;
    const char *catalog = text_or(subject, text_or(row->datasource, ""));
    return strlen(INDEX_PREFIX) + leading(rest, catalog, strcspn(catalog, "."));
}

/* Cuts `bare` into database, table and index, as far as the definition tells. Returns how many parts there
 * are. */
static size_t split(char *parts[PART_COUNT], char *bare, const struct definition *definition)
{
    const char *dot = strchr(text_or(definition ? definition_subject(definition) : NULL, ""), '.');
    size_t count = 0;
    parts[count++] = bare;
    while (dot && count < PART_COUNT) {
        size_t length = leading(bare, dot + 1, strcspn(dot + 1, "."));
        if (length == 0)
            break;
        bare[length - 1] = '\0';
        parts[count++] = bare += length;
        dot = strchr(dot + 1, '.');
    }
    return count;
}

static struct short_text shorten_parts(char *bare, const struct definition *definition, int width)
{
    char *parts[PART_COUNT];
    int widths[PART_COUNT];
    size_t count = split(parts, bare, definition);
    int excess = (int)count - 1 - width;
    for (size_t i = 0; i < count; i++)
        excess += widths[i] = text_width(parts[i]);
    for (; excess > 0; excess--) {
        size_t widest = 0;
        for (size_t i = 1; i < count && widths[0] <= DATABASE_WIDTH; i++)
            widest = widths[i] > widths[widest] ? i : widest;
        widths[widest] = int_max(0, widths[widest] - 1);
    }
    struct short_text out = {""};
    for (size_t i = 0; i < count; i++) {
        char *part = text_shorten(parts[i], widths[i], FIT_HALVES);
        out = format_text("%s%s%s", out.text, i ? "_" : "", part);
        free(part);
    }
    return out;
}

struct short_text short_name(const struct index_row *row, struct name_lengths longest, int width)
{
    if (longest.whole <= width && text_width(row->name) <= width)
        return format_text("%s", row->name);
    char *bare = xstrdup(row->name + short_name_prefix(row));
    if ((longest.bare > width || text_width(bare) > width) && text_has_suffix(bare, SHORT_NAME_SUFFIX))
        bare[strlen(bare) - SHORT_NAME_SUFFIX_LENGTH] = '\0';
    struct short_text out = shorten_parts(bare, row->definition, width);
    free(bare);
    return out;
}

static size_t common_length(const char *a, const char *b)
{
    size_t length = 0;
    while (a[length] && a[length] == b[length])
        length++;
    return length;
}

/* From the word in which it first differs, or from nearer if that word is long. */
static struct short_text show_difference(const char *name, size_t differs_at, int width)
{
    size_t from = differs_at;
    while (from > 0 &&
           ((name[from] & 0xc0) == 0x80 || (name[from - 1] != '_' && (int)(differs_at - from) < width / 2)))
        from--;
    char *rest = text_shorten(name + from, width - 1, FIT_LEFT);
    struct short_text out = format_text("%s%s", glyph(GLYPH_ELLIPSIS), rest);
    free(rest);
    return out;
}

void short_names_tell_apart(struct short_text *texts, const struct index_row *const *rows, size_t count,
                            int width)
{
    size_t *differs_at = xcalloc(count + 1, sizeof *differs_at);
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; rows[i] && k < count; k++) {
            if (!rows[k] || !text_equal(texts[i].text, texts[k].text) ||
                text_equal(rows[i]->name, rows[k]->name))
                continue;
            size_t length = common_length(rows[i]->name, rows[k]->name);
            differs_at[i] = differs_at[i] && differs_at[i] < length ? differs_at[i] : length;
        }
    }
    for (size_t i = 0; i < count; i++)
        if (rows[i] && differs_at[i])
            texts[i] = show_difference(rows[i]->name, differs_at[i], width);
    free(differs_at);
}

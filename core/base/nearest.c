#include "core/base/nearest.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/buffer.h"
#include "core/base/memory.h"
#include "core/base/text.h"

/* Nothing longer is a name. */
#define LONGEST_TYPED 255
#define MOST_MISTAKES 4

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static int fold(char character)
{
    return character == '.' ? '_' : tolower((unsigned char)character);
}

/* Levenshtein's, from `typed` to all of `name`, or to whichever part of it is nearest. */
static size_t distance_to(const char *name, const char *typed, bool any_part)
{
    size_t width = strlen(name);
    size_t *row = xcalloc(width + 1, sizeof *row);
    for (size_t j = 0; !any_part && j <= width; j++)
        row[j] = j;
    for (; *typed; typed++) {
        if (any_part && *typed == '*')
            continue;
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= width; j++) {
            bool differs = any_part ? fold(*typed) != fold(name[j - 1]) : *typed != name[j - 1];
            size_t best = smaller(diagonal + differs, smaller(row[j], row[j - 1]) + 1);
            diagonal = row[j];
            row[j] = best;
        }
    }
    size_t distance = row[width];
    for (size_t j = 0; any_part && j < width; j++)
        distance = smaller(distance, row[j]);
    free(row);
    return distance;
}

size_t edit_distance(const char *a, const char *b)
{
    return distance_to(b, a, false);
}

void nearest_consider(struct nearest *nearest, const char *name)
{
    size_t length = strlen(nearest->typed);
    if (length == 0 || length > LONGEST_TYPED)
        return;
    size_t distance = distance_to(name, nearest->typed, !nearest->whole);
    if (distance > (nearest->count ? nearest->distance : smaller((length + 2) / 4, MOST_MISTAKES)))
        return;
    if (distance < nearest->distance)
        nearest->count = 0;
    nearest->distance = distance;
    for (size_t i = 0; i < smaller(nearest->count, NEAREST_KEPT); i++)
        if (text_equal(nearest->names[i], name))
            return;
    if (nearest->count < NEAREST_KEPT)
        nearest->names[nearest->count] = name;
    nearest->count++;
}

char *nearest_text(const struct nearest *nearest)
{
    struct buffer text = {0};
    size_t kept = smaller(nearest->count, NEAREST_KEPT);
    for (size_t i = 0; i < kept; i++)
        buffer_printf(&text, "%s%s",
                      i == 0                    ? ". Did you mean "
                      : i + 1 == nearest->count ? " or "
                                                : ", ",
                      nearest->names[i]);
    if (nearest->count > kept)
        buffer_printf(&text, " or one of %zu more", nearest->count - kept);
    buffer_add(&text, kept ? "?" : "");
    return buffer_take(&text);
}

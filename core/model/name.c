#include "core/model/name.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/encoding.h"
#include "core/base/text.h"
#include "core/model/unicode.h"

#define ESCAPED_BY_FLINT " ,:\"+/\\|?#><"

static const char *const kind_names[] = {
    [KIND_SKIPPING] = "skipping",
    [KIND_COVERING] = "covering",
    [KIND_MV] = "mv",
};

const char *kind_name(enum kind kind)
{
    return (size_t)kind < COUNT_OF(kind_names) ? kind_names[kind] : NULL;
}

enum kind kind_parse(const char *text)
{
    for (size_t i = KIND_UNKNOWN + 1; i < COUNT_OF(kind_names); i++)
        if (text_equal(text, kind_names[i]))
            return (enum kind)i;
    return KIND_UNKNOWN;
}

char *name_of_index(enum kind kind, const char *qualified, const char *index)
{
    struct buffer out = {0};
    buffer_add(&out, INDEX_PREFIX);
    /* Dots after the second belong to the table's name, and stay. */
    for (int dots = 0; *qualified; qualified++) {
        bool separates = *qualified == '.' && dots++ < 2;
        buffer_append(&out, separates ? "_" : qualified, 1);
    }
    if (kind == KIND_SKIPPING)
        buffer_add(&out, "_skipping_index");
    else if (kind == KIND_COVERING)
        buffer_printf(&out, "_%s_index", text_or(index, ""));
    return buffer_take(&out);
}

char *name_sanitise(const char *name)
{
    struct buffer escaped = {0};
    for (; *name; name++) {
        if (strchr(ESCAPED_BY_FLINT, *name))
            buffer_printf(&escaped, "%%%02x", (unsigned)*name);
        else
            buffer_add_char(&escaped, *name);
    }
    char *sanitised = unicode_lower(buffer_text(&escaped));
    buffer_free(&escaped);
    return sanitised;
}

bool name_is_exact(const char *name)
{
    if (!text_has_prefix(name, INDEX_PREFIX) || strlen(name) > LONGEST_INDEX_NAME ||
        strpbrk(name, ESCAPED_BY_FLINT "*"))
        return false;
    for (; *name; name++)
        if ((unsigned char)*name < ' ' || (*name >= 'A' && *name <= 'Z'))
            return false;
    return true;
}

char *name_to_entry_id(const char *sanitised)
{
    return base64_encode(sanitised, strlen(sanitised));
}

char *name_from_entry_id(const char *id)
{
    char *decoded = id ? base64_decode_text(id) : NULL;
    char *name = decoded && *decoded ? name_sanitise(decoded) : NULL;
    free(decoded);
    return name;
}

char *name_of_log(const char *datasource)
{
    if (text_is_empty(datasource))
        return xstrdup(LOG_PREFIX);
    char *lower = unicode_lower(datasource);
    char *name = xasprintf(LOG_PREFIX "_%s", lower);
    free(lower);
    return name;
}

void name_split(struct text_list *parts, const char *qualified)
{
    for (int dots = 0; dots < 2; dots++) {
        const char *dot = strchr(qualified, '.');
        if (!dot)
            break;
        text_list_take(parts, xstrndup(qualified, (size_t)(dot - qualified)));
        qualified = dot + 1;
    }
    text_list_add(parts, qualified);
}

bool name_same(const char *a, const char *b)
{
    if (!a || !b)
        return a == b;
    char *lower_a = unicode_lower(a), *lower_b = unicode_lower(b);
    bool same = text_equal(lower_a, lower_b);
    free(lower_a);
    free(lower_b);
    return same;
}

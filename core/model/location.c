#include "core/model/location.h"

#include <string.h>

#include "core/base/buffer.h"
#include "core/base/text.h"

const char *location_path(const char *location)
{
    if (text_has_prefix(location, "file:///"))
        return location + strlen("file://");
    if (text_has_prefix(location, "file:/") && !text_has_prefix(location, "file://"))
        return location + strlen("file:");
    return location;
}

bool location_is_relative(const char *location)
{
    return !text_is_empty(location) && *location_path(location) != '/' && !text_has_prefix(location, "~/") &&
           !strstr(location, "://");
}

/* Hadoop has three schemes for one bucket. */
const char *location_comparable(const char *location)
{
    if (text_has_prefix(location, "s3://") || text_has_prefix(location, "s3a://") ||
        text_has_prefix(location, "s3n://"))
        location = strchr(location, ':');
    return location_path(location);
}

char *location_normalise(const char *location)
{
    const char *path = location_path(location);
    if (*path != '/')
        return xstrdup(location);
    struct buffer out = {0};
    for (size_t length = 0; *path; path += length + (path[length] == '/')) {
        length = strcspn(path, "/");
        const char *slash = strrchr(buffer_text(&out), '/');
        if (length == 2 && text_has_prefix(path, ".."))
            buffer_set_length(&out, slash ? (size_t)(slash - out.data) : 0);
        else if (length > 1 || (length == 1 && *path != '.'))
            buffer_printf(&out, "/%.*s", (int)length, path);
    }
    return buffer_take(&out);
}

static const char *comparable(const char *location, size_t *length)
{
    location = location_comparable(location);
    *length = strlen(location);
    while (*length > 0 && location[*length - 1] == '/')
        --*length;
    return location;
}

bool locations_overlap(const char *a, const char *b)
{
    size_t a_length = 0;
    size_t b_length = 0;
    a = comparable(a, &a_length);
    b = comparable(b, &b_length);
    size_t shared = a_length < b_length ? a_length : b_length;
    const char *longer = a_length < b_length ? b : a;
    return strncmp(a, b, shared) == 0 && (a_length == b_length || longer[shared] == '/');
}

char *location_key(const char *location)
{
    size_t length = 0;
    location = comparable(location, &length);
    return xasprintf("%.*s/", (int)length, location);
}

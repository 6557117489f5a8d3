#include "core/model/location.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"

const char *location_path(const char *location)
{
    if (text_has_prefix(location, "file:///"))
        return location + strlen("file://");
    if (text_has_prefix(location, "file:/") && !text_has_prefix(location, "file://"))
        return location + strlen("file:");
    return location;
}

/* Hadoop has three schemes for one bucket. */
static const char *comparable(const char *location, size_t *length)
{
    if (text_has_prefix(location, "s3://") || text_has_prefix(location, "s3a://") ||
        text_has_prefix(location, "s3n://"))
        location = strchr(location, ':');
    location = location_path(location);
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

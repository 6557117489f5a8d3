#include "lib/table/file_uri.h"

#include "core/base/slice.h"
#include "core/base/text.h"

#define SCHEME "file://"

/* java.net.URI leaves all but controls and spaces alone above ASCII. */
static bool is_plain_in_uri(uint32_t code)
{
    if (code < 0x80)
        return (code >= '0' && code <= '9') || ((code | 0x20) >= 'a' && (code | 0x20) <= 'z') ||
               strchr("/_-!.~'()*,;:$&+=@", (int)code);
    bool space = code == 0x1680 || (code >= 0x2000 && code <= 0x200a) || code == 0x2028 || code == 0x2029 ||
                 code == 0x202f || code == 0x205f || code == 0x3000;
    return code > 0xa0 && !space;
}

char *file_uri(const char *path)
{
    struct buffer uri = {0};
    if (*path == '/')
        buffer_add(&uri, SCHEME);
    for (const char *end = path + strlen(path); path < end;) {
        uint32_t code = 0;
        size_t length = slice_character((struct slice){path, (size_t)(end - path)}, &code);
        if (length && is_plain_in_uri(code)) {
            buffer_append(&uri, path, length);
            path += length;
        } else {
            buffer_printf(&uri, "%%%02X", (unsigned char)*path++);
        }
    }
    return buffer_take(&uri);
}

char *file_uri_path(const char *uri)
{
    struct slice text = slice_of(text_has_prefix(uri, SCHEME) ? uri + strlen(SCHEME) : uri);
    char *path = xcalloc(text.length + 1, 1);
    slice_unescape(path, text);
    return path;
}

bool file_uri_is_within(const char *uri, const char *outer)
{
    size_t length = strlen(outer);
    return strncmp(uri, outer, length) == 0 && (uri[length] == '/' || !uri[length]);
}

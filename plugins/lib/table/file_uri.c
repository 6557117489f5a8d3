#include "lib/table/file_uri.h"

#include "lib/base/bytes.h"
#include "lib/base/heap.h"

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
    struct bytes uri = {0};
    bytes_add_text(&uri, SCHEME);
    for (const char *end = path + strlen(path); path < end;) {
        uint32_t code = 0;
        size_t length = slice_character((struct slice){path, (size_t)(end - path)}, &code);
        if (length && is_plain_in_uri(code)) {
            bytes_add(&uri, path, length);
            path += length;
        } else {
            bytes_add_escape(&uri, *path++);
        }
    }
    return bytes_text(&uri);
}

char *file_uri_path(const char *uri)
{
    struct slice text = slice_of(strncmp(uri, SCHEME, strlen(SCHEME)) == 0 ? uri + strlen(SCHEME) : uri);
    char *path = heap_zeroed(text.length + 1, 1);
    slice_unescape(path, text);
    return path;
}

bool file_uri_is_within(const char *uri, const char *outer)
{
    size_t length = strlen(outer);
    return strncmp(uri, outer, length) == 0 && (uri[length] == '/' || !uri[length]);
}

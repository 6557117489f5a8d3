/* A method and a path, as a plugin may ask for them. Escaping the path does not change what the read-only
 * gate makes of it, and neither does its query. */
#include <ctype.h>

#include "core/base/buffer.h"
#include "core/http/gate.h"
#include "tests/fuzz/harness.h"

static bool passes(const char *method, const char *path, bool read_only)
{
    return gate_check(&(struct http_request){.method = method, .path = path}, read_only, NULL) == 0;
}

void fuzz_one(char *text, size_t size)
{
    const char *method = fuzz_take_line(&text, &size), *path = fuzz_take_line(&text, &size);
    if (!passes(method, path, false)) {
        REQUIRE(!passes(method, path, true));
        return;
    }
    struct buffer escaped = {0};
    for (const char *at = path; *at && *at != '?'; at++)
        buffer_printf(&escaped, *at == '_' || (isalpha(*at) && !isxdigit(*at)) ? "%%%02x" : "%c", *at);
    bool read = passes(method, path, true);
    REQUIRE(passes(method, buffer_text(&escaped), true) == read);
    if (read && !text_equal(method, "GET") && !text_equal(method, "HEAD") && !strchr(path, '%'))
        REQUIRE(text_equal(method, "POST") ? !gate_takes_lines(path) || strstr(path, "_msearch")
                                           : text_has_prefix(path, "/_search/scroll"));
    buffer_free(&escaped);
}

#include "core/http/gate.h"

#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>

static const char *const methods[] = {"GET", "HEAD", "POST", "PUT", "DELETE", "PATCH"};
static const char *const reads_by_post[] = {"_search", "_msearch", "_mget", "_count", "_field_caps"};
static const char *const changes_by_get[] = {"_refresh", "_flush", "_upgrade"};

static bool is_among(const char *word, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (text_equal(word, words[i]))
            return true;
    return false;
}

/* Unescaped first, as a proxy in front of the cluster may do. */
static struct text_list split_path(const char *path)
{
    struct text_list segments = {0};
    char *escaped = xstrndup(path, strcspn(path, "?"));
    char *plain = curl_easy_unescape(NULL, escaped, 0, NULL);
    for (const char *at = text_or(plain, ""); *at == '/' && at[1];) {
        size_t length = strcspn(++at, "/");
        text_list_take(&segments, xstrndup(at, length));
        at += length;
    }
    curl_free(plain);
    free(escaped);
    return segments;
}

/* Where the endpoint's name stands: after the index, if there is one. In /index/_doc/_search, the last word
 * is a document's id. */
static size_t endpoint_at(const struct text_list *segments)
{
    return segments->count && (segments->items[0][0] != '_' || text_equal(segments->items[0], "_all"));
}

static const char *endpoint_of(const struct text_list *segments)
{
    return endpoint_at(segments) < segments->count ? segments->items[endpoint_at(segments)] : NULL;
}

bool gate_is_read(const char *method, const char *path)
{
    struct text_list segments = split_path(path);
    const char *endpoint = endpoint_of(&segments);
    bool read = false;
    if (text_equal(method, "GET") || text_equal(method, "HEAD"))
        read = !is_among(endpoint, changes_by_get, COUNT_OF(changes_by_get));
    else if (segments.count == 2 && text_equal(segments.items[0], "_search"))
        read = text_equal(segments.items[1], "scroll");
    else if (text_equal(method, "POST") && segments.count == endpoint_at(&segments) + 1)
        read = is_among(endpoint, reads_by_post, COUNT_OF(reads_by_post));
    text_list_free(&segments);
    return read;
}

bool gate_takes_lines(const char *path)
{
    struct text_list segments = split_path(path);
    bool lines =
        text_equal(endpoint_of(&segments), "_bulk") || text_equal(endpoint_of(&segments), "_msearch");
    text_list_free(&segments);
    return lines;
}

/* An empty or dot segment would make a request mean something else, such as all indices. */
static bool is_well_formed(const char *path)
{
    if (!text_has_prefix(path, "/"))
        return false;
    for (const unsigned char *at = (const unsigned char *)path; *at; at++)
        if (*at <= ' ' || *at >= 0x7f || *at == '#')
            return false;
    char *bare = xstrndup(path, strcspn(path, "?"));
    struct text_list segments = split_path(path);
    bool sound = !strstr(bare, "//") && !strstr(bare, "%00") && !text_list_has(&segments, ".") &&
                 !text_list_has(&segments, "..");
    text_list_free(&segments);
    free(bare);
    return sound;
}

int gate_check(const struct http_request *request, bool read_only, struct error *err)
{
    if (!is_among(request->method, methods, COUNT_OF(methods)))
        return error_set(err, ERROR_FAILED, "'%s' is not an HTTP method", text_or(request->method, ""));
    if (!is_well_formed(request->path))
        return error_set(err, ERROR_FAILED, "'%s' is not an escaped path from the cluster's root",
                         text_or(request->path, ""));
    if (read_only && !gate_is_read(request->method, request->path))
        return error_set(err, ERROR_READ_ONLY, "read-only mode: %s %.*s was not sent", request->method,
                         (int)strcspn(request->path, "?"), request->path);
    return 0;
}

#include "core/store/blocks.h"

#include <stdlib.h>

#include "core/store/catalog.h"
#include "core/store/request.h"

bool blocks_on_cluster(struct http_client *http)
{
    json_t *state = NULL, *block = NULL;
    const char *id = NULL;
    bool blocked = false;
    IGNORE_FAILURE(http_json(&state, http, "GET", "/_cluster/state/blocks?filter_path=blocks.global", NULL,
                             NULL)); /* then no block is known */
    json_object_foreach(json_at(state, "blocks.global"), id, block)
    {
        struct text_list levels = {0};
        json_to_text_list(&levels, json_at(block, "levels"));
        blocked = blocked || text_list_has(&levels, "write");
        text_list_free(&levels);
    }
    json_decref(state);
    return blocked;
}

int blocks_on_log(bool *blocked, struct http_client *http, const char *log)
{
    json_t *settings = NULL;
    struct error err;
    if (store_request(&settings, http, "GET", log, "/_settings", NULL, &err) < 0 &&
        err.kind != ERROR_FORBIDDEN)
        return -1;
    *blocked = catalog_parse_index(json_object_get(settings, log)).blocks || blocks_on_cluster(http);
    json_decref(settings);
    return 0;
}

int64_t blocks_version(struct http_client *http, const char *log)
{
    char *rest = store_path(log, "?filter_path=metadata.indices.*.settings_version");
    char *path = xasprintf("/_cluster/state/metadata%s", rest);
    json_t *state = NULL;
    IGNORE_FAILURE(http_json(&state, http, "GET", path, NULL, NULL)); /* then it is -1 */
    int64_t version =
        json_int_at(json_object_get(json_at(state, "metadata.indices"), log), "settings_version", -1);
    json_decref(state);
    free(path);
    free(rest);
    return version;
}

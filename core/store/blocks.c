#include "core/store/blocks.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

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

static const char *disk_setting(const json_t *settings, const char *name)
{
    static const char *const layers[] = {"transient", "persistent", "defaults"};
    const char *value = NULL;
    for (size_t i = 0; i < COUNT_OF(layers) && !value; i++)
        value = json_text_at(json_at(json_at(settings, layers[i]), "cluster.routing.allocation.disk"), name);
    return value;
}

/* A watermark is the share that may be used, as "90%" or "0.9", or the space that must stay free, as "50gb".
 */
static double least_free_bytes(const char *watermark, double total)
{
    static const char units[] = "bkmgtp";
    char *unit = NULL;
    double number = strtod(watermark, &unit);
    const char *found = *unit ? strchr(units, *unit | 0x20) : NULL;
    if (found)
        return number * (double)(INT64_C(1) << 10 * (found - units));
    return total * (1 - (*unit == '%' ? number / 100 : number));
}

int blocks_find_full_disk(char **which, struct http_client *http, struct error *err)
{
    json_t *settings = NULL, *nodes = NULL;
    int rc = http_json(
        &settings, http, "GET",
        "/_cluster/settings?include_defaults=true&filter_path=*.cluster.routing.allocation.disk", NULL, err);
    const char *watermark = text_or(disk_setting(settings, "watermark.high"), "90%");
    if (rc == 0 && !text_equal(disk_setting(settings, "threshold_enabled"), "false"))
        rc = http_json(&nodes, http, "GET",
                       "/_cat/allocation?format=json&bytes=b&h=node,disk.avail,disk.total", NULL, err);
    for (size_t i = 0; i < json_array_size(nodes) && !*which; i++) {
        const json_t *node = json_array_get(nodes, i);
        int64_t free_bytes = 0, total = 0;
        if (text_to_int64(&free_bytes, json_string_value(json_object_get(node, "disk.avail"))) &&
            text_to_int64(&total, json_string_value(json_object_get(node, "disk.total"))) && total > 0 &&
            (double)free_bytes < least_free_bytes(watermark, (double)total))
            *which = xasprintf("the disk of %s is %.0f%% full, which is over its watermark (%s)",
                               text_or(json_text_at(node, "node"), "a node"),
                               100.0 * (double)(total - free_bytes) / (double)total, watermark);
    }
    json_decref(nodes);
    json_decref(settings);
    return rc;
}

int blocks_lift(struct http_client *http, const char *index, enum block block, struct error *err)
{
    char *path = store_path(index, "/_settings");
    json_t *body = json_pack("{s:n}", block_setting(block));
    int rc = store_change(http, "PUT", path, body, err);
    json_decref(body);
    free(path);
    return rc < 0 ? error_prefix(err, "cannot lift %s from %s", block_setting(block), index) : 0;
}

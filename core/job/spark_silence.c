#include "core/job/spark_silence.h"

#include <stdlib.h>

#include "core/base/clock.h"
#include "core/base/encoding.h"
#include "core/store/catalog.h"

/* The caller releases the reply, which is NULL on failure. */
static json_t *ask_about_log(struct http_client *http, const char *prefix, const char *log,
                             const char *suffix, struct error *err)
{
    char *name = url_escape(log);
    char *path = xasprintf("%s/%s%s", prefix, name, suffix);
    json_t *reply = NULL;
    int result = http_json(&reply, http, "GET", path, NULL, err);

    free(path);
    free(name);
    return result == 0 ? reply : NULL;
}

bool silence_cluster_is_blocked(struct http_client *http)
{
    json_t *state = NULL, *block;
    const char *id;
    struct error err;
    bool blocked = false;

    if (http_json(&state, http, "GET", "/_cluster/state/blocks?filter_path=blocks.global", NULL, &err) < 0)
        return false;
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

/* A block that the user may not see cannot be counted. */
static bool log_is_writable(struct silence *silence, struct http_client *http, const char *log)
{
    struct error err;
    json_t *settings = ask_about_log(http, "", log, "/_settings", &err);

    if (!settings && err.kind != ERROR_FORBIDDEN)
        return false;
    silence->log_blocked =
        catalog_parse_index(json_object_get(settings, log)).blocks || silence_cluster_is_blocked(http);
    json_decref(settings);
    return !silence->log_blocked;
}

int64_t silence_observe(struct silence *silence, struct http_client *http, const struct entry *entry)
{
    int64_t now_ms = clock_steady_ms();

    silence->log_blocked = false;
    if (!entry || !silence->counting || entry->last_update_ms != silence->last_update_ms) {
        silence->counting = entry != NULL;
        silence->last_update_ms = entry ? entry->last_update_ms : 0;
        silence->since_ms = silence->trusted_since_ms = now_ms;
    } else if (now_ms - silence->trusted_since_ms >= silence->trust_ms &&
               !log_is_writable(silence, http, entry->log)) {
        silence->since_ms = clock_steady_ms();
        return 0;
    }
    return now_ms - silence->since_ms;
}

int64_t silence_log_version(struct http_client *http, const char *log)
{
    struct error err;
    json_t *state = ask_about_log(http, "/_cluster/state/metadata", log,
                                  "?filter_path=metadata.indices.*.settings_version", &err);
    int64_t version =
        json_int_at(json_object_get(json_at(state, "metadata.indices"), log), "settings_version", -1);

    json_decref(state);
    return version;
}

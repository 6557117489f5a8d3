#include "core/job/spark_silence.h"

#include "core/base/clock.h"
#include "core/store/catalog.h"

/* A block that the user may not see cannot be counted. */
static bool log_is_blocked(struct http_client *http, const char *log)
{
    struct data_index index = {0};
    struct error err;
    json_t *state = NULL;

    if (catalog_read(&index, NULL, http, log, &err) < 0)
        return err.kind != ERROR_FORBIDDEN;
    if (index.blocks || index.closed)
        return true;
    if (http_json(&state, http, "GET", "/_cluster/state/blocks?filter_path=blocks.global", NULL, &err) < 0)
        return false;

    bool blocked = false;
    const char *id;
    const json_t *block;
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

int64_t silence_observe(struct silence *silence, struct http_client *http, const struct entry *entry)
{
    silence->log_blocked = entry && log_is_blocked(http, entry->log);
    if (!entry || silence->log_blocked) {
        silence->counting = false;
        return 0;
    }
    if (!silence->counting || entry->last_update_ms != silence->last_update_ms) {
        silence->counting = true;
        silence->last_update_ms = entry->last_update_ms;
        silence->since_ms = clock_steady_ms();
    }
    return clock_steady_ms() - silence->since_ms;
}

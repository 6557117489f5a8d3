#include "core/store/datasources.h"

#include <stdlib.h>
#include <strings.h>

bool datasources_may_manage(const struct index_row *row)
{
    const struct definition *definition = row->definition;
    if (!row->entry || !definition || definition->local ||
        text_equal(text_or(row->entry->application_id, "unknown"), "unknown"))
        return false;
    /* These outlast auto refresh. An index that never had it loses nothing unseen: a refresh is refused. */
    return !mode_is_manual(definition->mode) || definition_option(definition, "scheduler_mode") ||
           definition_option(definition, "checkpoint_location");
}

int datasources_read_disabled(struct text_list *disabled, struct http_client *http, bool once,
                              struct error *err)
{
    const struct http_request request = {
        .method = "GET", .path = "/_plugins/_query/_datasources", .once = once};
    struct http_reply reply;
    json_t *sources = NULL;
    int rc = 0;
    if (http_send(&reply, http, &request) == 0)
        rc = http_reply_json(&sources, &reply, err);
    else if (reply.status / 100 != 4 || reply.status == 429)
        rc = error_copy(err, &reply.error);
    if (rc == 0)
        text_list_free(disabled);
    for (size_t i = 0; i < json_array_size(sources); i++) {
        const json_t *source = json_array_get(sources, i);
        char *name = xstrdup(json_text_at(source, "name"));
        if (name && strcasecmp(text_or(json_text_at(source, "status"), ""), "DISABLED") == 0) {
            text_lower(name);
            text_list_add(disabled, name);
        }
        free(name);
    }
    json_decref(sources);
    http_reply_free(&reply);
    return rc;
}

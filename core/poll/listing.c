/* Reading the data indices' definitions: all of them, or a few by name. */
#include "core/poll/fleet_parts.h"

#include <stdlib.h>

/* OpenSearch refuses a request line above 4 KB. */
#define LONGEST_NAME_LIST 3000

static void add_names(struct buffer *list, const struct text_list *names, const char *sign)
{
    for (size_t i = 0; i < names->count && list->length <= LONGEST_NAME_LIST; i++) {
        char *escaped = url_escape(names->items[i]);
        buffer_printf(list, "%s%s%s", list->length ? "," : "", sign, escaped);
        free(escaped);
    }
}

char *fleet_pattern(const struct fleet *fleet)
{
    struct buffer pattern = {0};
    char *prefix = url_escape(fleet->reads_all ? INDEX_PREFIX : fleet->own_prefix);
    buffer_printf(&pattern, "%s*", prefix);
    free(prefix);
    add_names(&pattern, &fleet->unlistable, "-");
    return buffer_take(&pattern);
}

/* From "index [NAME] blocked by: [FORBIDDEN/9/index metadata (api)];", once for each. True if any is new. */
static bool note_unlistable(struct fleet *fleet, const struct http_reply *reply)
{
    size_t before = fleet->unlistable.count;
    const char *at = reply->status == 403 ? reply->error.message : "";
    for (const char *end; (at = strstr(at, "index [")) && (end = strstr(at, "] blocked by")); at = end) {
        at += strlen("index [");
        char *name = xstrndup(at, (size_t)(end - at));
        if (name_is_exact(name) && !text_list_has(&fleet->unlistable, name))
            text_list_add(&fleet->unlistable, name);
        free(name);
    }
    return fleet->unlistable.count > before;
}

static int take_whole(struct fleet *fleet, const struct http_reply *reply, struct error *err)
{
    if (fleet_check_reply(reply, err) < 0)
        return -1;
    fleet_note_problem(&fleet->list_problem, reply);
    const char *body = fleet->list_problem ? "{}" : buffer_text(&reply->body);
    return inventory_take_list(&fleet->inventory, body, NULL, err) < 0 ? fleet_explain(reply, err) : 0;
}

static int read_whole(struct fleet *fleet, struct error *err)
{
    struct http_reply reply = {0};
    do {
        http_reply_free(&reply);
        char *pattern = fleet_pattern(fleet), *path = inventory_list_path(pattern);
        struct http_request request = fleet_request(fleet, path, NULL);
        http_send(&reply, fleet->http, &request);
        free(path);
        free(pattern);
    } while (note_unlistable(fleet, &reply));
    int rc = take_whole(fleet, &reply, err);
    http_reply_free(&reply);
    return rc;
}

int fleet_take_list(struct fleet *fleet, const struct http_reply *reply, struct error *err)
{
    return note_unlistable(fleet, reply) ? read_whole(fleet, err) : take_whole(fleet, reply, err);
}

/* False if the whole list must be read instead. Whoever ran an operation also wants to see the count move. */
static bool read_named(struct fleet *fleet, const struct text_list *names)
{
    struct buffer list = {0};
    add_names(&list, names, "");
    char *list_path = inventory_list_path(buffer_text(&list)),
         *sizes_path = inventory_sizes_path(buffer_text(&list));
    const struct http_request requests[] = {fleet_request(fleet, list_path, NULL),
                                            fleet_request(fleet, sizes_path, NULL)};
    struct http_reply replies[COUNT_OF(requests)] = {0};
    if (list.length <= LONGEST_NAME_LIST)
        http_send_all(replies, fleet->http, requests, fleet->watching && !fleet->sizes_problem ? 2 : 1);
    bool done = replies[0].status == 200 &&
                inventory_take_list(&fleet->inventory, buffer_text(&replies[0].body), names, NULL) == 0;
    if (replies[1].status == 200)
        inventory_take_sizes(&fleet->inventory, buffer_text(&replies[1].body), false, NULL);
    for (size_t i = 0; i < COUNT_OF(replies); i++)
        http_reply_free(&replies[i]);
    free(sizes_path);
    free(list_path);
    buffer_free(&list);
    return done;
}

int fleet_reread(struct fleet *fleet, struct error *err)
{
    struct text_list *names = &fleet->news.changed;
    bool done = !names->count || fleet->list_problem || read_named(fleet, names);
    text_list_free(names);
    return done ? 0 : read_whole(fleet, err);
}

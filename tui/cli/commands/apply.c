/* flintop apply */
#include <stdlib.h>

#include "tui/cli/change.h"
#include "tui/cli/drift.h"

/* A request about the index or table of `item`, with another verb and options. */
MUST_CHECK static int add_request(struct change *change, const struct compared *item, enum verb verb,
                                  json_t *options, const struct settings *settings, struct error *err)
{
    const struct statement *wanted = item->wanted;
    const struct statement target = {.verb = verb,
                                     .kind = wanted->kind,
                                     .subject = wanted->subject,
                                     .index = wanted->index,
                                     .options = options};
    struct statement statement = {0};
    struct request request;
    struct_copy(&statement, statement_members, verb == wanted->verb ? wanted : &target);
    int rc = request_from_statement(&request, &statement, settings, err);
    statement_clear(&statement);
    if (rc < 0)
        return -1;
    /* Whoever wrote the file has not read an ack. */
    request.selected = true;
    if (item->row && item->row->datasource) {
        free(request.datasource);
        request.datasource = xstrdup(item->row->datasource);
    }
    if (item->drift.remedy == REMEDY_REBUILD && verb == VERB_CREATE) {
        request.operation = &operation_rebuild;
        /* Its turn may come hours after it was confirmed. */
        request.knows_old_uuid = true;
        text_copy(request.old_uuid, sizeof request.old_uuid, item->row->data.uuid);
    }
    *ARRAY_PUSH(change->requests, change->count) = request;
    return 0;
}

MUST_CHECK static int add_requests(struct change *change, const struct compared *item,
                                   const struct settings *settings, struct error *err)
{
    for (size_t i = 0; i < json_array_size(item->drift.alters); i++)
        if (add_request(change, item, VERB_ALTER, json_array_get(item->drift.alters, i), settings, err) < 0)
            return -1;
    if (item->drift.remedy == REMEDY_REBUILD && item->wanted->verb == VERB_CREATE_TABLE &&
        add_request(change, item, VERB_DROP_TABLE, NULL, settings, err) < 0)
        return -1;
    return item->drift.alters ? 0 : add_request(change, item, item->wanted->verb, NULL, settings, err);
}

int apply_command(const struct invocation *call)
{
    struct compared_file file;
    struct change change = {0};
    struct error err;
    size_t held_back = 0;
    if (!call->flags[FLAG_FILE])
        return output_usage("apply", "apply needs -f FILE");
    int rc = compared_file_read(&file, call, &err);
    for (size_t i = 0; rc == 0 && i < file.count; i++) {
        const struct compared *item = &file.items[i];
        if (item->drift.remedy == REMEDY_REBUILD && !call->flags[FLAG_REBUILD]) {
            char *state = xasprintf("%s, and needs --rebuild", item->drift.state);
            drift_print(stderr, NULL, item->name, state, NULL, &item->drift.differences, "the cluster",
                        "the file");
            free(state);
            held_back++;
        } else if (item->drift.remedy != REMEDY_NONE) {
            rc = add_requests(&change, item, call->settings, &err);
        }
    }
    int status = rc < 0         ? output_error(&err)
                 : change.count ? change_make_in_turn(call, &change)
                                : STATUS_DONE;
    if (rc == 0 && !change.count && !held_back)
        output_line(stdout, "nothing to do: the cluster has all that the file says");
    change_clear(&change);
    compared_file_free(&file);
    return status == STATUS_DONE && held_back ? STATUS_FAILED : status;
}

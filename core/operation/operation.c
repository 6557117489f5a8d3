#include "core/operation/operation.h"

#include <stdlib.h>
#include <strings.h>

#include "core/operation/planners.h"

static const struct {
    struct operation_info info;
    planner *plan;
} operations[OPERATION_COUNT] = {
    [OPERATION_CREATE] = {{"create", "Create an index", false}, plan_create},
    [OPERATION_REFRESH] = {{"refresh", "Bring an index up to date with its source", false}, plan_refresh},
    [OPERATION_RECOVER] = {{"recover", "Start an auto index's job again", false}, plan_recover},
    [OPERATION_PAUSE] = {{"pause", "Turn auto refresh off", false}, plan_alter},
    [OPERATION_RESUME] = {{"resume", "Turn auto refresh on", false}, plan_alter},
    [OPERATION_ALTER] = {{"alter", "Change an index's options", false}, plan_alter},
    [OPERATION_REPAIR] = {{"repair", "Do what a broken index's condition calls for", false}, plan_repair},
    [OPERATION_DROP] = {{"drop", "Stop an index for good; its data stays until vacuum", true}, plan_drop},
    [OPERATION_VACUUM] = {{"vacuum", "Delete a dropped index and its data", true}, plan_vacuum},
    [OPERATION_ACK] = {{"ack", "Silence a known problem for a while, for everybody", false}, plan_ack},
    [OPERATION_CREATE_TABLE] = {{"create table", "Register a local table", false}, plan_create_table},
    [OPERATION_DROP_TABLE] = {{"drop table", "Forget a local table; its files stay", true}, plan_drop_table},
    [OPERATION_INSERT] = {{"insert", "Add rows to a local table", false}, plan_insert},
};

const struct operation_info *operation_info(enum operation operation)
{
    return &operations[operation].info;
}

planner *operation_planner(enum operation operation)
{
    return operations[operation].plan;
}

bool operation_is_on_table(enum operation operation)
{
    return operation == OPERATION_CREATE_TABLE || operation == OPERATION_DROP_TABLE ||
           operation == OPERATION_INSERT;
}

bool operation_parse(enum operation *out, const char *name)
{
    for (size_t i = 0; i < OPERATION_COUNT; i++) {
        if (text_equal(operations[i].info.name, name)) {
            *out = (enum operation)i;
            return true;
        }
    }
    return false;
}

static enum operation operation_of_alter(const struct statement *statement)
{
    const char *auto_refresh = json_text_at(statement->options, "auto_refresh");
    if (!auto_refresh)
        return OPERATION_ALTER;
    return strcasecmp(auto_refresh, "true") == 0 ? OPERATION_RESUME : OPERATION_PAUSE;
}

static enum operation operation_of(const struct statement *statement)
{
    switch (statement->verb) {
    case VERB_CREATE:
        return OPERATION_CREATE;
    case VERB_REFRESH:
        return OPERATION_REFRESH;
    case VERB_ALTER:
        return operation_of_alter(statement);
    case VERB_DROP:
        return OPERATION_DROP;
    case VERB_VACUUM:
        return OPERATION_VACUUM;
    case VERB_RECOVER:
        return OPERATION_RECOVER;
    case VERB_CREATE_TABLE:
        return OPERATION_CREATE_TABLE;
    case VERB_DROP_TABLE:
        return OPERATION_DROP_TABLE;
    case VERB_INSERT:
        return OPERATION_INSERT;
    default:
        return OPERATION_COUNT;
    }
}

int request_from_statement(struct request *out, struct statement *statement, const struct settings *settings,
                           struct error *err)
{
    enum operation operation = operation_of(statement);
    const char *datasource = settings->cluster.datasource;
    if (operation == OPERATION_COUNT)
        return error_set(err, ERROR_USAGE, "this statement only reads, and needs no plan");
    if (statement_qualify(statement, datasource, err) < 0)
        return -1;
    if (!datasource && statement->subject.count)
        datasource = statement->subject.items[0];
    *out = (struct request){
        .operation = operation,
        .index =
            operation_is_on_table(operation) ? statement_subject(statement) : statement_index_name(statement),
        .datasource = xstrdup(datasource),
        .statement = statement_print(statement),
    };
    return 0;
}

void request_clear(struct request *request)
{
    char *texts[] = {request->index,     request->datasource, request->log,     request->entry_id,
                     request->statement, request->plugin,     request->ack_note};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        free(texts[i]);
    *request = (struct request){0};
}

#include "core/operation/operation.h"

#include <stdlib.h>
#include <strings.h>

#define ADDRESS(name) &(name),
static const struct operation *const operations[] = {OPERATIONS(ADDRESS)};

const struct operation *operation_at(size_t position)
{
    return position < COUNT_OF(operations) ? operations[position] : NULL;
}

const struct operation *operation_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(operations); i++)
        if (text_equal(operations[i]->name, name))
            return operations[i];
    return NULL;
}

static const struct operation *operation_of(const struct statement *statement)
{
    const char *option =
        statement->verb == VERB_ALTER ? json_text_at(statement->options, "auto_refresh") : NULL;
    enum auto_refresh change = !option                           ? AUTO_REFRESH_KEPT
                               : strcasecmp(option, "true") == 0 ? AUTO_REFRESH_ON
                                                                 : AUTO_REFRESH_OFF;
    for (size_t i = 0; i < COUNT_OF(operations); i++)
        if (operations[i]->in_sql && operations[i]->verb == statement->verb &&
            operations[i]->auto_refresh == change)
            return operations[i];
    return NULL;
}

int request_from_statement(struct request *out, struct statement *statement, const struct settings *settings,
                           struct error *err)
{
    const struct operation *operation = operation_of(statement);
    const char *datasource = settings->cluster.datasource;
    if (!operation)
        return error_set(err, ERROR_USAGE, "this statement only reads, and needs no plan");
    if (statement_qualify(statement, datasource, err) < 0)
        return -1;
    if (!datasource && statement->subject.count)
        datasource = statement->subject.items[0];
    *out = (struct request){
        .operation = operation,
        .index = operation->on_table ? statement_subject(statement) : statement_index_name(statement),
        .datasource = xstrdup(datasource),
        .statement = xmalloc(sizeof *statement),
    };
    *out->statement = *statement;
    *statement = (struct statement){.verb = statement->verb};
    return 0;
}

struct request request_for_row(const struct operation *operation, const struct index_row *row)
{
    const struct entry *entry = row->entry;
    return (struct request){
        .operation = operation,
        .index = xstrdup(row->name),
        .datasource = xstrdup(row->datasource),
        .log = entry ? xstrdup(entry->log) : NULL,
        .entry_id = entry ? xstrdup(entry->id) : NULL,
        .seen_still_ms = row->seen_still_ms,
        .seen_seq_no = entry ? entry->seq_no : -1,
    };
}

void request_clear(struct request *request)
{
    if (request->statement)
        statement_clear(request->statement);
    void *owned[] = {request->index,     request->datasource, request->log,     request->entry_id,
                     request->statement, request->plugin,     request->ack_note};
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        free(owned[i]);
    *request = (struct request){0};
}

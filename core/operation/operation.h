/* The one table of operations, behind keys, subcommands and SQL. */
#ifndef FLINTOP_OPERATION_OPERATION_H
#define FLINTOP_OPERATION_OPERATION_H

#include "core/config/settings.h"
#include "core/model/row.h"
#include "core/plan/request.h"

/* A row for each, in the order of the help. Each is defined in a file of this folder. */
#define OPERATIONS(ROW)         \
    ROW(operation_recover)      \
    ROW(operation_refresh)      \
    ROW(operation_pause)        \
    ROW(operation_resume)       \
    ROW(operation_alter)        \
    ROW(operation_repair)       \
    ROW(operation_unblock)      \
    ROW(operation_rebuild)      \
    ROW(operation_drop)         \
    ROW(operation_vacuum)       \
    ROW(operation_ack)          \
    ROW(operation_create)       \
    ROW(operation_create_table) \
    ROW(operation_drop_table)   \
    ROW(operation_insert)

#define DECLARE_OPERATION(name) extern const struct operation name;
OPERATIONS(DECLARE_OPERATION)

/* Each in turn, then NULL. */
const struct operation *operation_at(size_t position);
/* Or NULL. */
const struct operation *operation_find(const char *name);

/* For any statement that is not a query. It qualifies the statement's names, and takes it. */
MUST_CHECK int request_from_statement(struct request *out, struct statement *statement,
                                      const struct settings *settings, struct error *err);
/* Aimed at the very entry that was listed. The caller clears it. */
struct request request_for_row(const struct operation *operation, const struct index_row *row);
void request_clear(struct request *request);

#endif

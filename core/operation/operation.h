/* The one table of operations, behind keys, subcommands and SQL; and a request for one. */
#ifndef FLINTOP_OPERATION_OPERATION_H
#define FLINTOP_OPERATION_OPERATION_H

#include "core/config/settings.h"
#include "core/sql/statement.h"

enum operation {
    OPERATION_CREATE,
    OPERATION_REFRESH,
    OPERATION_RECOVER,
    OPERATION_PAUSE,
    OPERATION_RESUME,
    OPERATION_ALTER, /* of options other than auto_refresh */
    OPERATION_REPAIR,
    OPERATION_DROP,
    OPERATION_VACUUM,
    OPERATION_ACK,
    OPERATION_CREATE_TABLE,
    OPERATION_DROP_TABLE,
    OPERATION_INSERT,
    OPERATION_COUNT,
};

struct operation_info {
    const char *name;    /* "recover", "create table" */
    const char *summary; /* a line of help */
    bool destroys;       /* DROP and VACUUM: confirmed even in SQL */
};

const struct operation_info *operation_info(enum operation operation);
/* Whether it changes a local table, and no index. */
bool operation_is_on_table(enum operation operation);
bool operation_parse(enum operation *out, const char *name);

/* Owns its text. Only `operation`, and `index` or `statement`, are needed. */
struct request {
    enum operation operation;
    char *index;
    char *datasource;
    char *log, *entry_id; /* of the row that the operator picked */
    char *statement;      /* the SQL that it came from */
    char *plugin;
    bool force;
    bool selected;         /* by a glob, a filter or a mark, and not by its name */
    bool in_bulk;          /* selected, or one of several */
    int64_t seen_still_ms; /* the row's, from a dashboard */
    int64_t seen_seq_no;   /* the _seq_no that it goes with */
    int64_t ack_ms;        /* 0 takes an ack back */
    char *ack_note;
    json_t *checkpoints; /* lent by a batch, which reads catalog_checkpoints once for all; or NULL */
};

/* For any statement that is not a query. It qualifies the statement's names. */
int request_from_statement(struct request *out, struct statement *statement, const struct settings *settings,
                           struct error *err);
void request_clear(struct request *request);

#endif

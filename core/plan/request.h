/* What an operator asks for: one operation on one index. */
#ifndef FLINTOP_PLAN_REQUEST_H
#define FLINTOP_PLAN_REQUEST_H

#include "core/model/row.h"
#include "core/sql/statement.h"

struct facts;
struct forecast;
struct http_client;
struct planning;
struct request;

enum auto_refresh {
    AUTO_REFRESH_KEPT,
    AUTO_REFRESH_OFF,
    AUTO_REFRESH_ON,
};

/* Each has a file in core/operation. Other code goes by these traits, and not by which operation it is. */
struct operation {
    const char *name;    /* "recover", "create table" */
    const char *summary; /* a line of help */
    const char *done;    /* "recovered" */
    bool is_command;     /* `flintop NAME INDEX...` runs it */
    char key;            /* in the dashboard, or 0 */
    bool in_sql;         /* a statement with `verb` asks for it */
    enum verb verb;
    enum auto_refresh auto_refresh;

    bool needs_statement;
    bool on_table;         /* it changes a local table, and no index */
    bool creates;          /* the index need not exist */
    bool needs_definition; /* the index must have one that can be understood */
    bool starts_job;
    bool restarts;         /* that job replaces one that has ended */
    bool repairs;          /* it also works on what is left of an index */
    bool takes_definition; /* its command takes -f, with a CREATE statement for the index */
    bool leaves_entry;  /* its own steps do not write the entry, so it neither cleans up nor heeds a claim */
    bool is_note;       /* it only annotates the entry, and so cleans nothing up */
    bool destroys;      /* it is confirmed even in SQL */
    bool repeats_badly; /* doing it twice is worse than not at all */

    /* Reads what `plan` needs beyond the index itself. May be NULL. */
    void (*gather)(struct facts *facts, struct http_client *http, const struct request *request);
    void (*plan)(struct planning *planning);
};

/* Owns its text and its statement. Only `operation` and `index` are always needed. */
struct request {
    const struct operation *operation;
    char *index; /* or the table */
    char *datasource;
    char *log, *entry_id;        /* of the row that the operator picked */
    struct statement *statement; /* qualified; or NULL */
    char *plugin;
    bool force;
    bool selected;         /* by a glob, a filter or a mark, and not by its name */
    bool in_bulk;          /* selected, or one of several */
    int64_t seen_still_ms; /* the row's, from a dashboard */
    int64_t seen_seq_no;   /* the _seq_no that it goes with */
    int64_t ack_ms;        /* 0 takes an ack back */
    bool ack_ahead;        /* it covers whatever happens, even if the index is well now */
    char *ack_note;
    /* For a rebuild that is planned again later: the data index that was meant, which may be "". */
    bool knows_old_uuid;
    char old_uuid[UUID_SIZE];
    bool within_rebuild;       /* it is one of the plans that a rebuild makes */
    struct forecast *forecast; /* lent, for a plan that follows others that were not run; or NULL */
    json_t *checkpoints;       /* lent by a batch, which reads catalog_checkpoints once for all; or NULL */
};

#endif

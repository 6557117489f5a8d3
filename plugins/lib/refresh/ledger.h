/* What the checkpoint says about each file. */
#ifndef FLINTOP_PLUGINS_LEDGER_H
#define FLINTOP_PLUGINS_LEDGER_H

#include "lib/table/reader.h"

enum ledger_state {
    LEDGER_ABSENT = 0,
    LEDGER_DONE = 'D',    /* while the stamp holds, there is nothing to do */
    LEDGER_OPEN = 'O',    /* sound up to its position; there may be more */
    LEDGER_SUSPECT = 'S', /* its documents are being replaced or removed: none can be trusted */
    LEDGER_FOREIGN = '?', /* written in a format that this version cannot read */
};

struct ledger_entry {
    enum ledger_state state;
    uint64_t stamp; /* a hash of the file's size, times and inode, and of the table's definition */
    struct read_position position;
    uint64_t rows;      /* before the position */
    uint64_t documents; /* the index has those numbered below this; an unterminated last record counts */
    uint64_t rejected;  /* but for this many of the `rows`, which OpenSearch turned down */
};

/* How many documents of the file the index has. */
static inline uint64_t ledger_stored(const struct ledger_entry *entry)
{
    return entry->documents > entry->rejected ? entry->documents - entry->rejected : 0;
}

struct ledger_entry ledger_get(struct flintop_job *job, const char *uri);
/* An entry that is LEDGER_ABSENT is removed. */
void ledger_enter(struct flintop_job *job, const char *uri, const struct ledger_entry *entry);
void ledger_each(struct flintop_job *job,
                 void (*visit)(void *context, const char *uri, const struct ledger_entry *entry),
                 void *context);

#endif

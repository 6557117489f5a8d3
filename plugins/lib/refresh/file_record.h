/* What the checkpoint says about each file. */
#ifndef FLINTOP_PLUGINS_FILE_RECORD_H
#define FLINTOP_PLUGINS_FILE_RECORD_H

#include "lib/table/reader.h"

enum record_state {
    RECORD_ABSENT = 0,
    RECORD_DONE = 'D',    /* while the stamp holds, there is nothing to do */
    RECORD_OPEN = 'O',    /* sound up to its position; there may be more */
    RECORD_SUSPECT = 'S', /* its documents are being replaced or removed: none can be trusted */
    RECORD_TOO_NEW = '?', /* written in a format that this version cannot read */
};

struct file_record {
    enum record_state state;
    uint64_t stamp; /* a hash of the file's size, times and inode, and of the table's definition */
    struct read_position position;
    uint64_t rows; /* before the position */
    uint64_t
        documents;     /* documents are numbered from 0 to below this; an unterminated last row has one too */
    uint64_t rejected; /* how many of the `rows` OpenSearch turned down, which the index therefore lacks */
};

/* How many documents of the file the index has. */
static inline uint64_t file_record_stored(const struct file_record *record)
{
    return record->documents > record->rejected ? record->documents - record->rejected : 0;
}

struct file_record file_record_get(struct flintop_job *job, const char *uri);
/* A record that is RECORD_ABSENT is removed. */
void file_record_put(struct flintop_job *job, const char *uri, const struct file_record *record);
void file_record_each(struct flintop_job *job,
                      void (*visit)(void *context, const char *uri, const struct file_record *record),
                      void *context);

#endif

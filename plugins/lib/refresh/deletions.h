/* The rows that a refresh deletes, for telling the operator. All zeroes is none. */
#ifndef FLINTOP_PLUGINS_DELETIONS_H
#define FLINTOP_PLUGINS_DELETIONS_H

#include "core/base/slice.h"
#include "flintop/plugin.h"

enum deletion_cause {
    DELETION_FILE_GONE,
    DELETION_FILE_SHORTER,
    DELETION_STRAY, /* no file accounts for them */
};

struct deletions {
    uint64_t rows;
    size_t count;        /* of calls to deletions_add */
    struct buffer named; /* the first few of those */
    bool unconfirmed;    /* the cluster has not acknowledged the latest */
};

/* Also writes a line to the job output. `uri` is NULL for strays. */
void deletions_add(struct deletions *deletions, struct flintop_job *job, enum deletion_cause cause,
                   const char *uri, uint64_t rows);
/* Empties it, and returns what it held in a sentence, which the caller frees; NULL if that was nothing. */
char *deletions_take_summary(struct deletions *deletions);

#endif

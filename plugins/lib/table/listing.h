/* Which files make up a table. */
#ifndef FLINTOP_PLUGINS_LISTING_H
#define FLINTOP_PLUGINS_LISTING_H

#include <sys/stat.h>

#include "core/storage/storage.h"
#include "lib/table/source.h"

struct listing_visitor {
    void *context;
    void (*folder)(void *context, const char *path); /* before it is read */
    /* The location itself, and each folder that is on another file system than the one that holds it. */
    void (*mount)(void *context, const char *path, const struct stat *status);
    void (*file)(void *context, const char *path, const struct stat *status);
    /* Something that is not hidden, but no part of the table either. */
    void (*skipped)(void *context, const char *path, const char *why);
    /* A link whose target is not there. */
    void (*dangling)(void *context, const char *path);
    /* A file of a remote table. Of the others, such a table calls only `skipped`. */
    void (*object)(void *context, const char *uri, const struct storage_info *info);
    /* Optional: a file that its Spark stream has not committed, on S3 too. Unless this returns true, the file
     * is then `skipped`. */
    bool (*uncommitted)(void *context, const char *path);
};

enum listing_result {
    LISTING_FAILED = -1,
    LISTING_COMPLETE,
    LISTING_MISSING,   /* nothing is at the table's location; on S3, no object under it */
    LISTING_DISTURBED, /* a folder moved or vanished meanwhile, so files may have been missed */
};

enum listing_result listing_walk(const struct source *source, const struct listing_visitor *visitor,
                                 struct error *err);
/* Visits one path in a folder that a walk has visited, if it is a file of the table. */
MUST_CHECK int listing_look(const struct source *source, const char *path,
                            const struct listing_visitor *visitor, struct error *err);
/* Whether `path` still leads to the file or folder that had this status. */
bool listing_is_same(const char *path, const struct stat *earlier);
/* Whether Spark passes over a file or folder of this name. */
bool listing_hides(const char *name);

#endif

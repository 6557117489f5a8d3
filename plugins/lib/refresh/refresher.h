/* Brings an index in line with its table's files, pass by pass. docs/local-refresh.md says why it is exact.
 */
#ifndef FLINTOP_PLUGINS_REFRESHER_H
#define FLINTOP_PLUGINS_REFRESHER_H

#include "lib/base/path_list.h"
#include "lib/documents/recipe.h"
#include "lib/refresh/deletions.h"

#include <sys/stat.h>

enum refresher_mode {
    REFRESHER_FULL,
    REFRESHER_INCREMENTAL,
    REFRESHER_STREAMING,
};

enum {
    REFRESHER_NOTICES = 20
};

struct refresher {
    struct flintop_job *job;
    enum refresher_mode mode;
    struct recipe recipe;
    /* Optional: told of each folder before a pass lists it. */
    void (*on_folder)(void *context, const char *path);
    void *folder_context;

    struct path_list unsettled; /* files of the last pass that are worth another look in a moment */
    bool must_list;         /* something vanished under the last pass, so the next lists the whole table */
    bool forced;            /* files that are out of reach count as gone */
    char *forcing;          /* the command that sets it, for advice */
    struct stat location;   /* as last listed */
    bool location_is_sound; /* and it was then where the checkpoint's files had been */
    int64_t missed_at;      /* since when it has been missing, or 0 */
    char *held;             /* why the rows of some missing files are kept, or NULL */
    char *doubt; /* why rows that the ledger lacks may belong to files that are out of reach, or NULL */
    bool reconciled;
    struct deletions deletions;
    uint64_t dropped;
    char *first_drop;
    uint64_t notices[REFRESHER_NOTICES]; /* hashes of those given, which are not repeated */
    size_t notice_count;
};

/* These return 0, also when the job was told to stop, or -1 with the cause given to the host. */

/* Call refresher_close either way. */
int refresher_open(struct refresher *refresher, struct flintop_job *job, enum refresher_mode mode);
void refresher_close(struct refresher *refresher);
/* Looks at the files in `only`, or with NULL at the whole table, and commits what it changed. */
int refresher_pass(struct refresher *refresher, const struct path_list *only);
/* Gives unsettled files a few moments to become still. */
int refresher_settle(struct refresher *refresher);
/* All of a one-shot refresh. */
int refresher_run_once(struct flintop_job *job, enum refresher_mode mode);

/* Tells the operator, once: in the outcome of a one-shot refresh, in the log of a stream. */
void refresher_notice(struct refresher *refresher, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* Takes over `why`, which replaces `held`. A one-shot refresh ends by failing with it, and a stream waits. */
void refresher_hold(struct refresher *refresher, char *why);

#endif

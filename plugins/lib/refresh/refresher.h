/* What a refresh job knows from one pass to the next, and what it tells the operator. */
#ifndef FLINTOP_PLUGINS_REFRESHER_H
#define FLINTOP_PLUGINS_REFRESHER_H

#include <sys/stat.h>

#include "core/base/text.h"
#include "lib/documents/index_spec.h"
#include "lib/refresh/deletions.h"
#include "lib/table/findings.h"

enum refresher_mode {
    REFRESHER_FULL,
    REFRESHER_INCREMENTAL,
    REFRESHER_STREAMING,
};

struct refresher {
    struct flintop_job *job;
    enum refresher_mode mode;
    struct index_spec spec;
    /* Optional: told of each folder before a pass lists it. */
    void (*on_folder)(void *context, const char *path);
    void *folder_context;

    struct text_list unsettled; /* files of the last pass that are worth another look in a moment */
    bool must_list;         /* something vanished under the last pass, so the next lists the whole table */
    bool forced;            /* files that are out of reach count as gone */
    char *forcing;          /* the command that sets `forced`, for advice */
    struct stat location;   /* as last listed */
    bool location_is_sound; /* that listing showed the folder that the checkpoint's files came from */
    int64_t missed_at;      /* since when the location has been missing, or 0 */
    char *held;             /* why the rows of some missing files are kept, or NULL */
    char *doubt; /* why rows that the checkpoint lacks may belong to files that are out of reach, or NULL */
    bool reconciled;
    struct deletions deletions;
    struct findings findings;
    struct text_list told; /* the last findings */
    uint64_t dropped;
    char *first_drop;
    struct text_list notices; /* those given, which are not repeated */
};

/* Returns -1 with the cause given to the host. Call refresher_close even then. */
int refresher_open(struct refresher *refresher, struct flintop_job *job, enum refresher_mode mode);
void refresher_close(struct refresher *refresher);

/* Tells the operator, once: in the outcome of a one-shot refresh, in the job output of a stream. */
void refresher_notice(struct refresher *refresher, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* Each tells what has been skipped and found, or deleted, since it was last called. */
void refresher_tell_drops(struct refresher *refresher);
void refresher_tell_deletions(struct refresher *refresher);
/* Keeps the rows of missing files, for the reason `why`, which it takes over; NULL ends the hold. A one-shot
 * refresh then fails with that reason, and a stream waits. */
void refresher_hold(struct refresher *refresher, char *why);

#endif

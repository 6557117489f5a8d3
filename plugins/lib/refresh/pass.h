/* One pass of a refresher: pass_plan.c and pass_removals.c find the work, pass_run.c does it. */
#ifndef FLINTOP_PLUGINS_PASS_H
#define FLINTOP_PLUGINS_PASS_H

#include "lib/refresh/file_task.h"
#include "lib/refresh/mounts.h"
#include "lib/refresh/refresher.h"

struct pass {
    struct refresher *refresher;
    bool whole;      /* it looks at the whole table */
    bool everything; /* it reads every file, whatever the ledger says */

    struct file_task *tasks; /* files to read, oldest first, then those that are gone */
    size_t task_count, read_count;
    bool partial;     /* some of the table was left for a later pass */
    bool uncommitted; /* planning has changed the checkpoint */
};

/* What a listing found, besides the tasks. */
struct listed {
    uint64_t *files; /* hashes of their URIs */
    size_t file_count;
    struct path_list dangling; /* URIs of links */
    struct mounts mounts;
};

/* Both return 0, or -1 with the cause given to the host. */
int pass_plan(struct pass *pass, const struct path_list *only);
int pass_run(struct pass *pass);
void pass_release(struct pass *pass);

/* For the two halves of planning. */
void pass_add_task(struct pass *pass, struct file_task task);
void pass_drop_tasks(struct pass *pass);
uint64_t pass_hash_uri(const char *uri);
/* After a complete listing: adds a task for each file that is proved to be gone. */
void pass_plan_removals(struct pass *pass, struct listed *listed);
/* After a listing that found no location. */
void pass_miss_location(struct pass *pass);

#endif

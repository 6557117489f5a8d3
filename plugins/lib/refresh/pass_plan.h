/* Finds the work of one pass, by comparing the table's files with their records in the checkpoint. */
#ifndef FLINTOP_PLUGINS_PASS_PLAN_H
#define FLINTOP_PLUGINS_PASS_PLAN_H

#include "lib/refresh/file_task.h"
#include "lib/refresh/refresher.h"

struct pass {
    struct refresher *refresher;
    bool whole;      /* it looks at the whole table */
    bool everything; /* it reads every file, whatever the checkpoint says */

    struct file_task *tasks; /* files to read, oldest first, then those that are gone */
    size_t task_count, read_count;
    bool partial;     /* some of the table was left for a later pass */
    bool uncommitted; /* planning has changed the checkpoint */
};

/* Looks at the files in `only`, or with NULL at the whole table. Returns -1 with the cause given to the host.
 */
int pass_plan(struct pass *pass, const struct text_list *only);
void pass_release(struct pass *pass);

#endif

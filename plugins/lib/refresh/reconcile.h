/* Compares the index with the checkpoint. */
#ifndef FLINTOP_PLUGINS_RECONCILE_H
#define FLINTOP_PLUGINS_RECONCILE_H

#include "lib/refresh/deletions.h"

/* Deletes the documents that no record accounts for, if there are any. Sets how many documents that records
 * do account for are not in the index. */
int reconcile_index(struct flintop_job *job, bool numbered, struct deletions *deletions, uint64_t *missing);
/* Only counts how many more documents the index has than the records account for. */
int reconcile_count_surplus(struct flintop_job *job, uint64_t *surplus);

#endif

/* The cluster's limit on refresh jobs, which counts entries in `refreshing` whether their job lives or not.
 */
#ifndef FLINTOP_ASYNC_QUERY_SLOTS_H
#define FLINTOP_ASYNC_QUERY_SLOTS_H

#include <flintop/plugin.h>

/* Tells the operator how the slots are used, and fails if the job's index would get none. */
int slots_check(struct flintop_job *job);

#endif

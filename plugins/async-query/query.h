/* One statement through _plugins/_async_query. */
#ifndef FLINTOP_ASYNC_QUERY_QUERY_H
#define FLINTOP_ASYNC_QUERY_QUERY_H

#include <flintop/plugin.h>

/* Submits the job's statement, and polls until it has ended; cancels it if the job must stop. A statement
 * that starts a job is submitted once. It fails only for what is known to have failed, and leaves the rest to
 * the host, which watches the entry. */
int query_run(struct flintop_job *job);

#endif

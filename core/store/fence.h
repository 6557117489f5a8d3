/* The aliases through which local jobs write. Each is its job's id, and once renewed a dot and a number too.
 */
#ifndef FLINTOP_STORE_FENCE_H
#define FLINTOP_STORE_FENCE_H

#include "core/http/client.h"

/* Adds those that the index has. */
MUST_CHECK int fence_list(struct text_list *aliases, struct http_client *http, const char *name,
                          struct error *err);
/* Removes these aliases, even if they have been renewed since, and in the same step adds `added`, unless that
 * is NULL. */
MUST_CHECK int fence_swap(struct http_client *http, const char *name, const struct text_list *removed,
                          const char *added, struct error *err);
/* Removes one job's alias. A missing alias or index is fine. */
MUST_CHECK int fence_remove(struct http_client *http, const char *name, const char *job_id,
                            struct error *err);
/* The job's alias after that many renewals. The caller frees it. */
char *fence_alias(const char *job_id, unsigned renewals);
/* Exchanges the job's alias for the one of that number, so that requests still on their way to the last one
 * fail. A job that has lost its alias gets no new one, and finds that out at its next write. */
MUST_CHECK int fence_renew(struct http_client *http, const char *name, const char *job_id, unsigned renewals,
                           struct error *err);

#endif

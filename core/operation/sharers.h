/* Finding the other indices that share an index's checkpoint. Both functions are an operation's `gather`. */
#ifndef FLINTOP_OPERATION_SHARERS_H
#define FLINTOP_OPERATION_SHARERS_H

#include "core/plan/planner.h"

/* For the job that the request would start: the one sharer that matters most. */
void sharers_gather_worst(struct facts *facts, struct http_client *http, const struct request *request);
/* Those that are not dropped. Without --force the first is enough. */
void sharers_gather_live(struct facts *facts, struct http_client *http, const struct request *request);

#endif

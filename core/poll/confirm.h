/* A search lags and a wildcard can omit things, so neither proves that something is missing or has stopped.
 * Rows that look so are checked by exact name and id with _mget, whose answers are up to date. When hundreds
 * of indices are missing, the cluster state is asked first, and only what it lists is left to check. */
#ifndef FLINTOP_POLL_CONFIRM_H
#define FLINTOP_POLL_CONFIRM_H

#include "core/poll/join.h"

/* Puts what it learns in the caches, and sets `learnt` if the rows must therefore be joined again. */
MUST_CHECK int confirm_rows(bool *learnt, struct cluster_reader *cluster, const struct join *join,
                            struct error *err);

#endif

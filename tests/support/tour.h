/* Everything that flintop asks of a cluster, in three parts that match the roles in the docs. Tests take the
 * tour through whatever may stand in the way: a login, a policy or a proxy. Each part checks its results on
 * the node itself, and wants a sandbox without indices. */
#ifndef TESTS_SUPPORT_TOUR_H
#define TESTS_SUPPORT_TOUR_H

#include "tests/support/sandbox.h"

/* The subcommands that only read, and the dashboard, on well and broken indices. */
void tour_watching(struct sandbox *box);
/* Every operation on Spark's indices: by flintop itself, then through the stand-in for Flint. */
void tour_spark_indices(struct sandbox *box);
/* Every operation on local indices of each mode, and their jobs. */
void tour_local_indices(struct sandbox *box);

#endif

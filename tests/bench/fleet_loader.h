/* A large fleet on the benchmark's own node, in the sandbox's data source. */
#ifndef TESTS_BENCH_FLEET_LOADER_H
#define TESTS_BENCH_FLEET_LOADER_H

#include "tests/support/watching.h"

/* Entries n000000 and on, of which the first `indices` have a data index: half of those streaming, a tenth
 * failed and the rest manual. The others show as corrupted. The streams do not beat, so the sandbox gets a
 * long watch.stale_after. Creating an index takes a tenth of a second or more. */
void load_fleet(struct sandbox *box, int indices, int entries);

#endif

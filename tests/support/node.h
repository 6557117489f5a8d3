/* What the runner tells a test: the node to run against, how much to do, and the seed. */
#ifndef TESTS_SUPPORT_NODE_H
#define TESTS_SUPPORT_NODE_H

#include <stdbool.h>

/* FLINTOP_TEST_URL. Fails the test if that is missing or not on loopback. */
const char *test_node_url(void);

/* Whether this program has the node to itself, as under `make faults`, `make bench` and `make interop`. */
bool test_node_is_ours(void);
/* The folder of such a node, for scripts/opensearch-node. Fails the test if there is none. */
const char *test_node_folder(void);

/* Whether fault tests should run in full rather than in their quick form. */
bool test_faults_in_full(void);

/* For tests that choose at random: FLINTOP_TEST_SEED, or 1, so that a run can be repeated. */
unsigned test_seed(void);

#endif

/* Spark indices as Flint would leave them, for tests of plans that no Spark needs to carry out. */
#ifndef TESTS_INTEGRATION_STAGED_INDEX_H
#define TESTS_INTEGRATION_STAGED_INDEX_H

#include "tests/support/support.h"

#define STAGED_FAILED "{\"state\": \"failed\", \"error\": \"lost\"}"
#define STAGED_BEATING "{\"state\": \"refreshing\"}"

/* A sandbox whose Spark plugin launches a command that does nothing. */
int staged_setup(void **state);
#define STAGED_TEST(test) cmocka_unit_test_setup_teardown(test, staged_setup, sandbox_teardown)

/* A covering index called `name` on default.t, with these options and these fields in its entry. Returns its
 * full name. */
const char *staged_index(struct sandbox *box, const char *name, const char *options, const char *entry);
/* The options of a stream with this checkpoint. */
const char *staged_stream(struct sandbox *box, const char *checkpoint);
/* A location that no other test has. */
const char *staged_checkpoint(struct sandbox *box, const char *name);

#endif

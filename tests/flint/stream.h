/* The covering index `i` on default.events, with auto refresh. */
#ifndef TESTS_FLINT_STREAM_H
#define TESTS_FLINT_STREAM_H

#include "tests/flint/real_spark.h"

/* Returns the index's name. `more_options` is empty, or starts with a comma. */
const char *start_stream(struct sandbox *box, const char *checkpoint, const char *more_options);
/* The index is `ok` with exactly these rows, and has one JVM and one job. */
void expect_one_stream(struct sandbox *box, const char *index, int rows);
/* In the checkpoint "i". A Spark that dies between a batch's rows and its commit writes them again. */
void await_commit(struct sandbox *box, int batch);
/* Waits until the index is failed and nothing runs, and describes it. */
json_t *await_failure(struct sandbox *box, const char *index);

#endif

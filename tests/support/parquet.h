/* Parquet files for tests. The sandbox owns the bytes. */
#ifndef TESTS_SUPPORT_PARQUET_H
#define TESTS_SUPPORT_PARQUET_H

#include "core/base/slice.h"
#include "tests/support/sandbox.h"

/* One of tests/recordings/parquet, by its name without ".parquet". */
struct slice parquet_recording(struct sandbox *box, const char *name);
/* The rows of a query in DuckDB's SQL, as DuckDB writes them. */
struct slice parquet_of(struct sandbox *box, const char *select, int rows_per_group);

#endif

/* A made-up web log as Parquet on S3, the same on every run, for measurements. */
#ifndef TESTS_SUPPORT_LAKE_H
#define TESTS_SUPPORT_LAKE_H

#include "tests/support/aws.h"

/* What follows the name in CREATE TABLE; %s is the location. */
#define LAKE_TABLE                                                                                      \
    "(ts TIMESTAMP, clientip STRING, method STRING, path STRING, status INT, size INT, day INT) USING " \
    "parquet PARTITIONED BY (day) LOCATION '%s'"
#define LAKE_SUMMED "(day PARTITION, ts MIN_MAX, status MIN_MAX, size MIN_MAX)"

/* Puts that many copies of one file under `location`, ten in each partition, and registers default.TABLE over
 * them. Returns their bytes in all. */
size_t lake_create(struct sandbox *box, const char *table, const char *location, int files, int rows);

#endif

/* The Spark types of the columns of a Parquet file. */
#ifndef FLINTOP_PLUGINS_PARQUET_SCHEMA_H
#define FLINTOP_PLUGINS_PARQUET_SCHEMA_H

#include "lib/formats/parquet/duckdb.h"
#include "lib/table/shape.h"

/* Adds the columns of a prepared query to those of earlier files. */
void schema_add(struct shape *columns, const struct duck_query *query);

#endif

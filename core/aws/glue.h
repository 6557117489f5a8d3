/* A table's definition in the Glue Data Catalog. */
#ifndef FLINTOP_AWS_GLUE_H
#define FLINTOP_AWS_GLUE_H

#include "core/aws/client.h"

struct glue_column {
    char *name;
    char *type; /* as Hive writes it: "array<struct<a:int>>" */
};

struct glue_columns {
    struct glue_column *items;
    size_t count;
};

/* Owns all it holds. Text that Glue does not give is NULL. */
struct glue_table {
    char *location; /* for a table that Spark made with USING, its `path` */
    struct glue_columns columns, partition_keys;
    /* In lower case: "parquet", "csv", "json", "orc", "avro", "iceberg" or another of Spark's providers. NULL
     * for a view or a SerDe that is not known. */
    char *format;
    char *type; /* "EXTERNAL_TABLE", "VIRTUAL_VIEW" */
    char *input_format, *serde;
    json_t *parameters, *serde_parameters; /* objects of strings, never NULL */
};

/* ERROR_NOT_FOUND if Glue has no such database or table. */
MUST_CHECK int glue_get_table(struct glue_table *out, struct aws_client *client, const char *database,
                              const char *name, struct error *err);
void glue_table_clear(struct glue_table *table);

#endif

/* A table of CSV or JSON Lines files, with its options checked and parsed. */
#ifndef FLINTOP_PLUGINS_SOURCE_H
#define FLINTOP_PLUGINS_SOURCE_H

#include "flintop/plugin.h"
#include "lib/base/problem.h"
#include "lib/table/csv_split.h"
#include "lib/values/datum.h"

/* Ends the refusal of a table that only Spark can read, which CREATE TABLE then does not register. */
#define SOURCE_LEAVE_TO_SPARK \
    "To have Spark read it, leave it unregistered on this machine and set cluster.spark_plugin"
/* Ends the refusal of an index on a registered table that only Spark can build. */
#define SOURCE_USE_SPARK                                                                                     \
    "To have Spark do it, use a table that is not registered on this machine (DROP TABLE removes the local " \
    "registration, not the files) and set cluster.spark_plugin"

struct source {
    const struct flintop_table *table; /* borrowed, like the options' texts */
    char *root;                        /* an absolute path */
    size_t stored_count;               /* columns that are in the files; partition columns follow */
    bool *wanted;                      /* by column: those that readers convert; at first, all */
    uint64_t fingerprint;              /* changes when the same file could give other rows */

    bool is_csv, drop_malformed, recursive, compress;
    const char *encoding; /* NULL for UTF-8 */
    const char *name_filter;
    struct time_style time;

    struct csv_dialect dialect;
    bool header, by_position;
    const char *null_text;
};

/* Whether USING names a file format, be it one that only Spark reads. */
bool source_claims(const struct flintop_table *table);
/* Refuses a table that cannot be read here. Call source_close either way. */
int source_open(struct source *source, const struct flintop_table *table, struct problem *problem);
void source_close(struct source *source);

#endif

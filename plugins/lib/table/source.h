/* A table of files, with its options checked and parsed. */
#ifndef FLINTOP_PLUGINS_SOURCE_H
#define FLINTOP_PLUGINS_SOURCE_H

#include "lib/table/format.h"

/* Ends the refusal of a table that only Spark can read, which CREATE TABLE then does not register. */
#define SOURCE_LEAVE_TO_SPARK "To create it on Spark instead, name a Spark plugin with --plugin"
/* Ends the refusal of an index on a registered table that only Spark can build. */
#define SOURCE_USE_SPARK                                                                                     \
    "To have Spark do it, use a table that is not registered on this machine (DROP TABLE removes the local " \
    "registration, not the files) and set cluster.spark_plugin"

struct source {
    const struct flintop_table *table; /* borrowed, like the options' texts */
    char *root;                        /* an absolute path or, if `is_remote`, a URI; no slash ends it */
    size_t stored_count;               /* columns that are in the files; partition columns follow */
    bool *wanted;                      /* by column: those that readers convert; at first, all */
    uint64_t fingerprint;              /* changes when the same file could give other rows */
    bool is_remote;

    /* What a skipping index lets a format leave out. */
    bool summarised;           /* a row that repeats another changes nothing */
    struct field_path *bounds; /* of their columns, only the least and greatest of these fields matter */
    size_t bound_count;

    /* Set by source_connect, for a remote table. */
    struct storage *storage;
    struct flintop_job *job;

    const struct format *format;
    void *settings; /* the format's own options */

    struct watched_field *watched; /* the fields that the index uses; see findings.h */
    size_t watched_count;
    const struct row_filter *filter; /* borrowed; rows that do not pass it are read, but not given */

    bool drop_malformed, permissive, recursive, compress;
    const char *encoding; /* NULL for UTF-8 */
    const char *name_filter, *null_text;
    struct time_style time;
};

/* Refuses a table that cannot be read here. Call source_close even if this fails. */
MUST_CHECK int source_open(struct source *source, const struct flintop_table *table,
                           const struct format *format, struct error *err);
void source_close(struct source *source);
/* Call it before listing, reading or writing files. It makes no request. */
void source_connect(struct source *source, struct flintop_job *job);
/* ERROR_CANCELLED once the job must stop. Asking also tells the host that a long transfer is no hang. */
MUST_CHECK int source_check_stop(const struct source *source, struct error *err);

bool source_has_option(const struct source *source, const char *name);
/* The `set` of an option that is text, and of one that is a bool. */
const char *source_set_text(void *field, const char *text);
const char *source_set_flag(void *field, const char *text);

#endif

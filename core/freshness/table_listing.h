/* A table's files, from which those that a checkpoint names are ticked off. It keeps 16 bytes for each file
 * of the table, and nothing for those of the checkpoint. */
#ifndef FLINTOP_FRESHNESS_TABLE_LISTING_H
#define FLINTOP_FRESHNESS_TABLE_LISTING_H

#include "core/freshness/meter.h"
#include "core/model/freshness.h"

/* Which of a folder's files belong to the table, besides Spark's rules for hidden names. */
struct table_rules {
    bool recursive;         /* also those in folders that are not column=value */
    char *name_filter;      /* pathGlobFilter, or NULL; owned */
    size_t partition_count; /* the least number of column=value folders */
};

/* Takes recursiveFileLookup and pathGlobFilter from an object of options, where it has them. */
void table_rules_read(struct table_rules *rules, const json_t *options);
/* Lends an option, whose name may be in any case; or NULL. */
const char *table_option(const json_t *options, const char *name);
/* The rest of `uri` after the folder with this location_key, or NULL if it lies elsewhere. */
const char *table_name_within(const char *folder_key, const char *uri);
/* Whether such a name has a folder that is not column=value. */
bool table_name_is_nested(const char *name);

struct listed_file {
    uint64_t hash; /* of its name */
    int64_t modified_ms : 56;
    bool nested : 1, taken : 1;
};

struct table_listing {
    char *key;
    struct listed_file *files; /* by hash */
    size_t count;
    bool recursive;
    size_t named, named_within; /* how many files were looked for, and how many of them lie in the folder */
};

/* ERROR_REFUSED for more than lag.max_files. Free it either way. */
MUST_CHECK int table_listing_read(struct table_listing *out, struct meter *meter, const char *folder,
                                  const struct table_rules *rules, struct error *err);
void table_listing_free(struct table_listing *listing);
/* Looks for a file that a checkpoint names, and gives NULL if the table does not have it. */
struct listed_file *table_listing_find(struct table_listing *listing, const char *uri);
/* Counts what is not taken. Files from before `cutoff_ms` are too old. */
void table_listing_count(struct pending_files *out, const struct table_listing *listing, int64_t cutoff_ms);

#endif

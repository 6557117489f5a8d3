/* Hive's column=value folders. */
#ifndef FLINTOP_PLUGINS_PARTITION_H
#define FLINTOP_PLUGINS_PARTITION_H

#include "lib/table/source.h"

#define NULL_PARTITION "__HIVE_DEFAULT_PARTITION__"

/* Whether there is one for each partition column on the way from the table's root to `path`. */
bool partition_is_complete(const struct source *source, const char *path);
/* Fills the partition columns of `row` from the folders in a listed `path`. */
MUST_CHECK int partition_read(const struct source *source, const char *path, struct value *row,
                              struct arena *arena, struct error *err);
/* Appends a slash and the name of such a folder. An empty value is null. */
void partition_print(struct buffer *out, const char *column, struct slice value);

#endif

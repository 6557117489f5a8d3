/* The WHERE of a covering index, with the results that Spark gives in a session whose time zone is UTC. */
#ifndef FLINTOP_PLUGINS_ROW_FILTER_H
#define FLINTOP_PLUGINS_ROW_FILTER_H

#include "lib/table/source.h"

struct row_filter;

/* Also makes `source` want the columns that `text` names. NULL, with the cause, for a condition that only
 * Spark can judge. */
struct row_filter *row_filter_new(struct source *source, const char *text, struct error *err);
void row_filter_free(struct row_filter *filter);
/* Whether the condition is true, rather than false or null. Any thread may ask. */
bool row_filter_passes(const struct row_filter *filter, const struct value *row);

#endif

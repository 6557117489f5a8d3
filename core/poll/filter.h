/* Narrowing rows by text or by field: "logs condition:failed cause:disk !ds:glue". All terms must hold. */
#ifndef FLINTOP_POLL_FILTER_H
#define FLINTOP_POLL_FILTER_H

#include "core/poll/snapshot.h"

struct filter;

/* An unknown field is ERROR_USAGE. */
MUST_CHECK int filter_parse(struct filter **out, const char *text, struct error *err);
void filter_free(struct filter *filter);
bool filter_matches(const struct filter *filter, const struct snapshot_row *row);

/* Adds a sentence for each word that can match nothing, and so is probably mistyped: a condition, cause or
 * other fixed word that does not exist, and a name, table or data source that no index has. Those that are
 * only to be left out, as in "!table:tmp", go to `idle_exclusions`. */
void filter_find_mistakes(struct text_list *mistakes, struct text_list *idle_exclusions,
                          const struct filter *filter, const struct snapshot *snapshot);
/* As filter_matches, by the terms that say which indices are meant and not how they stand. */
bool filter_names(const struct filter *filter, const struct snapshot_row *row);

#endif

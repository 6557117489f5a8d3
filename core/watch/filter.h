/* Narrowing rows by text or by field: "logs condition:failed cause:disk !ds:glue". All terms must hold. */
#ifndef FLINTOP_WATCH_FILTER_H
#define FLINTOP_WATCH_FILTER_H

#include "core/watch/snapshot.h"

struct filter;

/* An unknown field is ERROR_USAGE. */
int filter_parse(struct filter **out, const char *text, struct error *err);
void filter_free(struct filter *filter);
bool filter_matches(const struct filter *filter, const struct snapshot_row *row);

#endif

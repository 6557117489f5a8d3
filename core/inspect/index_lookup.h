/* A fresh, exact look at one index, fit to act on: entries are read in real time, and absence is proved. */
#ifndef FLINTOP_INSPECT_INDEX_LOOKUP_H
#define FLINTOP_INSPECT_INDEX_LOOKUP_H

#include "core/poll/snapshot.h"
#include "core/store/log.h"

/* `log` and `id` pick the entry where the caller knows it, as the dashboard does; else they are NULL. */
struct target {
    const char *name, *datasource, *log, *id;
    bool prefers_twin; /* pick an empty entry in another state log, if there is one, over the real entry */
};

struct index_lookup {
    struct index_row row;
    struct record record;
    char *log, *id; /* where the entry is, or would be; `log` is NULL if that cannot be told */
    char *name, *datasource, *unreadable;
};

/* What cannot be read for want of permission is PRESENCE_UNKNOWN in the row. An index that does not exist is
 * not an error: see row_exists. */
MUST_CHECK int index_lookup_read(struct index_lookup *out, struct http_client *http,
                                 const struct target *target, struct error *err);
/* Adds what the manager of its job on Spark says. */
void index_lookup_ask_manager(struct index_lookup *lookup, struct http_client *http, bool with_link);
void index_lookup_free(struct index_lookup *lookup);

#endif

/* The document that chooses one supervisor to notify and act. It also tells everybody else what only a
 * watcher knows. */
#ifndef FLINTOP_EVENTS_LEASE_H
#define FLINTOP_EVENTS_LEASE_H

#include "core/poll/snapshot.h"
#include "core/store/history_index.h"

/* Owns everything. Times are by the cluster's clock. */
struct lease {
    struct document_version version;
    char *holder; /* a random id; NULL once it has let go */
    char *by;     /* user@host */
    bool silent;  /* its holder has no receiver, and so gives way to one that has */
    int64_t duration_ms;
    int64_t watched_ms;     /* when a holder last read the indices, or 0 */
    int64_t good_until_ms;  /* after this, nobody is watching */
    struct text_list quiet; /* the indices with the note no_growth */
};

/* Of the supervisor that watches `datasource`, or everything. There may be none: see its version. */
MUST_CHECK int lease_read(struct lease *out, struct http_client *http, const char *datasource,
                          struct error *err);
/* For a viewer: that of cluster.datasource if it has one, else the whole cluster's. Lends which it was. */
MUST_CHECK int lease_read_nearest(struct lease *out, const char **datasource, struct http_client *http,
                                  struct error *err);
/* Conditional on its version. */
MUST_CHECK int lease_write(struct lease *lease, struct http_client *http, struct error *err);
void lease_clear(struct lease *lease);

/* Adds the notes that a running supervisor knows to a snapshot that is not yet shared. Without one, or
 * without an answer, the snapshot stays as it is. */
void lease_add_notes(struct snapshot *snapshot, struct http_client *http);

#endif

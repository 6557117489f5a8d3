/* Polls a cluster and gives snapshots. A poll reads what is due (cluster_reader.h), pairs entries with data
 * indices and judges them (join.h), checks what looks wrong (confirm.h), and hands over the rows (publish.h).
 * A poller serves one thread, and pollers share nothing. */
#ifndef FLINTOP_POLL_POLLER_H
#define FLINTOP_POLL_POLLER_H

#include "core/poll/snapshot.h"

struct poller;

/* `http` must outlive it. One that is `watching` is polled again and again, and so learns from time. */
struct poller *poller_new(struct http_client *http, bool watching);
/* From now on its rows get their freshness, from a thread of its own: see lag_cycle.h. */
MUST_CHECK int poller_measure_lag(struct poller *poller, struct error *err);
void poller_free(struct poller *poller);
/* Has the job of this index asked about, even if all looks well; NULL for none. Any thread may call this. */
void poller_select(struct poller *poller, const char *index);
/* Asks for what changed. A `thorough` poll also reads definitions, schedules and sizes, due or not. Gives
 * NULL if nothing that a viewer could see has changed since the last snapshot. */
MUST_CHECK int poller_poll(struct snapshot **out, struct poller *poller, bool thorough, struct error *err);

/* Reads everything once; of cluster.datasource alone, if that is set. */
MUST_CHECK int snapshot_read(struct snapshot **out, struct http_client *http, struct error *err);
/* The same for a monitoring check. Some states carry no time, so one reading cannot call them stuck. If an
 * index that matches `glob` (NULL: any) is in one, this waits for watch.confirm_after and reads again. The
 * index is stuck if its entry has not changed. */
MUST_CHECK int snapshot_read_confirmed(struct snapshot **out, struct http_client *http, const char *glob,
                                       struct error *err);

/* snapshot_suggest, on a snapshot that is read for it; "" if that fails. */
char *snapshot_read_suggestion(struct http_client *http, const char *typed);

#endif

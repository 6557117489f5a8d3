/* `flintop serve` for one cluster, on a thread of its own. Each poll moves the outages on, which gives
 * records for the shared history, problems for each receiver, and turns for the policies. */
#ifndef FLINTOP_SUPERVISE_SUPERVISOR_H
#define FLINTOP_SUPERVISE_SUPERVISOR_H

#include "core/inspect/metrics.h"
#include "core/supervise/counters.h"
#include "core/supervise/policy.h"
#include "core/supervise/receiver.h"

struct supervisor;

struct supervisor_options {
    bool dry_run;
    void (*log)(const char *cluster, const char *text); /* see struct serve_log */
};

/* Checks the settings, which must outlive it, and neither reads nor writes the cluster. */
MUST_CHECK int supervisor_new(struct supervisor **out, const struct settings *settings,
                              struct supervisor_options options, struct error *err);
MUST_CHECK int supervisor_start(struct supervisor *supervisor, struct error *err);
/* Asks it to stop, and does not wait. Runs that it started go on. */
void supervisor_stop(struct supervisor *supervisor);
/* Stops it, and waits. */
void supervisor_free(struct supervisor *supervisor);

/* As of the last poll. The caller releases the snapshot; the rest lasts as long as the supervisor. */
struct supervisor_view {
    struct cluster_reading reading;
    bool leads;
    const struct counters *counters;
    const struct receivers *receivers;
    const struct policies *policies;
};

/* From any thread. It does not wait for the cluster. */
void supervisor_look(struct supervisor_view *out, struct supervisor *supervisor);

#endif

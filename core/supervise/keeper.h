/* Keeps a supervisor's lease, state and history records where they belong, and so knows what it may do. A
 * failure to write is logged, and tried again later. */
#ifndef FLINTOP_SUPERVISE_KEEPER_H
#define FLINTOP_SUPERVISE_KEEPER_H

#include "core/supervise/election.h"
#include "core/supervise/log.h"
#include "core/supervise/state.h"

struct kept_state {
    struct supervisor_state state;
    bool changed; /* by whoever changes it */
    bool unsaved;
    char *path; /* NULL: it is not kept on disk */
};

struct keeper {
    enum supervisor_role role;
    struct kept_state shared;  /* about the indices; the leader's to change */
    struct kept_state own;     /* about this supervisor's own reach, whatever its role */
    struct history unrecorded; /* not yet in the shared history */
    int64_t failing_since_ms; /* on the steady clock: since when the cluster has not taken its writes; or 0 */
    struct error failure;

    /* The rest is keeper.c's. */
    struct http_client *http;
    const struct serve_log *log;
    struct election election;
    bool writes; /* to the cluster */
    bool role_told, fetched, unstored;
    int lock_fd;
    int64_t watched_ms, disk_failing_since_ms, pruning_failing_since_ms, retry_ms, prune_due_ms;
};

/* Loads what an earlier supervisor left on this machine. One that is `silent` has no receiver. */
void keeper_open(struct keeper *keeper, struct http_client *http, const struct serve_log *log, bool dry_run,
                 bool silent);
/* Lets go of the lease, too. */
void keeper_close(struct keeper *keeper);

/* Holds an election round if one is due, and follows the stored state. */
void keeper_refresh(struct keeper *keeper);
/* When the next round is due, on the steady clock. */
int64_t keeper_due_ms(const struct keeper *keeper);
/* Whether this supervisor tells people about the indices. `polled_ms` is when they were last read, on the
 * steady clock, or 0 if they cannot be. */
bool keeper_may_speak(struct keeper *keeper, int64_t polled_ms);
/* The indices were read at `now_ms`, by the cluster's clock. Records the gap before it, if there was one. */
void keeper_mark_watched(struct keeper *keeper, int64_t now_ms);
/* Writes what has changed. True if this supervisor leads and the cluster has its state, so that it may act.
 */
bool keeper_flush(struct keeper *keeper);

#endif

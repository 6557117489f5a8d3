/* One reading cannot judge a job whose host has a wrong clock. If it is behind, the job looks stale. If it is
 * ahead, the job looks well long after it has died. So such heartbeats are saved from one run to the next,
 * and timed by this machine's clock. */
#ifndef FLINTOP_POLL_HEARTBEAT_HISTORY_H
#define FLINTOP_POLL_HEARTBEAT_HISTORY_H

#include "core/poll/join.h"

/* Compares the rows with the saved heartbeats, and saves theirs. True if they must be joined again. */
bool heartbeat_history_update(const struct join *join, const struct log_reader *logs);

#endif

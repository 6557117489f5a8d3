/* Turns joined rows, which lend from the caches, into a snapshot that stands alone. */
#ifndef FLINTOP_POLL_PUBLISH_H
#define FLINTOP_POLL_PUBLISH_H

#include "core/poll/join.h"

/* Takes the rows out of `join`. `digest` stands for the last snapshot, or is 0: a watcher gets NULL if this
 * one would look the same. */
struct snapshot *publish_snapshot(uint64_t *digest, struct join *join, const struct cluster_reader *cluster,
                                  struct team_causes *causes);

#endif

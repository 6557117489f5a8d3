/* What is wrong with many indices at once, or with none in particular. */
#ifndef FLINTOP_POLL_BANNERS_H
#define FLINTOP_POLL_BANNERS_H

#include "core/poll/join.h"

/* Fills `banners`, `watch_only` and `incomplete`. The snapshot needs only its `taken_ms`. */
void banners_add(struct snapshot *snapshot, const struct join *join, const struct cluster_reader *cluster);

#endif

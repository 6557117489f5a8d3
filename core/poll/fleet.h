/* Everything known of a cluster's Flint indices, and the polls that keep it current. For one thread. */
#ifndef FLINTOP_POLL_FLEET_H
#define FLINTOP_POLL_FLEET_H

#include "core/poll/snapshot.h"

struct fleet;

/* `http` must outlive it. A fleet that is `watching` is polled again and again, and so learns from time. */
struct fleet *fleet_new(struct http_client *http, bool watching);
void fleet_free(struct fleet *fleet);

/* Asks for what changed. A `thorough` poll also reads definitions, schedules and sizes, due or not. Gives
 * NULL if nothing that a viewer could see has changed since the last snapshot. */
int fleet_poll(struct snapshot **out, struct fleet *fleet, bool thorough, struct error *err);

#endif

/* The port that serves /metrics and /healthz. It has no thread: its owner's loop drives it. */
#ifndef FLINTOP_SUPERVISE_LISTENER_H
#define FLINTOP_SUPERVISE_LISTENER_H

#include "core/supervise/pages.h"

struct listener;

/* `address` is HOST:PORT, where port 0 takes a free one. `supervisors` is read at each request. */
MUST_CHECK int listener_open(struct listener **out, const char *address,
                             const struct supervisors *supervisors, struct error *err);
void listener_close(struct listener *listener);
/* With the port that it got. */
const char *listener_address(const struct listener *listener);

/* Call listener_work when the descriptor is readable, or after the time that it last gave, which is -1 for
 * none. */
int listener_fd(const struct listener *listener);
int listener_work(struct listener *listener);

#endif

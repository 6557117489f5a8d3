/* Lines of JSON between this process and a child. */
#ifndef FLINTOP_BASE_CHANNEL_H
#define FLINTOP_BASE_CHANNEL_H

#include "core/base/json.h"

/* Over a socket. A peer that has gone is no error here: its answer will be missing. */
void channel_send(int channel, const json_t *value);
/* From a socket or a pipe. NULL if the peer ends, or the steady clock passes `deadline_ms`, first. */
json_t *channel_receive(int channel, int64_t deadline_ms);

#endif

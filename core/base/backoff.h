/* How long to wait before trying again. */
#ifndef FLINTOP_BASE_BACKOFF_H
#define FLINTOP_BASE_BACKOFF_H

#include <stdint.h>

/* The pause before try number `tries` + 1: it doubles up to a few seconds, with jitter. */
int64_t backoff_ms(int tries);

#endif

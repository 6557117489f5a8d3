/* What a supervisor says about its work, a line at a time. */
#ifndef FLINTOP_SUPERVISE_LOG_H
#define FLINTOP_SUPERVISE_LOG_H

#include <stdint.h>

#include "core/base/error.h"

struct serve_log {
    void (*write)(const char *cluster, const char *text); /* from any thread; the text is not yet printable */
    const char *cluster;
};

void serve_log(const struct serve_log *log, const char *format, ...) PRINTF_LIKE(2, 3);
/* For something that is tried again and again: says `failing` with the error once, and `mended` when `err` is
 * NULL again. `since_ms` is when, on the steady clock, the failures began; or 0. */
void serve_log_outcome(const struct serve_log *log, int64_t *since_ms, const struct error *err,
                       const char *failing, const char *mended);

#endif

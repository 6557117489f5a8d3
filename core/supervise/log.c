#include "core/supervise/log.h"

#include <stdlib.h>

#include "core/base/clock.h"

void serve_log(const struct serve_log *log, const char *format, ...)
{
    char *text = NULL;
    FORMAT_ARGUMENTS(text, format);
    log->write(log->cluster, text);
    free(text);
}

void serve_log_outcome(const struct serve_log *log, int64_t *since_ms, const struct error *err,
                       const char *failing, const char *mended)
{
    if (err && !*since_ms) {
        serve_log(log, "%s: %s", failing, err->message);
        *since_ms = clock_steady_ms();
    } else if (!err && *since_ms) {
        serve_log(log, "%s", mended);
        *since_ms = 0;
    }
}

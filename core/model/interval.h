/* Spark's intervals: "10 seconds", "interval 1 hour 30 minutes". */
#ifndef FLINTOP_MODEL_INTERVAL_H
#define FLINTOP_MODEL_INTERVAL_H

#include <stdint.h>

#include "core/base/error.h"

MUST_CHECK int interval_parse(int64_t *out_ms, const char *text, struct error *err);

#endif

/* What a supervisor has done since it started. One thread counts, and another may read. */
#ifndef FLINTOP_SUPERVISE_COUNTERS_H
#define FLINTOP_SUPERVISE_COUNTERS_H

#include <stdatomic.h>

#include "core/model/condition.h"
#include "core/operation/execute.h"

#define RESULT_KINDS (RESULT_UNKNOWN + 1)

struct notice_counters {
    atomic_size_t delivered, failed, dropped, waiting;
};

struct counters {
    atomic_size_t transitions[CONDITION_COUNT + 1]; /* by the new condition; the last is for "absent" */
    struct notice_counters *notices;                /* for each receiver */
    atomic_size_t (*runs)[RESULT_KINDS];            /* for each policy */
};

#endif

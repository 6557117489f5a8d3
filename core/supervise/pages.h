/* What /metrics and /healthz say. */
#ifndef FLINTOP_SUPERVISE_PAGES_H
#define FLINTOP_SUPERVISE_PAGES_H

#include "core/supervise/supervisor.h"

/* Start from {0}. */
struct supervisors {
    struct supervisor **items;
    size_t count;
};

/* Each fills an empty buffer, and gives the HTTP status. */
unsigned page_metrics(struct buffer *out, const struct supervisors *supervisors);
unsigned page_health(struct buffer *out, const struct supervisors *supervisors);

#endif

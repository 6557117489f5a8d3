/* From what the operator picked or typed to requests. */
#ifndef FLINTOP_TUI_COMMON_REQUESTS_H
#define FLINTOP_TUI_COMMON_REQUESTS_H

#include "core/model/row.h"
#include "core/operation/operation.h"

/* Clears each, and frees the array. */
void requests_free(struct request *requests, size_t count);
/* A duration, or "0", which takes an ack back. */
MUST_CHECK int ack_duration_parse(int64_t *out_ms, const char *text, struct error *err);

#endif

/* What a request may do, judged by its method and path alone. */
#ifndef FLINTOP_HTTP_GATE_H
#define FLINTOP_HTTP_GATE_H

#include "core/http/client.h"

/* False for anything not known to be harmless. */
bool gate_is_read(const char *method, const char *path);
/* Refuses a malformed method or path, and with `read_only` every change. */
int gate_check(const struct http_request *request, bool read_only, struct error *err);
/* Whether the endpoint takes NDJSON. */
bool gate_takes_lines(const char *path);

#endif

/* The external scheduler's documents, one for each scheduled index under its name. */
#ifndef FLINTOP_STORE_SCHEDULE_H
#define FLINTOP_STORE_SCHEDULE_H

#include "core/http/client.h"
#include "core/model/row.h"

#define SCHEDULE_INDEX ".async-query-scheduler"

struct schedule schedule_parse(const json_t *source);
MUST_CHECK int schedule_read(struct schedule *out, struct http_client *http, const char *name,
                             struct error *err);
/* Writes it whole, and enabled. */
MUST_CHECK int schedule_write(struct http_client *http, const char *name, const char *datasource,
                              const char *statement, int64_t interval_ms, struct error *err);
/* For both, a missing schedule is fine. */
MUST_CHECK int schedule_disable(struct http_client *http, const char *name, struct error *err);
MUST_CHECK int schedule_remove(struct http_client *http, const char *name, struct error *err);

#endif

/* Requests about one index, and trying them again. */
#ifndef FLINTOP_STORE_REQUEST_H
#define FLINTOP_STORE_REQUEST_H

#include "core/http/client.h"

#define STORE_ATTEMPTS 5

/* Waits before attempt number `attempt`, counted from 0. */
void store_back_off(int attempt);
/* Creates one of Flint's own indices, with its settings and `fields`, unless it exists. */
MUST_CHECK int store_ensure_index(struct http_client *http, const char *name, const char *fields,
                                  struct error *err);
/* "/NAME" and `rest`, with the name escaped. The caller frees it. */
char *store_path(const char *name, const char *rest);
/* http_json on such a path. */
MUST_CHECK int store_request(json_t **out, struct http_client *http, const char *method, const char *name,
                             const char *rest, const json_t *body, struct error *err);

/* For a change that is harmless to repeat. A cluster that is slow to agree answers 200 without acknowledging.
 */
MUST_CHECK int store_change(struct http_client *http, const char *method, const char *path,
                            const json_t *body, struct error *err);

#endif

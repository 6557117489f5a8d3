/* One of a bulk's connections, and the patience that all its requests share. */
#ifndef FLINTOP_STORE_BULK_LINK_H
#define FLINTOP_STORE_BULK_LINK_H

#include "core/http/client.h"

struct bulk_link {
    struct http_client *http;
    const char *alias; /* escaped */
    bool (*stopping)(void *context);
    void *context;
};

/* A run of failures. Start from {0}. */
struct bulk_trouble {
    int64_t since_ms;
    int tries, odd_replies;
};

/* Pauses and gives 0 if the failure in `err`, which came with `status`, may pass; else -1. */
int bulk_link_endure(const struct bulk_link *link, struct bulk_trouble *trouble, int status,
                     struct error *err);
/* One try. An answer from only some shards is a failure. `body` may be NULL. */
int bulk_link_try(json_t **out, int *status, const struct bulk_link *link, const char *path, const char *body,
                  struct error *err);
/* POSTs to /ALIAS/`endpoint` for as long as that may help. The caller releases `out`. */
int bulk_link_ask(json_t **out, const struct bulk_link *link, const char *endpoint, struct error *err);

#endif

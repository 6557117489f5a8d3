/* One of a bulk's connections, and the patience that all its requests share. */
#ifndef FLINTOP_STORE_BULK_LINK_H
#define FLINTOP_STORE_BULK_LINK_H

#include <pthread.h>
#include <stdatomic.h>

#include "core/store/bulk.h"

#define BULK_LINKS 3

/* What the links of one bulk have in common. */
struct bulk_shared {
    struct bulk_hooks hooks;
    char *alias;             /* escaped; replaced only while no request is under way */
    _Atomic int64_t version; /* the highest that a row is known to have */
    atomic_bool unanswered;  /* a write through this alias got no answer, and may yet arrive */
    atomic_uint_least64_t written, deleted;

    pthread_mutex_t lock; /* guards what follows, and keeps calls to hooks.stalled in order */
    struct bulk_stall {
        int64_t since_ms; /* 0: none */
        struct error why;
    } stalls[BULK_LINKS];
};

struct bulk_link {
    struct http_client *http;
    struct bulk_shared *shared;
    int number; /* below BULK_LINKS */
    bool (*stopping)(void *context);
    void *context;
};

/* A run of failures. Start from {0}. */
struct bulk_trouble {
    int64_t since_ms;
    int tries, odd_replies;
};

/* Pauses and gives 0 if the failure in `err`, which came with `status`, may pass; else -1. The link then
 * counts as stalled until it advances. */
int bulk_link_endure(const struct bulk_link *link, struct bulk_trouble *trouble, int status,
                     struct error *err);
void bulk_link_advance(const struct bulk_link *link);
/* One try. An answer from only some shards is a failure. `body` may be NULL. */
int bulk_link_try(json_t **out, int *status, const struct bulk_link *link, const char *path, const char *body,
                  struct error *err);
/* POSTs to /ALIAS/`endpoint` for as long as that may help. The caller releases `out`. */
int bulk_link_ask(json_t **out, const struct bulk_link *link, const char *endpoint, struct error *err);

#endif

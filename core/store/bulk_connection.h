/* One of a job's connections to its alias. Its requests are tried again until monitor.give_up_after. */
#ifndef FLINTOP_STORE_BULK_CONNECTION_H
#define FLINTOP_STORE_BULK_CONNECTION_H

#include <pthread.h>
#include <stdatomic.h>

#include "core/http/client.h"

#define BULK_CONNECTIONS 3

/* Each is optional, and is called from any thread. */
struct bulk_hooks {
    void *context;
    /* Asked while waiting; true ends the wait with ERROR_CANCELLED. */
    bool (*stopping)(void *context);
    /* OpenSearch turned this row down for what it holds. True goes on without the row; false fails. */
    bool (*rejected)(void *context, const char *id, const struct error *why);
    /* A request has failed since `since_ms` on the steady clock, and is being tried again. 0: none is. */
    void (*stalled)(void *context, int64_t since_ms, const struct error *why);
};

/* What the connections of one bulk have in common. */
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
    } stalls[BULK_CONNECTIONS];
};

struct bulk_connection {
    struct http_client *http;
    struct bulk_shared *shared;
    int number; /* below BULK_CONNECTIONS */
    bool (*stopping)(void *context);
    void *context;
};

/* A run of failures. Start from {0}. */
struct bulk_retries {
    int64_t since_ms;
    int tries, odd_replies;
};

/* Call this after a failure, with its status. If trying again may help, it reports a stall, pauses and gives
 * 0. Otherwise it gives -1. */
MUST_CHECK int bulk_wait_to_retry(const struct bulk_connection *connection, struct bulk_retries *retries,
                                  int status, struct error *err);
void bulk_end_stall(const struct bulk_connection *connection);
/* POSTs to /ALIAS/`endpoint`. An answer from only some shards is a failure. The caller releases `out`. */
MUST_CHECK int bulk_post(json_t **out, const struct bulk_connection *connection, const char *endpoint,
                         struct error *err);

typedef int id_visitor(const char *id, void *context, struct error *err);

/* Visits the id of every row. After a passing failure it starts again, so an id may be visited twice. */
MUST_CHECK int bulk_visit_ids(const struct bulk_connection *connection, id_visitor *visit, void *context,
                              struct error *err);

#endif

/* A relay in front of the node that records what passes, byte for byte. */
#ifndef TESTS_BENCH_TAP_H
#define TESTS_BENCH_TAP_H

#include "tests/support/sandbox.h"

struct tap;

struct tapped_request {
    const char *method, *path, *body; /* `body` is NULL if it has none */
};

struct traffic {
    struct tapped_request *requests;
    size_t count;
    size_t sent, received; /* on the wire, headers included */
};

/* Sets box->url. The sandbox stops it. */
struct tap *tap_start(struct sandbox *box);
/* What has passed since the last call; no request may be under way. The sandbox owns it. */
struct traffic tap_take(struct tap *tap);

#endif

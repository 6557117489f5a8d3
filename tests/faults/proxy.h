/* An HTTP proxy in front of the test node or another loopback server, on threads of the test, that does harm
 * on demand. Its threads never fail a test. */
#ifndef TESTS_FAULTS_PROXY_H
#define TESTS_FAULTS_PROXY_H

#include <curl/curl.h>

#include "core/base/buffer.h"
#include "tests/support/support.h"

enum fault {
    FAULT_NONE,
    /* The node never sees the request. */
    FAULT_DROP_REQUEST,
    FAULT_401,
    FAULT_403,
    FAULT_429,
    FAULT_503,
    FAULT_HTML, /* a login page, with status 200 */
    /* The node applies it. */
    FAULT_DROP_REPLY,
    FAULT_TRUNCATE,
    FAULT_500,
    FAULT_DELAY, /* only once the client has given up on it */
    FAULT_SIGHUP,
    FAULT_SIGKILL,
    FAULT_POWER_CUT,
    FAULT_COUNT,
    /* Not part of a sweep. */
    FAULT_HOLD, /* until proxy_release */
    FAULT_LATE, /* a gateway gives up on it at once, and the node gets it at proxy_release */
    FAULT_HUGE_REPLY,
    FAULT_DEEP_REPLY,
};

const char *fault_name(enum fault fault);

struct exchange {
    int command;     /* N, if the request came with the user name "commandN"; else 0 */
    int client_port; /* tells which process sent it */
    char method[16], path[4096];
    struct buffer head, body;
    long status; /* 0: the node did not answer */
    struct buffer reply;
    struct buffer reply_headers; /* those that are passed on */
    CURL *upstream;
};

/* Sends it to the node, and fills in the status and the reply. */
void exchange_forward(struct exchange *exchange);
/* The same for the S3 server at `url`. It passes on the request's headers, which are signed, and those of the
 * reply that describe an object. */
void exchange_forward_to_s3(struct exchange *exchange, const char *url);
/* Another request on the same connection. The caller owns *reply, which may be NULL. */
long exchange_ask(json_t **reply, const struct exchange *beside, const char *path);

struct proxy_hooks {
    enum fault (*choose)(void *context, const struct exchange *exchange);
    /* Calls exchange_forward, or leaves the status 0. */
    void (*forward)(void *context, struct exchange *exchange);
    /* Sends the signals of a fault. */
    void (*strike)(void *context, const struct exchange *exchange, enum fault fault);
    void *context;
};

struct proxy;

/* Points box->url at it. The sandbox stops it. */
struct proxy *proxy_start(struct sandbox *box, struct proxy_hooks hooks);
/* Whether a request that was given a fault, other than FAULT_LATE, is still on its way. */
bool proxy_is_harming(struct proxy *proxy);
/* Lets held and late requests go on, those to come too, until proxy_hold_again. */
void proxy_release(struct proxy *proxy);
/* Waits until they have all been delivered. */
void proxy_hold_again(struct proxy *proxy);

#endif
